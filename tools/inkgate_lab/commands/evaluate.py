"""`inkgate-lab evaluate`."""

import json
from pathlib import Path
from typing import Any

import click
from click.core import ParameterSource

from inkgate.bundle.model import Bundle
from inkgate.config import LEVELS, bundle_file
from inkgate_lab import methods
from inkgate_lab.conditions import CONDITIONS
from inkgate_lab.dataset import find_writers
from inkgate_lab.options import (
    bundle_option,
    data_argument,
    force_option,
    references_option,
    require_extra,
    say,
    unseen_writers,
)


@click.command()
@data_argument
@bundle_option
@references_option
@click.option("--condition", type=click.Choice(list(CONDITIONS)), default="scan", show_default=True)
@click.option("--level", type=click.Choice(LEVELS), default="default", show_default=True)
@force_option
@click.option("--draws", type=click.IntRange(1, 100), default=5, show_default=True, help="Enrolments of each writer.")
@click.option("--seed", type=click.IntRange(min=0), default=0, show_default=True)
@click.option("--report", type=click.Path(file_okay=False, path_type=Path), default="inkgate-report", show_default=True)
@click.option("--method", type=click.Choice(methods.NAMES), help="Measure a paper's method instead of a bundle.")
@click.option(
    "--protocol",
    type=click.Choice(["inkgate", "paper"]),
    default="inkgate",
    show_default=True,
    help="With --method, `paper` takes the paper's own split and measure; a draw is then a split, and there is one.",
)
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
    method: str | None,
    protocol: str,
    as_json: bool,
) -> None:
    """Measure a bundle, or a paper's method, on writers that it was not made with, and write a report."""
    if method:
        summary = _measure_method(method, protocol, data, bundle, condition, references, draws, seed)
        from inkgate_lab.methods.study.text import as_text as method_as_text

        click.echo(json.dumps(summary) if as_json else method_as_text(summary))
        report.mkdir(mode=0o700, parents=True, exist_ok=True)
        (report / f"{method}.json").write_text(json.dumps(summary, indent=2))
        say(f"The figures are in {report / method}.json")
        return
    if protocol == "paper":
        raise click.UsageError("A bundle has no paper's protocol. Name a paper with --method.")
    require_extra("skl2onnx", "lab")
    from inkgate_lab.evaluation.report import write_report
    from inkgate_lab.evaluation.summary import summarise
    from inkgate_lab.evaluation.text import as_text
    from inkgate_lab.table import as_judged, is_enrolled
    from inkgate_lab.trials import Protocol, run_trials

    loaded = Bundle.load(bundle_file(bundle))
    writers, left_out = unseen_writers(find_writers(data), loaded, references)
    trials = run_trials(
        writers, loaded.archive, Protocol([condition], [references], draws, seed, seek_copies=True, levels=[level])
    )
    limits = None if force else loaded.limits
    table = as_judged(trials, loaded, level, force=force)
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


def _measure_method(
    name: str,
    protocol: str,
    data: tuple[Path, ...],
    bundle: Path | None,
    condition: str,
    references: int,
    draws: int,
    seed: int,
) -> dict[str, Any]:
    if _is_given("level"):
        raise click.UsageError("A paper's method has one threshold and no levels. Leave out --level.")
    if protocol == "paper" and _is_given("references"):
        raise click.UsageError("The paper's protocol sets its own number of references. Leave out --references.")
    method = methods.load(name)
    from inkgate_lab.methods.study.evaluation import under_our_protocol, under_paper_protocol

    writers = find_writers(data)
    if protocol == "paper":  # every draw trains anew
        return under_paper_protocol(method, writers, condition, draws if _is_given("draws") else 1, seed)
    return under_our_protocol(method, writers, Bundle.load(bundle_file(bundle)), condition, references, draws, seed)


def _is_given(option: str) -> bool:
    return click.get_current_context().get_parameter_source(option) is not ParameterSource.DEFAULT
