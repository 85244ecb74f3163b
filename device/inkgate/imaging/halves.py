"""Split a picture that may hold two signatures, side by side or one above the other."""

from collections.abc import Iterator
from contextlib import suppress

import numpy as np

from inkgate.arrays import Floats, Grey
from inkgate.errors import UnjudgeableError
from inkgate.imaging.desk import remove_desk
from inkgate.imaging.extract import extract_ink
from inkgate.imaging.sighting import find_signature
from inkgate.imaging.trace import Ink

STRETCHED = 1.4  # times the references' proportions; two signatures are about twice as long as one
LEAST_SHARE = 0.25  # of the ink, in either part
NARROWEST_GAP = 4  # pixels at the standard size


def halves(grey: Grey, ink: Ink, usual: float) -> Iterator[Ink]:
    """The parts on either side of the middle gap; none unless the ink's `proportion` is far from the usual."""
    stretch = proportion(ink.points) / usual
    if 1 / STRETCHED < stretch < STRETCHED:
        return
    across = stretch > 1
    if gap := _middle_gap(ink.points[:, 0 if across else 1]):
        # Each is read anew: together they were read at too small a size.
        writing, axis = 255 - find_signature(remove_desk(grey)).alone(margin=1), int(across)
        for part in np.split(writing, [round(gap * writing.shape[axis])], axis):
            with suppress(UnjudgeableError):
                yield extract_ink(np.ascontiguousarray(part))


def _middle_gap(places: Floats) -> float | None:
    """As a share of the way from the first place to the last."""
    places = np.sort(places)
    middle = places[int(LEAST_SHARE * len(places)) : -int(LEAST_SHARE * len(places))]
    gaps = np.flatnonzero(np.diff(middle) >= NARROWEST_GAP)
    if not len(gaps):
        return None
    before = gaps[np.abs(gaps - len(middle) / 2).argmin()]
    return float((middle[before : before + 2].mean() - places[0]) / (places[-1] - places[0]))


def proportion(points: Floats) -> float:
    """Width over height."""
    across, down = np.ascontiguousarray(points.T).std(axis=1) + 1
    return float(across / down)
