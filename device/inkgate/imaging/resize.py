"""Bring pictures and signatures to the sizes at which they are worked on."""

import math
from collections.abc import Sequence

import cv2
import numpy as np

from inkgate.arrays import Darkness, Grey, Integers
from inkgate.imaging.binarise import above

STANDARD_SPREAD = 3500  # pixels; the product of the ink's two deviations. Its box then has about 64,000
LARGEST_AREA = 200_000  # pixels in that box
FLATTEST = 8  # length over breadth; flatter ink is sized as if it were this
BORDER = 4  # pixels


def rescale(picture: Grey, size: Sequence[int]) -> Grey:
    """To a width and height. OpenCV's default interpolation rounds differently on ARM, which moves scores."""
    return cv2.resize(picture, size, interpolation=cv2.INTER_LINEAR_EXACT)


def halve(picture: Grey) -> Grey:
    height, width = picture.shape[0] // 2, picture.shape[1] // 2
    if not height or not width:
        return picture[::2, ::2]
    return cv2.resize(picture[: 2 * height, : 2 * width], (width, height), interpolation=cv2.INTER_AREA)


def shrink(picture: Grey, most_pixels: int) -> tuple[Grey, int]:
    """Halve until it fits; also give the factor. Halving is exact and far quicker than other ratios."""
    factor = 1
    while picture.size > most_pixels:
        picture, factor = halve(picture), 2 * factor
    return picture, factor


def widen(box: Integers, margin: float, shape: tuple[int, ...]) -> Integers:
    """Add a margin in pixels to (left, top, right, bottom), within a picture of that shape."""
    return (box + round(margin) * np.array([-1, -1, 1, 1])).clip(0, [shape[1], shape[0]] * 2)


def crop(picture: Grey, box: Integers) -> Grey:
    return picture[box[1] : box[3], box[0] : box[2]]


def standard_size(signature: Darkness, zoom: float = 1) -> Darkness:
    """Scale to one spread of ink, so that later stages never see the resolution, and add a blank border.

    The box would not do: it grows by half when a long signature is turned ten degrees, and with every flourish.
    """
    signature, _ = shrink(signature, 4 * LARGEST_AREA)
    breadth, length = _deviations(signature)
    scale = min(STANDARD_SPREAD / (length * max(breadth, length / FLATTEST)), LARGEST_AREA / signature.size) ** 0.5
    size = [max(round(side * scale * zoom), 1) for side in signature.shape[::-1]]
    signature, _ = shrink(signature, 3 * size[0] * size[1])
    return cv2.copyMakeBorder(rescale(signature, size), BORDER, BORDER, BORDER, BORDER, cv2.BORDER_CONSTANT)


def _deviations(signature: Darkness) -> tuple[float, float]:
    """Of the inked pixels, across and along their principal axis."""
    moments = cv2.moments(above(signature[::2], 0))  # thrice as quick as its own `binaryImage`
    xx, xy, yy = (moments[name] / max(moments["m00"], 1) for name in ("mu20", "mu11", "mu02"))
    middle, reach = (xx + 4 * yy) / 2 + 1, math.hypot((xx - 4 * yy) / 2, 2 * xy)  # every other row was skipped
    return (middle - reach) ** 0.5, (middle + reach) ** 0.5
