"""A writer's signatures as ink, in one style."""

import zlib
from collections.abc import Iterable
from pathlib import Path

import numpy as np

from inkgate.arrays import Grey
from inkgate.errors import UnjudgeableError
from inkgate.imaging.decode import read_grey
from inkgate.imaging.extract import extract_ink
from inkgate.imaging.trace import Ink
from inkgate_lab.conditions import render
from inkgate_lab.dataset import Writer


def picture(writer: Writer, path: Path, style: str, take: int = 0) -> Grey:
    """The pen and the light are seeded by the file's pixels, so neither its name nor its label has a say."""
    grey = read_grey(path)
    return render(style, grey, np.random.default_rng([zlib.crc32(grey.tobytes()), take]), form=writer.seed)


def inks(writer: Writer, paths: Iterable[Path], style: str, take: int = 0) -> dict[Path, Ink]:
    """Pictures that get `retry` are missing from the result."""
    found = {}
    for path in paths:
        try:
            found[path] = extract_ink(picture(writer, path, style, take))
        except UnjudgeableError:
            continue
    return found
