"""Know a copy of a reference, however it was turned, scaled, compressed, tilted or trimmed.

Nobody signs twice along the same line. A first guess lays the query over a reference, `overlap` refines it, and
the query is a copy if it then lies on that reference's centre line.
"""

import math
from collections.abc import Sequence

import cv2
import numpy as np

from inkgate.arrays import Floats
from inkgate.features.descriptor import Descriptor
from inkgate.matching.overlay import overlap

RINGS, SECTORS = 6, 90
LIKELY = 0.85  # the polar histograms' correlation, from which a fit is worth trying
SAME_PLACE = 8  # pixels at the standard size, for two cells that look alike
# Shares of the line in common. The less line there is, the more of it a hand can repeat.
SAMPLES, COPIED = (500, 1100), (0.76, 0.64)
UNCANNY, EXCUSED = (0.4, 0.9), (0.125, 0)  # less will do for a query nearer than a hand can repeat itself
SURELY = 0.14  # more, where many pairs are tried: among hundreds, two plain ovals can reach 0.88
SQUASHED = 0.08  # as a logarithm


class Originals:
    """Signatures that must not come back as queries, each as its centre line: `Descriptor.points`."""

    def __init__(self, originals: Sequence[Floats]) -> None:
        self._originals = originals
        self._spectra = np.array([_polar_spectrum(original) for original in originals])

    def copied_whole(self, points: Floats, margin: float = 0) -> int | None:
        """The index of the original that these points copy, at any angle, if there is one."""
        return self._search(points, _polar_spectrum(points), margin)

    def duplicated_by(self, index: int) -> int | None:
        """The earlier original that this one repeats, unsquashed: in perspective, one perfect oval is any other."""
        points = self._originals[index]
        found = self._search(points, self._spectra[index], SURELY, before=index)
        if found is None or abs(_flatness(points) - _flatness(self._originals[found])) > SQUASHED:
            return None
        return found

    def _search(self, points: Floats, spectrum: Floats, margin: float, before: int | None = None) -> int | None:
        likeness = np.fft.irfft((self._spectra[:before] * spectrum.conj()).sum(axis=1), SECTORS)
        index, sector = divmod(int(likeness.argmax()), SECTORS)
        if likeness[index, sector] < LIKELY:
            return None
        original = self._originals[index]
        turn = cv2.getRotationMatrix2D((0, 0), -360 * sector / SECTORS, _radius(original) / _radius(points))
        shared = overlap(points, np.vstack([turn, (0, 0, 1)]), original)
        return index if shared >= _least_overlap(points) + margin else None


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


def _radius(points: Floats) -> float:
    return float(np.linalg.norm(points)) / len(points) ** 0.5 + 1e-6


def _flatness(points: Floats) -> float:
    """Length over breadth, as a logarithm."""
    length, breadth = np.linalg.svd(points, compute_uv=False) + 1
    return math.log(length / breadth)


def _polar_spectrum(points: Floats) -> Floats:
    x, y = points.T
    ring = np.minimum(np.hypot(x, y) * (RINGS / 2 / _radius(points)), RINGS - 1).astype(int)
    sector = (np.arctan2(y, x) * (SECTORS / 2 / np.pi) + SECTORS).astype(int) % SECTORS
    counts = np.bincount(ring * SECTORS + sector, minlength=RINGS * SECTORS).reshape(RINGS, SECTORS)
    histogram = cv2.blur(np.sqrt(counts), (3, 1))
    histogram -= histogram.mean()
    return np.fft.rfft(histogram / (np.linalg.norm(histogram) + 1e-6))
