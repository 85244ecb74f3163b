"""What the network is shown: the pen's doings at each sample of the centre line, and the cells that it falls in."""

from dataclasses import dataclass

import numpy as np

from inkgate.arrays import Floats, Integers
from inkgate.features.canvas import HEIGHT, WIDTH, length, scatter
from inkgate.imaging.trace import QUALITIES, STRIDE, Ink

CELL = 4  # canvas pixels
GRID = ROWS, COLUMNS = HEIGHT // CELL, WIDTH // CELL
SIGNALS = len(QUALITIES) + 8


@dataclass(frozen=True)
class Strokes:
    signals: Floats  # (samples, SIGNALS), in the order of the walk, each of the order of 1
    cells: Integers  # (samples, 4): the nearest
    shares: Floats  # (samples, 4): what it adds to each. A crowded cell gains less from one more
    ink: Floats  # (ROWS * COLUMNS,): canvas pixels of stroke in each cell


def read_strokes(ink: Ink) -> Strokes:
    """From levelled ink. Directions are the pen's own, not the stretched ones."""
    cells, parts = scatter(ink, CELL)
    lengths, speeds = parts.sum(axis=0), length(ink.steps.T)
    dx, dy = heading = ink.steps.T / (speeds + 0.3)  # it shrinks where the walk turns back
    axis = dx * dx - dy * dy, 2 * dx * dy  # the same whichever way a stroke is walked
    turn = np.zeros_like(dx)
    turn[1:-1] = dx[:-2] * dy[2:] - dy[:-2] * dx[2:]
    stretched = lengths * (len(lengths) / (lengths.sum() + 1e-3)) - 1  # tells the proportions, which the canvas hides
    signals = np.vstack([ink.qualities.T, heading, *axis, 2 * _bends(ink), 2 * turn, stretched])

    crowding = np.sqrt(np.bincount(cells.ravel(), parts.ravel(), ROWS * COLUMNS) + 1, dtype=np.float32)
    held = np.bincount(cells[parts.argmax(axis=0), np.arange(len(lengths))], lengths, ROWS * COLUMNS)
    return Strokes(signals.T.copy(), cells.T.copy(), (parts / crowding.take(cells)).T.copy(), held.astype(np.float32))


def _bends(ink: Ink) -> Floats:
    """(2, samples): toward the inside of each bend or end, and up to 1 long for a sharp one."""
    points, steps = ink.points.T, ink.steps.T
    same_loop = np.abs(points[:, 2:] - points[:, :-2]).sum(axis=0) < 5 * STRIDE
    change = np.zeros_like(steps)
    change[:, 1:-1] = (steps[:, 2:] - steps[:, :-2]) * same_loop
    return change / (length(change) + 1)
