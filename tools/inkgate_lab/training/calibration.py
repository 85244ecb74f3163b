"""Set the thresholds of each level, and the limits on enrolment, from trials on unseen writers."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from inkgate.arrays import Flags, Floats
from inkgate.matching.levels import Level, Thresholds
from inkgate.matching.vetting import FEWEST_REFERENCES, Character, EnrolmentLimits
from inkgate.matching.voters import SpreadPrior
from inkgate_lab.bootstrap import FEWEST_WRITERS, shares_at_or_above
from inkgate_lab.dataset import DataError
from inkgate_lab.table import Table
from inkgate_lab.trials import Draw, Protocol

CALIBRATION = Protocol(conditions=("scan", "counter", "card"), references=(1, 2, 3, 5, 10, 20), draws=6)
CANDIDATES = np.linspace(-15, 15, 601)  # thresholds, in log-odds
CONFIDENCE = 0.9  # share of resamples of the writers in which each limit must hold
REFUSED, WARNED = 0.004, 0.1  # shares of honest enrolments
LEEWAY = 1.3  # on the longest hop, where too few enrolments were seen to have met the most variable signers


@dataclass(frozen=True)
class Promise:
    """The most that a level may get wrong, as shares."""

    forged_accepted: float  # the mean over the sets
    forged_accepted_in_one_set: float
    strangers_accepted: float
    genuine_rejected: float
    confidence: float = CONFIDENCE  # in the limits on forgeries

    def at(self, references: int) -> "Promise":
        """A lone reference is as often spoilt as a query is. To hold the limit, many strangers would get review."""
        return replace(self, genuine_rejected=2 * self.genuine_rejected) if references == 1 else self

    def cautious(self) -> Level:
        """Thresholds from the odds alone, for where there are neither earlier ones nor enough data."""
        return Level([FEWEST_REFERENCES], [math.log(0.5 / self.forged_accepted)], [math.log(self.genuine_rejected)])


PROMISES = {
    "strict": Promise(0.005, 0.02, 0.0005, 0.05),
    "default": Promise(0.02, 0.05, 0.001, 0.02),
    # Forgeries crowd this level's threshold, so a few other writers move its rates the most.
    "lenient": Promise(0.05, 0.12, 0.002, 0.01, confidence=0.99),
}


def spread_prior(draws: Sequence[Draw]) -> SpreadPrior:
    firsts = (next((query.comparison for query in draw.queries if query.comparison), None) for draw in draws)
    spreads = np.array([each.spread for each in firsts if each and each.references >= FEWEST_REFERENCES])
    return SpreadPrior(*np.quantile(spreads, [0.5, 0.97], axis=0).tolist())


def require_enrolments(draws: Sequence[Draw]) -> list[Character]:
    """What the enrolments of a usual size were like."""
    characters = [draw.character for draw in draws if draw.character and FEWEST_REFERENCES <= len(draw.references) <= 5]
    if not characters:
        raise DataError("No writer could be enrolled. Each needs three or more clear, different genuine signatures.")
    return characters


def enrolment_limits(draws: Sequence[Draw]) -> EnrolmentLimits:
    characters = require_enrolments(draws)
    unscaled = EnrolmentLimits(
        farthest=1,
        simplest=float(np.quantile([each.intricacy for each in characters], WARNED)),
        most_variable=float(np.quantile([each.variability for each in characters], 1 - WARNED / 2)),
    )
    hops = [each.longest_hop / unscaled.usual_hop(each) for each in characters]
    leeway = 1 if len(hops) >= 3 / REFUSED else LEEWAY
    return replace(unscaled, farthest=leeway * float(np.quantile(hops, 1 - REFUSED)))


def calibrate_levels(table: Table, before: dict[str, Level] | None = None) -> dict[str, Level]:
    """Any evidence can tighten a threshold. Loosening one, from `before`, takes enough to show the limit."""
    counts = sorted({*table.references.tolist(), *(before["default"].references if before else ())})
    levels = {}
    for name, promise in PROMISES.items():
        old = before[name] if before else promise.cautious()
        found = [
            _thresholds(table.where(references=count), promise.at(count), old.thresholds(count)) for count in counts
        ]
        # Fewer references never earn a lower bar.
        accept = np.maximum.accumulate([each.accept for each in reversed(found)])[::-1]
        levels[name] = Level(counts, accept.round(2).tolist(), [round(each.reject, 2) for each in found])
    return levels


def suffices(table: Table, kind: str, limit: float) -> bool:
    """By the rule of three: no errors in n tries shows only that the rate is under 3/n."""
    rows = table[table.judged].where(kind=kind)
    signatures = set(zip(rows.writer, rows.query, strict=True))
    return len(set(rows.writer)) >= FEWEST_WRITERS and len(signatures) >= 3 / limit


def _thresholds(table: Table, promise: Promise, old: Thresholds) -> Thresholds:
    conditions = table.by("condition").values()
    # What is more likely forged than genuine is never accepted, nor the other way round.
    accept = 0 if suffices(table, "forged", promise.forged_accepted) else old.accept
    reject = 0 if suffices(table, "genuine", promise.genuine_rejected) else old.reject
    return Thresholds(
        max([accept, *(_accept_threshold(rows, promise) for rows in conditions)]),
        min([reject, *(_reject_threshold(rows, promise) for rows in conditions)]),
    )


def _passing(table: Table, kind: str) -> Floats:
    """(sets, resamples, CANDIDATES). A set of very few writers is taken as it is."""
    shares = []
    for rows in table.where(kind=kind).by("set_name").values():
        [passing] = shares_at_or_above(rows, CANDIDATES, kind)
        shares.append(
            passing if len(set(rows.writer)) >= FEWEST_WRITERS else np.broadcast_to(passing[0], passing.shape)
        )
    return np.array(shares)


def _accept_threshold(table: Table, promise: Promise) -> float:
    kept = np.ones(len(CANDIDATES), bool)
    if len(forged := _passing(table, "forged")):
        kept &= _surely(forged.mean(axis=0) <= promise.forged_accepted, promise.confidence)
        kept &= _surely(forged.max(axis=0) <= promise.forged_accepted_in_one_set, promise.confidence)
    if len(strangers := _passing(table, "stranger")):
        kept &= _surely(strangers.mean(axis=0) <= promise.strangers_accepted)
    return float(CANDIDATES[kept].min(initial=CANDIDATES[-1]))


def _reject_threshold(table: Table, promise: Promise) -> float:
    if not len(genuine := _passing(table[table.judged], "genuine")):
        return 0
    kept = _surely(1 - genuine.mean(axis=0) <= promise.genuine_rejected)
    return float(CANDIDATES[kept].max(initial=CANDIDATES[0]))


def _surely(holds: Flags, confidence: float = CONFIDENCE) -> Flags:
    return np.asarray(holds.mean(axis=0) >= confidence)
