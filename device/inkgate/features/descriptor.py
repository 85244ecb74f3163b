"""All that is compared of a signature."""

import json
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from inkgate.arrays import Floats
from inkgate.features import gabor
from inkgate.features.canvas import draw_density, level, place
from inkgate.features.contour import Contour, measure_contour
from inkgate.features.grid import Grid, Layout, make_grid
from inkgate.features.pca import Projection
from inkgate.features.runtime import OnnxModel
from inkgate.features.strokes import CELL, GRID, read_strokes
from inkgate.imaging.trace import Ink

LEARNED = Layout(*GRID, stiffness=0.004)
GABOR = Layout(*gabor.GRID, stiffness=0.02)
LEARNED_POSITIONS, GABOR_POSITIONS = LEARNED.positions(), GABOR.positions()


@dataclass(frozen=True)
class Descriptor:
    learned: Grid
    gabor: Grid
    contour: Contour
    points: Floats  # the levelled centre line, for knowing a copy

    @cached_property
    def anchors(self) -> Floats:
        """For each cell of the learned grid, one of `points` that lies in it or nearest to it."""
        rows, columns = np.divmod(self.learned.cells, LEARNED.columns)
        centres = np.column_stack([columns, rows]).astype(np.float32) * CELL + (CELL - 1) / 2
        points = self.points[::2]
        placed, _ = place(points)
        return points[(centres @ placed - np.square(placed).sum(axis=0) / 2).argmax(axis=1)]

    def to_bytes(self) -> bytes:
        """A line of types and shapes, then the arrays. Reading numpy's own headers takes longer than comparing."""
        arrays = [*vars(self.learned).values(), *vars(self.gabor).values(), np.array(self.contour), self.points]
        header = json.dumps([(array.dtype.str, array.shape) for array in arrays])
        return b"".join([header.encode(), b"\n", *(array.tobytes() for array in arrays)])

    @classmethod
    def from_bytes(cls, saved: bytes) -> "Descriptor":
        start, arrays = saved.index(b"\n") + 1, []
        for kind, shape in json.loads(saved[:start]):
            arrays.append(np.ndarray(shape, kind, saved, start).copy())
            start += arrays[-1].nbytes
        return cls(Grid(*arrays[:3]), Grid(*arrays[3:6]), Contour(*arrays[6].tolist()), arrays[7])


@dataclass(frozen=True)
class Describer:
    """The trained parts that turn ink into a descriptor."""

    network: OnnxModel
    gabor_pca: Projection

    def __call__(self, *tracings: Ink, turn: float = 0) -> Descriptor:
        """The learned grid is the mean of all the tracings'; the coarser measures need only the first."""
        levelled = [level(ink, turn) for ink in tracings]
        readings = zip(*map(self._read, levelled), strict=True)
        looks, attention, held = (sum(others, first) / len(tracings) for first, *others in readings)
        density = draw_density(levelled[0])
        return Descriptor(
            learned=make_grid(looks, LEARNED_POSITIONS, held, attention),
            gabor=make_grid(self.gabor_pca(gabor.gabor_patches(density)), GABOR_POSITIONS, GABOR.ink(density)),
            contour=measure_contour(levelled[0]),
            points=levelled[0].points,
        )

    def _read(self, levelled: Ink) -> tuple[Floats, Floats, Floats]:
        """For each cell: its look, its attention and its ink."""
        strokes = read_strokes(levelled)
        [looks], [attention] = self.network(strokes.signals, strokes.cells, strokes.shares)
        return looks, attention, strokes.ink
