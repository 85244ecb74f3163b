"""Things that happen to a picture on its way to inkgate."""

import cv2
import numpy as np

from inkgate.imaging.extract import extract_ink
from inkgate.matching.copies import overlap_turned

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


def in_cut_box(picture):
    picture = cv2.line(picture.copy(), (6, 0), (9, 293), 20, 3, cv2.LINE_AA)
    return cv2.line(picture, (9, 293), (719, 288), 20, 3, cv2.LINE_AA)


def on_ruled_paper(picture):
    rules = np.full_like(picture, 255)
    rules[20::60] = rules[21::60] = 150
    return np.minimum(picture, rules)


def labelled(picture):
    return cv2.putText(
        picture.copy(), "Customer's signature:", (30, 278), cv2.FONT_HERSHEY_SIMPLEX, 0.7, 20, 2, cv2.LINE_AA
    )


def on_form(picture):
    return labelled(in_box(on_line(picture)))


def same_strokes(one, other):
    """The share of strokes in common, from the side that has fewer in common."""
    first, second = (ink.points - ink.points.mean(axis=0) for ink in map(extract_ink, (one, other)))
    return min(overlap_turned(one, other, 0) for one, other in ((first, second), (second, first)))
