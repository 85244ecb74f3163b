"""Find lines that are as straight as print: over such a length, a hand seldom stays within a fraction of a pixel."""

from dataclasses import dataclass

import numpy as np

from inkgate.arrays import Darkness, Floats, Integers, Mask, median
from inkgate.imaging.binarise import quantile

PROBES = 40  # columns in which lines are looked for
STEEPEST = 0.25  # slope; 14 degrees
BIN = 2  # pixels; how close the probes' hits must lie to vote for one line
FEWEST_VOTES = 16
MOST_CANDIDATES = 48
THICKEST = 14  # pixels
SQUARE = 0.09  # slope up to which a line counts as square to the picture
EVENNESS = 0.75  # the faintest stretch of a rule against its usual weight
LONGEST_GAP = 16  # pixels; dotted and dashed lines are rules too
FEWEST_DOTS, PITCHES = 8, (4, 50)  # of a typed rule; pixels
WAVER = 0.3  # pixels by which a rule's middle strays from straight
WAVER_PER_PIXEL = 0.0004  # paper and lenses bend a long rule a little
SHORT, BOW = 350, 0.2  # pixels
REACH = THICKEST // 2 + 4
ACROSS = np.arange(-REACH, REACH + 1)


@dataclass(frozen=True)
class Line:
    """The line y = offset + slope·x, from x = start to stop. An upright one lives in the transpose."""

    offset: float
    slope: float
    start: int
    stop: int
    thickness: float

    def y(self, x: float) -> float:
        return self.offset + self.slope * x

    def meets(self, box: Integers) -> bool:
        start, stop = max(self.start, box[0]), min(self.stop, box[2])
        heights = self.y(start), self.y(stop)
        return bool(start <= stop and min(heights) <= box[3] and max(heights) >= box[1])

    def closer(self, left: int, top: int, zoom: int) -> "Line":
        middle = (zoom - 1) / 2  # where a pixel's centre lands
        offset = (self.y(left) - top) * zoom + middle * (1 - self.slope)
        return Line(offset, self.slope, (self.start - left) * zoom, (self.stop - left) * zoom, self.thickness * zoom)


def find_lines(page: Darkness, ink: Mask, floor: int, left: int, width: int) -> list[Line]:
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
    lines = []
    for _ in range(MOST_CANDIDATES):
        votes = np.bincount(cells.ravel(), minlength=2)
        votes = votes[:-1] + votes[1:]
        best = int(votes.argmax())
        if votes[best] < FEWEST_VOTES:
            break
        hits = (cells[best // bins] == best) | (cells[best // bins] == best + 1)
        offset, slope, strays = _fit_line(x[hits], y[hits])
        bare = np.sort(thickness[hits])[len(strays) // 4]
        if bare <= THICKEST + 2 and np.count_nonzero(strays < 0.7 + WAVER_PER_PIXEL * width) >= 0.6 * len(strays):
            offset -= (bare - 1) / 2
            lines.append(_follow(page, floor, offset, slope, bare) or _follow_dots(page, floor, offset, slope, bare))
        cells, x, y, thickness = cells[:, ~hits], x[~hits], y[~hits], thickness[~hits]
    return [line for line in lines if line]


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


def _bow(x: Floats, y: Floats) -> float:
    """How far apart the highest and the lowest sixth of a level line lie."""
    return float(np.ptp([part.mean() for part in np.array_split(y[np.argsort(x)], 6)]))


def _without_lettering(run: Integers) -> Integers:
    """A label on a solid rule's level would pass for a dotted end of it, and lose its feet."""
    if not len(run) or run[-1] - run[0] < len(run):
        return run
    breaks = np.flatnonzero(np.diff(run, prepend=-2, append=-2) != 1)
    lengths = np.diff(breaks)
    solid = np.flatnonzero(lengths >= PROBES / 2)
    if 2 * lengths[solid].sum() <= len(run):
        return run
    return run[breaks[solid[0]] : breaks[solid[-1] + 1]]


def _strip(page: Darkness, x: Integers, offset: float, slope: float, across: Integers) -> tuple[Integers, Darkness]:
    """A line's row in these columns, and the page at each distance across it."""
    centre = np.rint(offset + slope * x).astype(int)
    rows = centre + across[:, None]
    return centre, page[rows.clip(0, len(page) - 1), x] * ((rows >= 0) & (rows < len(page)))


def _follow_dots(page: Darkness, floor: int, offset: float, slope: float, bare: int) -> Line | None:
    """Typed dots and dashes are too uneven for `_follow`, but no hand keeps their pitch."""
    core = _strip(page, np.arange(page.shape[1]), offset, slope, ACROSS[REACH - 1 : REACH + 2])[1].max(axis=0)
    depth = quantile(core[core > floor], 0.75)
    inked = core > max(floor, 0.6 * depth)
    edges = np.flatnonzero(np.diff(inked, prepend=False, append=False))
    if len(edges) < 2 * FEWEST_DOTS:
        return None
    starts, stops = edges[::2], edges[1::2]
    pitch = median(np.diff(starts))
    in_step = np.abs(np.diff(starts) - pitch) <= 1.5
    x = (starts + stops)[:-1][in_step] // 2
    centre, strip = _strip(page, x, offset, slope, ACROSS)
    alone = strip[np.abs(ACROSS) > bare / 2 + 2].max(axis=0, initial=0) <= floor
    if not PITCHES[0] <= pitch <= PITCHES[1] or in_step.mean() < 0.5 or alone.sum() < FEWEST_DOTS:
        return None
    mass = strip[:, alone].sum(axis=0)
    offset, slope, strays = _fit_line(x[alone], centre[alone] + ACROSS @ strip[:, alone] / mass)
    if median(strays) > WAVER:
        return None
    # Under writing the dots fall out of step, but the ink goes on.
    pieces = np.split(np.arange(len(starts)), np.flatnonzero(starts[1:] - stops[:-1] > pitch) + 1)
    piece = max(pieces, key=len)
    return Line(offset, slope, int(starts[piece[0]]), int(stops[piece[-1]]), float(median(mass) / depth))


def _follow(page: Darkness, floor: int, offset: float, slope: float, bare: int) -> Line | None:
    """Measure the ink along a proposed line; None unless it is as straight and even as print.

    `bare` is its thickness where no writing touches it.
    """
    x = np.arange(0, page.shape[1], 2)
    centre, strip = _strip(page, x, offset, slope, ACROSS)
    core = strip[REACH - 2 : REACH + 3].max(axis=0)
    seen = np.sort(core[core > floor])
    inked = np.flatnonzero(core > max(floor, 0.4 * seen[len(seen) // 2] if len(seen) else 0))
    run = max(np.split(inked, np.flatnonzero(np.diff(x[inked]) > LONGEST_GAP) + 1), key=len)
    run = _without_lettering(run)
    if len(run) < PROBES / 2:
        return None
    x, core = x[run], core[run]
    dotted = len(run) < 0.85 * (run[-1] - run[0])
    # Writing may crowd most of a rule, so look narrowly; but not where a headline or a label's feet would then pass.
    if x[-1] - x[0] > SHORT and not dotted:
        strip[np.abs(ACROSS) > bare / 2 + 3] = 0
    profile = np.maximum(strip[:, run] - 0.35 * core, 0)
    mass = profile.sum(axis=0)
    y = centre[run] + ACROSS @ profile / mass
    faint, usual = np.sort(mass)[[len(mass) // 12, len(mass) // 3]]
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
    # At a low resolution a short, slanting stroke is that straight too, but it still has a bow.
    if abs(slope) > SQUARE / 4 and x[-1] - x[0] < SHORT and _bow(x[alone], y[alone] - slope * x[alone]) > BOW:
        return None
    return Line(offset, slope, int(x[0]), int(x[-1]) + 1, thickness=float(usual / (0.65 * np.median(core))))
