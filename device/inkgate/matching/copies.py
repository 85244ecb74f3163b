"""Know a copy of a reference, however it was turned, scaled, compressed, tilted or trimmed.

Nobody signs twice along the same line. A first guess lays the query over a reference, iterated
closest points refine it, and the query is a copy if it then lies on that reference's centre line.
"""

from collections.abc import Sequence

import cv2
import numpy as np

from inkgate.arrays import Floats
from inkgate.features.canvas import length
from inkgate.features.descriptor import Descriptor

RINGS, SECTORS = 6, 90
LIKELY = 0.85  # the polar histograms' correlation, from which a fit is worth trying
PROBES = 96  # points of the query that are fitted, at most
UNIT = 100  # pixels; keeps the squared terms of the fit well conditioned
ON_THE_LINE = 2.0  # pixels at the standard size
# Shares of the points that lie on the line. One real signing in fifty reaches 0.77 against five references.
COPIED = 0.83
DUPLICATE = 0.88  # without bending; two real signings seldom pass 0.7
BEYOND_DOUBT = 0.94  # the fit stops here
HALF_COPIED, UNCANNY = 0.68, (0.5, 0.9)  # less overlap will do for a query nearer than a hand can repeat itself
STRIDING = 1.4  # lengthens each move: points that lie on the wrong stroke shorten it
HOPELESS = (0, 0.15, 0.28, 0.38, 0.48, 0.55, 0.62)  # after each round


class Originals:
    """Signatures that must not come back as queries, each as its centre line: `Descriptor.points`."""

    def __init__(self, originals: Sequence[Floats]) -> None:
        self._originals = originals
        self._spectra = np.array([_polar_spectrum(original) for original in originals])

    def copied_whole(self, points: Floats, least: float = COPIED) -> int | None:
        """The index of the original that these points copy, at any angle, if there is one."""
        return self._search(points, least, before=None, rigid=False)

    def duplicated_by(self, index: int) -> int | None:
        """The earlier original that this one repeats. The fit may not bend: any two plain ovals would then agree."""
        return self._search(self._originals[index], DUPLICATE, before=index, rigid=True)

    def _search(self, points: Floats, least: float, before: int | None, rigid: bool) -> int | None:
        likeness = np.fft.irfft((self._spectra[:before] * _polar_spectrum(points).conj()).sum(axis=1), SECTORS)
        index, sector = divmod(int(likeness.argmax()), SECTORS)
        if likeness[index, sector] < LIKELY:
            return None
        return index if overlap_turned(points, self._originals[index], sector, rigid) >= least else None


def copied_in_part(query: Descriptor, original: Descriptor, nearness: float) -> bool:
    """Trimming, tilting or adding to a copy moves its centre, so here cells that look alike give the first guess.

    `nearness` is their learned distance over the usual one between this signer's references.
    """
    theirs = original.learned.vectors
    partners = (query.learned.vectors @ theirs.T - np.einsum("ij,ij->i", theirs, theirs) / 2).argmax(axis=1)
    ours, targets = _terms(query.anchors), original.anchors[partners]
    affine = cv2.estimateAffine2D(query.anchors, targets, ransacReprojThreshold=8, maxIters=60)[0]
    if affine is None:
        return False
    mapping = np.array([affine[:, 2], UNIT * affine[:, 0], UNIT * affine[:, 1], (0, 0), (0, 0)], np.float32)
    for tolerance in (20, 12, 8, 6):
        misses = targets - ours @ mapping
        mapping += _fit(ours, misses, _trust(np.einsum("ij,ij->i", misses, misses), tolerance))
    probes = _terms(_spread_over(query.points))
    return _overlap(probes, probes @ mapping, original.points) >= float(
        np.interp(nearness, UNCANNY, (HALF_COPIED, COPIED))
    )


def overlap_turned(points: Floats, original: Floats, sectors: int, rigid: bool = False) -> float:
    """The share of centred points that can be laid on the original, starting from this turn."""
    guess = cv2.getRotationMatrix2D((0, 0), -360 * sectors / SECTORS, _radius(original) / _radius(points))
    probes = _spread_over(points)
    return _overlap(_terms(probes), probes @ guess[:, :2].T.astype(np.float32), original, rigid)


def _overlap(terms: Floats, moved: Floats, original: Floats, rigid: bool = False) -> float:
    # The nearest point has the largest product with (x, y, 1).
    nearness = np.vstack([original.T, np.einsum("ij,ij->i", original, original) / -2])
    extended = np.ones((len(moved), 3), np.float32)
    best = 0.0
    for hopeless in (*HOPELESS, 1):
        extended[:, :2] = moved
        nearest = (extended @ nearness).argmax(axis=1)
        misses = original.take(nearest, axis=0) - moved
        squared = np.einsum("ij,ij->i", misses, misses)
        best = max(best, np.count_nonzero(squared < ON_THE_LINE**2) / len(moved))
        if not hopeless <= best < BEYOND_DOUBT:
            break
        along = original.take(nearest + 1, axis=0, mode="wrap") - original.take(nearest - 1, axis=0)
        bent = moved + STRIDING * _toward_strokes(terms, misses, along, _trust(squared, 8))
        moved = _unbent(bent, moved) if rigid else bent
    return best


def _unbent(bent: Floats, shape: Floats) -> Floats:
    """The shape, brought as near to its bent form as shifting, turning and scaling can."""
    target, centred = (np.dot(each, [1, 1j]) for each in (bent, shape - shape.mean(axis=0)))
    fitted = target.mean() + centred * np.vdot(centred, target) / np.vdot(centred, centred)
    return np.column_stack([fitted.real, fitted.imag]).astype(np.float32)


def _toward_strokes(terms: Floats, misses: Floats, along: Floats, trust: Floats) -> Floats:
    """A move for each point. Points may slide along their strokes for nothing, or those would hold the rest back."""
    across = along[:, ::-1] * (np.array([-1, 1], np.float32) / (length(along.T)[:, None] + 1e-3))
    pulls = (across[:, :, None] * terms[:, None]).reshape(len(terms), -1)
    return terms @ _fit(pulls, np.einsum("ij,ij->i", misses, across)[:, None], trust).reshape(2, -1).T


def _spread_over(points: Floats) -> Floats:
    return points[:: len(points) // PROBES + 1]


def _terms(points: Floats) -> Floats:
    """A map that is linear in these follows any turn or scale, and near enough a camera's perspective."""
    x, y = points.T / UNIT
    return np.array([np.ones_like(x), x, y, x * x, x * y]).T


def _trust(squared_misses: Floats, tolerance: float) -> Floats:
    """Far points are strokes that one of the two lacks."""
    return np.square(1 + squared_misses / tolerance**2) ** -1


def _fit(terms: Floats, targets: Floats, trust: Floats) -> Floats:
    """Weighted least squares, a little damped: the points may not settle every term."""
    weighted = terms.T * trust
    return cv2.solve(weighted @ terms + 0.1 * np.eye(len(weighted), dtype=np.float32), weighted @ targets)[1]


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
