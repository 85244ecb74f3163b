"""Split the ink into connected marks."""

from dataclasses import dataclass, replace

import cv2
import numpy as np

from inkgate.arrays import Darkness, Flags, Integers, Mask
from inkgate.imaging.binarise import above, smooth

SMALLEST_MARK = 14  # pixels; less is dust


@dataclass(frozen=True)
class Marks:
    outlines: list[Integers]  # each (points, 1, 2), as OpenCV draws them
    boxes: Integers  # (marks, 4): left, top, right, bottom
    lengths: Integers  # half the outline: about the length of a stroke, in pixels

    def __len__(self) -> int:
        return len(self.outlines)

    def only(self, chosen: Flags) -> "Marks":
        outlines = [self.outlines[index] for index in np.flatnonzero(chosen)]
        return replace(self, outlines=outlines, boxes=self.boxes[chosen], lengths=self.lengths[chosen])

    def bounds(self) -> Integers:
        return np.concatenate([self.boxes[:, :2].min(axis=0), self.boxes[:, 2:].max(axis=0)])

    def cover(self, window: Integers) -> Mask:
        """Where these marks lie within a box, with their soft edges."""
        left, top, right, bottom = map(int, window)
        mask = np.zeros((bottom - top, right - left), np.uint8)
        cv2.drawContours(mask, self.outlines, -1, (1,), cv2.FILLED, offset=(-left, -top))
        return cv2.dilate(mask, np.ones((3, 3), np.uint8))


def find_marks(page: Darkness, floor: int) -> Marks:
    outlines = cv2.findContours(above(smooth(page), floor), cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_NONE)[0]
    kept = [outline for outline in outlines if len(outline) >= SMALLEST_MARK]
    boxes = np.array([cv2.boundingRect(outline) for outline in kept], int).reshape(-1, 4)
    boxes[:, 2:] += boxes[:, :2]
    return Marks(kept, boxes, np.array([len(outline) // 2 for outline in kept], int))
