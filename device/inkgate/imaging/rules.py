"""Find printed rules and boxes, and erase them from under the writing.

Print is told from a signer's own underline by its straightness: over such a length no hand stays
within a fraction of a pixel of a line.
"""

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
SQUARE = 0.08  # slope up to which a line counts as square to the picture
SHORTEST, SHORTEST_TILTED = 0.5, 0.7  # of the inked width
CORNER = 30  # pixels by which the sides of a box may miss each other, as at a round corner
SIDE = 0.06  # of the inked width, at the left and right, where the side of a cut box may lie
EVENNESS = 0.75  # the faintest stretch of a rule against its usual weight
LONGEST_GAP = 14  # pixels; dotted and dashed lines are rules too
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


def remove_rules(page: Darkness, floor: int) -> Darkness:
    """Return the page without its rules; the very same array when it has none."""
    ink = above(smooth(page), floor)
    left, top, width, height = cv2.boundingRect(ink)
    if min(width, height) < 2:
        return page
    level = [rule for rule in _find_rules(page, ink, left, width) if _spans(rule, width)]
    # A stem can be as straight as print, so an upright must also belong to a box or edge the picture.
    uprights = _find_rules(page.T, ink.T, top, height) if level or _has_inked_side(ink, left, width) else []
    upright = [rule for rule in uprights if _ends_on(rule, level) or _edges(rule, len(page), left, width)]
    if not level and not upright:
        return page
    page = page.copy()
    # Where two rules meet, each passes for a stroke crossing the other; a second round clears that.
    for view, rules in [(page, level), (page.T, upright), (page, level if upright else [])]:
        for rule in rules:
            _erase(view, rule, floor)
    return page


def _spans(level: Rule, width: int) -> bool:
    """A quick diagonal flourish is the straightest thing that a hand makes, so a tilted rule must be longer."""
    return level.stop - level.start >= width * (SHORTEST if abs(level.slope) < SQUARE else SHORTEST_TILTED)


def _ends_on(upright: Rule, level: list[Rule]) -> bool:
    """Whether both of its ends lie on level rules, or one does and makes a corner."""
    ends = [(upright.y(y), y) for y in (upright.start, upright.stop)]
    square = [rule for rule in level if abs(rule.slope + upright.slope) < 2 * SQUARE]
    meetings = [[(x, rule) for rule in square if abs(rule.y(x) - y) < CORNER] for x, y in ends]
    corners = (min(abs(x - rule.start), abs(x - rule.stop)) for end in meetings for x, rule in end)
    return all(meetings) or any(distance < CORNER for distance in corners)


def _has_inked_side(ink: Mask, left: int, width: int) -> bool:
    side = int(SIDE * width) + THICKEST
    inked = ink[:, left : left + width]
    return max(inked[:, :side].any(axis=1).mean(), inked[:, -side:].any(axis=1).mean()) > 0.5


def _edges(upright: Rule, page_height: int, left: int, width: int) -> bool:
    """Whether it runs off the picture, outside the writing: a box that was cut in cropping."""
    outside = abs((upright.y(page_height / 2) - left) / width - 0.5) > 0.5 - SIDE
    runs_off = min(upright.start, page_height - upright.stop) < LONGEST_GAP
    return outside and runs_off and abs(upright.slope) < SQUARE and upright.stop - upright.start > page_height / 2


def _find_rules(page: Darkness, ink: Mask, left: int, width: int) -> list[Rule]:
    """A Hough transform over a few columns proposes lines; each is then followed pixel by pixel."""
    x, y = _probe(ink, left + np.arange(PROBES) * (width - 1) // (PROBES - 1))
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
        if np.count_nonzero(strays < 0.6 + WAVER_PER_PIXEL * width) >= 0.6 * len(strays):
            rules.append(_follow(page, offset, slope))
        cells, x, y = cells[:, ~hits], x[~hits], y[~hits]
    return [rule for rule in rules if rule]


def _probe(ink: Mask, columns: Integers) -> tuple[Floats, Floats]:
    """The middle of each thin run of ink down these columns."""
    probes = np.zeros((len(columns), len(ink) + 2), np.uint8)
    probes[:, 1:-1] = ink.T[columns]
    probe, edge = np.divmod(np.flatnonzero(probes[:, 1:] != probes[:, :-1]), len(ink) + 1)
    thin = edge[1::2] - edge[::2] <= THICKEST + 2
    return columns[probe[::2][thin]].astype(np.float32), (edge[::2] + edge[1::2] - 1)[thin].astype(np.float32) / 2


def _fit_line(x: Floats, y: Floats) -> tuple[float, float, Floats]:
    """Least squares: offset, slope, and each point's distance from the line."""
    middle_x, middle_y = x.sum() / len(x), y.sum() / len(y)
    dx, dy = x - middle_x, y - middle_y
    slope = float(dx @ dy / (dx @ dx + 1e-6))
    return float(middle_y - slope * middle_x), slope, np.abs(dy - slope * dx)


def _follow(page: Darkness, offset: float, slope: float) -> Rule | None:
    """Measure the ink along a proposed line; None unless it is as straight and even as print."""
    x = np.arange(0, page.shape[1], 2)
    centre = np.rint(offset + slope * x).astype(int)
    rows = centre + ACROSS[:, None]
    strip = page[rows.clip(0, len(page) - 1), x] * ((rows >= 0) & (rows < len(page)))
    core = strip[REACH - 2 : REACH + 3].max(axis=0)
    inked = np.flatnonzero(core > 0.4 * np.sort(core)[-len(core) // 8])
    run = max(np.split(inked, np.flatnonzero(np.diff(x[inked]) > LONGEST_GAP) + 1), key=len)
    if len(run) < PROBES / 2:
        return None
    x, core = x[run], core[run]
    profile = np.maximum(strip[:, run] - 0.2 * core, 0)
    mass = profile.sum(axis=0)
    y = centre[run] + ACROSS @ profile / mass
    faint, usual = np.sort(mass)[[len(mass) // 12, len(mass) // 3]]
    dotted = len(run) < 0.85 * (run[-1] - run[0])
    if faint < EVENNESS * usual and not dotted:
        return None
    # Writing that crosses or nears the line adds to its mass, and says nothing of its course.
    alone = np.flatnonzero(mass < 1.3 * usual)
    alone = alone[np.argsort(_fit_line(x[alone], y[alone])[2])[: len(alone) * 9 // 10]]
    offset, slope, strays = _fit_line(x[alone], y[alone])
    if np.sort(strays)[len(strays) * 9 // 10] > WAVER + WAVER_PER_PIXEL * (x[-1] - x[0]):
        return None
    return Rule(offset, slope, int(x[0]), int(x[-1]) + 1, thickness=float(usual / (0.8 * np.median(core))))


def _erase(page: Darkness, rule: Rule, floor: int) -> None:
    """Blank the rule in place, bridging the strokes that cross it."""
    x = np.arange(max(rule.start - 3, 0), min(rule.stop + 3, page.shape[1]))
    reach = int(rule.thickness / 2 + 3.2)
    rows = np.rint(rule.offset + rule.slope * x).astype(int) + np.arange(-reach, reach + 1)[:, None]
    inside = (rows >= 0) & (rows < len(page))
    rows = rows.clip(0, len(page) - 1)
    band = page[rows, x] * inside
    # The rule's own blur reaches the band's edges; only what is darker than that is writing.
    section = np.median(band, axis=1, keepdims=True)
    edges = np.where(band[[0, -1]] > 2 * section[[0, -1]] + floor, band[[0, -1]], 0)
    written = np.zeros_like(band)
    depth = np.linspace(0, 1, len(band))[:, None]
    along = np.arange(len(x))
    for slant in np.arange(-3 * reach, 3 * reach + 1, 2):
        entry = edges[0].take(along - np.rint(slant * depth).astype(int), mode="clip")
        leave = edges[1].take(along + np.rint(slant * (1 - depth)).astype(int), mode="clip")
        written = np.maximum(written, np.minimum(entry, leave))
    # Strokes that only lean on the rule keep what they add to it.
    leaning = np.where(depth < 0.5, edges[0], edges[1])
    written = np.maximum(np.minimum(band, written), np.minimum(leaning, (band - section).clip(0)))
    page[rows[inside], np.broadcast_to(x, rows.shape)[inside]] = written[inside]
