"""`inkgate-lab figures`."""

from pathlib import Path

import click

from inkgate.bundle.model import Bundle
from inkgate.config import bundle_file
from inkgate_lab.dataset import find_writers
from inkgate_lab.options import bundle_option, data_argument, require_extra, unseen_writers


@click.command()
@data_argument
@bundle_option
def figures(data: tuple[Path, ...], bundle: Path | None) -> None:
    """Measure a bundle in every condition, at every level and with 1 to 20 references, and try its guards."""
    require_extra("skl2onnx", "lab")
    from inkgate_lab.evaluation import figures as tables
    from inkgate_lab.evaluation.guards import guards
    from inkgate_lab.evaluation.promises import promises
    from inkgate_lab.evaluation.text import aligned

    loaded = Bundle.load(bundle_file(bundle))
    writers, _ = unseen_writers(find_writers(data), loaded, tables.ADVISED)
    click.echo(f"Bundle {loaded.version}. Enrolments are forced, except where it says otherwise.\n")
    for rows in tables.figures(loaded, writers):
        click.echo(aligned(rows) + "\n")
    click.echo(aligned(promises(loaded, writers)) + "\n")
    click.echo(aligned(guards(loaded, writers)))
