"""Things that happen to a picture on its way to inkgate."""

import cv2
import numpy as np
from PIL import Image, ImageDraw, ImageFont

from inkgate.imaging.extract import extract_ink
from inkgate.matching.overlay import overlap

PAPER = 246


def turned(picture, degrees, scale=1.0):
    height, width = picture.shape
    side = int(np.hypot(height, width) * scale)
    view = cv2.getRotationMatrix2D((width / 2, height / 2), degrees, scale)
    view[:, 2] += ((side - width) / 2, (side - height) / 2)
    return cv2.warpAffine(picture, view, (side, side), borderValue=PAPER)


def tilted(picture):
    """As a camera sees it from one side."""
    height, width = picture.shape
    corners = np.float32([(0, 0), (width, 0), (width, height), (0, height)])
    seen = corners + np.float32([(0, 0), (0, 0.1), (0, -0.1), (0, 0)]) * height
    return cv2.warpPerspective(picture, cv2.getPerspectiveTransform(corners, seen), (width, height), borderValue=PAPER)


def scaled(picture, factor):
    return cv2.resize(
        picture, None, fx=factor, fy=factor, interpolation=cv2.INTER_AREA if factor < 1 else cv2.INTER_CUBIC
    )


def recompressed(picture, quality):
    return cv2.imdecode(cv2.imencode(".jpg", picture, [cv2.IMWRITE_JPEG_QUALITY, quality])[1], 0)


def shadowed(picture):
    light = np.interp(np.arange(picture.shape[1]), [0, 300, 340, 720], [1, 0.95, 0.55, 0.45])
    return (picture * light).astype(np.uint8)


def half_in_shadow(picture):
    y, x = np.indices(picture.shape)
    return (picture * np.interp(x + y / 2, [0.75 * x.max(), 0.75 * x.max() + 20], [0.55, 1])).astype(np.uint8)


def on_rough_paper(picture):
    fibres = cv2.GaussianBlur(np.random.default_rng(0).normal(size=picture.shape), (0, 0), 2.5, sigmaY=1)
    return (0.7 * picture * (1 + 0.04 * fibres / fibres.std())).astype(np.uint8)


def in_pencil(picture):
    return (PAPER - (PAPER - picture.astype(float)) * 0.3).astype(np.uint8)


def peppered(picture):
    draw = np.random.default_rng(0).random(picture.shape)
    return np.where(draw < 0.01, 0, np.where(draw > 0.99, 255, picture)).astype(np.uint8)


def on_page(picture):
    page = np.full((3508, 2480), PAPER, np.uint8)
    page[2500 : 2500 + picture.shape[0], 1300 : 1300 + picture.shape[1]] = picture
    return page


def on_desk(picture):
    sheet = np.pad(picture, 120, constant_values=PAPER)
    desk = cv2.resize(np.random.default_rng(0).integers(50, 130, (150, 25), np.uint8), (1400, 950))
    view = cv2.getRotationMatrix2D((480, 270), 3, 1) + np.array([(0, 0, 200), (0, 0, 220)])
    return cv2.warpAffine(sheet, view, desk.shape[::-1], desk, borderMode=cv2.BORDER_TRANSPARENT)


def on_desk_in_shadow(picture):
    photo = on_desk(picture)[:, 250:]
    return (photo * np.interp(np.arange(photo.shape[1]), [400, 480], [0.55, 1])).astype(np.uint8)


def at_the_edge_of_a_desk(picture):
    """So little desk shows on one side that it might be a stroke, and a shadow hides the paper's brightness."""
    view = cv2.getRotationMatrix2D((700, 470), 1.5, 1)
    photo = cv2.warpAffine(_on_wood(picture, grain=12), view, (1400, 746), borderMode=cv2.BORDER_REFLECT)
    return (photo * np.interp(np.arange(1400), [700, 730], [1, 0.62])).astype(np.uint8)


def off_a_dim_desk(picture):
    """Its grain is faint, and the paper runs out of view."""
    return _on_wood(picture, grain=10)[:, :1150]


def in_a_hard_shadow_on_a_desk(picture):
    """The lit part of the paper is blank."""
    photo = _on_wood(np.pad(picture, ((0, 0), (0, 340)), constant_values=PAPER), grain=12, desk=90, width=1700)
    return (photo * np.interp(np.arange(1700), [1100, 1110], [0.55, 1])).astype(np.uint8)


def across_a_desk(picture):
    """The paper cuts the desk in two, and one half is nearly as bright as it."""
    photo = _on_wood(picture, grain=14, desk=180)[:, 200:1160]
    photo[740:] -= 50
    return photo


def _on_wood(picture, grain, desk=140, width=1400):
    dice = np.random.default_rng(0)
    photo = cv2.resize(dice.normal(desk, grain, (140, 10)), (width, 950))
    photo[200:740, 200 : 440 + picture.shape[1]] = np.pad(picture, 120, constant_values=PAPER)
    return (0.8 * photo + dice.normal(0, 2.5, photo.shape)).astype(np.uint8)


def under_lamp(picture):
    y, x = np.ogrid[-1 : 1 : picture.shape[0] * 1j, -1 : 1 : picture.shape[1] * 1j]
    return (picture * (1 - 0.3 * (x**2 + y**2))).astype(np.uint8)


def on_line(picture):
    return cv2.line(picture.copy(), (15, 200), (705, 203), 30, 2, cv2.LINE_AA)


def on_dotted_line(picture):
    picture = picture.copy()
    for x in range(15, 705, 9):
        cv2.circle(picture, (x, 200), 2, 30, -1)
    return picture


def on_spaced_dots(picture):
    picture = picture.copy()
    for x in range(15, 705, 26):
        cv2.circle(picture, (x, 200), 3, 30, -1)
    return picture


def on_close_dashes(picture):
    picture = picture.copy()
    picture[198:203, (np.arange(picture.shape[1]) % 14 < 12)] = 30
    return cv2.GaussianBlur(picture, (0, 0), 0.9)


def on_curled_line(picture):
    y, x = np.indices(picture.shape)
    line = 1 - 0.85 * (1.7 - np.abs(y - 200 - 2 * (x / 360 - 1) ** 2)).clip(0, 1)
    return (picture * line).astype(np.uint8)


def beside_a_date_line(picture):
    page = Image.fromarray(np.pad(picture, ((0, 40), (0, 560)), constant_values=PAPER))
    draw = ImageDraw.Draw(page)
    for label, left, right in (("Signature", 20, 700), ("Date", 800, 1250)):
        draw.line((left, 240, right, 240), 30, 2)
        draw.text((left, 270), label, 30, ImageFont.load_default(36))
    return np.asarray(page)


def under_a_heading(picture):
    page = Image.fromarray(on_page(picture))
    heading = "Withdrawal slip\nAccount number 0042 1177 9310\nPlease sign below"
    ImageDraw.Draw(page).text((250, 300), heading, 30, ImageFont.load_default(40), spacing=30)
    return np.asarray(page)


def creased(picture):
    y, x = np.indices(picture.shape)
    return (picture * (1 - 0.17 * np.exp(-((x - 300 - y / 15 - 2 * np.sin(y / 40)) ** 2) / 6))).astype(np.uint8)


def printed_on_the_back(picture):
    page = np.pad(picture, 100, constant_values=PAPER)
    back, text = Image.new("L", page.shape[::-1]), "terms and conditions apply to all accounts held here\n" * 7
    ImageDraw.Draw(back).text((0, 0), text, 255, font_size=42, spacing=35, stroke_width=1)
    return (page * (1 - 0.1 * cv2.GaussianBlur(np.fliplr(back) / 255, (0, 0), 1.6))).astype(np.uint8)


def streaked(picture):
    picture = picture.copy()
    picture[:, 400:402] = np.minimum(picture[:, 400:402], 70)
    return picture


def speckled(picture):
    specks = (np.random.default_rng(0).random(picture.shape) < 0.0008).view(np.uint8)
    return np.where(cv2.dilate(specks, np.ones((3, 3), np.uint8)), 0, picture).astype(np.uint8)


def in_tinted_box(picture):
    y, x = np.indices(picture.shape)
    dots = cv2.GaussianBlur(((x % 5 < 2) & (y % 5 < 2)).astype(float), (0, 0), 0.8)
    return np.pad((picture * (1 - 0.7 * dots)).astype(np.uint8), 150, constant_values=PAPER)


def under_a_pen_on_a_desk(picture):
    return cv2.line(on_desk(picture), (1040, 660), (1380, 800), 35, 26, cv2.LINE_AA)


def on_comb(picture):
    picture = cv2.line(picture.copy(), (20, 292), (700, 292), 30, 2)
    for x in range(20, 701, 40):
        cv2.line(picture, (x, 268), (x, 292), 30, 2)
    return picture


def in_oval(picture):
    return cv2.ellipse(
        np.pad(picture, 80, constant_values=PAPER), (440, 230), (420, 210), 0, 0, 360, 30, 2, cv2.LINE_AA
    )


def in_box(picture):
    return cv2.rectangle(picture.copy(), (12, 12), (708, 288), 20, 3)


def in_box_by_a_speck(picture):
    return cv2.circle(np.pad(in_box(picture), ((0, 0), (0, 1500)), constant_values=PAPER), (2200, 150), 2, 30, -1)


def in_cut_box(picture):
    picture = cv2.line(picture.copy(), (6, 0), (9, 293), 20, 3, cv2.LINE_AA)
    return cv2.line(picture, (9, 293), (719, 288), 20, 3, cv2.LINE_AA)


def on_ruled_paper(picture):
    rules = np.full_like(picture, 255)
    rules[20::60] = rules[21::60] = 150
    return np.minimum(picture, rules)


def on_squared_paper(picture):
    return on_ruled_paper(on_ruled_paper(np.pad(picture, 60, constant_values=PAPER).T.copy()).T.copy())


def on_punched_page(picture):
    """Of a notepad: ruled, with a margin, and with a hole not far from the signature."""
    page = on_page(picture)
    page[200::94] = page[201::94] = np.minimum(page[200::94], 170)
    page[:, 1200:1203] = 140
    return cv2.circle(page, (1100, 2640), 35, 30, cv2.FILLED)


def labelled(picture):
    return cv2.putText(
        picture.copy(), "Customer's signature:", (30, 278), cv2.FONT_HERSHEY_SIMPLEX, 0.7, 20, 2, cv2.LINE_AA
    )


def beside_label(picture):
    """On a line, with the label on the line's own level."""
    page = Image.fromarray(np.pad(picture, ((0, 0), (260, 0)), constant_values=PAPER))
    draw = ImageDraw.Draw(page)
    draw.line((270, 270, 960, 270), 30, 2)
    draw.text((260, 271), "Signature:", 30, ImageFont.load_default(36), "rs")
    return np.asarray(page)


def on_form(picture):
    return labelled(in_box(on_line(picture)))


def same_strokes(one, other):
    """The share of strokes in common, from the side that has fewer in common."""
    first, second = (ink.points - ink.points.mean(axis=0) for ink in map(extract_ink, (one, other)))
    scale = first.std() / second.std()
    return min(overlap(first, np.diag([1, 1, scale]), second), overlap(second, np.diag([scale, scale, 1]), first))
