"""Take a form's print from under the writing: its rules and boxes, and its labels."""

from dataclasses import dataclass, field

import cv2
import numpy as np

from inkgate.arrays import Darkness, Floats, Integers, Mask
from inkgate.imaging import quality
from inkgate.imaging.erase import erase_rules
from inkgate.imaging.isolate import WORD_GAP
from inkgate.imaging.labels import find_labels
from inkgate.imaging.line import Line
from inkgate.imaging.marks import Marks, find_marks
from inkgate.imaging.resize import crop
from inkgate.imaging.rules import Rules, find_rules

DUST_REACH = np.ones((9, 17), np.uint8)  # seen from afar, a label's dots are too small to be marks


@dataclass(frozen=True)
class Form:
    rules: Rules = field(default_factory=Rules)
    labels: Mask | None = None

    def doubtful(self, box: Integers) -> "Form":
        """What may, closer up, turn out to be part of the signature in this box."""
        return Form(self.rules.doubtful(box), None if self.labels is None else _words_beside(self.labels, box))

    def __add__(self, other: "Form") -> "Form":
        masks = [each.labels for each in (self, other) if each.labels is not None]
        return Form(self.rules + other.rules, np.maximum.reduce(masks) if masks else None)

    def __sub__(self, other: "Form") -> "Form":
        labels = self.labels if self.labels is None or other.labels is None else self.labels - other.labels
        return Form(self.rules - other.rules, labels)

    def corners(self) -> Floats:
        """(points, 2): x, y. All of it lies between them."""
        if self.labels is None or not self.labels.any():
            return self.rules.ends()
        left, top, width, height = cv2.boundingRect(self.labels)
        return np.vstack([self.rules.ends(), (left, top), (left + width, top + height)])

    def erased_from(self, page: Darkness, floor: int) -> Darkness:
        return _erase_labels(erase_rules(page, self.rules, floor), self.labels)

    def closer(self, box: Integers, zoom: int) -> "Form":
        """The same print in an enlarged view of this box."""
        labels = None if self.labels is None else crop(self.labels, box).repeat(zoom, axis=0).repeat(zoom, axis=1)
        return Form(self.rules.closer(box[0], box[1], zoom), labels)


def remove_form(page: Darkness, marks: Marks, floor: int) -> tuple[Darkness, Marks, Form]:
    """The page without print, the marks that are left on it, and the print that was found."""
    page, marks, rules = remove_rules(page, floor, marks)
    printed = find_labels(quality.require_writing(marks), page)
    if not printed.any():
        return page, marks, Form(rules)
    whole = np.array([0, 0, *page.shape[::-1]])
    labels = cv2.subtract(cv2.dilate(marks.only(printed).cover(whole), DUST_REACH), marks.only(~printed).cover(whole))
    # Beside a label, a rule looked too short to be one.
    page, marks, short_rules = remove_rules(_erase_labels(page, labels), floor)
    return page, quality.require_writing(marks), Form(rules + short_rules, labels)


def remove_rules(page: Darkness, floor: int, marks: Marks | None = None) -> tuple[Darkness, Marks, Rules]:
    """`marks` are the page's, if they have been found already."""
    marks = find_marks(page, floor) if marks is None else marks
    if rules := _without_serifs(find_rules(page, marks, floor), marks, page):
        page = erase_rules(page, rules, floor)
        marks = find_marks(page, floor)
    return page, marks, rules


def _without_serifs(rules: Rules, marks: Marks, page: Darkness) -> Rules:
    """A label's feet line up like a dashed rule, and without them it would no longer be known as print."""
    if not rules.level or len(marks) > quality.MOST_MARKS:
        return rules
    letters = marks.boxes[find_labels(marks, page)]

    def is_feet(rule: Line) -> bool:
        return 2 * sum(box[2] - box[0] for box in letters if rule.meets(box)) > rule.length

    return rules - Rules(list(filter(is_feet, rules.level)))


def _words_beside(labels: Mask, box: Integers) -> Mask:
    """The labels on this box's line and near its height. From afar, a small, even hand looks printed."""
    _, numbers, sizes, _ = cv2.connectedComponentsWithStats(labels)
    left, top, width, height, _ = sizes.T
    tall, middle = box[3] - box[1], top + height / 2
    near = np.maximum(left - box[2], box[0] - left - width) < WORD_GAP * tall
    beside = near & (box[1] < middle) & (middle < box[3]) & (height > tall / 3)
    return labels * beside[numbers]


def _erase_labels(page: Darkness, labels: Mask | None) -> Darkness:
    return page if labels is None else cv2.multiply(page, 1 - labels)
