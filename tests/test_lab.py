import json
import shutil
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import cv2
import numpy as np
import pytest
from joblib import parallel_config

from inkgate import InkgateError, Verifier
from inkgate.bundle.model import Bundle
from inkgate.bundle.selftest import run_self_test
from inkgate.features.canvas import level
from inkgate.features.descriptor import Describer
from inkgate.features.runtime import OnnxModel
from inkgate.features.strokes import read_strokes
from inkgate.imaging.extract import extract_ink
from inkgate.imaging.trace import Ink
from inkgate.matching.elastic import GridStack
from inkgate.synthetic import SyntheticSigner
from inkgate_lab.dataset import find_writers
from inkgate_lab.evaluation import figures
from inkgate_lab.evaluation.guards import guards
from inkgate_lab.network.warps import Warp, splice
from inkgate_lab.training.export import require_agreement

NO_TORCH = 'PyTorch is not installed: pip install ".[network]"'


@pytest.fixture(scope="module")
def data(tmp_path_factory):
    folder = tmp_path_factory.mktemp("data") / "<b>$ours$"
    for seed in range(20, 26):
        hand = SyntheticSigner(seed)
        for kind, write, count in (("genuine", hand.sign, 7), ("forged", hand.forge, 3)):
            (folder / str(seed) / kind).mkdir(parents=True)
            for attempt in range(count):
                cv2.imwrite(str(folder / str(seed) / kind / f"{attempt}.png"), write(attempt))
    return folder


@pytest.fixture
def genuine_only(data):
    return shutil.copytree(data, "own", ignore=shutil.ignore_patterns("forged"))


def test_a_trained_bundle_serves_old_signers_and_is_measured_on_the_others(lab, data, verifier, hand):
    trained = lab("train", data, "-o", "new.inkgate")
    assert trained.returncode == 0, trained.stderr
    run_self_test(Bundle.load(Path("new.inkgate")))
    updated = Verifier(bundle="new.inkgate")
    assert updated.bundle.version != verifier.bundle.version
    assert [updated.verify("ada", each).decision for each in (hand.sign(5), hand.forge(0))] == ["accept", "reject"]

    summary = json.loads(lab("evaluate", data, "--bundle", "new.inkgate", "--draws", 2, "--json").stdout)
    assert summary["left_out"]["trained_on"] == 4
    assert summary["sets"][data.name]["queries"] == {"genuine": 8, "forged": 12, "stranger": 4}
    assert summary["mean_eer"] < 20
    page = Path("inkgate-report/index.html").read_text()
    assert "<b>" not in page
    for name in ("det", "scores", "voters", "worst-forged", "worst-genuine"):
        assert f"{name}.png" in page
        assert cv2.imread(f"inkgate-report/{name}.png").std() > 5
    assert "without gabor" in lab("ablate", data, "--bundle", "new.inkgate").stdout


def test_evaluate_works_without_forgeries(lab, genuine_only):
    result = lab("evaluate", genuine_only, "--references", 3, "--condition", "form", "--draws", 1)
    assert result.returncode == 0, result.stderr
    assert "EER on skilled forgeries is not measured" in result.stdout


def test_calibrate_says_what_it_cannot_measure(lab, genuine_only, bundle):
    result = lab("calibrate", genuine_only, "-o", "site.inkgate")
    assert "skilled forgeries accepted cannot be measured" in result.stdout
    site = Bundle.load(Path("site.inkgate"))
    assert site.version != bundle.version
    assert site.levels["default"].accept == bundle.levels["default"].accept
    assert (
        "leaving out 6 that the bundle was made with"
        in lab("evaluate", genuine_only, "--bundle", "site.inkgate").stderr
    )


def test_all_figures_come_from_one_command(data, bundle, monkeypatch):
    monkeypatch.setattr(figures, "BY_CONDITION", replace(figures.BY_CONDITION, conditions=("scan", "counter"), draws=1))
    monkeypatch.setattr(figures, "BY_REFERENCES", replace(figures.BY_REFERENCES, references=(2,), draws=1))
    writers = find_writers([data])[:2]
    with parallel_config("sequential"):
        sizes, *_, rates = figures.figures(bundle, writers)
    assert sizes[1] == [data.name, "2", "4", "6", "2"]
    accepted = {run: float(genuine) for run, genuine, *_ in rates[1:]}
    assert accepted["scan"] >= 50
    assert accepted["scan, 2"] == 0
    counted = {event: counts for event, *counts in guards(bundle, writers)}
    assert counted["copy accepted: turned by 7°"] == ["0", "2"]
    assert counted["enrolment refused: 5"] == ["0", "6"]
    assert int(counted["enrolment refused: 3 + 2"][0]) > 3  # synthetic signers share one pen and one style


def test_identification_is_measured(lab, data):
    assert "Among 6 signers, the right one came first for 12 of 12" in lab("identify", data).stdout


@pytest.mark.parametrize(
    ("arguments", "cause"), [("evaluate nowhere", "holds no writers"), ("train own -o x", "forgeries")]
)
def test_unfit_data_is_a_clear_error(lab, genuine_only, arguments, cause):
    result = lab(*arguments.split())
    assert result.returncode == 2
    assert cause in result.stderr.splitlines()[-1]


def test_an_export_that_disagrees_is_refused():
    answers = np.linspace(0, 1, 100)[:, None]
    with pytest.raises(InkgateError, match="differs"):
        require_agreement("svm", answers + 0.01, answers)


def test_the_network_is_trained_through_the_distance_that_the_device_uses(bundle, references, monkeypatch):
    torch = pytest.importorskip("torch", reason=NO_TORCH)
    from inkgate_lab.network import batches, export, loss, model

    torch.manual_seed(0)
    network = model.GridNetwork()
    inks = [extract_ink(picture) for picture in (*references, SyntheticSigner(2).sign(0))]
    strokes = [read_strokes(level(ink)) for ink in inks]
    describe = Describer(OnnxModel(export.export(network, strokes[0])), bundle.describe.gabor_pca)
    grids = [describe(ink).learned for ink in inks]
    batched = loss.distances(*batches.describe(network, strokes))
    monkeypatch.setattr(batches, "SAMPLES_BY", 1)
    alone = zip(*(batches.describe(network, [each]) for each in strokes), strict=True)
    trained = loss.distances(*map(torch.cat, alone))
    assert torch.allclose(batched, trained, rtol=0.02, atol=1e-4)  # each sees a little of what follows it
    assert trained[0, 0].tolist() == pytest.approx(GridStack(grids[1:5]).match(grids[0]).summary(), abs=1e-5)
    assert trained[5, 4].tolist() == pytest.approx(GridStack(grids[:4]).match(grids[5]).summary(), abs=1e-5)


def test_a_spliced_signature_starts_as_one_and_ends_as_the_other(references):
    ink = extract_ink(references[0])
    left, right = (replace(ink, qualities=np.full_like(ink.qualities, mark)) for mark in (1, 2))
    spliced = splice(left, replace(right, points=3 * right.points, steps=3 * right.steps), cut=0.3)
    x, marks = spliced.points[:, 0], spliced.qualities[:, 0]
    assert x[marks == 1].max() <= x[marks == 2].min()
    assert np.ptp(x) == pytest.approx(np.ptp(level(ink).points[:, 0]), rel=0.03)


def test_a_mirrored_signature_is_walked_round_the_same_way():
    turns = np.linspace(0, 2 * np.pi, 50, dtype=np.float32)
    ring = np.column_stack([np.cos(turns), np.sin(turns)])
    ink = Ink(40 * ring, ring @ np.float32([[0, 1], [-1, 0]]), turns[:, None])
    mirror = replace(Warp.random(np.random.default_rng(0), 0, 0, 0, 0), linear=np.float32([[-1, 0], [0, 1]]))
    mirrored = mirror(ink)
    (x, y), (dx, dy) = mirrored.points.T, mirrored.steps.T
    assert x @ dy - y @ dx > 0
    assert np.sum(np.diff(mirrored.points, axis=0) * mirrored.steps[1:]) > 0
    assert mirrored.qualities[0] == ink.qualities[-1]


def test_stopped_training_goes_on_to_the_same_network(data, monkeypatch):
    pytest.importorskip("torch", reason=NO_TORCH)
    from inkgate_lab.network import batches, fit

    writers, loss, calls = find_writers([data])[:2], batches.episode_loss, []

    def stopping(*arguments):
        calls.append(1)
        if len(calls) == 6 * fit.BATCHES + 1:
            raise KeyboardInterrupt
        return loss(*arguments)

    monkeypatch.setattr(fit, "CHECKPOINT_EVERY", 5)
    whole = fit.train_network(writers, 10, Path("whole"))
    monkeypatch.setattr(batches, "episode_loss", stopping)
    with pytest.raises(KeyboardInterrupt):
        fit.train_network(writers, 10, Path("parts"))
    assert fit.train_network(writers, 10, Path("parts")) == whole
    assert len(calls) <= (7 + 5) * fit.BATCHES


def test_without_the_lab_extra_the_command_says_how_to_get_it():
    hidden = "import sys; sys.modules.update(dict.fromkeys(['joblib', 'matplotlib', 'skl2onnx', 'sklearn', 'tqdm']))"
    command = [sys.executable, "-c", f"{hidden}; from inkgate_lab.cli import main; main()", "evaluate", "."]
    result = subprocess.run(command, capture_output=True, text=True)
    assert result.returncode == 2
    assert 'pip install ".[lab]"' in result.stderr
