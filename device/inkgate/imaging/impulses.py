"""The switching introselect median: it removes salt and pepper, and leaves thin strokes whole."""

import cv2
import numpy as np

from inkgate.arrays import Darkness, Integers

IMPULSE_STEP = 48  # grey levels by which an impulse stands out from all eight neighbours
RING = np.array([[1, 1, 1], [1, 0, 1], [1, 1, 1]], np.uint8)
WINDOW_ROWS, WINDOW_COLUMNS = np.mgrid[-1:2, -1:2].reshape(2, 9)


def remove_impulses(page: Darkness) -> Darkness:
    """Filter only the lone outliers: a plain 3×3 median would erase a one-pixel stroke."""
    above = cv2.subtract(page, cv2.dilate(page, RING))
    below = cv2.subtract(cv2.erode(page, RING), page)
    return introselect_median(page, np.flatnonzero(cv2.bitwise_or(above, below) > IMPULSE_STEP))


def introselect_median(page: Darkness, candidates: Integers) -> Darkness:
    """Replace the pixels at these flat indices by the medians of their 3×3 windows.

    `numpy.partition` is introselect (Musser, 1997). Edges are replicated, as in `cv2.medianBlur`.
    """
    if not len(candidates):
        return page
    height, width = page.shape
    rows, columns = np.divmod(candidates[:, None], width)
    windows = page[(rows + WINDOW_ROWS).clip(0, height - 1), (columns + WINDOW_COLUMNS).clip(0, width - 1)]
    filtered = page.copy()
    filtered.flat[candidates] = np.partition(windows, 4, axis=1)[:, 4]
    return filtered
