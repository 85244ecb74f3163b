"""Fit the three voters. They are small on purpose: they learn from few writers, and must suit any script."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np
from sklearn.ensemble import HistGradientBoostingClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GroupKFold
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import LinearSVC

from inkgate.arrays import Flags, Floats
from inkgate.matching.comparison import DISTANCES
from inkgate.matching.vetting import FEWEST_REFERENCES
from inkgate.matching.voters import EVIDENCE, VOTERS, Scale, opinion
from inkgate_lab.parallel import in_parallel
from inkgate_lab.table import Table

# A verdict turns on the best few forgeries in a hundred. Weighed evenly, too few of those are seen to learn from.
KIND_WEIGHTS = {"genuine": 1.0, "forged": 8.0, "stranger": 0.4}
PROVISIONAL_WEIGHT = 0.3  # such signers are never accepted, so their scores matter less
ROWS, KNN_ROWS, NEIGHBOURS = 60_000, 3_000, 150
CROSS_FOLDS = 5
SPOILT = 0.005  # share of genuine rows taken to be spoilt: crossed out, cut off, or signed another way


@dataclass(frozen=True)
class Voters:
    models: dict[str, Any]  # scikit-learn's

    def outputs(self, voter: str, evidence: Floats) -> Floats:
        model = self.models[voter]
        return np.asarray(
            model.decision_function(evidence)[:, None] if voter == "svm" else model.predict_proba(evidence)
        )

    def opinions(self, evidence: Floats) -> Floats:
        return np.column_stack([opinion(voter, self.outputs(voter, evidence)) for voter in VOTERS])


def fit_voters(table: Table) -> Voters:
    rows = _balanced(table)
    evidence, genuine = rows.evidence, rows.kind == "genuine"
    # Linear, and monotone in every distance: however strange a scribble, farther off never looks better.
    svm = make_pipeline(StandardScaler(), LinearSVC(C=0.001)).fit(evidence, genuine)
    # Taught by spoilt rows, the other two would leave some hope for a signature however unlike.
    sound = _sound(svm.decision_function(evidence), genuine)
    evidence, genuine = evidence[sound], genuine[sound]
    # One input a tree, each in one direction: any freer, and they learn to know writers by their shading.
    trends = [-1 if name in DISTANCES else 1 for name in EVIDENCE]
    ensemble = HistGradientBoostingClassifier(
        max_iter=150, max_depth=3, monotonic_cst=trends, interaction_cst="no_interactions", early_stopping=False
    ).fit(evidence, genuine)
    # Neighbours are near in what matters: each axis is stretched by the root of its weight in the SVM.
    stretch = StandardScaler().fit(evidence)
    stretch.scale_ /= np.sqrt(np.abs(svm[-1].coef_[0]) + 1e-3)
    knn = KNeighborsClassifier(NEIGHBOURS).fit(stretch.transform(evidence[:KNN_ROWS]), genuine[:KNN_ROWS])
    return Voters({"knn": make_pipeline(stretch, knn), "svm": svm, "ensemble": ensemble})


def cross_validate(table: Table) -> tuple[Table, dict[str, Scale]]:
    """Votes on each writer by voters that never saw them, and the scales that turn those into log-odds."""
    judged = table[table.judged]
    folds = list(GroupKFold(min(CROSS_FOLDS, len(set(judged.writer)))).split(judged.evidence, groups=judged.writer))
    results = in_parallel(
        "Cross-validating", _opinions, [(judged[seen], judged.evidence[rest]) for seen, rest in folds]
    )
    opinions = np.empty_like(judged.votes)
    for (_, rest), result in zip(folds, results, strict=True):
        opinions[rest] = result

    rows = _balanced(judged.with_votes(opinions))
    rows = rows[_sound(rows.votes[:, VOTERS.index("svm")], rows.kind == "genuine")]
    fits = [LogisticRegression().fit(column[:, None], rows.kind == "genuine") for column in rows.votes.T]
    evened = math.log(KIND_WEIGHTS["forged"] + KIND_WEIGHTS["stranger"])  # as if half of all signatures were genuine
    scales = [Scale(float(fit.coef_[0, 0]), float(fit.intercept_[0]) + evened) for fit in fits]
    votes = np.column_stack([scale(column) for scale, column in zip(scales, opinions.T, strict=True)])
    return table.with_votes(votes), dict(zip(VOTERS, scales, strict=True))


def _sound(margin: Floats, genuine: Flags) -> Flags:
    return ~genuine | (margin >= np.quantile(margin[genuine], SPOILT))


def _opinions(seen: Table, evidence: Floats) -> Floats:
    return fit_voters(seen).opinions(evidence)


def _balanced(table: Table) -> Table:
    """Resample so that each writer's kinds have their KIND_WEIGHTS, and large sets do not drown small ones."""
    table = table[table.judged]
    weights = np.zeros(len(table))
    for writers in (np.unique(table.writer[table.set_name == name]) for name in np.unique(table.set_name)):
        for writer in writers:
            own = np.flatnonzero(table.writer == writer)
            kinds = {kind: own[table.kind[own] == kind] for kind in KIND_WEIGHTS}
            for kind, rows in kinds.items():
                # Without forgeries, a writer would only teach that all in their style is genuine.
                if len(rows) and len(kinds["forged"]) and len(kinds["genuine"]):
                    weights[rows] = KIND_WEIGHTS[kind] / len(rows) / len(writers) ** 0.5
    weights[table.references < FEWEST_REFERENCES] *= PROVISIONAL_WEIGHT
    return table[np.random.default_rng(0).choice(len(table), ROWS, p=weights / weights.sum())]
