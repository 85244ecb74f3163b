"""Real scans of held-out writers, through the library. The bounds catch breakage; docs/accuracy.md has the figures."""

from collections import Counter

import numpy as np
import pytest

import pictures
from inkgate import Verifier
from inkgate.imaging.decode import read_grey
from inkgate.imaging.extract import cut_out
from inkgate_lab.dataset import find_writers, not_among
from inkgate_lab.samples import picture


@pytest.mark.parametrize("name", ["cedar", "utsig", "bhsig-bengali", "bhsig-hindi", "sigcomp11-dutch"])
def test_unseen_writers_are_told_from_their_forgers(shared, bundle, name):
    writers = not_among(bundle.writers, find_writers([shared / "signatures" / name]))[:8]
    verifier, counts = Verifier(), Counter()
    for writer, stranger in zip(writers, writers[1:] + writers[:1], strict=True):
        references = writer.genuine[::2][:5]
        verifier.enroll(writer.digest, references, force=True)
        queries = {"genuine": writer.genuine[1::2][:6], "forged": writer.forged[:6], "stranger": stranger.genuine[:6]}
        counts.update(
            (kind, verifier.verify(writer.digest, path).decision) for kind in queries for path in queries[kind]
        )
        copy = pictures.recompressed(pictures.scaled(read_grey(references[0]), 0.8), 70)
        assert "copy" in verifier.verify(writer.digest, copy).reason
    assert len(writers) == 8
    assert counts["genuine", "accept"] >= 15
    assert counts["genuine", "reject"] <= 4
    assert counts["forged", "accept"] <= 4
    assert counts["stranger", "reject"] >= 44
    assert counts["stranger", "accept"] == 0


def test_a_signer_enrolled_from_scans_is_known_at_the_counter_in_another_pen(shared, bundle):
    writers = not_among(bundle.writers, find_writers([shared / "signatures" / "cedar"]))[:8]
    verifier, decisions = Verifier(), Counter()
    for writer in writers:
        verifier.enroll(writer.digest, writer.genuine[::2][:5], force=True)
        for path in writer.genuine[1::2][:6]:
            decisions[verifier.verify(writer.digest, picture(writer, path, "counter")).decision] += 1
    assert decisions["accept"] >= 15
    assert decisions["reject"] <= 4


def test_a_page_of_boxed_signatures_is_never_judged_as_one(shared, verifier):
    pages = sorted((shared / "sheets").glob("*/genuine/*1.jpg"))
    assert [verifier.verify("ada", page).decision for page in pages] == ["retry"] * 5


def test_a_small_even_word_on_a_whole_page_is_not_taken_for_a_label(shared):
    scan = read_grey(shared / "signatures/bhsig-bengali/062/genuine/B-S-62-G-02.png")
    for shift in range(4):  # from afar, the look of print depends on where the pixels fall
        page = np.pad(scan, (1000 + shift, 1000), constant_values=255)
        assert pictures.same_strokes(page, scan) >= 0.9


def test_broad_strokes_across_a_shadow_are_not_taken_for_a_pen_on_a_desk(shared):
    photo = read_grey(shared / "signatures/photos/045/genuine/045045_006.jpg")
    assert pictures.same_strokes(cut_out(photo), photo) >= 0.9
