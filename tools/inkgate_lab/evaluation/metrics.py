"""Error rates, with counts and writer-bootstrapped intervals. Rates are in percent."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from inkgate.arrays import Floats
from inkgate_lab.bootstrap import shares_at_or_above
from inkgate_lab.table import Table

MOST_THRESHOLDS = 4000


@dataclass(frozen=True)
class Estimate:
    samples: Floats  # the figure itself, then its value in each resample of the writers

    @classmethod
    def mean(cls, estimates: Sequence["Estimate"]) -> "Estimate":
        return cls(np.mean([estimate.samples for estimate in estimates], axis=0))

    @property
    def value(self) -> float:
        return round(float(self.samples[0]), 3)

    @property
    def interval(self) -> list[float]:
        return [round(float(end), 3) for end in np.percentile(self.samples[1:], (2.5, 97.5))]


def error_curves(table: Table, impostor: str = "forged") -> tuple[Floats, Floats]:
    """Shares of impostors accepted and of genuine ones not, each (1 + resamples, thresholds)."""
    scores = np.unique(table.score[table.judged & np.isin(table.kind, ("genuine", impostor))])
    thresholds = np.append(scores[:: len(scores) // MOST_THRESHOLDS + 1], np.inf)
    false_accepts, passed = shares_at_or_above(table, thresholds, impostor, "genuine")
    return false_accepts, 1 - passed


def equal_error_rate(table: Table, impostor: str = "forged") -> Estimate | None:
    """Where the two error rates cross, at one threshold for the whole table. None without both kinds."""
    if not {"genuine", impostor} <= set(table.kind):
        return None
    false_accepts, false_rejects = error_curves(table, impostor)
    gap = false_accepts - false_rejects
    rows, after = np.arange(len(gap)), (gap <= 0).argmax(axis=1)
    before = np.maximum(after - 1, 0)
    # Where misses alone outnumber the false accepts, the curves never cross, and the misses are the figure.
    part = np.divide(gap[rows, before], gap[rows, before] - gap[rows, after], out=np.zeros(len(gap)), where=after > 0)
    return Estimate(100 * ((1 - part) * false_rejects[rows, before] + part * false_rejects[rows, after]))


def share(table: Table, kind: str, chosen: Floats) -> Estimate:
    """How many of the queries of this kind are among the chosen rows."""
    [shares] = shares_at_or_above(table, np.array([1]), kind, values=chosen)
    return Estimate(100 * shares[:, 0])
