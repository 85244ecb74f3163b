"""Know a copy of a reference, however it was turned, scaled or compressed.

Nobody signs twice along the same line. A query is turned to face each reference by its polar
histogram, fitted to the likeliest (iterated closest points), and is a copy if it then lies on it.
"""

from collections.abc import Sequence

import cv2
import numpy as np

from inkgate.arrays import Floats

RINGS, SECTORS = 6, 90
LIKELY = 0.8  # the histograms' correlation, from which a fit is worth trying
PROBES = 96  # points of the query that are fitted
ROUNDS = 6
ON_THE_LINE = 2.0  # pixels at the standard size
HOPELESS = 0.45  # share of points on the line, halfway through the fit
COPIED = 0.9  # share of points on the line, at its end


class Originals:
    def __init__(self, centrelines: Sequence[Floats]) -> None:
        """Each centre line is (samples, 2), centred on the origin."""
        self._centrelines = centrelines
        self._spectra = np.array([_polar_spectrum(points) for points in centrelines])

    def copied_by(self, points: Floats) -> int | None:
        """The index of the original that these points copy, if any."""
        likeness = np.fft.irfft((self._spectra * _polar_spectrum(points).conj()).sum(axis=1), SECTORS)
        original, sector = divmod(int(likeness.argmax()), SECTORS)
        if likeness[original, sector] < LIKELY:
            return None
        return (
            original if overlap(points, self._centrelines[original], 2 * np.pi * sector / SECTORS) >= COPIED else None
        )


def _radius(points: Floats) -> float:
    return float(np.sqrt(np.square(points).sum() / len(points))) + 1e-6


def _polar_spectrum(points: Floats) -> Floats:
    x, y = points.T
    ring = np.minimum(np.hypot(x, y) * (RINGS / 2 / _radius(points)), RINGS - 1).astype(int)
    sector = (np.arctan2(y, x) * (SECTORS / 2 / np.pi) + SECTORS).astype(int) % SECTORS
    counts = np.bincount(ring * SECTORS + sector, minlength=RINGS * SECTORS).reshape(RINGS, SECTORS)
    histogram = cv2.blur(np.sqrt(counts), (3, 1))
    histogram -= histogram.mean()
    return np.fft.rfft(histogram / (np.linalg.norm(histogram) + 1e-6))


def overlap(points: Floats, original: Floats, angle: float) -> float:
    """The share of the points that an affine map, starting from this turn, can lay on the original."""
    probes = np.ones((min(PROBES, len(points)), 3), np.float32)
    probes[:, :2] = points[np.arange(len(probes)) * len(points) // len(probes)]
    cos, sin = np.array([np.cos(angle), np.sin(angle)]) * _radius(original) / _radius(points)
    mapping = np.array([[cos, sin, 0], [-sin, cos, 0], [0, 0, 1]], np.float32)
    closeness = np.vstack([original.T, -np.square(original).sum(axis=1) / 2])
    for round_ in range(ROUNDS):
        moved = probes @ mapping
        misses = original[(moved @ closeness).argmax(axis=1)] - moved[:, :2]
        squared = np.square(misses).sum(axis=1)
        share = np.count_nonzero(squared < ON_THE_LINE**2) / len(probes)
        if share >= COPIED or (round_ >= ROUNDS // 2 and share < HOPELESS):
            break
        trusted = probes.T / (1 + squared / 25)  # far points are strokes that one of the two lacks
        # Closest points pull only across a stroke, so each step is lengthened.
        mapping[:, :2] += 1.7 * np.linalg.solve(trusted @ probes + 1e-3 * np.eye(3), trusted @ misses)
    return float(share)
