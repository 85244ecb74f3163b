"""Refuse pictures that cannot be judged, in words that a clerk can act on."""

import cv2

from inkgate.arrays import Darkness, Integers, Mask
from inkgate.errors import UnjudgeableError
from inkgate.imaging.marks import Marks

MOST_MARKS = 1500
SMALLEST_SIGNATURE = 48  # pixels along its longer side
SHORTEST_CENTRELINE = 200  # pixels at the standard size
BLANK = "No signature can be seen. Sign again, in good light, with a darker pen."


def require_writing(marks: Marks) -> Marks:
    if not len(marks):
        raise UnjudgeableError(BLANK)
    if len(marks) > MOST_MARKS:
        raise UnjudgeableError("The picture is full of noise or print. Show only the signature, in good light.")
    return marks


def require_size(box: Integers) -> None:
    if (box[2:] - box[:2]).max() < SMALLEST_SIGNATURE:
        raise UnjudgeableError("The mark is too small to judge. Sign in full, or take the picture closer.")


def require_strokes(signature: Darkness, strokes: Mask, centreline: Mask) -> None:
    if cv2.countNonZero(centreline) < SHORTEST_CENTRELINE:
        raise UnjudgeableError(BLANK)
