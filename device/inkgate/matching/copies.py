"""Know a copy of a reference, however it was turned, scaled, compressed, tilted or trimmed.

Nobody signs twice along the same line. A first guess lays the query over a reference, `overlap` refines it, and
the query is a copy if it then lies on that reference's centre line.
"""

import math
from collections.abc import Sequence
from typing import NamedTuple

import cv2
import numpy as np

from inkgate.arrays import Floats
from inkgate.features.canvas import length
from inkgate.features.descriptor import Descriptor
from inkgate.imaging.trace import STRIDE
from inkgate.matching.overlay import PERSPECTIVE, RIGID, overlap

RINGS, SECTORS = 6, 90
LIKELY = 0.85  # the polar histograms' correlation, from which a fit is worth trying
SAME_PLACE = 8  # pixels at the standard size, for two cells that look alike
# Shares of the line in common. The less line there is, the more of it a hand can repeat.
SAMPLES, COPIED = (500, 1100), (0.76, 0.64)
UNCANNY, EXCUSED = (0.55, 0.75), (0.25, 0)  # less will do for a query nearer than a hand can repeat itself
SURELY = 0.14  # more, where many pairs are tried: among hundreds, two plain ovals can reach 0.88


class _Bearings(NamedTuple):
    points: Floats
    centre: Floats
    radius: float
    spectrum: Floats  # of how much line lies in each ring and sector about the centre


class Originals:
    """Signatures that must not come back as queries, each as its centre line: `Descriptor.points`."""

    def __init__(self, originals: Sequence[Floats]) -> None:
        self._originals = [_bearings(original) for original in originals]
        self._spectra = np.array([original.spectrum for original in self._originals])

    def copied_whole(self, points: Floats, margin: float = 0) -> int | None:
        """The index of the original that these points copy, at any angle, if there is one."""
        return self._search(_bearings(points), PERSPECTIVE, margin)

    def duplicated_by(self, index: int) -> int | None:
        """The earlier original that this one repeats, only turned and scaled: in perspective, all ovals are one."""
        return self._search(self._originals[index], RIGID, SURELY, before=index)

    def _search(self, query: _Bearings, moves: Floats, margin: float, before: int | None = None) -> int | None:
        likeness = np.fft.irfft((self._spectra[:before] * query.spectrum.conj()).sum(axis=1), SECTORS)
        index, sector = divmod(int(likeness.argmax()), SECTORS)
        if likeness[index, sector] < LIKELY:
            return None
        original = self._originals[index]
        turn = cv2.getRotationMatrix2D(query.centre.tolist(), -360 * sector / SECTORS, original.radius / query.radius)
        turn[:, 2] += original.centre - query.centre
        shared = overlap(query.points, np.vstack([turn, (0, 0, 1)]), original.points, moves)
        return index if shared >= _least_overlap(query.points) + margin else None


def copied_in_part(query: Descriptor, original: Descriptor, nearness: float) -> bool:
    """Trimming, tilting or adding to a copy moves its centre, so here cells that look alike give the first guess.

    `nearness` is their learned distance over the usual one between this signer's references.
    """
    if len(query.anchors) < 4:  # OpenCV refuses to fit a perspective to fewer
        return False
    theirs = original.learned.vectors
    partners = (query.learned.vectors @ theirs.T - np.einsum("ij,ij->i", theirs, theirs) / 2).argmax(axis=1)
    guess = cv2.findHomography(query.anchors, original.anchors[partners], cv2.USAC_FAST, SAME_PLACE, maxIters=200)[0]
    least = _least_overlap(query.points) - float(np.interp(nearness, UNCANNY, EXCUSED))
    return guess is not None and overlap(query.points, guess, original.points) >= least


def _least_overlap(points: Floats) -> float:
    return float(np.interp(math.log(len(points)), np.log(SAMPLES), COPIED))


def _bearings(points: Floats) -> _Bearings:
    # Samples lie farther apart along a diagonal stroke. Counted evenly, they would move the centre as the paper turns.
    weights = np.minimum(length((points[1:] - points[:-1]).T), 1.5 * STRIDE) + 1e-6
    weights /= weights.sum()
    centre = weights @ points[1:]
    x, y = offsets = points[1:].T - centre[:, None]
    distances = length(offsets)
    radius = math.sqrt(weights @ np.square(distances)) + 1e-6
    ring = np.minimum(distances * (RINGS / 2 / radius), RINGS - 1).astype(int)
    sector = (np.arctan2(y, x) * (SECTORS / 2 / np.pi) + SECTORS).astype(int) % SECTORS
    line = np.bincount(ring * SECTORS + sector, weights, RINGS * SECTORS).reshape(RINGS, SECTORS)
    histogram: Floats = cv2.blur(np.sqrt(line), (3, 1))
    histogram -= histogram.mean()
    return _Bearings(points, centre, radius, np.fft.rfft(histogram / (np.linalg.norm(histogram) + 1e-6)))
