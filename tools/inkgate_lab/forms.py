"""Printed forms to lay under signatures, to check that shared print never counts as likeness."""

import cv2
import numpy as np

from inkgate.arrays import Floats

LABELS = ("Signature:", "Sign here", "Customer's signature", "AUTHORISED SIGNATORY", "Account holder")


def on_form(ink: Floats, design: int) -> Floats:
    """Lay ink (0 to 1) on the form that `design` seeds: a box or a line or both, and often a label."""
    rng = np.random.default_rng(design)
    left, top, right, bottom = _bounds(ink)
    around = rng.integers(50, 90)
    page = np.pad(ink[top:bottom, left:right], around)
    height, width = page.shape
    form = np.zeros(page.shape, np.uint8)
    thickness, inset = int(rng.integers(1, 5)), int(rng.integers(2, 20))
    boxed, lined = [(True, False), (False, True), (True, True)][rng.integers(3)]
    if boxed:
        cv2.rectangle(form, (inset, inset), (width - inset, height - inset), (255,), thickness)
    if lined:
        y = int(around + (bottom - top) * rng.uniform(0.7, 1.02))
        cv2.line(form, (inset + 15, y), (width - inset - 15, y), (255,), thickness)
    if rng.random() < 0.7:
        corner = (inset + 14, int(height - inset - 12 if rng.random() < 0.5 else inset + 28))
        label = LABELS[rng.integers(len(LABELS))]
        cv2.putText(form, label, corner, cv2.FONT_HERSHEY_SIMPLEX, rng.uniform(0.6, 0.85), (255,), 2, cv2.LINE_AA)
    return np.maximum(page, form * np.float32(rng.uniform(0.5, 0.9) / 255))


def _bounds(ink: Floats) -> tuple[int, int, int, int]:
    left, top, width, height = cv2.boundingRect((ink > 0.1).view(np.uint8))
    return left, top, left + max(width, 1), top + max(height, 1)
