"""The tables of docs/accuracy.md, from two runs of trials that they all share."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from inkgate.bundle.model import Bundle
from inkgate.config import LEVELS
from inkgate_lab.dataset import Writer
from inkgate_lab.evaluation.metrics import share
from inkgate_lab.evaluation.summary import summarise
from inkgate_lab.evaluation.text import eer_with_interval
from inkgate_lab.table import Table, as_judged, is_enrolled
from inkgate_lab.trials import Draw, Protocol, run_trials

ADVISED = 5  # references
BY_CONDITION = Protocol(
    ("scan", "counter", "card", "pen", "form"), (ADVISED,), draws=5, seek_copies=True, levels=LEVELS
)
BY_REFERENCES = replace(BY_CONDITION, conditions=("scan",), references=(1, 2, 3, 10, 20), levels=["default"])
UNFORCED = ("scan", "counter")
RATES = ("genuine accept", "genuine reject", "forged accept", "stranger accept", "stranger reject")

Rows = list[list[str]]
Summaries = dict[str, dict[str, Any]]


def figures(bundle: Bundle, writers: Sequence[Writer]) -> Iterator[Rows]:
    draws = run_trials(writers, bundle.archive, BY_CONDITION)
    forced, unforced = (as_judged(draws, bundle, "default", force=force) for force in (True, False))
    runs = {f"{each}, unforced": summarise(unforced.where(condition=each), bundle, "default") for each in UNFORCED}
    runs |= {each: summarise(forced.where(condition=each), bundle, "default") for each in BY_CONDITION.conditions}
    yield _sizes(runs["scan"])
    yield _eers(runs)
    yield [["EER % alone", *runs["scan"]["voters"]]] + [
        [each, *(f"{eer:.1f}" for eer in runs[each]["voters"].values())] for each in UNFORCED if runs[each]["mean_eer"]
    ]
    yield _enrolments(draws, forced, bundle)
    for level in ("strict", "lenient"):
        table = as_judged(draws, bundle, level, force=True)
        runs |= {f"{each}, {level}": summarise(table.where(condition=each), bundle, level) for each in UNFORCED}

    others = as_judged(run_trials(writers, bundle.archive, BY_REFERENCES), bundle, "default", force=True)
    by_references = {
        f"scan, {count}": summarise(rows, bundle, "default") for count, rows in others.by("references").items()
    }
    yield _eers(by_references)
    yield _rates(runs | by_references)


def _sizes(summary: dict[str, Any]) -> Rows:
    sets = summary["sets"].items()
    rows = [[name, str(each["writers"]), *map(str, each["queries"].values())] for name, each in sets]
    return [["set", "writers", "genuine", "forged", "stranger"], *rows]


def _eers(runs: Summaries) -> Rows:
    names = sorted({name for run in runs.values() for name in run["sets"]})
    rows = [
        [name, *(eer_with_interval(run["sets"].get(name, {"eer": None}), "eer") for run in runs.values())]
        for name in names
    ]
    return [["EER %", *runs], *rows, ["mean", *(eer_with_interval(run, "mean_eer") for run in runs.values())]]


def _rates(runs: Summaries) -> Rows:
    def rate(figures: dict[str, Any], kind: str, decision: str) -> float:
        return float(figures["rates"].get(kind, {}).get(decision, np.nan))

    rows = [["%", *RATES, "forged accept, worst set"]]
    for name, run in runs.items():
        worst = np.fmax.reduce([rate(run["sets"][each], "forged", "accept") for each in run["averaged_over"]])
        rows.append([name, *(f"{rate(run, *each.split()):.2f}" for each in RATES), f"{worst:.2f}"])
    return rows


def _enrolments(draws: Sequence[Draw], forced: Table, bundle: Bundle) -> Rows:
    """What is said at enrolment, and how many forgeries then get through if it is forced."""
    limits = bundle.limits
    known = {
        index: draw.character for index, draw in enumerate(draws) if draw.condition == "counter" and draw.character
    }
    groups = {
        "all": list(known),
        "refused": [index for index in known if not is_enrolled(draws[index], limits)],
        "warned: simple": [index for index, each in known.items() if each.intricacy < limits.simplest],
        "warned: variable": [index for index, each in known.items() if each.variability > limits.most_variable],
    }
    accept = bundle.levels["default"].thresholds(ADVISED).accept
    rows = [["counter", "enrolments", "forged accept %"]]
    for name, members in groups.items():
        tried = forced[np.isin(forced.draw, members) & (forced.kind == "forged")]
        rate = f"{share(tried, 'forged', tried.score >= accept).value:.2f}" if len(tried) else "-"
        rows.append([name, str(len(members)), rate])
    return rows
