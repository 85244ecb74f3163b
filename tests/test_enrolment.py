import cv2
import numpy as np
import pytest

import pictures
from inkgate import InkgateError, Verifier
from inkgate.store.references import References
from inkgate.synthetic import SyntheticSigner
from inkgate.verifier import MOST_CONFIRMED

OTHER = SyntheticSigner(1)


def counts(verifier):
    return {signer.name: references for signer, references in verifier.signers.census()}


@pytest.mark.parametrize(
    ("samples", "message"),
    [
        (lambda own: own[:2], "Too few samples: 2"),
        (lambda own: own * 7, "Too many samples"),
        (lambda own: [*own[:3], pictures.scaled(own[1], 0.8)], "sample 4 is a duplicate of sample 2"),
        (lambda own: [own[0], OTHER.sign(0), *own[1:]], "other samples: sample 2\\."),
        (lambda own: [*own[:3], OTHER.sign(0), OTHER.sign(1)], "other samples: sample 4, sample 5\\."),
        (lambda own: [own[0], OTHER.sign(0), SyntheticSigner(4).sign(0)], "Sign them all again"),
        (lambda own: [*own, np.full((200, 400), 255, np.uint8)], "sample 6: No signature"),
        (lambda own: [*own, "missing.png"], "missing.png: No such file"),
    ],
)
def test_a_refusal_says_which_sample_and_keeps_nothing(references, samples, message):
    verifier = Verifier()
    with pytest.raises(InkgateError, match=message):
        verifier.enroll("ada", samples(references))
    assert counts(verifier) == {}


def test_force_keeps_an_odd_sample_but_never_a_duplicate(references):
    verifier = Verifier()
    with pytest.raises(InkgateError, match="duplicate"):
        verifier.enroll("ada", [*references[:2], references[0]], force=True)
    enrolment = verifier.enroll("ada", [*references, references[0], OTHER.sign(0)], force=True)
    assert enrolment.references == 6
    assert enrolment.warnings[0] == "sample 6 is a duplicate of sample 1, and was left out."


def test_print_that_cannot_be_removed_is_refused_even_with_force(references):
    with pytest.raises(InkgateError, match="same printed mark"):
        Verifier().enroll("ada", map(pictures.in_oval, references), force=True)


@pytest.mark.parametrize("count", [3, 5])
def test_a_stamp_over_the_writing_is_refused(references, count):
    def stamped(picture, attempt):
        page, middle = np.pad(picture, 80, constant_values=pictures.PAPER), (560 + 9 * attempt, 240 - 7 * attempt)
        for radius in (115, 150):
            cv2.circle(page, middle, radius, 60, 3, cv2.LINE_AA)
        return cv2.drawMarker(page, middle, 60, cv2.MARKER_TILTED_CROSS, 200, 3, cv2.LINE_AA)

    with pytest.raises(InkgateError, match="same printed mark"):
        Verifier().enroll("ada", map(stamped, references, range(count)), force=True)


def test_shared_print_cannot_be_brought_in_one_sample_at_a_time(references):
    verifier = Verifier()
    verifier.enroll("ada", map(pictures.in_oval, references[:2]), force=True, provisional=True)
    with pytest.raises(InkgateError, match="same printed mark"):
        verifier.enroll("ada", [pictures.in_oval(references[2])], force=True, add=True)


def test_a_provisional_signer_gets_review_at_best_until_there_are_three(hand):
    verifier = Verifier()
    assert verifier.enroll("ada", [hand.sign(0)], provisional=True).provisional
    for attempt in (1, 2):
        assert "provisional" in verifier.verify("ada", hand.sign(5)).reason
        assert verifier.verify("ada", OTHER.sign(0)).decision == "reject"
        third = verifier.confirm("ada", hand.sign(attempt))
    assert verifier.verify("ada", hand.sign(5)).decision == "accept"
    verifier.withdraw("ada", third.position)
    assert verifier.verify("ada", hand.sign(5)).decision == "review"


def test_consent_is_kept_with_the_enrolment_or_nothing_is(references, hand):
    verifier = Verifier()
    with pytest.raises(InkgateError, match="consent reference"):
        verifier.enroll("ada", references, consent="")
    verifier.enroll("ada", references, consent="form 17")
    verifier.enroll("ada", [hand.sign(5)], add=True)
    assert verifier.signers.get("ada").consent == "form 17"
    verifier.enroll("ada", [hand.sign(6)], add=True, consent="form 18")
    assert verifier.signers.get("ada").consent == "form 18"


def test_replacing_cures_a_damaged_reference(verifier, hand):
    with verifier.store.database.writing():
        verifier.store.database.run("UPDATE reference SET sealed = ? WHERE position = 2", b"rot" * 30)
        verifier.store.database.run("DELETE FROM descriptor")
    with pytest.raises(InkgateError):
        Verifier().verify("ada", hand.sign(10))
    verifier.enroll("ada", map(hand.sign, range(5, 10)), replace=True)
    assert Verifier().verify("ada", hand.sign(10)).decision == "accept"
    assert "copy" in Verifier().verify("ada", hand.sign(0)).reason


def test_a_failure_halfway_through_keeps_nothing(verifier, hand, monkeypatch):
    add, calls = References.add, iter([True, True, False])

    def failing(*arguments):
        if not next(calls):
            raise OSError("disk full")
        return add(*arguments)

    monkeypatch.setattr(References, "add", failing)
    with pytest.raises(OSError, match="disk full"):
        verifier.enroll("ada", [OTHER.sign(attempt) for attempt in range(3)], replace=True)
    assert counts(verifier) == {"ada": 5}
    assert Verifier().verify("ada", hand.sign(5)).decision == "accept"


def test_a_name_is_taken_whatever_its_case_or_unicode_form(references):
    verifier = Verifier()
    verifier.enroll("Zoë Straße", references)
    with pytest.raises(InkgateError, match="already enrolled"):
        verifier.enroll(" ＺOE\u0308  STRASSE", references)


@pytest.mark.parametrize("name", ["", "  ", "two\nlines", "\x1b[31m", "x" * 201, 1042])
def test_some_things_are_not_names(references, name):
    with pytest.raises(InkgateError, match="cannot be a name"):
        Verifier().enroll(name, references)


def test_adding_checks_the_new_sample_against_those_on_file(verifier, hand, references):
    with pytest.raises(InkgateError, match="duplicate of reference 2"):
        verifier.enroll("ada", [references[1]], add=True)
    with pytest.raises(InkgateError, match="Inconsistent"):
        verifier.enroll("ada", [OTHER.sign(attempt) for attempt in range(6)], add=True)
    assert verifier.enroll("ada", [hand.sign(5)], add=True).references == 6


def test_replacing_takes_effect_in_a_verifier_that_had_the_old_ones_cached(verifier, hand):
    assert verifier.verify("ada", hand.sign(5)).decision == "accept"
    Verifier().enroll("ada", [OTHER.sign(attempt) for attempt in range(5)], replace=True)
    assert verifier.verify("ada", hand.sign(5)).decision == "reject"


def test_plain_ovals_of_different_proportions_are_not_duplicates():
    def oval(height):
        page = np.full((400, 600), 250, np.uint8)
        return cv2.ellipse(page, (300, 200), (240, height), 0, 0, 340, (30,), 3, cv2.LINE_AA)

    assert Verifier().enroll("oval", [oval(height) for height in (100, 115, 130, 145)], force=True).references == 4


def test_a_simple_signature_is_enrolled_with_a_warning(references):
    def loop(index):
        page = np.full((300, 500), 246, np.uint8)
        arc = cv2.ellipse(page, (250, 150), (200, 30 + 14 * index), -10, 10 * index, 150, 40, 3, cv2.LINE_AA)
        return cv2.ellipse(arc, (200 + 40 * index, 150), (20, 90), 20, -60, 60, 40, 3, cv2.LINE_AA)

    verifier = Verifier()
    assert "so simple" in verifier.enroll("loop", map(loop, range(3)), force=True).warnings[0]
    assert verifier.enroll("ada", references).warnings == []


def test_a_confirmed_signature_joins_and_can_be_taken_out_again(verifier, hand):
    before = verifier.verify("ada", hand.sign(6)).score
    joined = verifier.confirm("ada", hand.sign(5))
    assert verifier.verify("ada", hand.sign(6)).score != before
    with pytest.raises(InkgateError, match="no confirmed reference 1"):
        verifier.withdraw("ada", 1)
    verifier.withdraw("ada", joined.position)
    assert verifier.verify("ada", hand.sign(6)).score == before


def test_confirmed_signatures_are_capped(verifier, hand):
    for attempt in range(5, 7 + MOST_CONFIRMED):
        verifier.confirm("ada", hand.sign(attempt))
    assert counts(verifier) == {"ada": 5 + MOST_CONFIRMED}


def test_nothing_joins_unconfirmed_or_against_the_enrolled_references(verifier, hand):
    assert verifier.verify("ada", hand.sign(5)).decision == "accept"
    with pytest.raises(InkgateError, match="enrolled references reject"):
        verifier.confirm("ada", hand.forge(0))
    assert counts(verifier) == {"ada": 5}
