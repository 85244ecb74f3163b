"""One scanned signature as it might have reached inkgate instead: on other paper, by another way, in another file."""

import io
from collections.abc import Callable
from functools import partial
from typing import Any

import cv2
import numpy as np
from PIL import ExifTags, Image, ImageDraw, ImageFont

from inkgate.arrays import Floats, Grey
from inkgate_lab.forms import LABELS

Dice = np.random.Generator
Variant = Callable[[Grey, Dice], bytes]

DPI = 300  # of the scans
A4 = (3508, 2480)
MARGIN = 110  # pixels of paper that a form is printed in


def _file(pixels: Floats, kind: str = "PNG", mode: str | None = None, **options: Any) -> bytes:
    image, file = Image.fromarray(np.rint(pixels).clip(0, 255).astype(np.uint8)), io.BytesIO()
    (image.convert(mode) if mode else image).save(file, kind, **({"compress_level": 0} | options))
    return file.getvalue()


def paper_tone(grey: Grey) -> int:
    return int(np.median(grey))


def _ink(grey: Grey) -> Floats:
    """The share of light that is absorbed, 0 to 1."""
    return (1 - grey / np.float32(paper_tone(grey))).clip(0, 1)


def _pressure(grey: Grey) -> Floats:
    """The same against the heaviest strokes."""
    ink = (_ink(grey) - 0.06).clip(0)  # the paper's grain is not the pen's
    return (ink / np.percentile(ink[ink > ink.max() / 2], 90)).clip(0, 1)


def _padded(grey: Grey) -> Grey:
    return np.pad(grey, MARGIN, constant_values=paper_tone(grey))


def _written(grey: Grey) -> tuple[int, int, int, int]:
    left, top, width, height = cv2.boundingRect(cv2.medianBlur(_black(grey), 3))
    return left, top, left + width, top + height


def _black(grey: Grey) -> Grey:
    return cv2.threshold(grey, 0, 1, cv2.THRESH_BINARY_INV | cv2.THRESH_OTSU)[1]


def _scaled(grey: Grey, across: float, down: float) -> Grey:
    return cv2.resize(grey, None, fx=across, fy=down, interpolation=cv2.INTER_AREA if down < 1 else cv2.INTER_CUBIC)


def _placed(grey: Grey, shape: tuple[int, int], dice: Dice) -> Grey:
    spare = np.maximum(np.array(shape) - grey.shape, 0)
    before = (spare * dice.uniform(0.15, 0.85, 2)).astype(int)
    return np.pad(grey, list(zip(before, spare - before, strict=True)), constant_values=paper_tone(grey))


def at_dpi(dpi: int, grey: Grey, dice: Dice) -> bytes:
    return _file(_scaled(grey, dpi / DPI, dpi / DPI))


def coloured(pen: tuple[int, int, int], paper: tuple[int, int, int], grey: Grey, dice: Dice) -> bytes:
    return _file(np.array(paper) * (1 - _pressure(grey)[..., None] * (1 - np.array(pen) / 255)))


def pencil(grey: Grey, dice: Dice) -> bytes:
    tooth = cv2.GaussianBlur(dice.normal(1, 0.25, grey.shape), (0, 0), 0.7)
    return _file(250 * (1 - 0.4 * _pressure(grey) * tooth))


def soft_pencil(grey: Grey, dice: Dice) -> bytes:
    broad = cv2.GaussianBlur(cv2.dilate(_pressure(grey), np.ones((2, 2), np.uint8)), (0, 0), 0.8)
    tooth = cv2.GaussianBlur(dice.normal(size=grey.shape), (0, 0), dice.uniform(0.6, 1.1))
    return _file(250 * (1 - 0.42 * broad * (1 + dice.uniform(0.25, 0.5) * tooth / tooth.std()).clip(0)))


def felt(grey: Grey, dice: Dice) -> bytes:
    spread = cv2.dilate(_pressure(grey), cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (3, 3)))
    return _file(250 * (1 - 0.9 * cv2.GaussianBlur(spread, (0, 0), 0.6)))


def rough(grey: Grey, dice: Dice) -> bytes:
    """Paper whose fibres show under a low light."""
    fibres = cv2.GaussianBlur(dice.normal(size=grey.shape), (0, 0), dice.uniform(0.8, 3), sigmaY=dice.uniform(0.8, 3))
    return _file(170 * (1 - 0.7 * _pressure(grey)) * (1 + dice.uniform(0.015, 0.045) * fibres / fibres.std()))


def ruled(grey: Grey, dice: Dice) -> bytes:
    page = _padded(grey)
    rules = np.ones((*page.shape, 3))
    pitch = int(dice.integers(70, 110))  # 6 to 9 mm
    for row in range(int(dice.integers(pitch)), len(page), pitch):
        rules[row : row + 2] = (0.62, 0.74, 0.92)
    return _file(page[..., None] * rules)


def _shade(shape: tuple[int, ...], depth: float, dice: Dice) -> Floats:
    """The share of the light that is left, with a shadow's edge across the middle."""
    y, x = (np.arange(side, dtype=np.float32) - side * dice.uniform(0.3, 0.7) for side in shape)
    angle = dice.uniform(0, 2 * np.pi)
    return 1 - depth / 2 * (1 + np.tanh((x * np.cos(angle) + y[:, None] * np.sin(angle)) / dice.uniform(10, 80)))


def shadow(grey: Grey, dice: Dice) -> bytes:
    return _file(grey * _shade(grey.shape, 0.5, dice))


def turned(grey: Grey, dice: Dice) -> bytes:
    degrees = int(dice.choice([-10, 10]))
    image = Image.fromarray(grey).rotate(degrees, Image.Resampling.BICUBIC, True, fillcolor=paper_tone(grey))
    return _file(np.asarray(image))


def on_print(parts: str, grey: Grey, dice: Dice) -> bytes:
    """`parts` names any of: line, box, label."""
    page = np.pad(_padded(grey), ((0, 0), (3 * MARGIN, 0)), "edge") if "label" in parts else _padded(grey)
    left, top, right, bottom = _written(page)
    image = Image.fromarray(page)
    draw, shade, weight = ImageDraw.Draw(image), int(dice.integers(0, 90)), int(dice.integers(2, 5))
    foot, around = round(top + (bottom - top) * dice.uniform(0.7, 1.03)), int(dice.integers(15, 80))
    if "line" in parts:
        draw.line((left - around, foot, right + around, foot), shade, weight)
    if "box" in parts:
        draw.rectangle((left - around, top - around, right + around, bottom + around), None, shade, weight)
    if "label" in parts:
        font = ImageFont.load_default(int(dice.integers(28, 44)))  # 7 to 10 points
        if dice.random() < 0.5:
            draw.text((left - around - 10, foot), dice.choice(LABELS[:2]), shade, font, "rs")
        else:
            draw.text((left - around, max(foot, bottom) + 15), dice.choice(LABELS), shade, font)
    return _file(np.asarray(image))


def on_page(kind: str, grey: Grey, dice: Dice) -> bytes:
    return _file(_placed(grey, A4, dice), kind, quality=85, resolution=DPI)


def on_desk(grey: Grey, dice: Dice) -> bytes:
    """A slip of paper on grained wood, partly in shadow and perhaps out of view, seen askew by a 3-megapixel camera."""
    size = (2000, 1500)
    slip = _placed(_padded(grey), (max(len(grey) + 250, 800), max(grey.shape[1] + 250, 1300)), dice)
    corners = np.array([(0, 0), (1, 0), (1, 1), (0, 1)]) * slip.shape[::-1]
    seen = corners + (np.array(size) - slip.shape[::-1]) * dice.uniform(-0.1, 1.1, 2) + dice.uniform(-25, 25, (4, 2))
    view = cv2.getPerspectiveTransform(corners.astype(np.float32), seen.astype(np.float32))
    desk = cv2.resize(dice.normal(dice.uniform(50, 150), 12, (200, 12)).clip(0, 255).astype(np.uint8), size)
    cv2.warpPerspective(slip, view, size, desk, cv2.INTER_CUBIC, cv2.BORDER_TRANSPARENT)
    light = cv2.resize(dice.uniform(0.7, 0.95, (2, 2)).astype(np.float32), size)
    light *= _shade(desk.shape, dice.uniform(0, 0.4), dice)
    noise = 2.5 * dice.standard_normal(desk.shape, np.float32)
    return _file(cv2.GaussianBlur(desk, (0, 0), 0.7) * light + noise, "JPEG", quality=88)


def exif_turned(grey: Grey, dice: Dice) -> bytes:
    exif = Image.Exif()
    exif[ExifTags.Base.Orientation] = 6
    return _file(np.rot90(grey), "JPEG", "RGB", exif=exif, quality=85)


def transparent(grey: Grey, dice: Dice) -> bytes:
    return _file(255 * _ink(grey)[..., None] * (0, 0, 0, 1))


def deep(grey: Grey, dice: Dice) -> bytes:
    return cv2.imencode(".tif", grey.astype(np.uint16) * 257)[1].tobytes()


def fax(dpi: tuple[int, int], grey: Grey, dice: Dice) -> bytes:
    dots = _black(_scaled(grey, dpi[0] / DPI, dpi[1] / DPI))
    return _file(255 - 255 * dots, "TIFF", "1", compression="group4", dpi=dpi)


def saved(kind: str, mode: str, grey: Grey, dice: Dice) -> bytes:
    return _file(grey, kind, mode, quality=85)


VARIANTS: dict[str, Variant] = {
    "JPEG, EXIF rotation": exif_turned,
    "JPEG, CMYK": partial(saved, "JPEG", "CMYK"),
    "HEIC": lambda grey, dice: _file(grey, "HEIF", "RGB", quality=60, enc_params={"preset": "ultrafast"}),
    "PNG, transparent": transparent,
    "PNG, palette": partial(saved, "PNG", "P"),
    "TIFF, 16 bits": deep,
    "TIFF, 1 bit, 300 dpi": partial(fax, (300, 300)),
    "TIFF, fine fax": partial(fax, (204, 196)),
    "WebP": partial(saved, "WEBP", "RGB"),
    "BMP": partial(saved, "BMP", "RGB"),
    "PDF, A4": partial(on_page, "PDF"),
    "150 dpi": partial(at_dpi, 150),
    "200 dpi": partial(at_dpi, 200),
    "600 dpi": partial(at_dpi, 600),
    "pencil": pencil,
    "soft pencil": soft_pencil,
    "felt": felt,
    "blue ink": partial(coloured, (30, 60, 190), (252, 252, 252)),
    "red ink": partial(coloured, (215, 40, 45), (252, 252, 252)),
    "tinted paper": partial(coloured, (30, 30, 40), (235, 215, 160)),
    "rough paper": rough,
    "ruled paper": ruled,
    "shadow": shadow,
    "ten degrees": turned,
    "on a line": partial(on_print, "line"),
    "in a box": partial(on_print, "box"),
    "by a label": partial(on_print, "label"),
    "label and line": partial(on_print, "label line"),
    "alone on A4": partial(on_page, "JPEG"),
    "on a desk": on_desk,
}
