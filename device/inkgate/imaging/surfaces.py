"""Guess where a sheet of paper lies among a picture's even surfaces."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import cv2
import numpy as np

from inkgate.arrays import Grey, Integers, Mask
from inkgate.imaging.binarise import quantile

DEEPEST_SHADOW = 0.35  # of the paper's brightness
SHADINGS = (0.4, 0.25, 0.12)  # how far light may change over three samples; the paper's edge is a larger step
SMALLEST_PART, SMALLEST_SHEET, LARGEST_SHEET = 0.02, 0.08, 0.9  # of the picture
EDGE = np.ones((9, 9), np.uint8)  # samples


@dataclass(frozen=True)
class Texture:
    samples: Grey

    @cached_property
    def _grain(self) -> Grey:
        return cv2.absdiff(self.samples, cv2.medianBlur(self.samples, 11))

    def is_shadow(self, light: Mask, dark: Mask) -> bool:
        """Whether the dark part is as smooth as the paper, and so may be more of it."""
        if not dark.any():
            return True
        if quantile(self.samples[dark > 0], 0.5) < DEEPEST_SHADOW * quantile(self.samples[light > 0], 0.5):
            return False
        return _roughness(self._grain[dark > 0]) <= 1.3 * _roughness(self._grain[light > 0]) + 0.7


def _roughness(grain: Grey) -> float:
    """The roughest part may be writing. A quantile would not do: a dark desk's grain is only a level or two."""
    return float(np.minimum(grain, quantile(grain, 0.7)).mean())


def likely_sheets(bare: Grey, texture: Texture) -> Iterator[Mask]:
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
            if 0 < cv2.countNonZero(joined) < LARGEST_SHEET * bare.size and texture.is_shadow(masks[0], shaded):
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
