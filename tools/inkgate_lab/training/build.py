"""The whole of training, top to bottom."""

from collections.abc import Callable, Sequence
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

import cv2
import numpy as np

from inkgate.bundle.archive import Archive
from inkgate.bundle.model import Bundle
from inkgate.bundle.selftest import self_test_scores
from inkgate.matching.levels import Level
from inkgate.matching.vetting import FEWEST_REFERENCES
from inkgate.synthetic import SyntheticSigner
from inkgate_lab.dataset import DataError, Writer, main_sets, not_among, roll, split
from inkgate_lab.table import Table, tabulate
from inkgate_lab.training.calibration import (
    CALIBRATION,
    PROMISES,
    calibrate_levels,
    enrolment_limits,
    require_enrolments,
    spread_prior,
    suffices,
)
from inkgate_lab.training.export import export_voters
from inkgate_lab.training.projection import fit_projection
from inkgate_lab.training.voters import cross_validate, fit_voters
from inkgate_lab.trials import run_trials

FEWEST_WRITERS = 2  # with forgeries; cross-validation needs one on each side
CHECKED_ROWS = 2000

Say = Callable[[str], None]


def train(writers: Sequence[Writer], network_from: Bundle | tuple[int, Path], say: Say) -> Archive:
    """`network_from` is a bundle whose network is kept, or the steps and work folder for a new one."""
    sets = main_sets(writer.set_name for writer in writers)
    folds = split(writer for writer in writers if writer.set_name in sets)
    used = folds["network"] + folds["voters"]
    say(f"Training on {len(used)} writers of {', '.join(sorted(sets))}; {len(folds['held out'])} are held out.")
    if len(_with_forgeries(used)) < FEWEST_WRITERS:
        raise DataError(
            f"Training needs {FEWEST_WRITERS + 1} or more writers in a set, each with forgeries and over "
            f"{FEWEST_REFERENCES} genuine signatures. Without forgeries, use `inkgate-lab calibrate`."
        )
    if isinstance(network_from, Bundle):
        network = network_from.archive.files["network.onnx"]
        taught = network_from.archive.manifest["writers"]["network"]
    else:
        from inkgate_lab.network.fit import train_network

        network, taught = train_network(folds["network"], *network_from), roll(folds["network"])
    # The network knows its own writers too well for thresholds set on them to hold for others.
    jurors = not_among(taught, used)
    if len(_with_forgeries(jurors)) < FEWEST_WRITERS:
        say("Too few of these writers are new to the network, so all are used. Calibrate on others before use.")
        jurors = used

    files = {"network.onnx": network, "gabor-pca.npy": fit_projection(not_among(roll(jurors), used) or used)}
    draws = run_trials(jurors, Archive.of({}, files), CALIBRATION)
    limits, prior = enrolment_limits(draws), spread_prior(draws)
    table, scales = cross_validate(tabulate(draws, prior, None))
    judged = table[table.judged]
    checked = np.arange(len(judged)) % max(len(judged) // CHECKED_ROWS, 10) == 0
    files |= export_voters(fit_voters(judged[~checked]), judged.evidence[checked])
    say("ONNX Runtime agrees with scikit-learn on all three voters.")
    _say_what_is_unmeasured(table, say)
    settings = {
        "spread": asdict(prior),
        "scales": {voter: asdict(scale) for voter, scale in scales.items()},
        "levels": _as_settings(calibrate_levels(table)),
        "enrolment": asdict(limits),
        "writers": {"network": taught, "voters": roll(jurors), "other": roll(not_among(taught | roll(jurors), used))},
    }
    return _with_self_test(settings, files)


def recalibrate(bundle: Bundle, writers: Sequence[Writer], say: Say) -> Archive:
    """The same models, with thresholds set on these writers."""
    draws = run_trials(writers, bundle.archive, replace(CALIBRATION, conditions=["scan"]))
    require_enrolments(draws)
    table = tabulate(draws, bundle.panel.prior, None).voted_on(bundle.panel)
    _say_what_is_unmeasured(table, say)
    manifest = bundle.archive.manifest
    listed = manifest["writers"] | {"other": manifest["writers"]["other"] | roll(writers)}
    levels = _as_settings(calibrate_levels(table, bundle.levels))
    return Archive.of(manifest | {"levels": levels, "writers": listed}, bundle.archive.files)


def _say_what_is_unmeasured(table: Table, say: Say) -> None:
    promise = PROMISES["default"]
    rates = [
        ("forged", promise.forged_accepted, "skilled forgeries accepted", "No accept threshold was lowered."),
        ("genuine", promise.genuine_rejected, "genuine signatures rejected", "No reject threshold was raised."),
    ]
    for kind, limit, rate, outcome in rates:
        if not suffices(table, kind, limit):
            say(f"The rate of {rate} cannot be measured: it takes {3 / limit:.0f} tries or more. {outcome}")
    if "stranger" not in table.kind:
        say("With one writer, the rates of strangers accepted and rejected cannot be measured.")


def _with_forgeries(writers: Sequence[Writer]) -> list[Writer]:
    return [writer for writer in writers if writer.forged and len(writer.genuine) > FEWEST_REFERENCES]


def _as_settings(levels: dict[str, Level]) -> dict[str, Any]:
    return {name: asdict(level) for name, level in levels.items()}


def _with_self_test(settings: dict[str, Any], files: dict[str, bytes]) -> Archive:
    hand = SyntheticSigner(1)
    pictures = {f"reference-{attempt}": hand.sign(attempt) for attempt in range(FEWEST_REFERENCES)}
    pictures |= {"query-genuine": hand.sign(9), "query-forged": hand.forge(0)}
    for name, picture in pictures.items():
        files = files | {f"self-test/{name}.png": cv2.imencode(".png", picture | 15)[1].tobytes()}  # 16 greys pack well
    return Archive.of(settings | {"self_test": self_test_scores(Bundle.of(Archive.of(settings, files)))}, files)
