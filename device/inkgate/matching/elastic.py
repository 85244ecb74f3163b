"""Elastic distance between grids: each cell finds its best partner, paying for how far it moves."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from inkgate.arrays import Floats
from inkgate.features.grid import Grid


@dataclass(frozen=True)
class Match:
    """One query against several references."""

    costs: Floats  # (references, query cells): each cell's cost in each reference
    weights: Floats  # (query cells,)
    distances: Floats  # (references,): the mean of both directions

    def without(self, reference: int) -> "Match":
        others = np.arange(len(self.distances)) != reference
        return Match(self.costs[others], self.weights, self.distances[others])

    def favourite(self) -> tuple[int, float]:
        """The reference that is best for the most cells, and its distance. Trimming a copy does not hide it."""
        index = int(np.bincount(self.costs.argmin(axis=0)).argmax())
        return index, float(self.distances[index])

    def patchwork(self) -> float:
        """To the best cells of all references."""
        return float(self.costs.min(axis=0) @ self.weights)

    def summary(self) -> tuple[float, float, float]:
        """To the patchwork, to the nearest reference, and to all on average."""
        return self.patchwork(), self.distances.min(), self.distances.sum() / len(self.distances)


class GridStack:
    """References' grids, packed so that one matrix product prices every pair of cells."""

    def __init__(self, grids: Sequence[Grid]) -> None:
        longest = max(len(grid.cells) for grid in grids)
        # Short grids repeat their last cell with no weight, which changes no minimum and no sum.
        self._vectors = np.array([grid.vectors.take(np.arange(longest), axis=0, mode="clip") for grid in grids])
        vectors = self._vectors.reshape(len(grids) * longest, -1)
        self._right = np.column_stack([-2 * vectors, _squared(vectors), np.ones_like(vectors[:, 0])])
        self._weights = np.zeros((len(grids), longest), np.float32)
        for row, grid in zip(self._weights, grids, strict=True):
            row[: len(grid.weights)] = grid.weights

    def match(self, query: Grid) -> Match:
        forward, backward = self._cheapest(query.vectors)
        return Match(forward, query.weights, (forward @ query.weights + (backward * self._weights).sum(axis=1)) / 2)

    def partners(self, query: Grid) -> Floats:
        """(references, query cells, look + 2): the vector that each cell is matched with."""
        return np.take_along_axis(self._vectors, self._prices(query.vectors).argmin(axis=1)[..., None], axis=1)

    def among(self) -> list[Match]:
        """Each reference against them all. A pair is priced once, for both of its directions."""
        costs = np.zeros((len(self._weights), *self._weights.shape), np.float32)
        for index, vectors in enumerate(self._vectors[:-1]):
            costs[index, index + 1 :], costs[index + 1 :, index] = self._cheapest(vectors, first=index + 1)
        one_way = np.einsum("ijc,ic->ij", costs, self._weights)
        return [Match(*each) for each in zip(costs, self._weights, (one_way + one_way.T) / 2, strict=True)]

    def _cheapest(self, vectors: Floats, first: int = 0) -> tuple[Floats, Floats]:
        """For each reference from `first` on: these cells' costs in it, and its cells' costs among these."""
        pairs = self._prices(vectors, first)
        return pairs.min(axis=1), pairs.min(axis=2)

    def _prices(self, vectors: Floats, first: int = 0) -> Floats:
        """(references from `first` on, their cells, these cells)."""
        longest = self._weights.shape[1]
        left = np.ones((self._right.shape[1], len(vectors)), np.float32)
        left[:-2], left[-1] = vectors.T, _squared(vectors)
        return (self._right[first * longest :] @ left).reshape(-1, longest, len(vectors))


def _squared(vectors: Floats) -> Floats:
    return np.einsum("ij,ij->i", vectors, vectors)
