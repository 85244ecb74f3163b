"""Set the thresholds of each level, and the limits on enrolment, from trials on unseen writers."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from inkgate.arrays import Floats
from inkgate.matching.levels import Level
from inkgate.matching.vetting import EnrolmentLimits
from inkgate.matching.voters import SpreadPrior
from inkgate_lab.bootstrap import shares_at_or_above
from inkgate_lab.dataset import DataError
from inkgate_lab.table import Table
from inkgate_lab.trials import Draw, Protocol

CALIBRATION = Protocol(conditions=("scan", "counter"), references=(3, 5, 10, 20), draws=4)
CANDIDATES = np.linspace(-15, 15, 601)  # thresholds, in log-odds
CONFIDENCE = 0.85  # share of resamples of the writers in which each limit must hold
REFUSED, WARNED = 0.012, 0.1  # shares of honest enrolments


@dataclass(frozen=True)
class Promise:
    """The most that a level may get wrong, as shares."""

    forged_accepted: float  # the mean over the sets
    forged_accepted_in_one_set: float
    strangers_accepted: float
    genuine_rejected: float

    @property
    def least_accept(self) -> float:
        """A few writers can lack a good forgery by luck, so no data sets the bar below these odds."""
        return float(np.log(0.1 / self.forged_accepted))


PROMISES = {
    "strict": Promise(0.005, 0.02, 0.0005, 0.05),
    "default": Promise(0.02, 0.05, 0.001, 0.02),
    "lenient": Promise(0.05, 0.12, 0.002, 0.01),
}


def spread_prior(draws: Sequence[Draw]) -> SpreadPrior:
    firsts = (next((query.comparison for query in draw.queries if query.comparison), None) for draw in draws)
    spreads = [comparison.spread for comparison in firsts if comparison]
    return SpreadPrior(*np.quantile(spreads, [0.5, 0.97], axis=0).tolist())


def enrolment_limits(draws: Sequence[Draw]) -> EnrolmentLimits:
    characters = [draw.character for draw in draws if draw.character and len(draw.references) <= 5]
    if not characters:
        raise DataError("No writer could be enrolled. Each needs three or more clear, different genuine signatures.")
    loosest = float(np.quantile([each.closeness for each in characters], 0.6))
    hops = [each.longest_hop / min(each.closeness, loosest) ** 0.5 for each in characters]
    return EnrolmentLimits(
        farthest=float(np.quantile(hops, 1 - REFUSED)),
        loosest=loosest,
        simplest=float(np.quantile([each.intricacy for each in characters], WARNED)),
        most_variable=float(np.quantile([each.variability for each in characters], 1 - WARNED / 2)),
    )


def calibrate_levels(table: Table, before: dict[str, Level] | None = None) -> dict[str, Level]:
    """Where the table has no forgeries or too few references to say, the levels from `before` stand."""
    by_count = table.by("references")
    counts = sorted({*by_count, *(before["default"].references if before else ())})
    levels = {}
    for name, promise in PROMISES.items():
        accepts: list[float] = []
        rejects: list[float] = []
        for count in counts:
            old = before[name].thresholds(count) if before else None
            conditions = by_count[count].by("condition").values() if count in by_count else []
            accept = max([promise.least_accept, *(_accept_threshold(rows, promise) for rows in conditions)])
            if old and not any((rows.kind == "forged").any() for rows in conditions):
                accept = max(accept, old.accept)
            found = [_reject_threshold(rows, promise) for rows in conditions if (rows.kind == "genuine").any()]
            reject = min(found, default=old.reject if old else rejects[-1] if rejects else -accept)
            accepts.append(round(accept, 2))
            rejects.append(round(min(reject, 0), 2))  # what is more likely genuine than not is never rejected
        levels[name] = Level(counts, accepts, rejects)
    return levels


def _passing(table: Table, kind: str) -> Floats:
    """(sets, resamples, CANDIDATES)"""
    return np.array(
        [shares_at_or_above(rows, CANDIDATES, kind)[0] for rows in table.where(kind=kind).by("set_name").values()]
    )


def _accept_threshold(table: Table, promise: Promise) -> float:
    kept = np.ones(len(CANDIDATES), bool)
    if len(forged := _passing(table, "forged")):
        kept &= _surely(forged.mean(axis=0) <= promise.forged_accepted)
        kept &= _surely(forged.max(axis=0) <= promise.forged_accepted_in_one_set)
    if len(strangers := _passing(table, "stranger")):
        kept &= _surely(strangers.mean(axis=0) <= promise.strangers_accepted)
    return float(CANDIDATES[kept].min(initial=CANDIDATES[-1]))


def _reject_threshold(table: Table, promise: Promise) -> float:
    if not len(genuine := _passing(table[table.judged], "genuine")):
        return 0
    kept = _surely(1 - genuine.mean(axis=0) <= promise.genuine_rejected)
    return float(CANDIDATES[kept].max(initial=CANDIDATES[0]))


def _surely(holds: Floats) -> Floats:
    return np.asarray(holds.mean(axis=0) >= CONFIDENCE)
