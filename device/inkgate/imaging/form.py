"""Take a form's print from under the writing: its rules and boxes, and its labels."""

from dataclasses import dataclass, field

import cv2
import numpy as np

from inkgate.arrays import Darkness, Integers, Mask
from inkgate.imaging import quality
from inkgate.imaging.erase import erase_rules
from inkgate.imaging.labels import find_labels
from inkgate.imaging.marks import Marks, find_marks
from inkgate.imaging.resize import crop
from inkgate.imaging.rules import Rules, find_rules

DUST_REACH = np.ones((9, 17), np.uint8)  # seen from afar, a label's dots are too small to be marks


@dataclass(frozen=True)
class Form:
    rules: Rules = field(default_factory=Rules)
    labels: Mask | None = None

    def closer(self, box: Integers, zoom: int) -> "Form":
        """The same print in an enlarged view of this box."""
        labels = None if self.labels is None else crop(self.labels, box).repeat(zoom, axis=0).repeat(zoom, axis=1)
        return Form(self.rules.closer(box[0], box[1], zoom), labels)


def remove_form(page: Darkness, floor: int, known: Form) -> tuple[Darkness, Marks, Form]:
    """The page without print, the marks that are left on it, and the print that was found."""
    page = _erase_labels(erase_rules(page, known.rules, floor), known.labels)
    page, marks, rules = remove_rules(page, floor)
    printed = find_labels(quality.require_writing(marks), page)
    if not printed.any():
        return page, marks, Form(rules)
    whole = np.array([0, 0, *page.shape[::-1]])
    labels = cv2.subtract(cv2.dilate(marks.only(printed).cover(whole), DUST_REACH), marks.only(~printed).cover(whole))
    # Beside a label, a rule looked too short to be one.
    page, marks, short_rules = remove_rules(_erase_labels(page, labels), floor)
    return page, quality.require_writing(marks), Form(rules + short_rules, labels)


def remove_rules(page: Darkness, floor: int) -> tuple[Darkness, Marks, Rules]:
    marks = find_marks(page, floor)
    if rules := find_rules(page, marks.ink, floor):
        page = erase_rules(page, rules, floor)
        marks = find_marks(page, floor)
    return page, marks, rules


def _erase_labels(page: Darkness, labels: Mask | None) -> Darkness:
    return page if labels is None else cv2.multiply(page, 1 - labels)
