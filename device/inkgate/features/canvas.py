"""Lay ink out on a canvas of one size."""

import numpy as np

from inkgate.arrays import Floats, Integers
from inkgate.imaging.trace import Ink

HEIGHT, WIDTH = 64, 80
SPAN = np.array([2.1, 2.5], np.float32)  # deviations of the ink from the canvas's middle to its edges


def level(ink: Ink, turn: float = 0) -> Ink:
    """Centre the ink and turn it level, then `turn` radians on, anticlockwise.

    Level is by the regression line, damped: the principal axis of a round or upright signature jumps about.
    """
    points = ink.points.T - ink.points.T.mean(axis=1, keepdims=True)  # as two rows, which numpy runs along quickest
    (xx, xy), (_, yy) = points @ points.T
    angle = np.arctan2(xy, xx + 0.3 * yy) + np.float32(turn)
    rotation = np.array([[np.cos(angle), np.sin(angle)], [-np.sin(angle), np.cos(angle)]], np.float32)
    return Ink((rotation @ points).T, (rotation @ ink.steps.T).T, ink.qualities)


def place(points: Floats) -> tuple[Floats, Floats]:
    """Where levelled points fall on the canvas, (2, samples), and the stretch along x and y, (2, 1)."""
    deviation = np.sqrt(np.einsum("ij,ij->j", points, points) / len(points))
    reach = (SPAN * np.maximum(deviation, deviation.max() / 12 + 1e-3))[:, None]
    half = np.array([[WIDTH - 1], [HEIGHT - 1]], np.float32) / 2
    # Far flourishes are squeezed toward the edge rather than cut off.
    linear = points.T / reach
    squared = np.square(linear)
    squeezed = linear / np.sqrt(np.sqrt(1 + squared * squared))
    return (0.999 * squeezed + 1) * half, half / reach


def scatter(ink: Ink, cell: int) -> tuple[Integers, Floats]:
    """Share each sample's stretch of line among the four nearest cells: which those are, and their canvas pixels of it.

    Both are (4, samples). Cells are `cell` pixels square, and are numbered row by row.
    """
    placed, stretch = place(ink.points)
    rows, columns = HEIGHT // cell, WIDTH // cell
    last = np.array([[columns], [rows]], np.float32) - 1.001
    (across, down), (left, top) = np.modf(np.minimum(np.maximum((placed + 0.5) / cell - 0.5, 0), last))
    shares = np.array([(1 - across) * (1 - down), across * (1 - down), (1 - across) * down, across * down])
    corners = np.array([[0], [1], [columns], [columns + 1]], np.int64)
    return (top * columns + left).astype(np.int64) + corners, shares * length(ink.steps.T * stretch)


def draw_density(ink: Ink) -> Floats:
    """(HEIGHT, WIDTH) from levelled ink: how much stroke runs through each pixel."""
    pixels, lengths = scatter(ink, cell=1)
    return np.bincount(pixels.ravel(), lengths.ravel(), HEIGHT * WIDTH).astype(np.float32).reshape(HEIGHT, WIDTH)


def length(vectors: Floats) -> Floats:
    """Of (2, vectors); `np.hypot` takes twice as long."""
    return np.sqrt(np.square(vectors[0]) + np.square(vectors[1]))
