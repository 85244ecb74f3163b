"""Pick the signature out from stray marks."""

import numpy as np

from inkgate.arrays import Flags
from inkgate.errors import UnjudgeableError
from inkgate.imaging.marks import Marks
from inkgate.imaging.quality import SEVERAL

WORD_GAP = 3.0  # signature heights that may lie between two words
LINE_GAP = 0.55  # signature heights that may lie between a name and its underline
SPECK_GAP = 0.35  # signature heights between a dot and the writing that it belongs to
SPECK = 0.02  # of all the ink's length
STRAY = 0.1  # of all the ink's length
RIVAL = 0.5  # of the signature's length; as much ink elsewhere is a second signature


def isolate_signature(marks: Marks) -> Marks:
    chosen = _gather(marks)
    if not chosen.all():
        others = marks.only(~chosen)
        own = marks.lengths[chosen].sum()
        scattered = others.lengths[others.lengths > RIVAL / 2 * own].sum()  # as on a page of small signatures
        if others.lengths[_gather(others)].sum() > RIVAL * own or scattered > own:
            raise UnjudgeableError(SEVERAL)
    return marks.only(chosen)


def is_scattered(marks: Marks) -> bool:
    """Whether more than stray marks lies apart from the main group."""
    return bool(marks.lengths[~_gather(marks)].sum() > STRAY * marks.lengths.sum())


def _gather(marks: Marks) -> Flags:
    """Grow a group from the longest mark, taking in whatever is near."""
    reach = np.where((marks.lengths < SPECK * marks.lengths.sum())[:, None], SPECK_GAP, (WORD_GAP, LINE_GAP))
    chosen = np.arange(len(marks)) == marks.lengths.argmax()
    while True:
        low, high = marks.boxes[chosen, :2].min(axis=0), marks.boxes[chosen, 2:].max(axis=0)
        width, height = high - low
        gaps = np.maximum(low - marks.boxes[:, 2:], marks.boxes[:, :2] - high)
        near = (gaps <= reach * max(height, width / 6)).all(axis=1)
        if not (near & ~chosen).any():
            return chosen
        chosen |= near
        if chosen.all():
            return chosen
