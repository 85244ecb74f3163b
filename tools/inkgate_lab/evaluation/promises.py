"""Whether each level keeps its limits on unseen writers, in every condition and with any number of references."""

from collections.abc import Iterator, Sequence
from dataclasses import astuple, replace

from inkgate.bundle.model import Bundle
from inkgate.matching.levels import Level
from inkgate_lab.dataset import Writer
from inkgate_lab.evaluation.metrics import Estimate
from inkgate_lab.evaluation.summary import passing_by_set
from inkgate_lab.table import Table, as_judged
from inkgate_lab.training.calibration import CALIBRATION, PROMISES
from inkgate_lab.trials import run_trials

PROTOCOL = replace(CALIBRATION, references=(3, 5, 10, 20), draws=5, levels=list(PROMISES))
MEASURES = ("forged accept", "in one set", "stranger accept", "genuine reject")  # as a Promise orders them


def promises(bundle: Bundle, writers: Sequence[Writer]) -> list[list[str]]:
    draws = run_trials(writers, bundle.archive, PROTOCOL)
    rows = [["%", "limit", "worst", "run"]]
    for name in PROMISES:
        rows += worst_rates(as_judged(draws, bundle, name, force=True), name, bundle.levels[name])
    return rows


def worst_rates(table: Table, name: str, level: Level) -> Iterator[list[str]]:
    """Each limit of a level, beside the run that comes nearest to it."""
    rates = {
        f"{condition}, {count}": _rates(run, level)
        for condition, rows in table[table.judged].by("condition").items()
        for count, run in rows.by("references").items()
    }
    for measure, limit in zip(MEASURES, astuple(PROMISES[name]), strict=False):
        if found := [(each[measure], title) for title, each in rates.items() if measure in each]:
            rate, title = max(found)
            yield [f"{name}: {measure}", f"{100 * limit:g}", f"{rate:.2f}", title]


def _rates(run: Table, level: Level) -> dict[str, float]:
    thresholds = level.thresholds(int(run.references[0]))
    rates: dict[str, float] = {}
    if forged := passing_by_set(run, "forged", thresholds.accept):
        rates |= {"forged accept": Estimate.mean(forged).value, "in one set": max(each.value for each in forged)}
    if strangers := passing_by_set(run, "stranger", thresholds.accept):
        rates["stranger accept"] = Estimate.mean(strangers).value
    if genuine := passing_by_set(run, "genuine", thresholds.reject):
        rates["genuine reject"] = 100 - Estimate.mean(genuine).value
    return rates
