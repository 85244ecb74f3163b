"""The commands, gathered."""

import click

from inkgate import __version__
from inkgate.cli.bench import bench
from inkgate.cli.demo import demo
from inkgate.cli.enroll import enroll
from inkgate.cli.identify import identify
from inkgate.cli.running import run
from inkgate.cli.signers import signers
from inkgate.cli.verify import verify


@click.group(
    commands=[enroll, verify, identify, signers, demo, bench],
    context_settings={"help_option_names": ["-h", "--help"]},
)
@click.version_option(__version__, prog_name="inkgate")
def inkgate() -> None:
    """Check handwritten signatures against each signer's references.

    Signers and the log are kept in $INKGATE_HOME, or else in your data directory.
    """


def main() -> None:
    run(inkgate)
