"""A rubber stamp that overlaps a signature."""

import cv2
import numpy as np

from inkgate.arrays import Grey, Integers
from inkgate_lab.variants import paper_tone

SIDE = 400  # pixels, as it is drawn


def stamped(greys: list[Grey], seed: int) -> list[Grey]:
    """One stamp on each, never quite in the same place, and up to twice as wide as a squarish signature."""
    dice = np.random.default_rng(seed)
    down, across = _ink(greys[0]).std(axis=0)
    radius, aside = int(dice.uniform(0.8, 2.2) * (down * across) ** 0.5) + 8, dice.uniform(0.8, 1.7) * across
    stamp = cv2.resize(_design(dice), (2 * radius, 2 * radius), interpolation=cv2.INTER_AREA)
    pages = []
    for grey in greys:
        page = np.pad(grey, 2 * radius, constant_values=paper_tone(grey))
        view = cv2.getRotationMatrix2D((radius, radius), dice.normal(0, 3), 1)
        view[:, 2] += dice.normal((aside, 0), 0.2 * radius) + _ink(page).mean(axis=0)[::-1] - radius
        pages.append((page * (1 - 0.7 / 255 * cv2.warpAffine(stamp, view, page.shape[::-1]))).astype(np.uint8))
    return pages


def _ink(grey: Grey) -> Integers:
    return np.argwhere(grey < (np.median(grey) + grey.min()) / 2 + 1)


def _design(dice: np.random.Generator) -> Grey:
    stamp, middle = np.zeros((SIDE, SIDE), np.uint8), (SIDE // 2, SIDE // 2)
    height = int(dice.integers(120, 195))
    for inset in (0, 35)[: dice.integers(1, 3)]:
        cv2.ellipse(stamp, middle, (195 - inset, height - inset), 0, 0, 360, (255,), 6, cv2.LINE_AA)
    word = str(dice.choice(["PAID", "SEEN", "BANK", "2041"]))
    return cv2.putText(stamp, word, (90, 228), cv2.FONT_HERSHEY_SIMPLEX, 2.8, (255,), 7, cv2.LINE_AA)
