"""Measures of the whole centre line, including the proportions that the canvas stretches away."""

import numpy as np

from inkgate.arrays import Floats
from inkgate.imaging.trace import QUALITIES, Ink

MEASURES = ("aspect", "length", "slant", "lean", "skew across", "skew down", *QUALITIES)


def contour_measures(ink: Ink) -> Floats:
    """One number for each of MEASURES, from levelled ink. None depends on size."""
    points, (dx, dy) = ink.points.T, ink.steps.T
    length = np.hypot(dx, dy) + 1e-3
    total = length.sum()
    squared = np.square(points)
    variance = squared @ length / total + 1
    return np.array(
        [
            np.log(variance[0] / variance[1]) / 2,
            np.log(total / np.sqrt(variance.sum())),
            (2 * dx * dy / length).sum() / total,
            ((dx * dx - dy * dy) / length).sum() / total,
            *((squared * points) @ length / total / variance**1.5),
            *np.log(length @ np.abs(ink.qualities) / total + 0.02),
        ],
        np.float32,
    )
