"""The conditions under which a signature is measured. None of them sees the label."""

import cv2
import numpy as np

from inkgate.arrays import Floats, Grey
from inkgate.imaging.binarise import smooth
from inkgate.imaging.light import even_light
from inkgate.imaging.thin import thin
from inkgate_lab.forms import on_form

# The style of the references, and of the queries.
CONDITIONS = {
    "scan": ("scan", "scan"),  # the files as they are
    "counter": ("counter", "counter"),  # the centre line, drawn again with a random pen and photographed
    "photo": ("photo", "photo"),  # the signer's own ink, photographed
    "form": ("form", "form"),  # as at the counter, on one printed form a writer
    "card": ("scan", "counter"),  # enrolled from scans, verified at the counter
    "pen": ("scan", "pen"),  # enrolled from scans, verified in heavier or lighter ink at another resolution
    "coarse": ("scan", "coarse"),  # enrolled from scans, verified in grainy pencil or in black and white dots
}
PAPER_AROUND = 24  # pixels
MOST_GRAIN = 8  # darkness; the old paper's, which a new pen must not deepen


def render(style: str, grey: Grey, rng: np.random.Generator, form: int = 0) -> Grey:
    """Show a signature in one of the styles that CONDITIONS names. `form` seeds the printed form."""
    if style == "scan":
        return grey
    if style == "pen":
        return rescan(other_pen(grey, rng), rng)
    if style == "coarse":
        return rescan(grainy_pencil(grey, rng), rng) if rng.random() < 0.65 else in_dots(grey, rng)
    ink = own_ink(grey, rng) if style == "photo" else redraw(grey, rng)
    return photograph(on_form(ink, form) if style == "form" else ink, rng)


def own_ink(grey: Grey, rng: np.random.Generator) -> Floats:
    """The share of light absorbed, 0 to 1, by the signer's own pen, seen from a random distance."""
    ink: Floats = np.pad(even_light(grey), PAPER_AROUND).astype(np.float32)
    scale = rng.uniform(0.55, 1.1)
    ink = cv2.resize(ink, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA)
    return ink * np.float32(rng.uniform(0.6, 0.95) / max(ink.max(), 1))


def redraw(grey: Grey, rng: np.random.Generator) -> Floats:
    """The share of light absorbed, 0 to 1, by a new pen that follows the old one."""
    page = np.pad(smooth(even_light(grey)), PAPER_AROUND)
    otsu = cv2.threshold(page, 0, 1, cv2.THRESH_OTSU)[0]
    centreline = thin((page > otsu * rng.uniform(0.7, 1)).view(np.uint8))
    distance = cv2.distanceTransform(1 - centreline, cv2.DIST_L2, 5)
    radius = rng.uniform(0.8, 2.6) * (1 + rng.uniform(0, 0.15) * _patches(page.shape, 24, rng))
    depth = rng.uniform(0.45, 0.92) * (1 + rng.uniform(0, 0.15) * _patches(page.shape, 12, rng))
    return (radius + 0.5 - distance).clip(0, 1) * depth.clip(0, 1)


def other_pen(grey: Grey, rng: np.random.Generator) -> Floats:
    """The share of light absorbed, 0 to 1, by the signer's strokes made thicker or thinner, in felt or pencil."""
    ink = _pressure(grey)
    nib = np.ones((rng.integers(2, 4),) * 2, np.uint8)
    ink = (ink, cv2.dilate(ink, nib), 0.3 * ink + 0.7 * cv2.erode(ink, np.ones((2, 2), np.uint8)))[rng.integers(3)]
    ballpoint = ink * rng.uniform(0.6, 1)
    felt = np.minimum(ink * rng.uniform(1.2, 2), 0.92)
    pencil = ink * rng.uniform(0.35, 0.6) * (1 + rng.uniform(0.1, 0.4) * _patches(ink.shape, 1, rng))
    return (ballpoint, felt, pencil)[rng.integers(3)]


def grainy_pencil(grey: Grey, rng: np.random.Generator) -> Floats:
    """The share of light absorbed, 0 to 1, by a blunt lead that marks only the paper's tooth."""
    ink = cv2.dilate(_pressure(grey), np.ones((rng.integers(1, 4),) * 2, np.uint8))
    ink = cv2.GaussianBlur(ink, (0, 0), rng.uniform(0.4, 1.1))
    tooth = rng.uniform(0.4, 1.2) * _patches(ink.shape, int(rng.integers(2, 4)), rng)
    return (rng.uniform(0.35, 0.65) * ink * (1 + tooth)).clip(0, 1)


def in_dots(grey: Grey, rng: np.random.Generator) -> Grey:
    """One bit a pixel, as from a fax or an office scanner."""
    scale = rng.uniform(0.55, 1)
    small = cv2.resize(255 - even_light(grey), None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA)
    return cv2.threshold(small, 0, 255, cv2.THRESH_OTSU)[1]


def rescan(ink: Floats, rng: np.random.Generator) -> Grey:
    """A clean scan at half to one and a half times the resolution, often a little askew."""
    grow = round(0.06 * max(ink.shape))
    ink = np.pad(ink, grow)
    view = cv2.getRotationMatrix2D((ink.shape[1] / 2, ink.shape[0] / 2), rng.uniform(-10, 10), 1)
    if rng.random() < 0.4:
        ink = cv2.warpAffine(ink, view, ink.shape[::-1])
    scale = rng.choice((0.5, 0.7, 1, 1.5))
    ink = cv2.resize(ink, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA if scale < 1 else cv2.INTER_LINEAR)
    return (250 * (1 - ink)).astype(np.uint8)


def photograph(ink: Floats, rng: np.random.Generator) -> Grey:
    """Uneven light, tint, a few degrees of turn, a few percent of scale, blur, noise and JPEG."""
    height, width = ink.shape
    grow = round(0.04 * max(height, width))
    view = cv2.getRotationMatrix2D((width / 2, height / 2), rng.uniform(-4, 4), rng.uniform(0.94, 1.06))
    view[:, 2] += grow
    ink = cv2.warpAffine(ink, view, (width + 2 * grow, height + 2 * grow))
    ink = cv2.GaussianBlur(ink, (0, 0), rng.uniform(0.4, 1.2))
    light = rng.uniform(150, 235) * (1 + rng.uniform(0.02, 0.2) * _patches(ink.shape, max(ink.shape), rng))
    seen = light * (1 - ink) + rng.uniform(1, 6) * rng.standard_normal(ink.shape, np.float32)
    quality = [cv2.IMWRITE_JPEG_QUALITY, int(rng.integers(60, 95))]
    jpeg = cv2.imencode(".jpg", seen.clip(0, 255).astype(np.uint8), quality)[1]
    return np.asarray(cv2.imdecode(jpeg, cv2.IMREAD_GRAYSCALE))


def _pressure(grey: Grey) -> Floats:
    """From 0 on bare paper to 1 where the ink is heaviest."""
    ink: Floats = np.pad(even_light(grey), PAPER_AROUND).astype(np.float32)
    return (ink - MOST_GRAIN).clip(0) / max(ink.max() - MOST_GRAIN, 1)


def _patches(shape: tuple[int, ...], size: int, rng: np.random.Generator) -> Floats:
    """A smooth random field from -1 to 1 that changes over about `size` pixels."""
    coarse = rng.uniform(-1, 1, (shape[0] // size + 2, shape[1] // size + 2)).astype(np.float32)
    return cv2.resize(coarse, (shape[1], shape[0]))
