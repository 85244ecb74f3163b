import shutil
from pathlib import Path

import numpy as np
import pytest
from sklearn.metrics import roc_curve

from inkgate.matching.levels import Level
from inkgate_lab.dataset import DataError, find_writers, not_among, roll, split
from inkgate_lab.evaluation.metrics import equal_error_rate
from inkgate_lab.evaluation.promises import worst_rates
from inkgate_lab.samples import picture
from inkgate_lab.table import MISS, Table
from inkgate_lab.training.calibration import PROMISES, calibrate_levels


def table_of(writers=40, seed=0, **scores):
    kind = np.concatenate([[name] * len(values) for name, values in scores.items()])
    score = np.concatenate(list(scores.values())).astype(float)
    writer = np.random.default_rng(seed).integers(writers, size=len(kind)).astype(str)
    same = {"draw": 0, "set_name": "set", "condition": "scan", "references": 5, "is_copy": False}
    columns = {name: np.full(len(kind), value) for name, value in same.items()}
    votes = np.column_stack([score] * 3)
    return Table(
        **columns,
        query=np.arange(len(kind)),
        writer=writer,
        kind=kind,
        judged=score > MISS,
        evidence=votes,
        votes=votes,
    )


@pytest.mark.parametrize("apart", [0, 1, 3])
def test_the_eer_agrees_with_scikit_learns_roc(apart):
    rng = np.random.default_rng(apart)
    table = table_of(genuine=rng.normal(apart, 1, 900).round(1), forged=rng.normal(0, 1.3, 700).round(1))
    false_accepts, true_accepts, _ = roc_curve(table.kind == "genuine", table.score)
    eer = equal_error_rate(table)
    assert eer.value == pytest.approx(100 * np.interp(1, false_accepts + true_accepts, false_accepts), abs=0.01)
    assert eer.interval[0] < eer.value < eer.interval[1]


def test_a_miss_counts_against_the_genuine():
    assert equal_error_rate(table_of(genuine=[5] * 10, forged=[0] * 10)).value == 0
    assert equal_error_rate(table_of(genuine=[5] * 8 + [MISS] * 2, forged=[0] * 10)).value == 20


def test_calibrated_levels_hold_on_fresh_scores():
    def scores(seed):
        rng = np.random.default_rng(seed)
        return {
            "genuine": rng.normal(3, 3, 9000),
            "forged": rng.normal(-1, 3, 9000),
            "stranger": rng.normal(-9, 2, 9000),
        }

    fresh = scores(1)
    for name, level in calibrate_levels(table_of(**scores(0))).items():
        thresholds, promise = level.thresholds(5), PROMISES[name]
        assert 0.4 < np.mean(fresh["forged"] >= thresholds.accept) / promise.forged_accepted <= 1.1
        assert 0.4 < np.mean(fresh["genuine"] < thresholds.reject) / promise.genuine_rejected <= 1.1


def test_each_limit_is_shown_beside_its_worst_run():
    table = table_of(forged=[0] * 7 + [3] * 3, genuine=[-5, 4, 4, 4])
    table.references[[0, 1, 2, 9]] = 3
    rows = worst_rates(table, "default", Level([3, 5], accept=[2, 4], reject=[-3, -3]))
    assert list(rows) == [
        ["default: forged accept", "2", "25.00", "scan, 3"],
        ["default: in one set", "5", "25.00", "scan, 3"],
        ["default: genuine reject", "2", "25.00", "scan, 5"],
    ]


def test_without_forgeries_no_accept_threshold_is_lowered():
    before = dict.fromkeys(PROMISES, Level([3, 5], accept=[8, 7], reject=[-3, -3]))
    after = calibrate_levels(table_of(genuine=np.linspace(-2, 9, 900), stranger=[-9] * 900), before)["default"]
    assert after.accept == [8, 7]
    assert after.reject == [-3, pytest.approx(-1.9, abs=0.1)]


@pytest.mark.parametrize(("writers", "count", "forged"), [(40, 20, -5), (2, 900, -5), (40, 900, MISS)])
def test_thin_evidence_loosens_no_threshold_that_it_cannot_vouch_for(writers, count, forged):
    before = dict.fromkeys(PROMISES, Level([5], accept=[7], reject=[-3]))
    table = table_of(writers, genuine=[6] * 20, forged=[forged] * count)
    assert calibrate_levels(table, before) == before


def test_writers_are_known_by_their_files_and_split_apart():
    for number in range(10):
        Path(f"set/{number}/genuine").mkdir(parents=True)
        for name in ("a.png", "B.JPG", "Thumbs.db", "._a.png"):
            Path(f"set/{number}/genuine/{name}").write_text(f"{number}{name}")
    writers = find_writers([Path("set")])
    folds = split(writers)
    assert {len(writer.genuine) for writer in writers} == {2}
    assert {name: len(fold) for name, fold in folds.items()} == {"held out": 2, "voters": 2, "network": 6}
    assert not_among(roll(folds["voters"] + folds["network"]), folds["held out"]) == folds["held out"]

    shutil.copytree("set/3", "other/renamed")
    Path("other/renamed/genuine/a.png").unlink()
    assert not_among(roll(writers), find_writers([Path("other")])) == []


@pytest.mark.parametrize(
    "files",
    ["w/real/a w/forged/b", "w/genuine/a w/forgeries/b", "w/a w/forged/b", "w/a w/old/b", "w/genuine/a copy/genuine/a"],
)
def test_a_layout_that_could_be_misread_is_refused(files):
    for file in (Path("set", name).with_suffix(".png") for name in files.split()):
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text(file.name)
    with pytest.raises(DataError, match="/set/w"):
        find_writers([Path("set")])


@pytest.mark.parametrize("style", ["counter", "photo", "form", "pen"])
def test_a_condition_does_not_see_the_label(references, save, style):
    genuine, forged = (Path(save(f"set/w/{kind}/{kind}.png", references[0])) for kind in ("genuine", "forged"))
    [writer] = find_writers([Path("set")])
    assert np.array_equal(picture(writer, genuine, style), picture(writer, forged, style))
    assert not np.array_equal(picture(writer, genuine, style), picture(writer, genuine, style, take=1))
