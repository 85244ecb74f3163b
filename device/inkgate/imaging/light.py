"""Take the paper's tone and the lighting out of a picture."""

import cv2
import numpy as np

from inkgate.arrays import Darkness, Grey, Mask
from inkgate.imaging.resize import rescale

CELL = 4  # pixels; light changes slowly, so it is estimated on a coarse grid
WIDEST_STROKE = np.ones((11, 11), np.uint8)  # cells; anything dark and wider is shadow or desk
RIM = 3  # cells; any more would take a stroke along the edge of a tight crop for shadow


def wipe(picture: Grey, widest: Mask, rim: int) -> Grey:
    """Without what is dark and narrow. Shadow or desk along the edge is widened by `rim`, and so outlasts that."""
    widened = cv2.copyMakeBorder(picture, rim, rim, rim, rim, cv2.BORDER_REPLICATE)
    return cv2.morphologyEx(widened, cv2.MORPH_CLOSE, widest)[rim:-rim, rim:-rim]


def bare_paper(grey: Grey) -> Grey:
    """Estimate the picture as it would be with nothing written on it."""
    height, width = grey.shape
    coarse = rescale(grey, (max(width // CELL, 1), max(height // CELL, 1)))
    paper = wipe(cv2.medianBlur(coarse, 3), WIDEST_STROKE, RIM)
    # Erring dark by a cell keeps a shadow's edge from reading as a stroke.
    return rescale(cv2.erode(paper, np.ones((3, 3), np.uint8)), (width, height))


def even_light(grey: Grey) -> Darkness:
    """Give each pixel as the share of the light on it that it absorbs, from 0 to 255."""
    paper = bare_paper(grey)
    # Dividing by a dark desk would blow its grain up into ink.
    light = np.maximum(paper, np.full_like(paper, max(paper.max() // 2, 32)))
    return cv2.divide(cv2.subtract(paper, grey), light, scale=255.001)  # halves round up on any processor
