"""The `inkgate` command's entry point."""

import os

import click

from inkgate import __version__
from inkgate.cli.group import PackageGroup
from inkgate.cli.running import run
from inkgate.heap import collect_seldom


@click.group(cls=PackageGroup, package="inkgate.cli.commands")
@click.version_option(__version__, prog_name="inkgate")
def inkgate() -> None:
    """Check handwritten signatures against each signer's references.

    Signers and the log are kept in $INKGATE_HOME, or else in your data directory.
    """


def main() -> None:
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # the matrices are small, and a pool is slow to start
    collect_seldom()
    run(inkgate)
