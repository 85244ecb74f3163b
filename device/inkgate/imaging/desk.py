"""Take the desk from around the paper, or its grain would read as writing."""

import cv2
import numpy as np

from inkgate.arrays import Grey, Integers, Mask
from inkgate.imaging.light import wipe
from inkgate.imaging.resize import rescale
from inkgate.imaging.surfaces import EDGE, SMALLEST_SHEET, Texture, likely_sheets

SAMPLES, RIM_SAMPLES = 256, 64  # along the picture's longer side
DARKER = 0.8  # the desk's brightness against the paper's, at most
INK = 0.75  # of the paper's brightness, at most
QUICK_ROW = 68  # pixels; OpenCV's median is ten times slower on shorter rows
WIDEST_INTRUDER = np.ones((31, 31), np.uint8)  # samples


def remove_desk(grey: Grey) -> Grey:
    """Crop to a bright sheet on a darker ground. Any other picture is returned as it is."""
    dark_rim = _dark_share_of_rim(grey)
    if dark_rim < 0.15:
        return grey
    step = max(grey.shape) // SAMPLES + 1
    samples = np.ascontiguousarray(grey[::step, ::step])
    coarse, texture = cv2.medianBlur(samples, 5), Texture(samples)
    bare = wipe(coarse, EDGE[:5, :5], rim=5)
    dark: Mask = np.pad((samples < INK * bare)[5:-5, 5:-5], 5).view(np.uint8)
    fine = cv2.subtract(dark, cv2.dilate((coarse < INK * bare).view(np.uint8), EDGE[:5, :5]))
    for sheet in likely_sheets(bare, texture):
        inner, outer = cv2.erode(sheet, EDGE, borderValue=(0,)), cv2.dilate(sheet, EDGE)
        rings = sheet - inner, outer - sheet
        # Among fine strokes, a broad one is a pen that lies there. Close up, all are broad.
        written = fine if 2 * cv2.countNonZero(fine * inner) > cv2.countNonZero(dark * inner) else dark
        # Paper has a sharp edge, which a lamp's pool of light has not; and no stroke crosses it, as one may a shadow's.
        inside, outside = (cv2.mean(bare, ring)[0] for ring in rings)
        crossed = (cv2.dilate(written * rings[0], EDGE[:3, :3]) * written * rings[1]).any()
        if inner.mean() >= SMALLEST_SHEET and 0 < outside < DARKER * inside and not crossed:
            if dark_rim < 0.9 and texture.is_shadow(inner, 1 - outer):
                continue
            if (uncovered := cv2.subtract(inner, _intruders(coarse, sheet, written))).any():
                # Where the paper's edge is faint on one side, the desk beyond it has come along.
                return remove_desk(_paper_only(grey, step, bare, uncovered))
    return grey


def _dark_share_of_rim(grey: Grey) -> float:
    step = max(grey.shape) // RIM_SAMPLES + 1
    if min(grey.shape) < 10 * step:
        return 0
    widened = cv2.copyMakeBorder(np.ascontiguousarray(grey[::step, ::step]), 0, 0, 0, QUICK_ROW, cv2.BORDER_REPLICATE)
    coarse = cv2.medianBlur(widened, 5)[:, :-QUICK_ROW]
    rim = np.concatenate([coarse[0], coarse[-1], coarse[:, 0], coarse[:, -1]])
    return np.count_nonzero(rim < DARKER * coarse.max()) / len(rim)


def _intruders(coarse: Grey, sheet: Mask, written: Mask) -> Mask:
    """What reaches onto the paper from outside, such as a thumb or a pen."""
    dark = (coarse < INK * cv2.morphologyEx(coarse, cv2.MORPH_CLOSE, WIDEST_INTRUDER)).view(np.uint8) * sheet
    things: Integers = cv2.connectedComponents(dark)[1]
    count = things.max() + 1
    from_outside = np.bincount(things[sheet > cv2.erode(sheet, EDGE[:3, :3])], minlength=count) > 0
    on_writing = np.bincount(things[cv2.erode(dark, EDGE[:3, :3]) * written > 0], minlength=count) > 2
    return cv2.dilate(dark * (from_outside > on_writing)[things], EDGE[:5, :5])


def _paper_only(grey: Grey, step: int, coarse: Grey, sheet: Mask) -> Grey:
    """The corners beside a turned sheet are painted like the paper next to them: a wedge would read as ink."""
    left, top, width, height = cv2.boundingRect(sheet)
    paper = grey[top * step : (top + height) * step, left * step : (left + width) * step]
    coarse, sheet = (each[top : top + height, left : left + width] for each in (coarse, sheet))
    nearest: Integers = cv2.distanceTransformWithLabels(1 - sheet, cv2.DIST_L2, 3, labelType=cv2.DIST_LABEL_PIXEL)[1]
    paint = rescale(coarse[sheet > 0][nearest - 1], paper.shape[::-1])
    return cv2.copyTo(paper, rescale(sheet, paper.shape[::-1]), paint)
