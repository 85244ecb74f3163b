"""Tell what lies all over the paper from what was written on it: show-through, a crease, a dirty scanner's specks.

A signature has hairlines and dots of its own, so dirt must lie on opposite sides of it, be plentiful, or be very pale.
"""

import cv2
import numpy as np

from inkgate.arrays import Darkness
from inkgate.imaging.binarise import quantile, smooth
from inkgate.imaging.marks import Marks, find_marks

EDGE, RIM = 12, 40  # pixels from the picture's edge that dirt reaches, and that writing must not
DARKEST_DIRT = 0.33  # of the darkest ink
PALE = 0.22  # the same, for a lone speck
HEADROOM = 1.2  # over the dirt that is seen along the edge
MUCH_DUST = 100  # dots
LONGEST_SPECK = 12  # pixels
FEWEST_SPECKS = 3  # on each of the four sides


def above_stains(page: Darkness, marks: Marks, floor: int) -> tuple[Marks, int]:
    """The marks and their floor: higher, if something pale reaches opposite edges and the writing does not."""
    for ink, rows in ((marks.ink, page), (marks.ink.T, page.T)):
        if ink[:EDGE].any() and ink[-EDGE:].any():
            marks, floor = _above(int(max(rows[:RIM].max(), rows[-RIM:].max())), page, marks, floor)
    return marks, floor


def above_dust(page: Darkness, marks: Marks, floor: int) -> tuple[Marks, int]:
    """The same, if the page is strewn with pale dots, as a tinted box is."""
    dust = [outline[0, 0] for outline in marks.outlines if len(outline) <= 2 * LONGEST_SPECK]
    if len(dust) < MUCH_DUST:
        return marks, floor
    x, y = np.transpose(dust)
    return _above(quantile(cv2.dilate(smooth(page), np.ones((7, 7), np.uint8))[y, x], 0.8), page, marks, floor)


def _above(dirt: int, page: Darkness, marks: Marks, floor: int) -> tuple[Marks, int]:
    raised = round(HEADROOM * dirt)
    # The first maximum is only a short cut.
    if raised > floor and dirt < DARKEST_DIRT * page.max() and dirt < DARKEST_DIRT * smooth(page).max():
        return find_marks(page, raised), raised
    return marks, floor


def remove_specks(marks: Marks) -> Marks:
    specks = marks.lengths <= LONGEST_SPECK
    if np.count_nonzero(specks) < 4 * FEWEST_SPECKS or specks.all():
        return marks
    writing, boxes = marks.only(~specks & (marks.lengths >= marks.lengths.max() / 10)).bounds(), marks.boxes[specks]
    before, beyond = (boxes[:, 2:] < writing[:2]).sum(axis=0), (boxes[:, :2] > writing[2:]).sum(axis=0)
    return marks.only(~specks) if min(*before, *beyond) >= FEWEST_SPECKS else marks


def remove_pale_specks(marks: Marks, page: Darkness) -> Marks:
    """Fibres and smears. A pen that leaves a dot leaves it dark."""
    return marks.without_pale(marks.lengths <= min(2 * LONGEST_SPECK, marks.lengths.max(initial=0) - 1), page, PALE)
