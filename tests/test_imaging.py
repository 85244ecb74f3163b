import io

import cv2
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import array_shapes, arrays
from PIL import Image, ImageDraw, ImageFont
from skimage import morphology

import pictures
from inkgate.errors import UnjudgeableError
from inkgate.imaging.binarise import FAINTEST_INK
from inkgate.imaging.boxes import cut_boxes
from inkgate.imaging.decode import decode
from inkgate.imaging.erase import erase_rules
from inkgate.imaging.extract import cut_out, extract_ink
from inkgate.imaging.form import Form, remove_form, remove_rules
from inkgate.imaging.impulses import introselect_median, remove_impulses
from inkgate.imaging.labels import find_labels
from inkgate.imaging.light import even_light
from inkgate.imaging.line import Line
from inkgate.imaging.marks import find_marks
from inkgate.imaging.rules import Rules
from inkgate.imaging.scraps import remove_scraps
from inkgate.imaging.sighting import find_signature
from inkgate.imaging.thin import thin
from inkgate_lab.variants import soft_pencil

small_pictures = arrays(np.uint8, array_shapes(min_dims=2, max_dims=2, max_side=24))


@given(small_pictures)
def test_with_every_pixel_a_candidate_the_median_equals_opencvs(page):
    assert np.array_equal(introselect_median(page, np.arange(page.size)), cv2.medianBlur(page, 3))


def test_the_median_removes_impulses_and_keeps_a_one_pixel_stroke():
    stroke = cv2.line(np.zeros((40, 40), np.uint8), (2, 5), (37, 30), 200)
    noisy = stroke.copy()
    noisy[3, 30] = noisy[35, 4] = 255
    assert np.array_equal(remove_impulses(noisy), stroke)
    assert not cv2.medianBlur(noisy, 3).any()


@given(small_pictures)
def test_thinning_equals_scikit_images(page):
    strokes = np.pad(page > 60, 1)
    assert np.array_equal(thin(strokes.view(np.uint8)), morphology.thin(strokes))


@pytest.mark.parametrize(
    "change",
    [
        pictures.shadowed,
        pictures.half_in_shadow,
        pictures.on_rough_paper,
        pictures.on_desk_in_shadow,
        pictures.at_the_edge_of_a_desk,
        pictures.off_a_dim_desk,
        pictures.in_a_hard_shadow_on_a_desk,
        pictures.across_a_desk,
        pictures.beside_label,
        pictures.in_pencil,
        pictures.peppered,
        pictures.on_page,
        pictures.on_desk,
        pictures.under_lamp,
        pictures.on_line,
        pictures.on_dotted_line,
        pictures.on_spaced_dots,
        pictures.on_close_dashes,
        pictures.on_curled_line,
        pictures.beside_a_date_line,
        pictures.under_a_heading,
        pictures.creased,
        pictures.printed_on_the_back,
        pictures.streaked,
        pictures.speckled,
        pictures.in_tinted_box,
        pictures.under_a_pen_on_a_desk,
        pictures.on_comb,
        pictures.in_box,
        pictures.in_box_by_a_speck,
        pictures.in_cut_box,
        pictures.on_ruled_paper,
        pictures.on_squared_paper,
        pictures.on_punched_page,
        pictures.labelled,
        pictures.on_form,
    ],
)
def test_paper_light_and_print_leave_the_same_strokes(references, change):
    assert pictures.same_strokes(change(references[0]), references[0]) >= 0.9
    assert pictures.same_strokes(cut_out(change(references[0])), references[0]) >= 0.9


def test_two_signings_do_not_have_the_same_strokes(references):
    assert pictures.same_strokes(*references[:2]) < 0.8


def test_a_signers_own_underline_stays(references):
    x = np.arange(90, 640)
    bowed = np.column_stack([x, 262 - 5 * np.sin((x - 90) / 175)]).astype(np.int32)
    stages = {}
    extract_ink(cv2.polylines(references[0].copy(), [bowed], False, 50, 2, cv2.LINE_AA), stages.__setitem__)
    assert stages["thin"][-25:].any(axis=0).mean() > 0.9


def test_ink_on_pale_ruling_stays_whole(references):
    stroke = cv2.ellipse(references[0].copy(), (360, 250), (90, 11), 0, 0, 360, 50, 2, cv2.LINE_AA)
    stages = {}
    extract_ink(pictures.on_ruled_paper(stroke), stages.__setitem__)
    assert (stages["rules"][259:263, 340:380].max(axis=0) > 100).all()
    assert not stages["rules"][259:263, :20].any()


@pytest.mark.parametrize("width", [700, 300])
def test_a_rule_is_found_under_writing_that_crowds_it(width):
    page = cv2.line(np.zeros((200, width), np.uint8), (20, 150), (width - 20, 150), 200, 2)
    x = np.arange(width // 10, width * 9 // 10)
    cv2.polylines(page, [np.column_stack([x, 141 + 2 * np.sin(x / 9)]).astype(np.int32)], False, 200, 2)
    left, _, rules = remove_rules(page, floor=14)
    assert len(rules.level) == 1
    assert not left[148:].any()
    assert left[137:146, x].any(axis=0).all()


@pytest.mark.parametrize(
    ("ends", "letters", "rules"), [((40, 360), 120, 0), ((40, 360), 80, 1), ((0, 400), 120, 1)], ids=str
)
def test_a_straight_stroke_is_no_rule_if_the_writing_hangs_from_it(ends, letters, rules):
    page = cv2.line(np.zeros((200, 400), np.uint8), (ends[0], 100), (ends[1], 100), 200, 2)
    for x in range(60, 360, 40):
        cv2.ellipse(page, (x, letters), (9, 20), 0, 0, 360, 200, 2)
    assert len(remove_rules(page, floor=14)[2].level) == rules


@pytest.mark.parametrize(("stems", "kept"), [((100, 160, 280, 340, 400), 0), ((100, 160, 255, 340, 420), 5)])
def test_only_evenly_spaced_stems_are_a_combs_teeth(stems, kept):
    page = cv2.line(np.zeros((200, 700), np.uint8), (20, 150), (680, 150), 200, 2)
    for x in stems:
        cv2.line(page, (x, 100), (x, 150), 200, 2)
    _, marks, rules = remove_rules(page, floor=14)
    assert len(remove_scraps(marks, rules)) == kept


def test_a_label_is_found_though_small_writing_follows_it():
    page = np.zeros((200, 700), np.uint8)
    cv2.putText(page, "Signature", (20, 120), cv2.FONT_HERSHEY_SIMPLEX, 1, 200, 2, cv2.LINE_AA)
    end = np.flatnonzero(page.any(axis=0))[-1]
    for number, (rise, size) in enumerate([(16, 16), (14, 17), (2, 11), (12, 15), (4, 18), (15, 12), (5, 50)]):
        cv2.ellipse(page, (int(end) + 32 + 36 * number, 120 - rise), (13, size), 10, 0, 360, 200, 3)
    marks = find_marks(page, floor=14)
    assert np.array_equal(find_labels(marks, page), marks.boxes[:, 0] < end)


def test_a_small_first_letter_is_no_part_of_the_label_before_it():
    page = np.zeros((200, 700), np.uint8)
    cv2.putText(page, "Customer signature", (20, 120), cv2.FONT_HERSHEY_SIMPLEX, 1, 200, 2, cv2.LINE_AA)
    end = int(np.flatnonzero(page.any(axis=0))[-1])
    cv2.ellipse(page, (end + 32, 102), (8, 16), 0, 0, 360, 200, 3)
    cv2.ellipse(page, (end + 110, 90), (45, 60), 0, 0, 360, 200, 3)
    marks = find_marks(page, floor=14)
    assert np.array_equal(find_labels(marks, page), marks.boxes[:, 0] < end)


@pytest.mark.parametrize(
    ("label", "face"),
    [("Sign here:", "NotoSans-Italic"), ("Signed:", "NotoSans-Italic"), ("SIGNATURE", "NotoSerif-Regular")],
)
def test_a_label_in_italics_or_on_serifs_goes_whole(label, face):
    try:
        font = ImageFont.truetype(f"{face}.ttf", 32)
    except OSError:
        pytest.skip("fonts-noto-core is not installed")
    image = Image.new("L", (500, 300))
    ImageDraw.Draw(image).text((20, 220), label, 200, font, "ls")
    page = cv2.ellipse(np.array(image), (120, 90), (45, 45), 0, 0, 360, 200, 3)
    _, marks, form = remove_form(page, find_marks(page, 14), 14)
    assert len(marks) == 1
    assert not form.rules


def test_a_shadow_that_deepens_toward_the_edge_is_no_ink_but_a_stroke_there_is():
    paper = np.interp(np.arange(200), [0, 100], [165, 240]).astype(np.uint8)[:, None].repeat(400, axis=1)
    assert even_light(paper).max() < FAINTEST_INK
    paper[:6] = 40
    assert even_light(paper)[:6].min() > 150


def test_widely_spaced_dots_are_a_rule_only_if_they_keep_their_pitch():
    def rules(places):
        page = np.zeros((200, 700), np.uint8)
        for x in places:
            cv2.circle(page, (int(x), 150), 3, 200, -1)
        return remove_rules(page, floor=14)[2].level

    assert len(rules(range(20, 680, 26))) == 1
    assert not rules(20 + np.random.default_rng(0).integers(24, 44, 19).cumsum())


def test_a_sheet_that_is_wholly_covered_gives_a_reason():
    picture = np.full((100, 30), 20, np.uint8)
    picture[30:64], picture[36:58] = 250, 180
    with pytest.raises(UnjudgeableError):
        extract_ink(picture)


def test_a_pale_speck_goes_and_a_dot_of_ink_stays(references):
    right = find_signature(references[0]).marks.bounds()[2]
    dotted = (cv2.circle(references[0].copy(), (int(right) + 25, 150), 3, tone, -1) for tone in (215, 50))
    assert [find_signature(each).marks.bounds()[2] > right for each in dotted] == [False, True]


def test_pale_writing_beside_dark_print_is_not_taken_for_dirt(references):
    pencil = pictures.in_pencil(references[0])
    assert pictures.same_strokes(pictures.on_form(pencil), pencil) >= 0.9


def test_a_stem_that_ends_near_the_ruling_stays():
    page = np.zeros((400, 700), np.uint8)
    page[20::70] = page[21::70] = 100
    left, _, rules = remove_rules(cv2.line(page, (350, 70), (350, 320), 200, 3), floor=14)
    assert len(rules.level) == 6
    assert left[70:320, 350].all()


def test_a_rule_is_erased_though_only_its_end_is_in_view():
    page = cv2.line(np.zeros((200, 400), np.uint8), (0, 10), (399, -70), 200, 3, cv2.LINE_AA)
    assert erase_rules(page, Rules([Line(10, -0.2, 0, 400, 4)]), floor=14).max() < 100 < page.max()


def test_a_piece_of_pale_ruling_goes_and_a_dash_in_ink_stays(references):
    ruled = pictures.on_ruled_paper(np.pad(references[0], ((0, 0), (0, 200)), constant_values=pictures.PAPER))
    alone = find_signature(ruled).marks.bounds()[2]
    ends = [
        find_signature(cv2.line(ruled.copy(), (740, 170), (830, 170), tone, 2)).marks.bounds()[2] for tone in (180, 50)
    ]
    assert ends[0] == alone < 830 < ends[1]


def test_print_that_was_seen_from_afar_stays_out_of_every_closer_look(references):
    page = np.pad(references[0], 400, constant_values=pictures.PAPER)
    printed = cv2.ellipse(page.copy(), (700, 670), (90, 12), 0, 0, 360, 30, 3)
    seen = np.zeros_like(page[::2, ::2])
    seen[326:345, 300:400] = 1
    alone = find_signature(page).marks.bounds().tolist()
    assert find_signature(printed).marks.bounds().tolist() != alone
    assert find_signature(printed, known=Form(labels=seen)).marks.bounds().tolist() == alone


def test_a_reference_is_cropped_but_keeps_its_resolution(references):
    kept, large = cut_out(references[0]), cut_out(pictures.on_page(pictures.scaled(references[0], 1.5)))
    assert kept.size < references[0].size
    assert large.shape[1] == pytest.approx(1.5 * kept.shape[1], rel=0.1)


@given(
    st.tuples(st.integers(1, 400), st.integers(1, 900)),
    st.lists(st.tuples(*[st.integers(-20, 900)] * 4, st.integers(0, 255), st.integers(1, 60)), max_size=12),
)
def test_any_drawing_gives_finite_ink_or_a_reason(shape, lines):
    page = np.full(shape, 240, np.uint8)
    for x1, y1, x2, y2, shade, thickness in lines:
        cv2.line(page, (x1, y1 // 2), (x2, y2 // 2), shade, thickness**2 // 60 + 1)
    assert _is_sound(page)


@settings(max_examples=25)
@given(arrays(np.uint8, array_shapes(min_dims=2, max_dims=2, max_side=6)), st.integers(1, 1300), st.integers(1, 1300))
def test_so_does_a_signature_under_any_patchwork_of_light(references, patches, width, height):
    light = cv2.resize(patches, (width, height), interpolation=cv2.INTER_NEAREST)
    page = cv2.multiply(light, cv2.resize(references[0], (width, height)), scale=1 / 255)
    assert _is_sound(page)
    assert all(box.size for box in cut_boxes(page))


@settings(max_examples=15)
@given(st.integers(0, 900), st.integers(0, 900), st.floats(0.4, 1), st.floats(0.3, 1))
def test_place_paper_and_pen_do_not_change_the_strokes(references, left, top, paper, pen):
    page = np.pad(references[1], ((top, 40), (left, 40)), constant_values=pictures.PAPER).astype(float)
    page = paper * (pictures.PAPER - pen * (pictures.PAPER - page))
    assert pictures.same_strokes(page.astype(np.uint8), references[1]) >= 0.9


def _is_sound(page):
    try:
        return all(
            np.isfinite(array).all() for each in (page, cut_out(page)) for array in vars(extract_ink(each)).values()
        )
    except UnjudgeableError as error:
        return str(error).endswith(".")


def test_a_soft_pencils_grain_does_not_fray_the_line(references):
    grainy = decode(io.BytesIO(soft_pencil(references[0], np.random.default_rng(0))), "pencil")
    lines = []
    extract_ink(grainy, lambda stage, picture: stage == "thin" and lines.append(picture))
    frayed, mended = (len(cv2.findContours(line, cv2.RETR_LIST, cv2.CHAIN_APPROX_NONE)[0]) for line in lines)
    assert mended < frayed
    assert pictures.same_strokes(grainy, references[0]) >= 0.85


def test_a_turn_does_not_change_the_size_that_a_signature_is_read_at(references):
    upright, turned = (extract_ink(pictures.turned(references[0], degrees)) for degrees in (0, 12))
    assert turned.points.var(axis=0).sum() == pytest.approx(upright.points.var(axis=0).sum(), rel=0.06)
