"""Find a page's printed lines."""

import numpy as np

from inkgate.arrays import Darkness, Floats, Integers, Mask
from inkgate.imaging.dots import follow_dots
from inkgate.imaging.follow import WAVER_PER_PIXEL, follow
from inkgate.imaging.line import STEEPEST, THICKEST, Line, fit_line

PROBES = 40  # columns in which lines are looked for
BIN = 2  # pixels; how close the probes' hits must lie to vote for one line
FEWEST_VOTES = 16
MOST_CANDIDATES = 48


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
    lines: list[Line] = []
    for _ in range(MOST_CANDIDATES):
        votes = np.bincount(cells.ravel(), minlength=2)
        votes = votes[:-1] + votes[1:]
        best = int(votes.argmax())
        if votes[best] < FEWEST_VOTES:
            break
        hits = (cells[best // bins] == best) | (cells[best // bins] == best + 1)
        offset, slope, strays = fit_line(x[hits], y[hits])
        bare = np.sort(thickness[hits])[len(strays) // 4]
        if bare <= THICKEST + 2 and np.count_nonzero(strays < 0.7 + WAVER_PER_PIXEL * width) >= 0.6 * len(strays):
            proposed = Line(offset - (bare - 1) / 2, slope, left, left + width, bare)
            lines += follow(page, floor, proposed) or follow_dots(page, floor, proposed)
        cells, x, y, thickness = cells[:, ~hits], x[~hits], y[~hits], thickness[~hits]
    return lines


def _probe(ink: Mask, columns: Integers) -> tuple[Floats, Floats, Integers]:
    """The x, last y and thickness of each run of ink down these columns.

    Writing sits on a rule, so the rule's lower edge is the one that stays straight.
    """
    probes = np.zeros((len(columns), len(ink) + 2), np.uint8)
    probes[:, 1:-1] = ink.T[columns]
    probe, edge = np.divmod(np.flatnonzero(probes[:, 1:] != probes[:, :-1]), len(ink) + 1)
    return columns[probe[::2]].astype(np.float32), edge[1::2].astype(np.float32) - 1, edge[1::2] - edge[::2]
