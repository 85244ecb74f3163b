"""All that is compared of a signature."""

import io
from dataclasses import dataclass

import numpy as np

from inkgate.arrays import Floats
from inkgate.features import gabor
from inkgate.features.canvas import DIRECTIONS, HEIGHT, WIDTH, draw_canvas, level, place
from inkgate.features.contour import contour_measures
from inkgate.features.grid import Grid, Layout, make_grid
from inkgate.features.pca import Projection
from inkgate.features.runtime import OnnxModel
from inkgate.features.wavelet import wavelet_bands
from inkgate.imaging.trace import Ink

LEARNED = Layout(HEIGHT // 4, WIDTH // 4, stiffness=0.006)
GABOR = Layout(*gabor.GRID, stiffness=0.02)
LEARNED_POSITIONS, GABOR_POSITIONS = LEARNED.positions(), GABOR.positions()


@dataclass(frozen=True)
class Descriptor:
    learned: Grid
    gabor: Grid
    wavelet: Floats
    contour: Floats
    points: Floats  # the levelled centre line, for knowing a copy

    def anchors(self) -> Floats:
        """For each cell of the learned grid, the middle of its ink among `points`; NaN where it has none."""
        x, y = place(self.points)[0].astype(int)
        cell = y * LEARNED.rows // HEIGHT * LEARNED.columns + x * LEARNED.columns // WIDTH
        cells = LEARNED.rows * LEARNED.columns
        counts, *sums = (np.bincount(cell, each, cells)[self.learned.cells] for each in (None, *self.points.T))
        return np.column_stack(sums) / np.where(counts, counts, np.nan)[:, None]

    def to_bytes(self) -> bytes:
        buffer = io.BytesIO()
        grids = [*vars(self.learned).values(), *vars(self.gabor).values()]
        for array in (*grids, self.wavelet, self.contour, self.points):
            np.save(buffer, array)
        return buffer.getvalue()

    @classmethod
    def from_bytes(cls, saved: bytes) -> "Descriptor":
        buffer = io.BytesIO(saved)
        arrays = [np.load(buffer) for _ in range(9)]
        return cls(Grid(*arrays[:3]), Grid(*arrays[3:6]), *arrays[6:])


@dataclass(frozen=True)
class Describer:
    """The trained parts that turn ink into a descriptor."""

    network: OnnxModel
    gabor_pca: Projection
    wavelet_pca: Projection

    def __call__(self, ink: Ink) -> Descriptor:
        levelled = level(ink)
        canvas = draw_canvas(levelled)
        density = canvas[:DIRECTIONS].sum(axis=0)
        looks, attention = self.network(canvas[None])
        return Descriptor(
            learned=make_grid(looks[0], LEARNED_POSITIONS, LEARNED.ink(density), attention[0]),
            gabor=make_grid(self.gabor_pca(gabor.gabor_patches(density)), GABOR_POSITIONS, GABOR.ink(density)),
            wavelet=self.wavelet_pca(wavelet_bands(density)),
            contour=contour_measures(levelled),
            points=levelled.points,
        )
