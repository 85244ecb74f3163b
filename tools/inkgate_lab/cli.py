"""The `inkgate-lab` command. Each command imports its own libraries, so a missing extra gets a clear line."""

import json
from collections.abc import Sequence
from importlib.util import find_spec
from pathlib import Path

import click

from inkgate import InkgateError, __version__
from inkgate.bundle.model import Bundle
from inkgate.cli.running import run
from inkgate.config import LEVELS, bundle_file
from inkgate.matching.vetting import FEWEST_REFERENCES, MOST_REFERENCES
from inkgate_lab.conditions import CONDITIONS
from inkgate_lab.dataset import DataError, Writer, find_writers, not_among

FILE = click.Path(dir_okay=False, path_type=Path)
data_argument = click.argument("data", nargs=-1, required=True, type=click.Path(path_type=Path))
bundle_option = click.option("--bundle", type=FILE, help="The bundle to use instead of the default one.")
output_option = click.option("--output", "-o", metavar="BUNDLE", type=FILE, required=True, help="The bundle to write.")
force_option = click.option("--force", is_flag=True, help="Enrol as `inkgate enroll --force` does.")
references_option = click.option(
    "--references", type=click.IntRange(FEWEST_REFERENCES, MOST_REFERENCES), default=5, show_default=True
)


def say(message: str) -> None:
    click.echo(message, err=True)


@click.group(context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(__version__, prog_name="inkgate-lab")
def lab() -> None:
    """Train, calibrate and evaluate inkgate's model bundles.

    DATA is one or more folders laid out as SET/WRITER/genuine/IMAGE, with any forgeries in
    SET/WRITER/forged/. Give a set, or a folder of sets.
    """
    _require_extra("skl2onnx", "lab")


@lab.command()
@data_argument
@output_option
@click.option(
    "--network-steps",
    type=click.IntRange(min=10),
    help="Train a new network for this many steps, resumably, instead of keeping the default bundle's.",
)
def train(data: tuple[Path, ...], output: Path, network_steps: int | None) -> None:
    """Fit PCA and the three voters, calibrate them, and write a bundle.

    One writer in five is held out, for `evaluate`.
    """
    from inkgate_lab.training import build

    _require_folder_of(output)
    if network_steps:
        _require_extra("torch", "network")
    network_from = (network_steps, output.with_suffix(".work")) if network_steps else Bundle.load(bundle_file())
    archive = build.train(find_writers(data), network_from, say)
    archive.write(output)
    click.echo(f"{output}: bundle {archive.manifest['version']}, {output.stat().st_size / 1e6:.1f} MB")


@lab.command()
@data_argument
@output_option
@bundle_option
def calibrate(data: tuple[Path, ...], output: Path, bundle: Path | None) -> None:
    """Set the thresholds of each level from a site's own pictures, taken as they are."""
    from inkgate_lab.evaluation.text import aligned
    from inkgate_lab.training.build import recalibrate

    _require_folder_of(output)
    loaded = Bundle.load(bundle_file(bundle))
    writers, _ = _unseen(find_writers(data), loaded, FEWEST_REFERENCES)
    calibrated = Bundle.of(recalibrate(loaded, writers, click.echo))
    calibrated.archive.write(output)
    rows = [["level", "references", "accept from", "was", "reject below", "was"]]
    for name, level in calibrated.levels.items():
        for count in level.references:
            new, old = level.thresholds(count), loaded.levels[name].thresholds(count)
            rows.append(
                [name, str(count), *(f"{each:+.2f}" for each in (new.accept, old.accept, new.reject, old.reject))]
            )
    click.echo(f"{aligned(rows)}\n{output}: bundle {calibrated.version}, calibrated on {len(writers)} writers")


@lab.command()
@data_argument
@bundle_option
@references_option
@click.option("--condition", type=click.Choice(list(CONDITIONS)), default="scan", show_default=True)
@click.option("--level", type=click.Choice(LEVELS), default="default", show_default=True)
@force_option
@click.option("--draws", type=click.IntRange(1, 100), default=5, show_default=True, help="Enrolments of each writer.")
@click.option("--seed", type=click.IntRange(min=0), default=0, show_default=True)
@click.option("--report", type=click.Path(file_okay=False, path_type=Path), default="inkgate-report", show_default=True)
@click.option("--json", "as_json", is_flag=True, help="Print one JSON object; rates are in percent.")
def evaluate(
    data: tuple[Path, ...],
    bundle: Path | None,
    references: int,
    condition: str,
    level: str,
    force: bool,
    draws: int,
    seed: int,
    report: Path,
    as_json: bool,
) -> None:
    """Measure a bundle on writers that it was not made with, and write a report."""
    from inkgate_lab.evaluation.report import write_report
    from inkgate_lab.evaluation.summary import summarise
    from inkgate_lab.evaluation.text import as_text
    from inkgate_lab.table import is_enrolled, tabulate
    from inkgate_lab.trials import Protocol, run_trials

    loaded = Bundle.load(bundle_file(bundle))
    writers, left_out = _unseen(find_writers(data), loaded, references)
    trials = run_trials(
        writers, loaded.archive.files, Protocol([condition], [references], draws, seed, seek_copies=True)
    )
    limits = None if force else loaded.limits
    table = tabulate(trials, loaded.panel.prior, limits).voted_on(loaded.panel)
    summary = {
        "bundle": loaded.version,
        "condition": condition,
        "references": references,
        "level": level,
        "force": force,
        "draws": draws,
        "seed": seed,
        "left_out": left_out,
        "enrolments": len(trials),
        "refused": sum(not is_enrolled(draw, limits) for draw in trials),
        **summarise(table, loaded, level),
    }
    click.echo(json.dumps(summary) if as_json else as_text(summary))
    say(f"The report is in {write_report(report, summary, table, trials)}")


@lab.command()
@data_argument
@bundle_option
def ablate(data: tuple[Path, ...], bundle: Path | None) -> None:
    """Show what each family of features adds, cross-validated on the writers that the voters learned from."""
    from inkgate_lab.evaluation import ablation
    from inkgate_lab.evaluation.text import aligned

    loaded = Bundle.load(bundle_file(bundle))
    writers = [writer for writer in find_writers(data) if writer.digest in loaded.archive.manifest["writers"]["voters"]]
    if sum(bool(writer.forged) for writer in writers) < 2:
        raise DataError("These are not the writers that this bundle's voters learned from. Give its training data.")
    click.echo(aligned(ablation.ablate(loaded, writers)))


@lab.command()
@data_argument
@bundle_option
@references_option
@force_option
def identify(data: tuple[Path, ...], bundle: Path | None, references: int, force: bool) -> None:
    """Measure how often `inkgate identify` puts the right signer first."""
    from inkgate_lab.evaluation.identification import measure_identification

    writers, _ = _unseen(find_writers(data), Bundle.load(bundle_file(bundle)), references)
    counts = measure_identification(bundle_file(bundle), writers, references, force)
    click.echo(
        "Among {signers} signers, the right one came first for {first} of {queries} signatures.".format_map(counts)
    )
    click.echo("With that signer absent, the answer was nobody for {nobody_when_absent}.".format_map(counts))


def _unseen(writers: Sequence[Writer], bundle: Bundle, references: int) -> tuple[list[Writer], dict[str, int]]:
    unseen = not_among(bundle.writers, writers)
    usable = [writer for writer in unseen if len(writer.genuine) >= references]
    left_out = {"trained_on": len(writers) - len(unseen), "too_few": len(unseen) - len(usable)}
    account = (
        f"{left_out['trained_on']} that the bundle was made with, and {left_out['too_few']} with too few signatures"
    )
    if not any(len(writer.genuine) > references for writer in usable):
        raise DataError(
            f"No writer is left to measure, leaving out {account}. Give new ones, with over {references} each."
        )
    say(f"Using {len(usable)} writers; leaving out {account}.")
    return usable, left_out


def _require_extra(module: str, extra: str) -> None:
    if not find_spec(module):
        raise InkgateError(f'This needs {module}. In a checkout of inkgate, run: pip install ".[{extra}]"')


def _require_folder_of(output: Path) -> None:
    if not output.parent.is_dir():
        raise InkgateError(f"There is no folder {output.parent} to write the bundle in. Make it first.")


def main() -> None:
    run(lab)
