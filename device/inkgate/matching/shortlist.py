"""Narrow many signers down to the few worth a full comparison."""

from collections.abc import Sequence

import numpy as np

from inkgate.arrays import Floats, Integers
from inkgate.features.descriptor import LEARNED_POSITIONS, Descriptor

SHORTLIST = 15
REGIONS = (2, 4)  # rows, columns


def _region_shares() -> Floats:
    """(regions, cells): overlapping windows, so that a stroke may move a little."""
    places = (LEARNED_POSITIONS / np.abs(LEARNED_POSITIONS).max(axis=0) + 1) / 2 * REGIONS - 0.5
    centres = np.mgrid[: REGIONS[0], : REGIONS[1]].reshape(2, -1).T
    return np.exp(-2 * np.square(centres[:, None] - places).sum(axis=2)).astype(np.float32)


REGION_SHARES = _region_shares()


def gist(samples: Sequence[Descriptor]) -> Floats:
    """One unit vector for one or more samples of a signature: their learned looks, pooled by region."""
    grids = [sample.learned for sample in samples]
    pooled = np.sum([(REGION_SHARES[:, grid.cells] * grid.weights) @ grid.vectors[:, :-2] for grid in grids], axis=0)
    return pooled.ravel() / np.linalg.norm(pooled)


def shortlist(query: Descriptor, gists: Floats) -> Integers:
    """The rows of `gists` that are most like the query."""
    return np.argsort(gists @ -gist([query]))[:SHORTLIST]
