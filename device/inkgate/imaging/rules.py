"""Decide which straight lines are a form's rules and boxes, and which are the signer's own strokes."""

from collections.abc import Sequence
from dataclasses import dataclass

import cv2
import numpy as np

from inkgate.arrays import Darkness, Floats, Integers, Mask
from inkgate.imaging.dots import with_dots_joined
from inkgate.imaging.follow import LONGEST_GAP, SHORT
from inkgate.imaging.hough import find_lines
from inkgate.imaging.line import REACH, SQUARE, THICKEST, Line
from inkgate.imaging.marks import Marks

SHORTEST, SHORTEST_TILTED, SPANNING = 0.45, 0.7, 0.8  # of the inked width
CORNER = 30  # pixels by which the sides of a box may miss each other, as at a round corner
SIDE = 0.06  # of the inked width, at the left and right, where the side of a cut box may lie
SPECKS = 0.02  # of the writing's ink, at most
HANGING = 0.75  # of the other ink, and of a headline's length
RULED = 3  # level rules that make ruled paper
LONGEST_STEM = 130  # pixels; over less than this, a letter's stem is often as straight as print


@dataclass(frozen=True)
class Rules:
    level: Sequence[Line] = ()
    upright: Sequence[Line] = ()

    def __bool__(self) -> bool:
        return bool(self.level or self.upright)

    def __add__(self, other: "Rules") -> "Rules":
        return Rules([*self.level, *other.level], [*self.upright, *other.upright])

    def ends(self) -> Floats:
        """(ends, 2): x, y"""
        level = [(x, rule.y(x)) for rule in self.level for x in (rule.start, rule.stop)]
        upright = [(rule.y(y), y) for rule in self.upright for y in (rule.start, rule.stop)]
        return np.array(level + upright).reshape(-1, 2)

    def doubtful(self, box: Integers) -> "Rules":
        """Those that reach into this box, and are too short for their straightness to prove much from afar."""
        return Rules([rule for rule in self.level if rule.length < SHORT / 2 and rule.meets(box)])

    def __sub__(self, other: "Rules") -> "Rules":
        return Rules([rule for rule in self.level if rule not in other.level], self.upright)

    def closer(self, left: int, top: int, zoom: int) -> "Rules":
        """The same rules in an enlarged view that starts at this pixel."""
        return Rules(
            [rule.closer(left, top, zoom) for rule in self.level],
            [rule.closer(top, left, zoom) for rule in self.upright],
        )


def find_rules(page: Darkness, marks: Marks, floor: int) -> Rules:
    ink = marks.ink
    (left, width), (top, height) = _extent(ink, axis=0), _extent(ink, axis=1)
    inked = left, top, width, height
    if min(width, height) < 2:
        return Rules()
    lines = find_lines(page, with_dots_joined(marks), floor, left, width)
    level = [rule for rule in lines if _spans(rule, lines, ink, width)]
    if level and _is_headline(level, ink):
        level = []
    # A stem can be as straight as print, so an upright must belong to a box or ruling, or edge the picture.
    likely = level or (ink[0] & ink[-1]).any() or _has_inked_side(ink[top : top + height, left : left + width])
    uprights = find_lines(page.T, ink.T, floor, top, height) if likely else []
    return Rules(
        level,
        [
            rule
            for rule in uprights
            if _ends_on(rule, level)
            or _crosses(rule, level)
            or _edges(rule, len(page), inked)
            or _is_streak(rule, len(page))
        ],
    )


def _extent(ink: Mask, axis: int) -> tuple[int, int]:
    """The first inked column or row, and how many follow. Far specks are left out: beside them any rule is short."""
    amounts = cv2.reduce(ink, axis, cv2.REDUCE_SUM, dtype=cv2.CV_32S).ravel()
    inked = np.flatnonzero(amounts)
    if not len(inked):
        return 0, 0
    gaps = (inked[1:] - inked[:-1] > 2 * LONGEST_GAP).nonzero()[0].tolist()
    firsts, lasts = inked[[0, *(gap + 1 for gap in gaps)]].tolist(), inked[[*gaps, -1]].tolist()
    masses = np.add.reduceat(amounts, firsts)
    kept = (masses >= SPECKS * masses.max()).nonzero()[0]
    return firsts[kept[0]], lasts[kept[-1]] + 1 - firsts[kept[0]]


def _spans(level: Line, lines: list[Line], ink: Mask, width: int) -> bool:
    """A quick stroke can be straight for a stretch, but then it bends away; a short rule simply stops."""
    share = sum(line.length for line in lines if (line.offset, line.slope) == (level.offset, level.slope)) / width
    if share >= SPANNING:
        return True
    beyond = ((level.start - 2 * REACH, level.start - 5), (level.stop + 5, level.stop + 2 * REACH))
    for start, stop in beyond:
        y = round(level.y(start))
        if ink[max(y - REACH, 0) : max(y + REACH, 0), max(start, 0) : max(stop, 0)].any():
            return False
    return share >= (SHORTEST if abs(level.slope) < SQUARE else SHORTEST_TILTED)


def _is_headline(level: list[Line], ink: Mask) -> bool:
    """Writing sits on a rule. Devanagari hangs from a stroke of its own, which a quick hand draws as straight."""
    line, start, stop = level[0], min(each.start for each in level), max(each.stop for each in level)
    if len({(each.offset, each.slope) for each in level}) > 1 or start < REACH or stop > ink.shape[1] - REACH:
        return False
    x, y = cv2.findNonZero(ink).reshape(-1, 2).T
    below = (y - line.y(x)) / (line.thickness + 2)
    hanging = x[below > 1]
    return len(hanging) > HANGING * len(x[abs(below) > 1]) and int(np.ptp(hanging)) > HANGING * (stop - start)


def _ends_on(upright: Line, level: list[Line]) -> bool:
    """Whether both of its ends lie on level rules, or one does and makes a corner."""
    ends = [(upright.y(y), y) for y in (upright.start, upright.stop)]
    square = [rule for rule in level if abs(rule.slope + upright.slope) < 2 * SQUARE]
    reach = CORNER if len(level) < RULED else THICKEST / 2  # on ruled paper, any stem ends near some rule
    if all(any(abs(rule.y(x) - y) < reach for rule in square) for x, y in ends):
        return True
    return any(
        abs(rule.y(x) - y) < CORNER and min(abs(x - rule.start), abs(x - rule.stop)) < CORNER
        for x, y in ends
        for rule in square
    )


def _crosses(upright: Line, level: list[Line]) -> bool:
    """Whether it runs across all of the ruling, as a margin does, and the lines of squared paper."""
    heights = [rule.y(upright.y(upright.start)) for rule in level]
    return len(level) >= RULED and upright.start < min(heights) + CORNER and upright.stop > max(heights) - CORNER


def _is_streak(upright: Line, page_height: int) -> bool:
    """Dust on a sheet-fed scanner's glass draws a line down the whole page, in one column."""
    return upright.length > max(page_height - 4, 2 * LONGEST_STEM) and abs(upright.slope) * page_height < 1


def _has_inked_side(ink: Mask) -> bool:
    """Of ink cropped tight."""
    side = int(SIDE * ink.shape[1]) + THICKEST
    # Even at a tilt, a box's side puts a good part of its length into one column.
    return len(ink) > LONGEST_STEM and any(
        strip.sum(axis=0, dtype=np.uint16).max() > 3 / SQUARE
        and np.count_nonzero(strip.max(axis=1)) > max(len(ink) / 2, LONGEST_STEM)
        for strip in (ink[:, :side], ink[:, -side:])
    )


def _edges(upright: Line, page_height: int, inked: Sequence[int]) -> bool:
    """Whether it is the side of a box that was cut in cropping: outside the writing, and not ending within it."""
    left, _, width, height = inked
    length = upright.length
    outside = abs((upright.y(upright.start + length / 2) - left) / width - 0.5) > 0.5 - SIDE
    runs_off = min(upright.start, page_height - upright.stop) < REACH and length > height / 2
    return outside and abs(upright.slope) < SQUARE and length > LONGEST_STEM and (runs_off or length > 0.9 * height)
