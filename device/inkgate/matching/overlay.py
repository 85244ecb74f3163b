"""Lay one centre line over another, as any camera might have seen it, and measure how much of it then coincides.

The fit is by iterated closest points, point to line. It allows a perspective at most: any more bending would
make two plain ovals agree.
"""

from collections.abc import Iterator, Sequence

import cv2
import numpy as np

from inkgate.arrays import Floats
from inkgate.features.canvas import length

PROBES = 96  # points that are fitted, at most
ASIDE, BEYOND = 1.0, 2.5  # pixels at the standard size that a point may lie from the line, and from a sample of it
REACHES = (8, 8, 8, 8, 6, 4, 3, 2)  # pixels from which a point still pulls, in each round
HOPELESS = (0, 0.1, 0.16, 0.22, 0.3, 0.36, 0.42, 0.48, 1)  # the overlap below which each round is not tried
BEYOND_DOUBT = 0.92  # nor is any above this
STRIDING = 1.4  # lengthens each move: points that lie on the wrong stroke shorten it
DAMPING = 0.1  # a plain signature may not settle every move
SMALLEST = 0.4  # of the original's area; squeezed onto one stroke, anything would coincide
UNIT = 100  # pixels; keeps the fit well conditioned
UNITS = np.array([[1 / UNIT, 1 / UNIT, 1], [1 / UNIT, 1 / UNIT, 1], [UNIT**-2, UNIT**-2, 1]])
UNMOVED = np.eye(3)
# The moves that a fit may make, each as a change to the entries of a 3×3 map.
PERSPECTIVE = np.eye(8, 9, dtype=np.float32)
RIGID = np.array([PERSPECTIVE[0] + PERSPECTIVE[4], PERSPECTIVE[1] - PERSPECTIVE[3], PERSPECTIVE[2], PERSPECTIVE[5]])


def overlap(points: Floats, guess: Floats, original: Floats, moves: Floats = PERSPECTIVE) -> float:
    """The share of the points that can be laid on the original. `guess` is a 3×3 map from them to it."""
    best, fitted = 0.0, cv2.perspectiveTransform(points[None, :: len(points) // PROBES + 1], guess)[0]
    for hopeless, (moved, gaps) in zip(HOPELESS, settling(fitted, original, REACHES, moves), strict=True):
        if (share := np.count_nonzero(gaps < ASIDE) / len(gaps)) > best:
            best, fitted = share, moved
        if not hopeless <= best < BEYOND_DOUBT:
            break
    return best if _deviations(fitted).prod() >= SMALLEST * _deviations(original).prod() else 0


def settling(
    points: Floats, original: Floats, reaches: Sequence[float], moves: Floats
) -> Iterator[tuple[Floats, Floats]]:
    """The points and how far each lies from the original's line: as they are, then after each round."""
    # The nearest sample has the largest product with (x, y, 1).
    nearness = np.vstack([original.T, np.einsum("ij,ij->i", original, original) / -2])
    extended = np.ones((len(points), 3), np.float32)
    for reach in (*reaches, None):
        extended[:, :2] = points
        nearest = (extended @ nearness).argmax(axis=1)
        misses = (original.take(nearest, axis=0) - points).T
        along = (original.take(nearest + 1, axis=0, mode="wrap") - original.take(nearest - 1, axis=0)).T
        across = np.array([-along[1], along[0]]) / (length(along) + 1e-3)
        aside, distance = np.einsum("ij,ij->j", misses, across), length(misses)
        yield points, np.where(distance < BEYOND, np.abs(aside), distance)
        if reach:
            trust = np.square(1 + np.square(distance / reach)) ** -1
            points = _nudged(points, across, STRIDING * aside, trust, moves)


def _nudged(points: Floats, across: Floats, aside: Floats, trust: Floats, moves: Floats) -> Floats:
    """By the moves that best take each this far across its stroke. Sliding along it is free."""
    place, pull = np.ones((2, 3, len(points)), np.float32)
    place[:2] = points.T / UNIT
    pull[:2], pull[2] = across, -(across[0] * place[0] + across[1] * place[1])
    terms = moves @ (pull[:, None] * place).reshape(9, -1)
    weighted = terms * trust
    normal = weighted @ terms.T
    normal.flat[:: len(moves) + 1] += DAMPING
    change = cv2.solve(normal, weighted @ aside[:, None])[1]
    return cv2.perspectiveTransform(points[None], UNMOVED + UNITS * (change.T @ moves).reshape(3, 3))[0]


def flatness(points: Floats) -> float:
    """Length over breadth."""
    along, across = _deviations(points) + 0.1
    return float(along / across)


def _deviations(points: Floats) -> Floats:
    return np.sqrt(cv2.PCACompute2(points, np.empty(0))[2].ravel().clip(0))
