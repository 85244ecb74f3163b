"""Tell what lies all over the paper from what was written on it: show-through, a crease, a dirty scanner's specks.

Each is known by lying away from the writing, on opposite sides. A signature's hairlines and dots do not.
"""

import numpy as np

from inkgate.arrays import Darkness
from inkgate.imaging.binarise import smooth
from inkgate.imaging.marks import Marks

EDGE, RIM = 12, 40  # pixels from the picture's edge that dirt reaches, and that writing must not
DARKEST_DIRT = 0.33  # of the darkest ink
HEADROOM = 1.2  # over the dirt that is seen along the edge
LONGEST_SPECK = 12  # pixels
FEWEST_SPECKS = 3  # on each of the four sides


def floor_above_dirt(page: Darkness, marks: Marks, floor: int) -> int:
    """Higher, if something pale reaches opposite edges of the picture and the writing does not."""
    for ink, rows in ((marks.ink, page), (marks.ink.T, page.T)):
        if ink[:EDGE].any() and ink[-EDGE:].any():
            dirt = max(int(smooth(rim).max()) for rim in (rows[:RIM], rows[-RIM:]))
            if dirt < DARKEST_DIRT * page.max() and dirt < DARKEST_DIRT * smooth(page).max():
                floor = max(floor, round(HEADROOM * dirt))
    return floor


def remove_specks(marks: Marks) -> Marks:
    specks = marks.lengths <= LONGEST_SPECK
    if np.count_nonzero(specks) < 4 * FEWEST_SPECKS or specks.all():
        return marks
    writing, boxes = marks.only(~specks & (marks.lengths >= marks.lengths.max() / 10)).bounds(), marks.boxes[specks]
    before, beyond = (boxes[:, 2:] < writing[:2]).sum(axis=0), (boxes[:, :2] > writing[2:]).sum(axis=0)
    return marks.only(~specks) if min(*before, *beyond) >= FEWEST_SPECKS else marks
