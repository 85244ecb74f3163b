"""Whether each level keeps its limits on unseen writers, in every condition and with any number of references."""

from collections.abc import Sequence
from dataclasses import astuple, replace

from inkgate.bundle.model import Bundle
from inkgate.matching.levels import Level
from inkgate_lab.dataset import Writer
from inkgate_lab.evaluation.metrics import Estimate
from inkgate_lab.evaluation.summary import passing_by_set
from inkgate_lab.table import Table, tabulate
from inkgate_lab.training.calibration import CALIBRATION, PROMISES
from inkgate_lab.trials import run_trials

PROTOCOL = replace(CALIBRATION, references=(3, 5, 10, 20), draws=5)
MEASURES = ("forged accept", "in one set", "stranger accept", "genuine reject")  # as a Promise orders them


def promises(bundle: Bundle, writers: Sequence[Writer]) -> list[list[str]]:
    draws = run_trials(writers, bundle.archive.files, PROTOCOL)
    return worst_rates(tabulate(draws, bundle.panel.prior, None).voted_on(bundle.panel), bundle.levels)


def worst_rates(table: Table, levels: dict[str, Level]) -> list[list[str]]:
    """Each limit, beside the run that comes nearest to it."""
    runs = {
        f"{condition}, {count}": run
        for condition, rows in table[table.judged].by("condition").items()
        for count, run in rows.by("references").items()
    }
    rows = [["%", "limit", "worst", "run"]]
    for name, promise in PROMISES.items():
        rates = {title: _rates(run, levels[name]) for title, run in runs.items()}
        for measure, limit in zip(MEASURES, astuple(promise), strict=False):
            if found := [(each[measure], title) for title, each in rates.items() if measure in each]:
                rate, title = max(found)
                rows.append([f"{name}: {measure}", f"{100 * limit:g}", f"{rate:.2f}", title])
    return rows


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
