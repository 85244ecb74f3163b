"""What each family of evidence adds, by cross-validation, so that held-out writers decide nothing."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from inkgate.bundle.model import Bundle
from inkgate.matching.voters import EVIDENCE
from inkgate_lab.dataset import Writer
from inkgate_lab.evaluation.metrics import Estimate
from inkgate_lab.evaluation.summary import mean_eer, passing_by_set
from inkgate_lab.table import tabulate
from inkgate_lab.training.calibration import calibrate_levels
from inkgate_lab.training.voters import cross_validate
from inkgate_lab.trials import Protocol, run_trials

PROTOCOL = Protocol(conditions=("scan", "counter"), references=(5,), draws=8)


def ablate(bundle: Bundle, writers: Sequence[Writer]) -> list[list[str]]:
    """Rows of the mean EER and of the genuine signatures accepted in each condition, with each family left out."""
    table = tabulate(run_trials(writers, bundle.archive, PROTOCOL), bundle.panel.prior, None)
    families = np.array(EVIDENCE)
    rows = [["%", *(f"{measure}, {each}" for measure in ("EER", "accepted") for each in PROTOCOL.conditions)]]
    for family in [None, *families[table.evidence[table.judged].std(axis=0) > 1e-3]]:
        voted, _ = cross_validate(replace(table, evidence=table.evidence * (families != family)))
        [accept] = calibrate_levels(voted)["default"].accept
        conditions = [voted.where(condition=condition) for condition in PROTOCOL.conditions]
        accepted = [Estimate.mean(passing_by_set(each, "genuine", accept)) for each in conditions]
        figures = [*map(mean_eer, conditions), *accepted]
        rows.append(
            [f"without {family}" if family else "everything", *(f"{x.value:.2f}" if x else "-" for x in figures)]
        )
    return rows
