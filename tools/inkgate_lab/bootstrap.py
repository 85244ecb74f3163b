"""Resample whole writers: one writer's errors go together, so queries are not independent."""

import numpy as np

from inkgate.arrays import Floats
from inkgate_lab.table import Table

RESAMPLES = 500
FEWEST_WRITERS = 5  # resampling fewer says nothing


def shares_at_or_above(table: Table, thresholds: Floats, *kinds: str, values: Floats | None = None) -> list[Floats]:
    """For each kind, (1 + RESAMPLES, thresholds): the share of its queries that pass each threshold.

    The scores are tested, unless other `values` are given. Row 0 is the table as it is.
    A resample that holds no query of a kind repeats row 0.
    """
    writers, index = np.unique(table.writer, return_inverse=True)
    rng = np.random.default_rng([len(writers), int(writers[0], 16)])
    picks = np.vstack(
        [np.ones(len(writers)), rng.multinomial(len(writers), [1 / len(writers)] * len(writers), RESAMPLES)]
    )
    cleared = np.searchsorted(thresholds, table.score if values is None else values, side="right")
    shares = []
    for kind in kinds:
        counts = np.zeros((len(writers), len(thresholds) + 1))
        np.add.at(counts, (index[table.kind == kind], cleared[table.kind == kind]), 1)
        at_least = picks @ counts[:, ::-1].cumsum(axis=1)[:, ::-1]
        at_least[at_least[:, 0] == 0] = at_least[0]
        shares.append(at_least[:, 1:] / at_least[:, :1])
    return shares
