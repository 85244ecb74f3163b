"""Take the desk from around the paper, or its grain would read as writing."""

from collections.abc import Iterator

import cv2
import numpy as np

from inkgate.arrays import Grey, Integers, Mask
from inkgate.imaging.binarise import quantile
from inkgate.imaging.resize import rescale

SAMPLES, RIM_SAMPLES = 256, 64  # along the picture's longer side
DARKER = 0.8  # the desk's brightness against the paper's, at most
DEEPEST_SHADOW = 0.35  # of the paper's brightness
INK = 0.75  # of the paper's brightness, at most
SHADINGS = (0.4, 0.25, 0.12)  # how far light may change over three samples; the paper's edge is a larger step
SMALLEST_SHEET, SMALLEST_PART = 0.08, 0.02  # of the picture
LARGEST_SHEET = 0.9  # of the picture
QUICK_ROW = 68  # pixels; OpenCV's median is ten times slower on shorter rows
WIDEST_INTRUDER = np.ones((31, 31), np.uint8)  # samples
EDGE = np.ones((9, 9), np.uint8)  # samples


def remove_desk(grey: Grey) -> Grey:
    """Crop to a bright sheet on a darker ground. Any other picture is returned as it is."""
    dark_rim = _dark_share_of_rim(grey)
    if dark_rim < 0.15:
        return grey
    step = max(grey.shape) // SAMPLES + 1
    samples = np.ascontiguousarray(grey[::step, ::step])
    # A sliver of desk along the picture's edge is no stroke. Widened, it outlasts the wiping of the strokes.
    coarse = np.pad(cv2.medianBlur(samples, 5), 5, "edge")
    bare = cv2.morphologyEx(coarse, cv2.MORPH_CLOSE, EDGE[:5, :5])[5:-5, 5:-5]
    solid = cv2.dilate((coarse[5:-5, 5:-5] < INK * bare).view(np.uint8), EDGE[:5, :5])  # a pen, not its line
    written: Mask = np.pad(((samples < INK * bare) > solid)[5:-5, 5:-5], 5).view(np.uint8)
    for sheet in _sheets(samples, bare):
        inner, outer = cv2.erode(sheet, EDGE, borderValue=(0,)), cv2.dilate(sheet, EDGE)
        rings = sheet - inner, outer - sheet
        # Paper has a sharp edge, which a lamp's pool of light has not; and no stroke crosses it, as one may a shadow's.
        inside, outside = (cv2.mean(bare, ring)[0] for ring in rings)
        crossed = (cv2.dilate(written * rings[0], EDGE[:3, :3]) * written * rings[1]).any()
        if inner.mean() >= SMALLEST_SHEET and 0 < outside < DARKER * inside and not crossed:
            if dark_rim < 0.9 and _is_shadow(samples, inner, 1 - outer):
                continue
            # Where the paper's edge is faint on one side, the desk beyond it has come along.
            return remove_desk(_paper_only(grey, step, bare, inner > _intruders(coarse[5:-5, 5:-5], sheet, written)))
    return grey


def _dark_share_of_rim(grey: Grey) -> float:
    step = max(grey.shape) // RIM_SAMPLES + 1
    if min(grey.shape) < 10 * step:
        return 0
    widened = cv2.copyMakeBorder(np.ascontiguousarray(grey[::step, ::step]), 0, 0, 0, QUICK_ROW, cv2.BORDER_REPLICATE)
    coarse = cv2.medianBlur(widened, 5)[:, :-QUICK_ROW]
    rim = np.concatenate([coarse[0], coarse[-1], coarse[:, 0], coarse[:, -1]])
    return np.count_nonzero(rim < DARKER * coarse.max()) / len(rim)


def _sheets(samples: Grey, bare: Grey) -> Iterator[Mask]:
    """Where the paper may lie, best guess first. Brightness alone would lose the part of it that is in shadow."""
    steps = cv2.morphologyEx(np.log(bare.astype(np.float32) + 1), cv2.MORPH_GRADIENT, EDGE[:3, :3])
    brightest: list[Mask] = []
    for shading in SHADINGS:
        surfaces: Integers = cv2.connectedComponents((steps < shading).view(np.uint8), connectivity=4)[1]
        areas = np.bincount(surfaces.ravel())
        large = np.flatnonzero(areas[1:] >= SMALLEST_PART * bare.size) + 1  # 0 is the edges between them
        masks = [(surfaces == surface).view(np.uint8) for surface in large.tolist()]
        masks.sort(key=lambda mask: -cv2.mean(bare, mask)[0])
        # A hard shadow cuts the paper in two.
        for shaded in masks[1:]:
            joined = _hull(cv2.morphologyEx(masks[0] | shaded, cv2.MORPH_CLOSE, EDGE), least=0.95)
            if 0 < cv2.countNonZero(joined) < LARGEST_SHEET * bare.size and _is_shadow(samples, masks[0], shaded):
                yield joined
        brightest += [mask for mask in masks if cv2.countNonZero(mask) >= SMALLEST_SHEET * bare.size][:1]
    yield from (_hull(surface, least=0.95) for surface in brightest)
    yield _hull(cv2.threshold(bare, 0, 1, cv2.THRESH_OTSU)[1], least=0)


def _hull(region: Mask, least: float) -> Mask:
    """Of the largest part; empty unless that fills at least this share of it."""
    outlines = cv2.findContours(region, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)[0]
    sheet = np.zeros_like(region)
    if outlines:
        outline = max(outlines, key=cv2.contourArea)
        if cv2.contourArea(outline) >= least * cv2.contourArea(hull := cv2.convexHull(outline)):
            cv2.fillConvexPoly(sheet, hull, (1,))
    return sheet


def _is_shadow(samples: Grey, light: Mask, dark: Mask) -> bool:
    """Whether the dark part is as smooth as the paper, and so may be more of it."""
    if not dark.any():
        return True
    if quantile(samples[dark > 0], 0.5) < DEEPEST_SHADOW * quantile(samples[light > 0], 0.5):
        return False
    grain = cv2.absdiff(samples, cv2.medianBlur(samples, 11))
    return _roughness(grain[dark > 0]) <= 1.3 * _roughness(grain[light > 0]) + 0.7


def _roughness(grain: Grey) -> float:
    """The roughest part may be writing. A quantile would not do: a dark desk's grain is only a level or two."""
    return float(np.minimum(grain, quantile(grain, 0.7)).mean())


def _intruders(coarse: Grey, sheet: Mask, written: Mask) -> Mask:
    """What reaches onto the paper from outside, such as a thumb or a pen."""
    dark = (coarse < INK * cv2.morphologyEx(coarse, cv2.MORPH_CLOSE, WIDEST_INTRUDER)).view(np.uint8) * sheet
    count, things = cv2.connectedComponents(dark)
    from_outside = np.bincount(things[sheet > cv2.erode(sheet, EDGE[:3, :3])], minlength=count) > 0
    on_writing = np.bincount(things[cv2.erode(dark, EDGE[:3, :3]) * written > 0], minlength=count) > 2
    return cv2.dilate(dark * (from_outside > on_writing)[things], EDGE[:5, :5])


def _paper_only(grey: Grey, step: int, coarse: Grey, sheet: Mask) -> Grey:
    """The corners beside a turned sheet are painted like the paper next to them: a wedge would read as ink."""
    sheet = sheet.view(np.uint8)
    left, top, width, height = cv2.boundingRect(sheet)
    paper = grey[top * step : (top + height) * step, left * step : (left + width) * step]
    coarse, sheet = (each[top : top + height, left : left + width] for each in (coarse, sheet))
    nearest: Integers = cv2.distanceTransformWithLabels(1 - sheet, cv2.DIST_L2, 3, labelType=cv2.DIST_LABEL_PIXEL)[1]
    paint = rescale(coarse[sheet > 0][nearest - 1], paper.shape[::-1])
    return cv2.copyTo(paper, rescale(sheet, paper.shape[::-1]), paint)
