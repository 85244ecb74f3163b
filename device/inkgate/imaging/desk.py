"""Take the desk from around the paper, or its grain would read as writing."""

import cv2
import numpy as np

from inkgate.arrays import Grey

SAMPLES = 96  # along the picture's longer side
DARKER = 0.8  # the desk's brightness against the paper's, at most
SMALLEST_SHEET = 0.08  # of the picture


def remove_desk(grey: Grey) -> Grey:
    """Crop to a bright sheet on a darker ground. Any other picture is returned as it is."""
    step = max(grey.shape) // SAMPLES + 1
    coarse = grey[::step, ::step]
    if min(coarse.shape) < 16:
        return grey
    coarse = cv2.medianBlur(np.ascontiguousarray(coarse), 5)
    brightest = int(coarse.max())
    rim = np.concatenate([coarse[0], coarse[-1], coarse[:, 0], coarse[:, -1]])
    if np.count_nonzero(rim < DARKER * brightest) < 0.6 * len(rim):
        return grey

    bright = cv2.threshold(coarse, 0, 1, cv2.THRESH_OTSU)[1]
    outlines = cv2.findContours(bright, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)[0]
    sheet = np.zeros_like(bright)
    if outlines:
        cv2.fillConvexPoly(sheet, cv2.convexHull(max(outlines, key=cv2.contourArea)), (1,))
    reach = np.ones((5, 5), np.uint8)
    inner, outer = cv2.erode(sheet, reach), cv2.dilate(sheet, reach)
    # Paper has a sharp edge; a lamp's pool of light has none.
    inside, outside = (cv2.mean(coarse, ring)[0] for ring in (sheet - inner, outer - sheet))
    if inner.mean() < SMALLEST_SHEET or not 0 < outside < DARKER * inside:
        return grey

    corners = cv2.convexHull(cv2.findNonZero(inner)) * step
    left, top, width, height = cv2.boundingRect(corners)
    paper = grey[top : top + height, left : left + width].copy()
    frame = np.array([(-1, -1), (width, -1), (width, height), (-1, height)], np.int32)
    # The corners are painted bright: a dark wedge would read as ink.
    return cv2.fillPoly(paper, [frame, corners.reshape(-1, 2) - np.array([left, top], np.int32)], (brightest,))
