"""Drop what a form leaves behind once its rules are gone, and a shadow once the light is evened."""

import cv2
import numpy as np

from inkgate.arrays import Darkness, Flags, Floats
from inkgate.imaging.line import THICKEST, Line
from inkgate.imaging.marks import Marks
from inkgate.imaging.resize import crop
from inkgate.imaging.rules import CORNER, RULED, Rules

LARGEST_SCRAP = 50  # pixels
LETTER_GAP = 0.5  # of a letter's size
FEWEST_TEETH = 4
SMALLEST_HOLE = 14  # pixels
PALE = 0.5  # ruling, against the darkest ink
SOFTEST = 0.2  # a stroke's steepest edge, against the steepest of the longest marks


def remove_scraps(marks: Marks, rules: Rules) -> Marks:
    """Slivers of a box along the picture's edge; and, at the ends of rules, round corners and the X to sign by."""
    if not len(marks):
        return marks
    low, high = marks.boxes[:, :2], marks.boxes[:, 2:]
    size, page = high - low, np.array(marks.ink.shape[::-1])
    along = size[:, ::-1]
    at_edge = (low <= 1) | (high >= page - 1)
    scrap = (at_edge & (size <= THICKEST) & (along >= 5 * size) & (along < 0.6 * page[::-1])).any(axis=1)
    if rules:
        small = size.max(axis=1) <= min(LARGEST_SCRAP, 0.6 * size[:, 1].max())
        by_level, by_upright = (_by_an_end(marks, each) for each in (Rules(rules.level), Rules((), rules.upright)))
        for mark in np.flatnonzero(small & by_level & ~by_upright):
            # A first or last letter can lie there too, but close to the rest.
            gaps = np.maximum(low[mark] - high, low - high[mark]).max(axis=1)
            scrap[mark] |= np.delete(gaps, mark).min() > LETTER_GAP * size[mark].max()
        scrap |= small & by_upright
    for rule in rules.level:
        scrap |= _comb_teeth(marks, rule)
    return marks.only(~scrap)


def _by_an_end(marks: Marks, rules: Rules) -> Flags:
    low, high, ends = marks.boxes[:, None, :2], marks.boxes[:, None, 2:], rules.ends()
    return (np.maximum(low - ends, ends - high).max(axis=2) < CORNER).any(axis=1)


def remove_punch_holes(marks: Marks) -> Marks:
    """Of a whole page, seen from afar: close up, a full stop looks the same."""
    size = marks.boxes[:, 2:] - marks.boxes[:, :2]
    holes = (size.min(axis=1) >= SMALLEST_HOLE) & (size.max(axis=1) <= 1.2 * size.min(axis=1))
    for mark in np.flatnonzero(holes):
        holes[mark] = crop(marks.ink, marks.boxes[mark]).mean() > 0.72  # a disc fills 0.79 of its box
    return marks.only(~holes)


def remove_stray_ruling(marks: Marks, rules: Rules, page: Darkness) -> Marks:
    """Of ruled paper. Shadow and noise break a pale rule into pieces that are too uneven to be known as one."""
    if len(rules.level) < RULED:
        return marks
    width, height = (marks.boxes[:, 2:] - marks.boxes[:, :2]).T
    tilt = max(abs(rule.slope) for rule in rules.level)
    return marks.without_pale((height <= THICKEST / 2 + tilt * width) & (width >= 2 * height), page, PALE)


def remove_smudges(marks: Marks, page: Darkness) -> Marks:
    """A shadow's edge leaves a soft wedge where it runs off the picture."""
    if len(marks) < 2:
        return marks
    at_edge = ((marks.boxes[:, :2] <= 1) | (marks.boxes[:, 2:] >= np.array(page.shape[::-1]) - 1)).any(axis=1)
    if not at_edge.any():
        return marks

    def steepest(mark: int) -> int:
        return int(cv2.morphologyEx(crop(page, marks.boxes[mark]), cv2.MORPH_GRADIENT, np.ones((3, 3), np.uint8)).max())

    least = SOFTEST * max(map(steepest, marks.lengths.argsort()[-3:].tolist()))
    return marks.only(np.array([not edge or steepest(mark) >= least for mark, edge in enumerate(at_edge)]))


def _comb_teeth(marks: Marks, rule: Line) -> Flags:
    """Ticks of one height that stand on a rule and divide it into cells."""
    left, top, right, bottom = marks.boxes.T
    height = bottom - top
    standing = (np.abs(rule.y(left) - bottom) < THICKEST) & (right - left <= 6 + height / 8)
    if standing.sum() >= FEWEST_TEETH:
        standing &= np.abs(height - np.median(height[standing])) <= 2
    return standing & (standing.sum() >= FEWEST_TEETH and _evenly_spaced((left + right)[standing] / 2))


def _evenly_spaced(places: Floats) -> bool:
    """As the stems of Devanagari are not. Some may be missing, where writing has joined them."""
    gaps = np.diff(np.sort(places))
    cells = gaps / max(np.sort(gaps)[len(gaps) // 4], 1)
    return bool(np.mean(np.abs(cells - np.rint(cells)) < 0.08 * cells) >= 0.75)
