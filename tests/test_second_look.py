from dataclasses import replace

import cv2
import numpy as np
import pytest
from joblib import parallel_config

import pictures
from inkgate import Verifier
from inkgate.imaging import quality
from inkgate.imaging.decode import read_grey
from inkgate.imaging.extract import extract_ink, read_signature
from inkgate.matching.comparison import Gallery
from inkgate.matching.levels import Level
from inkgate.matching.second_look import look_again
from inkgate_lab.dataset import find_writers
from inkgate_lab.table import as_judged
from inkgate_lab.trials import Protocol, run_trials


def round_signature(hand, attempt):
    """Stretched until it has hardly a level of its own."""
    return cv2.resize(hand.sign(attempt), (300, 720), interpolation=cv2.INTER_AREA)


@pytest.fixture(scope="module")
def gallery(bundle, hand):
    return Gallery([bundle.describe(extract_ink(round_signature(hand, attempt))) for attempt in range(5)])


def both_looks(bundle, gallery, picture):
    reading = read_signature(picture)
    query = bundle.describe(reading.ink)
    return gallery.compare(query), look_again(bundle.describe, query, reading.tracings(), gallery)


def both_distances(bundle, gallery, picture):
    return np.array([look.distances[0] for look in both_looks(bundle, gallery, picture)])


def with_threshold(bundle, accept):
    return replace(bundle, levels={"default": Level([3], [accept], [-9])})


@pytest.mark.parametrize("degrees", [-10, 10])
def test_a_round_signature_is_turned_back_as_the_references_lie(bundle, gallery, hand, degrees):
    upright = round_signature(hand, 5)
    turned = pictures.turned(upright, degrees)
    first_loss, second_loss = both_distances(bundle, gallery, turned) - both_distances(bundle, gallery, upright)
    assert abs(second_loss) < first_loss / 2


def test_saving_a_picture_again_moves_the_second_look_less_than_the_first(shared, bundle):
    *references, picture = map(read_grey, sorted(shared.glob("signatures/cedar/*/genuine/*"))[:6])
    gallery = Gallery([bundle.describe(extract_ink(each)) for each in references])
    saved = [pictures.recompressed(picture, quality) for quality in range(60, 96, 2)]
    first, second = np.std([both_distances(bundle, gallery, each) for each in saved], axis=0)
    assert second < 0.7 * first


@pytest.mark.parametrize(("margin", "look"), [(1, 0), (0.2, 1), (-2, 1), (-3, 0)])
def test_only_a_narrow_decision_gets_a_second_look(bundle, gallery, hand, margin, look):
    picture = round_signature(hand, 7)
    scores = np.median(bundle.panel.scores(both_looks(bundle, gallery, picture)), axis=1)
    reading = read_signature(picture)
    verdict = with_threshold(bundle, scores[0] - margin).judge(
        bundle.describe(reading.ink), gallery, "default", reading
    )
    assert verdict.score == round(scores[look], 4) != round(scores[1 - look], 4)


def test_a_line_too_short_at_some_sizes_is_traced_at_the_others(hand, monkeypatch):
    stages = {}
    reading = read_signature(hand.sign(0), stages.__setitem__)
    monkeypatch.setattr(quality, "SHORTEST_CENTRELINE", np.count_nonzero(stages["thin"]))
    assert len(reading.tracings()) == 4


def test_the_lab_gives_the_scores_that_the_device_does(shared, bundle):
    writer = find_writers([shared / "signatures/utsig"])[0]
    writer = replace(writer, genuine=writer.genuine[:15], forged=writer.forged[:3])
    with parallel_config("sequential"):
        [draw] = run_trials([writer], bundle.archive, Protocol(["scan"], [5], draws=1, levels=["strict", "default"]))
    verifier = Verifier(level="strict")
    verifier.enroll("ada", draw.references, force=True)
    scores = [verifier.verify("ada", query.path).score for query in draw.queries]
    assert as_judged([draw], bundle, "strict", force=True).score == pytest.approx(scores, abs=1e-3)
    assert as_judged([draw], bundle, "default", force=True).score != pytest.approx(scores, abs=1e-3)
