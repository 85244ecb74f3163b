"""Local descriptors on a grid, kept only where there is ink."""

from dataclasses import dataclass

import numpy as np

from inkgate.arrays import Floats, Integers

FAINTEST_CELL = 0.25  # canvas pixels of stroke; a cell with less is left out
PLACE = slice(-2, None)  # of a cell's vector: down and across


@dataclass(frozen=True)
class Layout:
    rows: int
    columns: int
    stiffness: float  # the cost of moving a cell by one place; it grows with the square of the distance

    def positions(self) -> Floats:
        """(cells, 2), scaled so that a squared distance is the cost of moving."""
        places = np.mgrid[: self.rows, : self.columns].reshape(2, -1).T
        centred: Floats = (places - places.mean(axis=0)) * self.stiffness**0.5
        return centred.astype(np.float32)

    def ink(self, density: Floats) -> Floats:
        """How much stroke each cell holds."""
        by_row = density.reshape(self.rows, -1, density.shape[1]).sum(axis=1)
        return by_row.reshape(self.rows * self.columns, -1).sum(axis=1)


@dataclass(frozen=True)
class Grid:
    """Each vector is a cell's look followed by its position, so that one squared distance prices both."""

    cells: Integers  # which of the layout's cells these are
    vectors: Floats  # (cells, look + 2)
    weights: Floats  # (cells,), summing to 1


def make_grid(looks: Floats, positions: Floats, ink: Floats, attention: Floats | float = 1) -> Grid:
    """Looks are scaled so that their squared distance is one minus their cosine."""
    cells = np.flatnonzero(ink >= min(FAINTEST_CELL, ink.max()))
    looks = looks[cells]
    looks /= np.sqrt(2 * np.einsum("ij,ij->i", looks, looks) + 1e-12)[:, None]
    weights = (np.sqrt(ink) * attention)[cells] + 1e-9
    return Grid(cells, np.hstack([looks, positions[cells]]), weights / weights.sum())
