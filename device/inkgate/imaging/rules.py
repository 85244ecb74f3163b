"""Find printed rules and boxes.

Print is told from a signer's own underline by its straightness: over such a length no hand stays
within a fraction of a pixel of a line.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import cv2
import numpy as np

from inkgate.arrays import Darkness, Floats, Integers, Mask
from inkgate.imaging.binarise import above, smooth

PROBES = 40  # columns in which lines are looked for
STEEPEST = 0.25  # slope; 14 degrees
BIN = 2  # pixels; how close the probes' hits must lie to vote for one line
FEWEST_VOTES = 16
MOST_CANDIDATES = 48
THICKEST = 14  # pixels
SQUARE = 0.09  # slope up to which a line counts as square to the picture
SHORTEST, SHORTEST_TILTED, SPANNING = 0.45, 0.7, 0.8  # of the inked width
CORNER = 30  # pixels by which the sides of a box may miss each other, as at a round corner
SIDE = 0.06  # of the inked width, at the left and right, where the side of a cut box may lie
LONGEST_STEM = 130  # pixels; over less than this, a letter's stem is often as straight as print
EVENNESS = 0.75  # the faintest stretch of a rule against its usual weight
LONGEST_GAP = 16  # pixels; dotted and dashed lines are rules too
WAVER = 0.3  # pixels by which a rule's middle strays from straight, at the 80th percentile
WAVER_PER_PIXEL = 0.0004  # paper and lenses bend a long rule a little
REACH = THICKEST // 2 + 4
ACROSS = np.arange(-REACH, REACH + 1)


@dataclass(frozen=True)
class Rule:
    """The line y = offset + slope·x, from x = start to stop. An upright one lives in the transpose."""

    offset: float
    slope: float
    start: int
    stop: int
    thickness: float

    def y(self, x: float) -> float:
        return self.offset + self.slope * x

    def closer(self, left: int, top: int, zoom: int) -> "Rule":
        middle = (zoom - 1) / 2  # where a pixel's centre lands
        offset = (self.y(left) - top) * zoom + middle * (1 - self.slope)
        return Rule(offset, self.slope, (self.start - left) * zoom, (self.stop - left) * zoom, self.thickness * zoom)


@dataclass(frozen=True)
class Rules:
    level: Sequence[Rule] = ()
    upright: Sequence[Rule] = ()

    def ends(self) -> Floats:
        """(ends, 2): x, y"""
        level = [(x, rule.y(x)) for rule in self.level for x in (rule.start, rule.stop)]
        return np.array(level + [(rule.y(y), y) for rule in self.upright for y in (rule.start, rule.stop)])

    def closer(self, left: int, top: int, zoom: int) -> "Rules":
        """The same rules in an enlarged view that starts at this pixel."""
        return Rules(
            [rule.closer(left, top, zoom) for rule in self.level],
            [rule.closer(top, left, zoom) for rule in self.upright],
        )


def find_rules(page: Darkness, floor: int) -> Rules:
    ink = above(smooth(page), floor)
    left, top, width, height = inked = cv2.boundingRect(ink)
    if min(width, height) < 2:
        return Rules()
    level = [rule for rule in _find_lines(page, ink, floor, left, width) if _spans(rule, ink, width)]
    # A stem can be as straight as print, so an upright must also belong to a box or edge the picture.
    likely = level or _has_inked_side(ink[top : top + height, left : left + width])
    uprights = _find_lines(page.T, ink.T, floor, top, height) if likely else []
    return Rules(level, [rule for rule in uprights if _ends_on(rule, level) or _edges(rule, len(page), inked)])


def _spans(level: Rule, ink: Mask, width: int) -> bool:
    """A quick stroke can be straight for a stretch, but then it bends away; a short rule simply stops."""
    share = (level.stop - level.start) / width
    if share >= SPANNING:
        return True
    beyond = ((level.start - 2 * REACH, level.start - 5), (level.stop + 5, level.stop + 2 * REACH))
    for start, stop in beyond:
        y = round(level.y(start))
        if ink[max(y - REACH, 0) : max(y + REACH, 0), max(start, 0) : max(stop, 0)].any():
            return False
    return share >= (SHORTEST if abs(level.slope) < SQUARE else SHORTEST_TILTED)


def _ends_on(upright: Rule, level: list[Rule]) -> bool:
    """Whether both of its ends lie on level rules, or one does and makes a corner."""
    ends = [(upright.y(y), y) for y in (upright.start, upright.stop)]
    square = [rule for rule in level if abs(rule.slope + upright.slope) < 2 * SQUARE]
    meetings = [[(x, rule) for rule in square if abs(rule.y(x) - y) < CORNER] for x, y in ends]
    corners = (min(abs(x - rule.start), abs(x - rule.stop)) for end in meetings for x, rule in end)
    return all(meetings) or any(distance < CORNER for distance in corners)


def _has_inked_side(ink: Mask) -> bool:
    """Of ink cropped tight."""
    side = int(SIDE * ink.shape[1]) + THICKEST
    # Even at a tilt, a box's side puts a good part of its length into one column.
    fullest = max(strip.sum(axis=0, dtype=np.uint16).max() for strip in (ink[:, :side], ink[:, -side:]))
    return bool(fullest > min(len(ink) / 2, 3 / SQUARE))


def _edges(upright: Rule, page_height: int, inked: Sequence[int]) -> bool:
    """Whether it is the side of a box that was cut in cropping: outside the writing, and not ending within it."""
    left, _, width, height = inked
    length = upright.stop - upright.start
    outside = abs((upright.y(upright.start + length / 2) - left) / width - 0.5) > 0.5 - SIDE
    runs_off = min(upright.start, page_height - upright.stop) < REACH and length > height / 2
    return outside and abs(upright.slope) < SQUARE and length > LONGEST_STEM and (runs_off or length > 0.9 * height)


def _find_lines(page: Darkness, ink: Mask, floor: int, left: int, width: int) -> list[Rule]:
    """A Hough transform over a few columns proposes lines; each is then followed pixel by pixel."""
    x, y, thickness = _probe(ink, left + np.arange(PROBES) * (width - 1) // (PROBES - 1))
    if len(x) < FEWEST_VOTES:
        return []
    tilts = int(STEEPEST * width / BIN / 2) + 1
    slopes = np.arange(-tilts, tilts + 1, dtype=np.float32)[:, None] * np.float32(STEEPEST / tilts)
    offsets = y - slopes * (x - np.float32(left + width / 2))
    cells = ((offsets - offsets.min()) / BIN).astype(int)
    bins = int(cells.max()) + 2
    cells += bins * np.arange(len(slopes))[:, None]
    rules = []
    for _ in range(MOST_CANDIDATES):
        votes = np.bincount(cells.ravel(), minlength=2)
        votes = votes[:-1] + votes[1:]
        best = int(votes.argmax())
        if votes[best] < FEWEST_VOTES:
            break
        hits = (cells[best // bins] - best) >> 1 == 0
        offset, slope, strays = _fit_line(x[hits], y[hits])
        bare = np.sort(thickness[hits])[len(strays) // 4]
        if bare <= THICKEST + 2 and np.count_nonzero(strays < 0.7 + WAVER_PER_PIXEL * width) >= 0.6 * len(strays):
            rules.append(_follow(page, floor, offset - (bare - 1) / 2, slope))
        cells, x, y, thickness = cells[:, ~hits], x[~hits], y[~hits], thickness[~hits]
    return [rule for rule in rules if rule]


def _probe(ink: Mask, columns: Integers) -> tuple[Floats, Floats, Integers]:
    """The x, last y and thickness of each run of ink down these columns.

    Writing sits on a rule, so the rule's lower edge is the one that stays straight.
    """
    probes = np.zeros((len(columns), len(ink) + 2), np.uint8)
    probes[:, 1:-1] = ink.T[columns]
    probe, edge = np.divmod(np.flatnonzero(probes[:, 1:] != probes[:, :-1]), len(ink) + 1)
    return columns[probe[::2]].astype(np.float32), edge[1::2].astype(np.float32) - 1, edge[1::2] - edge[::2]


def _fit_line(x: Floats, y: Floats) -> tuple[float, float, Floats]:
    """Least squares: offset, slope, and each point's distance from the line."""
    middle_x, middle_y = x.sum() / len(x), y.sum() / len(y)
    dx, dy = x - middle_x, y - middle_y
    slope = float(dx @ dy / (dx @ dx + 1e-6))
    return float(middle_y - slope * middle_x), slope, np.abs(dy - slope * dx)


def _follow(page: Darkness, floor: int, offset: float, slope: float) -> Rule | None:
    """Measure the ink along a proposed line; None unless it is as straight and even as print."""
    x = np.arange(0, page.shape[1], 2)
    centre = np.rint(offset + slope * x).astype(int)
    rows = centre + ACROSS[:, None]
    strip = page[rows.clip(0, len(page) - 1), x] * ((rows >= 0) & (rows < len(page)))
    core = strip[REACH - 2 : REACH + 3].max(axis=0)
    seen = np.sort(core[core > floor])
    inked = np.flatnonzero(core > max(floor, 0.4 * seen[len(seen) // 2] if len(seen) else 0))
    run = max(np.split(inked, np.flatnonzero(np.diff(x[inked]) > LONGEST_GAP) + 1), key=len)
    if len(run) < PROBES / 2:
        return None
    x, core = x[run], core[run]
    profile = np.maximum(strip[:, run] - 0.35 * core, 0)
    mass = profile.sum(axis=0)
    y = centre[run] + ACROSS @ profile / mass
    faint, usual = np.sort(mass)[[len(mass) // 12, len(mass) // 3]]
    dotted = len(run) < 0.85 * (run[-1] - run[0])
    # A line along the picture's edge is partly cut off, which bends and thins what is left of it.
    clipped = abs(slope) < SQUARE / 2 and not REACH < y[len(y) // 2] < len(page) - REACH
    if faint < EVENNESS * usual and not dotted and not clipped:
        return None
    # Writing that crosses or nears the line adds to its mass, and says nothing of its course.
    alone = np.flatnonzero(mass < 1.3 * usual)
    alone = alone[np.argsort(_fit_line(x[alone], y[alone])[2])[: len(alone) * 9 // 10]]
    offset, slope, strays = _fit_line(x[alone], y[alone])
    if np.sort(strays)[len(strays) * 9 // 10] > WAVER * (1 + clipped) + WAVER_PER_PIXEL * (x[-1] - x[0]):
        return None
    return Rule(offset, slope, int(x[0]), int(x[-1]) + 1, thickness=float(usual / (0.65 * np.median(core))))
