"""Tell ink from paper."""

import cv2
import numpy as np

from inkgate.arrays import Darkness, Mask

FAINTEST_INK = 14  # darkness; below it lie scanner banding and JPEG ripple
NOISE_MARGIN = 2.6  # times the grain, which is about six deviations of what smoothing leaves of it
STROKE_REACH = np.ones((5, 5), np.uint8)


def ink_floor(page: Darkness) -> int:
    """The darkness that this page's grain, once smoothed, does not reach."""
    sample = page[::9, ::3].copy()
    if sample.shape[1] < 2:
        return FAINTEST_INK
    grain = _median(cv2.absdiff(sample[:, 1:], sample[:, :-1]))
    return _median(sample) + max(FAINTEST_INK, round(NOISE_MARGIN * grain))


def _median(levels: Darkness) -> int:
    return int(np.bincount(levels.ravel()).cumsum().searchsorted(levels.size / 2))


def smooth(page: Darkness) -> Darkness:
    return cv2.GaussianBlur(page, (3, 3), 0)


def above(page: Darkness, floor: int) -> Mask:
    return cv2.threshold(page, floor, 1, cv2.THRESH_BINARY)[1]


def binarise(page: Darkness, floor: int) -> Mask:
    """Cut each stroke at about half its own height: faint ones survive, and heavy ones stay apart."""
    half_height = cv2.convertScaleAbs(cv2.dilate(page, STROKE_REACH), alpha=0.55)
    return (page > np.maximum(half_height, np.full_like(page, min(floor, 255)))).view(np.uint8)
