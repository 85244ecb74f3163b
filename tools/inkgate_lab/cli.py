"""The `inkgate-lab` command. Each command imports its own libraries, so a missing extra gets a clear line."""

import click

from inkgate import __version__
from inkgate.cli.group import PackageGroup
from inkgate.cli.running import run
from inkgate.heap import collect_seldom


@click.group(cls=PackageGroup, package="inkgate_lab.commands")
@click.version_option(__version__, prog_name="inkgate-lab")
def lab() -> None:
    """Train, calibrate and evaluate inkgate's model bundles.

    DATA is one or more folders laid out as SET/WRITER/genuine/IMAGE, with any forgeries in
    SET/WRITER/forged/. Give a set, or a folder of sets.
    """


def main() -> None:
    collect_seldom()
    run(lab)
