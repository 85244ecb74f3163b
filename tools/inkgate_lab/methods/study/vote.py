"""Would the papers' feature families, or genetic selection, improve the default vote?

Each candidate is shown to the real voters as one more input, and they are cross-validated on their own writers.
"""

import time
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial

import numpy as np
from sklearn.model_selection import GroupKFold

from inkgate.arrays import Flags, Floats, Grey
from inkgate.bundle.model import Bundle
from inkgate.imaging.extract import extract_ink
from inkgate.matching.voters import EVIDENCE
from inkgate_lab.dataset import Writer
from inkgate_lab.evaluation.ablation import PROTOCOL
from inkgate_lab.evaluation.metrics import Estimate
from inkgate_lab.evaluation.summary import mean_eer
from inkgate_lab.methods.stages import genetic, keypoints, texture
from inkgate_lab.methods.stages.curvelet import curvelet_bands
from inkgate_lab.methods.stages.geometry import geometry
from inkgate_lab.methods.stages.one_class import best_cut, usual_spread
from inkgate_lab.methods.stages.prepare import on_canvas
from inkgate_lab.methods.study.page import Rows
from inkgate_lab.methods.study.signers import describe_writers
from inkgate_lab.table import Table, tabulate
from inkgate_lab.training.voters import cross_validate
from inkgate_lab.trials import Draw, run_trials

SPARE = EVIDENCE.index("fewness")  # constant with one number of references, so a candidate can take its place
MUTATION = 0.2
FOLDS = 3
# Each takes the device's own centre line, and the same on the papers' canvas.
FAMILIES: dict[str, Callable[..., Floats]] = {
    "Edge direction matrices": lambda line, canvas: texture.edge_directions(line),
    "LBP": lambda line, canvas: texture.binary_patterns(canvas),
    "GLCM": lambda line, canvas: texture.co_occurrence(canvas),
    "Curvelets": lambda line, canvas: curvelet_bands(canvas),
    "SURF": lambda line, canvas: keypoints.surf(canvas),
    "SIFT": lambda line, canvas: keypoints.sift(canvas),
    "ORB": lambda line, canvas: keypoints.orb(canvas),
    "Harris": lambda line, canvas: keypoints.harris(canvas),
    "Geometry": lambda line, canvas: geometry(line, line),
}


def describe(grey: Grey) -> list[tuple[Floats, float]]:
    """Each family's features, and the processor's milliseconds for them."""
    stages: dict[str, Grey] = {}
    extract_ink(grey, stages.__setitem__)
    line, found = stages["thin"], []
    canvas = on_canvas(line)
    for family in FAMILIES.values():
        start = time.thread_time()
        found.append((family(line, canvas), 1000 * (time.thread_time() - start)))
    return found


def try_families(bundle: Bundle, writers: Sequence[Writer]) -> Rows:
    draws = run_trials(writers, bundle.archive, replace(PROTOCOL, draws=4))
    table = tabulate(draws, bundle.panel.prior, None)
    table = table[table.judged & (table.kind != "stranger")]
    gaps, family_of, times = _departures(table, draws, writers)

    def with_input(distances: Floats) -> Table:
        evidence = table.evidence.copy()
        evidence[:, SPARE] = -distances  # the trees let this input only raise a score
        return replace(table, evidence=evidence)

    inputs = {name: _distances(gaps, family_of == index) for index, name in enumerate(FAMILIES)}
    inputs["All nine, fused"] = np.mean(list(inputs.values()), axis=0)
    inputs["Genetic selection among all their features"] = _selected(table, gaps)
    base = _eers(table)
    rows = [["One more input", "ms", *(f"`{condition}`" for condition in PROTOCOL.conditions)]]
    rows.append(["None: the mean EER", "", *(f"{eer.value:.2f}" for eer in base)])
    for (name, distances), cost in zip(inputs.items(), [*times, sum(times), sum(times)], strict=True):
        changes = [
            Estimate(new.samples - old.samples) for new, old in zip(_eers(with_input(distances)), base, strict=True)
        ]
        rows.append(
            [name, f"{cost:.1f}", *("{:+.2f} ({:+.2f} to {:+.2f})".format(c.value, *c.interval) for c in changes)]
        )
    return rows


def _departures(table: Table, draws: Sequence[Draw], writers: Sequence[Writer]) -> tuple[Floats, Floats, list[float]]:
    """(rows, features): how far each query lies from its references. Then each feature's family, and their times."""
    gaps = None
    for condition in PROTOCOL.conditions:
        signers = [signer.readable() for signer in describe_writers(describe, writers, condition, PROTOCOL.seed)]
        samples = [sample for signer in signers for sample in signer.genuine + signer.forged]
        features = {sample.path: np.hstack([values for values, _ in sample.features]) for sample in samples}
        spread = usual_spread([np.array([features[each.path] for each in signer.genuine]) for signer in signers])
        gaps = np.zeros((len(table), len(spread)), np.float32) if gaps is None else gaps
        for index, draw in enumerate(draws):
            rows = np.flatnonzero(table.draw == index)
            if draw.condition == condition and len(rows):
                references = np.array([features[path] for path in draw.references])
                queries = np.array([features[draw.queries[number].path] for number in table.query[rows]])
                gaps[rows] = np.abs(queries - references.mean(axis=0)) / np.hypot(spread, references.std(axis=0))
    assert gaps is not None
    family_of = np.repeat(np.arange(len(FAMILIES)), [len(values) for values, _ in samples[0].features])
    return gaps, family_of, np.median([[cost for _, cost in sample.features] for sample in samples], axis=0).tolist()


def _distances(gaps: Floats, chosen: Flags) -> Floats:
    return np.log(gaps @ (chosen / chosen.sum()).astype(np.float32) + 1e-3)


def _selected(table: Table, gaps: Floats) -> Floats:
    """Each writer's distances are over features that were chosen on other writers."""

    def accuracy(gaps: Floats, genuine: Flags, chosen: Flags) -> float:
        return best_cut(-_distances(gaps, chosen), genuine)[0]

    distances = np.empty(len(table))
    for seen, rest in GroupKFold(FOLDS).split(gaps, groups=table.writer):
        fitness = partial(accuracy, gaps[seen], table.kind[seen] == "genuine")
        distances[rest] = _distances(gaps[rest], genetic.select(gaps.shape[1], fitness, MUTATION, seed=0))
    return distances


def _eers(table: Table) -> list[Estimate]:
    voted, _ = cross_validate(table)
    return [eer for condition in PROTOCOL.conditions if (eer := mean_eer(voted.where(condition=condition)))]
