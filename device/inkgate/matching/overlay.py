"""Lay one centre line over another, as any camera might have seen it, and measure how much of it then coincides.

The fit is by iterated closest points, point to line. It allows a perspective and no other bending, which would
make any two plain ovals agree.
"""

import cv2
import numpy as np

from inkgate.arrays import Floats
from inkgate.features.canvas import length

PROBES = 96  # points that are fitted, at most
ASIDE, BEYOND = 1.0, 2.5  # pixels at the standard size that a point may lie from the line, and from a sample of it
BEYOND_DOUBT = 0.92  # the fit stops at this share
# For each round: the overlap below which it is given up; how far off a point still pulls, in pixels;
# and how much the move is lengthened, since points that lie on the wrong stroke shorten it.
ROUNDS = (
    (0, 8, 1.4),
    (0.1, 8, 1.4),
    (0.16, 8, 1.4),
    (0.22, 8, 1.4),
    (0.3, 6, 1.4),
    (0.36, 4, 1.4),
    (0.42, 3, 1),
    (0.48, 2, 1),
)
SMALLEST = 0.4  # of the original's area; squeezed onto one stroke, anything would coincide
UNIT = 100  # pixels; keeps the fit well conditioned
UNITS = np.array([[1 / UNIT, 1 / UNIT, 1], [1 / UNIT, 1 / UNIT, 1], [UNIT**-2, UNIT**-2, 1]])


def overlap(points: Floats, guess: Floats, original: Floats) -> float:
    """The share of the points that can be laid on the original. `guess` is a 3×3 map from them to it."""
    moved = cv2.perspectiveTransform(points[None, :: len(points) // PROBES + 1], guess)[0]
    # The nearest sample has the largest product with (x, y, 1).
    nearness = np.vstack([original.T, np.einsum("ij,ij->i", original, original) / -2])
    extended = np.ones((len(moved), 3), np.float32)
    best, fitted = 0.0, moved
    for hopeless, reach, stride in (*ROUNDS, (1, 0, 0)):
        extended[:, :2] = moved
        nearest = (extended @ nearness).argmax(axis=1)
        misses = (original.take(nearest, axis=0) - moved).T
        along = (original.take(nearest + 1, axis=0, mode="wrap") - original.take(nearest - 1, axis=0)).T
        across = np.array([-along[1], along[0]]) / (length(along) + 1e-3)
        aside, distance = np.einsum("ij,ij->j", misses, across), length(misses)
        if (share := np.count_nonzero((np.abs(aside) < ASIDE) & (distance < BEYOND)) / len(moved)) > best:
            best, fitted = share, moved
        if not hopeless <= best < BEYOND_DOUBT:
            break
        moved = _nudged(moved, across, stride * aside, trust=np.square(1 + np.square(distance / reach)) ** -1)
    return best if _area(fitted) >= SMALLEST * _area(original) else 0


def _nudged(points: Floats, across: Floats, aside: Floats, trust: Floats) -> Floats:
    """By the perspective that best moves each this far across its stroke. Sliding along it is free."""
    x, y = place = points.T / UNIT
    outward = np.einsum("ij,ij->j", across, place)
    terms = np.vstack([*(across[:, None] * np.array([x, y, np.ones_like(x)])), -outward * place])
    weighted = terms * trust
    # A little damped: a plain signature may not settle every term.
    change = cv2.solve(weighted @ terms.T + 0.1 * np.eye(len(terms), dtype=np.float32), weighted @ aside[:, None])[1]
    return cv2.perspectiveTransform(points[None], np.eye(3) + UNITS * np.append(change, 0).reshape(3, 3))[0]


def _area(points: Floats) -> float:
    centred = points.T - points.T.mean(axis=1, keepdims=True)
    (xx, xy), (_, yy) = centred @ centred.T / len(points)
    return float(max(xx * yy - xy * xy, 0) ** 0.5)
