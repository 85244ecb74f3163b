"""Know a copy of a reference, however it was turned, scaled, compressed or trimmed.

Nobody signs twice along the same line. A first guess lays the query over a reference, iterated
closest points refine it, and the query is a copy if it then lies on that reference's centre line.
"""

from collections.abc import Sequence

import cv2
import numpy as np

from inkgate.arrays import Floats
from inkgate.features.descriptor import Descriptor

RINGS, SECTORS = 6, 90
LIKELY = 0.85  # the polar histograms' correlation, from which a fit is worth trying
PROBES = 96  # points of the query that are fitted
ON_THE_LINE = 2.0  # pixels at the standard size
# Shares of the points that lie on the line. Two real signings reach 0.67 three times in a thousand.
COPIED = 0.78
DUPLICATE = 0.9  # an enrolment has many pairs, and nobody disguises a duplicate there
HOPELESS = (0, 0.15, 0.25, 0.35, 0.45, 0.55, 0.6, 0.65)  # after each round


class Originals:
    def __init__(self, originals: Sequence[Descriptor]) -> None:
        self._originals = originals
        self._spectra = np.array([_polar_spectrum(original.points) for original in originals])

    def copied_whole(self, query: Descriptor, least: float = COPIED) -> int | None:
        """The index of the original that the query copies, at any angle, if there is one."""
        likeness = np.fft.irfft((self._spectra * _polar_spectrum(query.points).conj()).sum(axis=1), SECTORS)
        index, sector = divmod(int(likeness.argmax()), SECTORS)
        if likeness[index, sector] < LIKELY:
            return None
        original = self._originals[index].points
        return index if overlap(query.points, original, turning(query.points, original, sector)) >= least else None


def copied_in_part(query: Descriptor, original: Descriptor) -> bool:
    """Trimming a copy, or adding to it, moves its centre; so here the cells that look alike give the first guess."""
    theirs = original.learned.vectors
    partners = (query.learned.vectors @ theirs.T - np.square(theirs).sum(axis=1) / 2).argmax(axis=1)
    pairs = np.hstack([query.anchors(), original.anchors()[partners]]).astype(np.float32)
    pairs = pairs[~np.isnan(pairs).any(axis=1)]
    if len(pairs) < 3:
        return False
    guess, _ = cv2.estimateAffine2D(pairs[:, :2].copy(), pairs[:, 2:].copy(), ransacReprojThreshold=8, maxIters=100)
    return guess is not None and overlap(query.points, original.points, guess) >= COPIED


def turning(points: Floats, original: Floats, sectors: int) -> Floats:
    """The 2×3 map that turns centred points and brings them to the original's size."""
    return cv2.getRotationMatrix2D((0, 0), -360 * sectors / SECTORS, _radius(original) / _radius(points))


def overlap(points: Floats, original: Floats, guess: Floats) -> float:
    """The share of the points that an affine map, refined from this 2×3 guess, can lay on the original."""
    probes = np.ones((min(PROBES, len(points)), 3), np.float32)
    probes[:, :2] = points[np.arange(len(probes)) * len(points) // len(probes)]
    mapping = np.eye(3, dtype=np.float32)
    mapping[:, :2] = guess.T
    closeness = np.vstack([original.T, np.einsum("ij,ij->i", original, original) / -2])
    best = 0.0
    for hopeless in (*HOPELESS, 1):
        moved = probes @ mapping
        misses = original.take((moved @ closeness).argmax(axis=1), axis=0) - moved[:, :2]
        squared = np.einsum("ij,ij->i", misses, misses)
        best = max(best, np.count_nonzero(squared < ON_THE_LINE**2) / len(probes))
        if not hopeless <= best < 0.95:
            break
        trusted = probes.T / np.square(1 + squared / 64)  # far points are strokes that one of the two lacks
        # Closest points pull only across a stroke, so each step is lengthened.
        mapping[:, :2] += 1.7 * cv2.solve(trusted @ probes, trusted @ misses)[1]
    return best


def _radius(points: Floats) -> float:
    return float(np.linalg.norm(points)) / len(points) ** 0.5 + 1e-6


def _polar_spectrum(points: Floats) -> Floats:
    x, y = points.T
    ring = np.minimum(np.hypot(x, y) * (RINGS / 2 / _radius(points)), RINGS - 1).astype(int)
    sector = (np.arctan2(y, x) * (SECTORS / 2 / np.pi) + SECTORS).astype(int) % SECTORS
    counts = np.bincount(ring * SECTORS + sector, minlength=RINGS * SECTORS).reshape(RINGS, SECTORS)
    histogram = cv2.blur(np.sqrt(counts), (3, 1))
    histogram -= histogram.mean()
    return np.fft.rfft(histogram / (np.linalg.norm(histogram) + 1e-6))
