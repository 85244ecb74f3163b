"""The way from a picture to ink."""

import cv2
import numpy as np

from inkgate.arrays import Darkness, Grey, Mask
from inkgate.imaging import quality
from inkgate.imaging.binarise import binarise, ink_floor, smooth
from inkgate.imaging.desk import remove_desk
from inkgate.imaging.grain import grain_of
from inkgate.imaging.light import bare_paper, even_light
from inkgate.imaging.resize import crop, rescale, shrink, standard_size
from inkgate.imaging.sighting import LARGEST_VIEW, MARGIN, Watcher, find_signature, unwatched
from inkgate.imaging.thin import thin
from inkgate.imaging.trace import Ink, trace


def extract_ink(grey: Grey, watch: Watcher = unwatched) -> Ink:
    """Reduce a picture of a signature to strokes that no longer depend on pen, paper or light.

    `watch` is shown each stage's result. Raises `UnjudgeableError` unless there is one clear signature.
    """
    found = find_signature(remove_desk(grey), watch)
    sized = standard_size(found.alone(margin=1))
    signature = smooth(sized)
    strokes, centreline = _strokes(signature, found.floor, watch)
    quality.require_strokes(signature, strokes, centreline)
    ink = trace(centreline, signature)
    if not (grain := grain_of(ink)):
        return ink
    signature = cv2.GaussianBlur(sized, (0, 0), grain)
    strokes, centreline = _strokes(signature, found.floor, watch)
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
