"""Preprocessing steps that the papers share."""

import cv2
import numpy as np
from skimage.morphology import remove_small_objects, skeletonize

from inkgate.arrays import Darkness, Grey, Mask
from inkgate.errors import UnjudgeableError
from inkgate.imaging.light import even_light

LARGEST = 300_000  # pixels; the papers' sizes of filters and specks suit a scan, not a whole photo
FAINTEST = 20  # grey levels between paper and ink
FEWEST_PIXELS = 20
CANVAS = (256, 128)  # width, height
BLANK = "There is no signature in the picture. Give one of a signature on plain paper."


def within(grey: Grey, pixels: int = LARGEST) -> Grey:
    scale = (pixels / grey.size) ** 0.5
    return resized(grey, *(max(round(side * scale), 1) for side in grey.shape[::-1])) if scale < 1 else grey


def darkness(grey: Grey, pixels: int = LARGEST) -> Darkness:
    """The papers had scanners. Without the device's evening of the light, one threshold would fail on a photo."""
    return even_light(within(grey, pixels))


def resized(picture: Grey, width: int, height: int) -> Grey:
    return cv2.resize(picture, (width, height), interpolation=cv2.INTER_AREA)


def otsu(page: Darkness) -> Mask:
    """Otsu's threshold would split even the grain of bare paper, so that is refused."""
    ink = cv2.threshold(page, 0, 1, cv2.THRESH_OTSU)[1]
    if ink.all() or cv2.mean(page, ink)[0] - cv2.mean(page, 1 - ink)[0] < FAINTEST:
        raise UnjudgeableError(BLANK)
    return ink


def bounds(ink: Mask) -> tuple[slice, slice]:
    """Where the horizontal and vertical projections start and end."""
    left, top, width, height = cv2.boundingRect(ink)
    if cv2.countNonZero(ink) < FEWEST_PIXELS or min(width, height) < 3:
        raise UnjudgeableError(BLANK)
    return np.s_[top : top + height, left : left + width]


def without_specks(ink: Mask, smallest: int) -> Mask:
    """MATLAB's `bwareaopen`."""
    return remove_small_objects(ink[bounds(ink)].view(bool), max_size=smallest - 1, connectivity=2).view(np.uint8)


def skeleton(ink: Mask) -> Mask:
    """Cropped, and thinned by Zhang and Suen's fast parallel method."""
    return skeletonize(ink[bounds(ink)], method="zhang").view(np.uint8)


def on_canvas(line: Mask) -> Darkness:
    """A centre line at the one size that features are taken at, as dark whatever its own size was."""
    canvas = cv2.GaussianBlur(resized(line.astype(np.float32), *CANVAS), (0, 0), 0.8)
    return cv2.convertScaleAbs(canvas, alpha=255 / float(canvas.max()))
