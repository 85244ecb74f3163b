"""A soft pencil marks only the paper's tooth, and its centre line comes out ragged, like a forger's."""

import numpy as np

from inkgate.arrays import median
from inkgate.imaging.trace import QUALITIES, Ink

MOTTLES = (0.76, 0.92)  # the median along the line; a scanned ballpoint seldom reaches the first
SMOOTHINGS = (1.2, 1.8)  # pixels; the deviation that evens out each of those


def grain_of(ink: Ink) -> float:
    """The smoothing that evens out this ink's grain; 0 for any other pen, which would lose its fine detail."""
    return float(np.interp(median(ink.qualities[:, QUALITIES.index("mottle")]), MOTTLES, SMOOTHINGS, left=0))
