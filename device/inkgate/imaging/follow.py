"""Whether a line is as straight and even as print: over such a length, a hand seldom stays within half a pixel."""

from dataclasses import replace

import numpy as np

from inkgate.arrays import Darkness, Floats, Integers
from inkgate.imaging.line import ACROSS, REACH, SQUARE, Line, fit_line

STEP = 2  # pixels between the columns that are read
SHORTEST_RUN, SHORTEST_PARTNER = 20, 60  # of those columns; a partner is another rule on the same line
LONGEST_GAP = 16  # pixels; dotted and dashed lines are rules too
EVENNESS = 0.75  # the faintest stretch of a rule against its usual weight
WAVER = 0.3  # pixels by which a rule's middle strays from straight
WAVER_PER_PIXEL = 0.0004  # paper and lenses bend a long rule a little
SHORT, BOW = 350, 0.2  # pixels
CURLED_EVENNESS, CURLED_WAVER = 0.88, 0.2  # what a rule on curled paper must still keep to


def follow(page: Darkness, floor: int, proposed: Line) -> list[Line]:
    """The rules along a proposed line, whose thickness is that where no writing touches it."""
    x = np.arange(0, page.shape[1], STEP)
    core = proposed.strip(page, x, ACROSS[REACH - 2 : REACH + 3])[1].max(axis=0)
    seen = np.sort(core[core > floor])
    inked = np.flatnonzero(core > max(floor, 0.4 * seen[len(seen) // 2] if len(seen) else 0))
    *others, longest = sorted(np.split(inked, np.flatnonzero(np.diff(x[inked]) > LONGEST_GAP) + 1), key=len)
    if len(longest := _without_lettering(longest)) < SHORTEST_RUN:
        return []
    # A form's lines for the signature and the date stand side by side.
    partners = [_without_lettering(run) for run in others if len(run) >= SHORTEST_PARTNER]
    for runs in [[longest, *partners], [longest]] if partners else [[longest]]:
        columns = np.sort(np.concatenate(runs))
        dotted = len(columns) < 0.85 * sum(run[-1] - run[0] for run in runs)
        if line := _measure(page, proposed, x[columns], core[columns], STEP * int(np.ptp(longest)), dotted=dotted):
            return [replace(line, start=int(x[run[0]]), stop=int(x[run[-1]]) + 1) for run in runs]
    return []


def _without_lettering(run: Integers) -> Integers:
    """A label on a solid rule's level would pass for a dotted end of it, and lose its feet."""
    if not len(run) or run[-1] - run[0] < len(run):
        return run
    breaks = np.flatnonzero(np.diff(run, prepend=-2, append=-2) != 1)
    lengths = np.diff(breaks)
    solid = np.flatnonzero(lengths >= SHORTEST_RUN)
    if 2 * lengths[solid].sum() <= len(run):
        return run
    return run[breaks[solid[0]] : breaks[solid[-1] + 1]]


def _measure(page: Darkness, proposed: Line, x: Integers, core: Darkness, length: int, *, dotted: bool) -> Line | None:
    """The line that the ink in these columns keeps to, if it is print."""
    centre, strip = proposed.strip(page, x)
    # Writing may crowd most of a rule, so look narrowly; but not where a slanting stroke or a label's feet would pass.
    if not dotted and (length > SHORT or abs(proposed.slope) < SQUARE / 2):
        strip[np.abs(ACROSS) > proposed.thickness / 2 + 3] = 0
    profile = np.maximum(strip - 0.35 * core, 0)
    mass = profile.sum(axis=0)
    y = centre + ACROSS @ profile / mass
    faint, usual = np.sort(mass)[[len(mass) // 12, len(mass) // 3]]
    # A line along the picture's edge is partly cut off, which bends and thins what is left of it.
    clipped = abs(proposed.slope) < SQUARE / 2 and not REACH < y[len(y) // 2] < len(page) - REACH
    if faint < EVENNESS * usual and not dotted and not clipped:
        return None
    found = replace(proposed, thickness=float(usual / (0.65 * np.median(core))))
    # Writing that crosses or nears the line adds to its mass, and says nothing of its course.
    bare = np.flatnonzero(mass < 1.3 * usual)
    alone = bare[np.argsort(fit_line(x[bare], y[bare])[2])[: len(bare) * 9 // 10]]
    offset, slope, strays = fit_line(x[alone], y[alone])
    if np.sort(strays)[len(strays) * 9 // 10] > WAVER * (1 + clipped) + WAVER_PER_PIXEL * length:
        return _curled(found, x[bare], y[bare]) if length > SHORT and faint > CURLED_EVENNESS * usual else None
    # At a low resolution a short, slanting stroke is that straight too, but it still has a bow.
    if abs(slope) > SQUARE / 4 and length < SHORT and _bow(x[alone], y[alone] - slope * x[alone]) > BOW:
        return None
    return replace(found, offset=offset, slope=slope)


def _curled(found: Line, x: Integers, y: Floats) -> Line | None:
    """On paper that does not lie flat a rule is bent, but more smoothly than any underline."""
    powers = np.vander(x.astype(float), 3, increasing=True)
    closest = np.argsort(np.abs(powers @ np.linalg.lstsq(powers, y, rcond=None)[0] - y))[: len(x) * 4 // 5]
    offset, slope, bend = terms = np.linalg.lstsq(powers[closest], y[closest], rcond=None)[0].tolist()
    if np.abs(powers[closest] @ terms - y[closest]).max() > CURLED_WAVER:
        return None
    return replace(found, offset=offset, slope=slope, bend=bend)


def _bow(x: Floats, y: Floats) -> float:
    """How far apart the highest and the lowest sixth of a level line lie."""
    return float(np.ptp([part.mean() for part in np.array_split(y[np.argsort(x)], 6)]))
