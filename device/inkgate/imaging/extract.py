"""The way from a picture to ink."""

from contextlib import suppress
from dataclasses import dataclass

import cv2
import numpy as np

from inkgate.arrays import Darkness, Grey, Mask
from inkgate.errors import UnjudgeableError
from inkgate.imaging import quality
from inkgate.imaging.binarise import binarise, ink_floor, smooth
from inkgate.imaging.desk import remove_desk
from inkgate.imaging.grain import grain_of
from inkgate.imaging.light import bare_paper, even_light
from inkgate.imaging.resize import crop, rescale, shrink, standard_size
from inkgate.imaging.sighting import LARGEST_VIEW, MARGIN, Watcher, find_signature, unwatched
from inkgate.imaging.thin import thin
from inkgate.imaging.trace import Ink, trace

ZOOMS = (0.88, 0.92, 0.96, 1.04, 1.08, 1.12)  # of the standard size


@dataclass(frozen=True)
class Reading:
    """A signature's ink, and what it takes to trace that again."""

    ink: Ink
    signature: Darkness
    floor: int
    grain: float

    def tracings(self) -> list[Ink]:
        """At several sizes, on each of which the pixels fall differently."""
        inks = [self.ink]
        for zoom in ZOOMS:
            with suppress(UnjudgeableError):  # a line of barely the least length
                inks.append(_retrace(standard_size(self.signature, zoom), self.floor, self.grain))
        return inks


def extract_ink(grey: Grey, watch: Watcher = unwatched) -> Ink:
    return read_signature(grey, watch).ink


def read_signature(grey: Grey, watch: Watcher = unwatched) -> Reading:
    """Reduce a picture of a signature to strokes that no longer depend on pen, paper or light.

    `watch` is shown each stage's result. Raises `UnjudgeableError` unless there is one clear signature.
    """
    found = find_signature(remove_desk(grey), watch)
    alone = found.alone(margin=1)
    sized = standard_size(alone)
    signature = smooth(sized)
    strokes, centreline = _strokes(signature, found.floor, watch)
    quality.require_strokes(signature, strokes, centreline)
    ink = trace(centreline, signature)
    if grain := grain_of(ink):
        ink = _retrace(sized, found.floor, grain, watch)
    return Reading(ink, alone, found.floor, grain)


def _retrace(sized: Darkness, floor: int, grain: float, watch: Watcher = unwatched) -> Ink:
    signature = cv2.GaussianBlur(sized, (0, 0), grain) if grain else smooth(sized)
    _, centreline = _strokes(signature, floor, watch)
    quality.require_length(centreline)
    return trace(centreline, signature)


def _strokes(signature: Darkness, floor: int, watch: Watcher) -> tuple[Mask, Mask]:
    watch("crop", signature)
    strokes = binarise(signature, floor)
    watch("binarise", strokes)
    centreline = thin(strokes)
    watch("thin", centreline)
    return strokes, centreline


def cut_out(grey: Grey) -> Grey:
    """The signature at the picture's full resolution, with the print around it painted over."""
    found = find_signature(remove_desk(grey))
    box = found.box(MARGIN)
    original = crop(found.picture, box * found.factor)
    view, _ = shrink(found.picture, LARGEST_VIEW)
    lit = even_light(view)
    # The sighting's floor may have been raised above dirt, which must go too.
    removed = cv2.subtract(crop(lit, box), found.alone(MARGIN)) > min(ink_floor(lit), found.floor)
    removed = cv2.dilate(removed.view(np.uint8), np.ones((3, 3), np.uint8)) > (found.alone(MARGIN) > found.floor)
    size = original.shape[::-1]
    paper = rescale(crop(bare_paper(view), box), size)
    return np.where(rescale(removed.view(np.uint8), size), paper, original)
