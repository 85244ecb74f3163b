"""The writing on a sheet: all of it, or only what it has gained."""

from dataclasses import dataclass

import cv2
import numpy as np

from inkgate.arrays import Darkness, Grey, Mask
from inkgate.counter.sheet import Sheet
from inkgate.counter.shift import Shift
from inkgate.counter.unprint import NEIGHBOURS, remove_print
from inkgate.imaging.form import remove_rules
from inkgate.imaging.marks import Marks, find_marks
from inkgate.imaging.resize import crop, widen

# Shares of the zone's longer side.
LEAST_INK = 0.1  # the length of all strokes; less is a dot or a false start
TALLER_THAN_PRINT, LONGER_THAN_A_LETTER = 0.03, 0.08
MARGIN = 24  # pixels of paper kept around the writing


@dataclass(frozen=True)
class Writing:
    sheet: Sheet
    darkness: Darkness
    marks: Marks

    @property
    def is_slight(self) -> bool:
        return bool(self.marks.lengths.sum() < LEAST_INK * max(self.darkness.shape))

    @property
    def is_by_hand(self) -> bool:
        """Whether some mark is larger than a form's letters."""
        size, heights = max(self.darkness.shape), self.marks.boxes[:, 3] - self.marks.boxes[:, 1]
        return bool(((heights > TALLER_THAN_PRINT * size) & (self.marks.lengths > LONGER_THAN_A_LETTER * size)).any())

    @property
    def is_cut_off(self) -> bool:
        """Whether a stroke runs out of the zone or off the paper."""
        within = cv2.erode(self.sheet.paper, NEIGHBOURS, iterations=2, borderValue=(0,))
        strokes = self.marks.indices[self.marks.lengths >= 0.2 * self.marks.lengths.max(initial=0)]
        return not all(_on(within, self.marks.outlines[index]).all() for index in strokes)

    def picture(self) -> Grey:
        """On white paper, cropped."""
        if not len(self.marks):
            return 255 - self.darkness
        return 255 - crop(self.darkness, widen(self.marks.bounds(), MARGIN, self.darkness.shape))


def all_writing(sheet: Sheet) -> Writing:
    page, marks, _ = remove_rules(sheet.darkness, sheet.floor)
    return Writing(sheet, page, marks)


def without_rules(writing: Writing) -> Writing:
    page, marks, rules = remove_rules(writing.darkness, writing.sheet.floor)
    return Writing(writing.sheet, page, marks) if rules else writing


def fresh_writing(before: Sheet, after: Sheet, shift: Shift) -> Writing:
    page = remove_print(after.darkness, shift.carry(before.darkness), after.floor)
    # The shift brings into view a strip that was never seen, with print of its own.
    marks = find_marks(page, after.floor)
    seen = cv2.erode(shift.carry(before.paper, cv2.BORDER_CONSTANT), NEIGHBOURS, iterations=3)
    marks = marks.only(np.array([_on(seen, marks.outlines[index]).mean() > 0.5 for index in marks.indices], bool))
    kept = marks.cover(np.array([0, 0, *page.shape[::-1]])) | (seen > cv2.dilate(marks.ink, NEIGHBOURS))
    return Writing(after, page * kept, marks)


def _on(mask: Mask, outline: Mask) -> Mask:
    return mask[outline[:, 0, 1], outline[:, 0, 0]]
