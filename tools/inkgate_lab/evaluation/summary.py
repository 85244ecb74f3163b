"""The figures of one evaluation, as plain data."""

from dataclasses import replace
from typing import Any

import numpy as np

from inkgate.bundle.model import Bundle
from inkgate.matching.levels import Thresholds
from inkgate.matching.verdict import Decision, decide
from inkgate.matching.vetting import FEWEST_REFERENCES
from inkgate.matching.voters import VOTERS
from inkgate_lab.dataset import main_sets
from inkgate_lab.evaluation.metrics import Estimate, equal_error_rate, share
from inkgate_lab.table import Labels, Table

KINDS = ("genuine", "forged", "stranger")


def decisions(table: Table, thresholds: Thresholds) -> Labels:
    """By the device's own rule. A miss has no finite votes, and so comes out as `retry`."""
    rows = zip(table.votes.tolist(), table.is_copy, table.references < FEWEST_REFERENCES, strict=True)
    return np.array(
        [decide(votes, thresholds, is_copy=copy, provisional=few).decision.value for votes, copy, few in rows]
    )


def alone(table: Table, voter: str) -> Table:
    """The table as it would be if this voter had all three votes."""
    return replace(table, votes=table.votes[:, [VOTERS.index(voter)] * len(VOTERS)])


def mean_eer(table: Table) -> Estimate | None:
    sets = table.by("set_name")
    found = [eer for name in sorted(main_sets(sets)) if (eer := equal_error_rate(sets[name]))]
    return Estimate.mean(found) if found else None


def passing_by_set(table: Table, kind: str, threshold: float) -> list[Estimate]:
    """In each of the main sets, the share of the queries of this kind that reach the threshold."""
    sets = table.where(kind=kind).by("set_name")
    return [share(sets[name], kind, sets[name].score >= threshold) for name in sorted(main_sets(sets))]


def summarise(table: Table, bundle: Bundle, level: str) -> dict[str, Any]:
    thresholds = bundle.levels[level].thresholds(int(table.references[0]))
    sets, rates = {}, {}
    for name, rows in table.by("set_name").items():
        decided = decisions(rows, thresholds)
        kinds = [kind for kind in KINDS if (rows.kind == kind).any()]
        rates[name] = {(kind, each): share(rows, kind, decided == each) for kind in kinds for each in Decision}
        sets[name] = {
            "writers": len(set(rows.writer)),
            "queries": {kind: int(np.sum(rows.kind == kind)) for kind in KINDS},
            **_figure("eer", equal_error_rate(rows)),
            **_figure("stranger_eer", equal_error_rate(rows, "stranger")),
            "rates": _nested(rates[name]),
        }
    averaged = sorted(main_sets(sets))
    keys = dict.fromkeys(key for name in averaged for key in rates[name])
    mean_rates = {key: Estimate.mean([rates[name][key] for name in averaged if key in rates[name]]) for key in keys}
    return {
        **_figure("mean_eer", mean_eer(table)),
        "averaged_over": averaged,
        "voters": {voter: eer and eer.value for voter in VOTERS for eer in [mean_eer(alone(table, voter))]},
        "thresholds": vars(thresholds),
        "rates": _nested(mean_rates),
        "sets": sets,
    }


def _figure(name: str, estimate: Estimate | None) -> dict[str, Any]:
    return {name: estimate and estimate.value, f"{name}_interval": estimate and estimate.interval}


def _nested(rates: dict[tuple[str, Decision], Estimate]) -> dict[str, dict[str, Any]]:
    nested: dict[str, dict[str, Any]] = {}
    for (kind, decision), estimate in rates.items():
        nested.setdefault(kind, {}).update(_figure(decision.value, estimate))
    return nested
