"""Split the ink into connected marks."""

from collections.abc import Sequence
from dataclasses import dataclass

import cv2
import numpy as np

from inkgate.arrays import Darkness, Flags, Integers, Mask
from inkgate.imaging.binarise import above, smooth
from inkgate.imaging.resize import crop

SHORTEST_MARK = 7  # pixels; less is dust


@dataclass(frozen=True)
class Marks:
    """Some of the marks on a page."""

    ink: Mask  # the whole page's
    outlines: Sequence[Integers]  # the whole page's, dust included
    indices: Integers  # which outlines are these marks'
    boxes: Integers  # (marks, 4): left, top, right, bottom
    lengths: Integers  # half the outline: about the length of a stroke, in pixels

    def __len__(self) -> int:
        return len(self.indices)

    def only(self, chosen: Flags) -> "Marks":
        return Marks(self.ink, self.outlines, self.indices[chosen], self.boxes[chosen], self.lengths[chosen])

    def without_pale(self, suspects: Flags, page: Darkness, share: float) -> "Marks":
        """Drop those of the suspects that stay under this share of the page's darkest ink."""
        if not suspects.any():
            return self
        pale, palest = suspects.copy(), share * page.max()
        pale[suspects] = [crop(page, box).max() < palest for box in self.boxes[suspects]]
        return self.only(~pale)

    def bounds(self) -> Integers:
        return np.concatenate([self.boxes[:, :2].min(axis=0), self.boxes[:, 2:].max(axis=0)])

    def area(self, mark: int) -> float:
        return cv2.contourArea(self.outlines[self.indices[mark]])

    def cover(self, window: Integers) -> Mask:
        """Where these marks lie within a box, with their soft edges."""
        left, top, right, bottom = window.tolist()
        mask = self.ink[top:bottom, left:right].copy()
        own = set(self.indices.tolist())
        others = [outline for index, outline in enumerate(self.outlines) if index not in own]
        cv2.drawContours(mask, others, -1, (0,), cv2.FILLED, offset=(-left, -top))
        return cv2.dilate(mask, np.ones((3, 3), np.uint8))


def find_marks(page: Darkness, floor: int) -> Marks:
    ink = above(smooth(page), floor)
    outlines = cv2.findContours(ink, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_NONE)[0]
    lengths = np.array([len(outline) // 2 for outline in outlines], int)
    indices = np.flatnonzero(lengths >= SHORTEST_MARK)
    boxes = np.array([cv2.boundingRect(outlines[index]) for index in indices.tolist()], np.int64).reshape(-1, 4)
    boxes[:, 2:] += boxes[:, :2]
    return Marks(ink, outlines, indices, boxes, lengths[indices])
