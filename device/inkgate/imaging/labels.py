"""Find printed words, such as a form's "Signature:", from among the marks.

Print is dense, and its letters share a baseline and a height to the pixel. Handwriting may keep one
of the two (an underline, Devanagari's headline), but not both.
"""

import math
from collections.abc import Iterator
from typing import NamedTuple

import cv2
import numpy as np

from inkgate.arrays import Darkness, Flags, Floats, Integers, Mask
from inkgate.imaging.binarise import above
from inkgate.imaging.line import STEEPEST
from inkgate.imaging.marks import Marks
from inkgate.imaging.resize import crop

TALLEST = 0.8  # of the tallest mark
SMALLEST_LETTER = 8  # pixels; smaller handwriting looks as regular as print
SPARSEST = 0.27  # of its box that a printed letter or word fills
WIDEST_PIECE = 0.45  # of the line; printed letters stand apart
WIDEST_SPACE = 0.7  # letter heights; what follows a wider one, and stands higher, is the signature's first letter
ITALIC = 0.2  # the usual slant
SHORTEST_LINE = 2.2  # letter heights
ON_BASELINE, ON_TOPLINE = 0.35, 0.25  # shares of the inked columns
# The nearer a line's letters come to the tallest mark's height, the more proof it needs to be print.
RELATIVE_HEIGHTS = (0.18, 0.4)
FEWEST_STEMS = (4.5, 7.5)  # upright strokes; a letter has about two
ON_EITHER = (0.8, 0.9)
FEWEST_LETTERS, LETTERS_ON_BASELINE = 6, 0.75  # of a line that stands alone


def find_labels(marks: Marks, page: Darkness) -> Flags:
    printed, tallest = np.zeros(len(marks), bool), (marks.boxes[:, 3] - marks.boxes[:, 1]).max(initial=0)
    for line in _lines_of_small_marks(marks):
        box = marks.only(line).bounds()
        # A short word, such as "Date", needs less proof on the level of a label.
        compared_with = math.inf if _shares_a_level(box, marks.boxes[printed]) else tallest
        if not printed[line].all() and _is_typeset(crop(page, box), compared_with):
            printed |= _whole_line(marks, line)
    return printed


def _shares_a_level(box: Integers, letters: Integers) -> bool:
    return len(letters) > 0 and bool((np.abs(letters[:, 1::2] - box[1::2]).min(axis=0) <= 1).all())


def is_print(marks: Marks, page: Darkness) -> bool:
    """Whether these marks are one line of print. With no taller writing to compare, it takes more to be sure."""
    left, top, right, bottom = box = marks.bounds()
    inked = cv2.countNonZero(crop(marks.ink, box)) / ((right - left) * (bottom - top))
    if right - left < 3.5 * (bottom - top) or inked < SPARSEST:
        return False
    if not _is_typeset(words := crop(page, box), tallest=bottom - top):
        return False
    sizes = cv2.connectedComponentsWithStats((words > words.max() // 2).view(np.uint8))[2][1:]
    x, y, _, height, _ = sizes[sizes[:, cv2.CC_STAT_HEIGHT] > 0.3 * len(words)].T
    if len(x) < FEWEST_LETTERS:
        return False
    return bool(_best_share(y + height - _rises(words.shape, x), len(words) / 40 + 0.5).max() >= LETTERS_ON_BASELINE)


def _whole_line(marks: Marks, line: Flags) -> Flags:
    """Dots, colons, accents and open letters were too small or too sparse to join the line."""
    left, top, right, bottom = marks.boxes.T
    upper, lower = top[line].min(), bottom[line].max()
    height = lower - upper
    alike = (top >= upper - 0.35 * height) & (bottom <= lower + 0.35 * height) & (right - left <= 1.2 * height)
    while True:
        near = (left <= right[line].max() + 0.6 * height) & (right >= left[line].min() - 0.6 * height)
        if not (alike & near & ~line).any():
            return line
        line = line | (alike & near)


def _lines_of_small_marks(marks: Marks) -> Iterator[Flags]:
    if len(marks) < 2:
        return
    left, top, right, bottom = marks.boxes.T
    height = bottom - top
    small = np.flatnonzero(height <= TALLEST * height.max())
    filled = np.array([marks.area(index) for index in small.tolist()])
    for line in _chain(small[filled >= SPARSEST * ((right - left) * height)[small]], marks.boxes):
        # Small writing that follows a label joins its line, after a wider gap than the label has.
        start = line[: np.argmax(left[line[1:]] - right[line[:-1]]) + 1] if len(line) > 1 else []
        for words in filter(None, (line, start)):
            if right[words].max() - left[words[0]] >= SHORTEST_LINE * height[words].max():
                members = np.zeros(len(marks), bool)
                members[words] = True
                yield members


def _chain(letters: Integers, boxes: Integers) -> list[list[int]]:
    """Join each of these marks, from left to right, to the first line that it can continue."""
    left, top, right, bottom = boxes.T.tolist()
    height = (boxes[:, 3] - boxes[:, 1]).tolist()

    def continues(line: list[int], index: int) -> bool:
        last = line[-1]
        low, high = sorted((height[last], height[index]))
        shared, gap = min(bottom[last], bottom[index]) - max(top[last], top[index]), left[index] - right[last]
        if gap >= 1.1 * high or shared <= 0.5 * low or high >= 2.5 * low:
            return False
        letter = max(height[each] for each in line)
        return bool(gap <= WIDEST_SPACE * letter or min(top[each] for each in line) - top[index] <= letter / 4)

    lines: list[list[int]] = []
    within_reach: list[list[int]] = []  # or a page of specks would take seconds
    for index in sorted(letters.tolist(), key=left.__getitem__):
        within_reach = [line for line in within_reach if left[index] - right[line[-1]] < 3 * height[line[-1]]]
        if line := next((line for line in within_reach if continues(line, index)), None):
            line.append(index)
        else:
            lines.append([index])
            within_reach.append(lines[-1])
    return lines


def _is_typeset(words: Darkness, tallest: float) -> bool:
    ink = above(words, int(words.max()) // 2)
    if not ink.any():
        return False
    outline = _outline(ink)
    letter = outline.letter
    stems = np.count_nonzero(ink[:, 1:] > ink[:, :-1]) / letter
    if letter < SMALLEST_LETTER or stems < np.interp(letter / tallest, RELATIVE_HEIGHTS, FEWEST_STEMS):
        return False
    # A plain stroke has a top and a bottom line too, and so has writing that hangs from a line or stands on one.
    if cv2.connectedComponentsWithStats(ink)[2][1:, cv2.CC_STAT_WIDTH].max() > WIDEST_PIECE * ink.shape[1]:
        return False
    return _keeps_two_lines(outline, tallest) or _keeps_two_lines(_outline(_upright(ink)), tallest)


class _Outline(NamedTuple):
    shape: tuple[int, ...]
    columns: Integers  # those with ink
    tops: Integers
    bottoms: Integers
    letter: int  # the height of most


def _outline(ink: Mask) -> _Outline:
    inked = ink.view(bool)
    columns = np.flatnonzero(inked.any(axis=0))
    tops, bottoms = inked.argmax(axis=0)[columns], len(ink) - inked[::-1].argmax(axis=0)[columns]
    return _Outline(ink.shape, columns, tops, bottoms, np.sort(bottoms - tops)[len(columns) * 3 // 4])


def _upright(italics: Mask) -> Mask:
    height, width = italics.shape
    shear = np.array([[1, ITALIC, 0], [0, 1, 0]])
    return cv2.warpAffine(italics, shear, (width + round(ITALIC * height) + 1, height), flags=cv2.INTER_NEAREST)


def _keeps_two_lines(outline: _Outline, tallest: float) -> bool:
    shape, columns, tops, bottoms, letter = outline
    tolerance = max(letter / 24, 0.7)
    rises = _rises(shape, columns)
    baseline = _best_share(bottoms - rises, tolerance)
    if baseline.max() < ON_BASELINE:
        return False
    topline = _best_share(tops - rises, tolerance)
    either = np.interp(letter / tallest, RELATIVE_HEIGHTS, ON_EITHER)
    return bool(((baseline >= ON_BASELINE) & (topline >= ON_TOPLINE) & (baseline + topline >= either)).any())


def _rises(shape: tuple[int, ...], columns: Integers) -> Floats:
    """A row for each slope that a line of print may have in a box of this shape."""
    steepest = min(STEEPEST, shape[0] / shape[1])
    return np.linspace(-steepest, steepest, 41)[:, None] * columns


def _best_share(heights: Floats, tolerance: float) -> Floats:
    """For each row of heights, the largest share that lies within ± tolerance of one level."""
    levels: Integers = ((heights - heights.min()) / tolerance).astype(int)
    span = levels.max() + 2
    cells = levels + span * np.arange(len(levels))[:, None]
    counts = np.bincount(cells.ravel(), minlength=span * len(levels)).reshape(-1, span)
    return (counts[:, 1:] + counts[:, :-1]).max(axis=1) / heights.shape[1]
