"""Measures of the whole centre line. None depends on size."""

from typing import NamedTuple

import numpy as np

from inkgate.features.canvas import length
from inkgate.imaging.trace import QUALITIES, Ink

AVERAGED = [QUALITIES.index("weight"), QUALITIES.index("curl")]


class Contour(NamedTuple):
    slant: float  # how much more of the line runs along one diagonal than along the other
    lean: float  # and how much more across than up and down
    shading: float  # how much the ink's weight varies along it, as a logarithm
    intricacy: float  # how tightly it turns, as a logarithm
    extent: float  # how much line there is for its size, as a logarithm


def measure_contour(ink: Ink) -> Contour:
    """From levelled ink."""
    dx, dy = ink.steps.T
    lengths = length(ink.steps.T) + 1e-3
    total = lengths.sum()
    shading, intricacy = np.log(np.abs(ink.qualities.T[AVERAGED]) @ lengths / total + 0.02)
    slant, lean = (2 * dx * dy / lengths).sum() / total, ((dx * dx - dy * dy) / lengths).sum() / total
    return Contour(float(slant), float(lean), float(shading), float(intricacy), float(np.log(len(lengths))))
