from dataclasses import astuple, replace

import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from inkgate.features.canvas import level
from inkgate.features.descriptor import Descriptor
from inkgate.imaging.extract import extract_ink
from inkgate.matching.comparison import DISTANCES, Gallery
from inkgate.matching.copies import Originals
from inkgate.matching.elastic import GridStack
from inkgate.matching.levels import Level, Thresholds
from inkgate.matching.overlay import overlap
from inkgate.matching.verdict import PROVISIONAL, Decision, decide
from inkgate.matching.vetting import character, require_consistent
from inkgate.synthetic import SyntheticSigner

THRESHOLDS = Thresholds(accept=2, reject=-2)


@pytest.fixture(scope="module")
def described(bundle, references):
    return [bundle.describe(extract_ink(picture)) for picture in references]


def test_the_packed_match_equals_the_plain_definition(described):
    query, *others = (descriptor.learned for descriptor in described)
    plain = []
    for other in others:
        pairs = np.square(query.vectors[:, None] - other.vectors).sum(axis=2)
        plain.append((pairs.min(axis=1) @ query.weights + pairs.min(axis=0) @ other.weights) / 2)
    assert GridStack(others).match(query).distances == pytest.approx(plain, abs=1e-5)


def test_references_are_matched_among_themselves_as_queries_would_be(described):
    grids = [descriptor.learned for descriptor in described]
    stack = GridStack(grids)
    for index, (among, grid) in enumerate(zip(stack.among(), grids, strict=True)):
        assert among.without(index).summary() == pytest.approx(stack.match(grid).without(index).summary(), abs=1e-5)


def test_a_line_seen_in_perspective_is_laid_back_on_itself_but_another_signing_is_not(described):
    own, other = (descriptor.points for descriptor in described[:2])
    tilted = cv2.perspectiveTransform(own[None], np.array([[1.02, 0.03, 2], [-0.01, 0.97, 1], [1e-4, 1e-4, 1]]))[0]
    assert overlap(tilted, np.eye(3), own) > 0.9
    assert overlap(other, np.eye(3), own) < 0.6


def test_a_line_shrunk_onto_one_stroke_is_no_copy(described):
    points = described[0].points
    onto_one_point = np.array([[0.002, 0, points[20, 0]], [0, 0.002, points[20, 1]], [0, 0, 1]])
    assert overlap(points, onto_one_point, points) == 0


@pytest.mark.parametrize("degrees", [20, 45, -40])
def test_a_turned_copy_is_known_though_its_long_strokes_are_then_sampled_otherwise(degrees):
    def traced(degrees):
        way = np.linspace(0, 2 * np.pi, 60)
        hook = np.column_stack([40 * np.sin(way), 40 * np.cos(way) - 40])
        line = np.vstack([[(300, -290), (150, -150)], hook, [(-200, 15), (-380, 0)]])
        line = cv2.transform(line[None], cv2.getRotationMatrix2D((0, 0), degrees, 1))[0] + 450
        page = cv2.polylines(np.full((900, 900), 255, np.uint8), [line.astype(np.int32)], False, 0, 3, cv2.LINE_AA)
        return level(extract_ink(page)).points

    assert Originals([traced(0)]).copied_whole(traced(degrees)) == 0


def test_a_descriptor_survives_its_cache(described):
    gallery = Gallery(described[1:])
    restored = Descriptor.from_bytes(described[0].to_bytes())
    assert np.array_equal(gallery.compare(restored).distances, gallery.compare(described[0]).distances)


@given(st.lists(st.integers(-40, 40).map(lambda tenths: tenths / 10), min_size=3, max_size=3))
def test_the_decision_is_the_majoritys(scores):
    verdict = decide(scores, THRESHOLDS)
    assert (verdict.decision == "accept") == (sum(score >= 2 for score in scores) >= 2)
    assert (verdict.decision == "reject") == (sum(score < -2 for score in scores) >= 2)
    assert list(verdict.votes.values()) == [score >= 2 for score in scores]
    assert verdict.score == np.median(scores)


@pytest.mark.parametrize("fault", [np.nan, np.inf])
def test_a_faulty_voter_never_ends_in_accept(fault):
    assert decide([9, 9, fault], THRESHOLDS).decision is Decision.RETRY


def test_sloppy_references_do_not_open_the_door(bundle, described):
    comparison = Gallery(described[1:]).compare(described[0])
    widest = np.array(bundle.panel.prior.widest)
    sloppy, absurd = bundle.panel.scores([replace(comparison, spread=widest + extra) for extra in (0, 3)])
    assert np.array_equal(sloppy, absurd)


def test_a_query_far_outside_all_training_is_rejected_by_every_voter(bundle, described):
    comparison = replace(Gallery(described[1:]).compare(described[0]), distances=np.full(len(DISTANCES), 6.0))
    assert (bundle.panel.scores([comparison]) < 0).all()


def test_thresholds_are_interpolated_between_counts_and_held_beyond():
    level = Level([3, 5], accept=[3, 2], reject=[-3, -1])
    assert level.thresholds(4) == Thresholds(2.5, -2)
    assert level.thresholds(30) == Thresholds(2, -1)


@pytest.mark.parametrize("count", [1, 2])
def test_a_provisional_signer_gets_review_at_best(bundle, described, count):
    gallery = Gallery(described[:count])
    require_consistent(gallery, "ab"[:count], bundle.limits)
    assert np.isfinite(astuple(character(gallery))).all()
    for genuine in described[count:]:
        verdict = bundle.judge(genuine, gallery, "lenient")
        assert (verdict.decision, verdict.reason) == (Decision.REVIEW, PROVISIONAL)
    strangers = [bundle.describe(extract_ink(SyntheticSigner(seed).sign(0))) for seed in range(1, 7)]
    assert Decision.REJECT in {bundle.judge(stranger, gallery, "default").decision for stranger in strangers}
    assert "copy" in bundle.judge(described[0], gallery, "default").reason


def test_a_search_asks_more_of_a_match_among_more_signers_but_never_more_than_even_odds():
    alone, few, many = map(THRESHOLDS.plausible, (1, 10, 10**6))
    assert THRESHOLDS.reject == alone < few < many == 0
