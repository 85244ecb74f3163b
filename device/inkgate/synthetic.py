"""Synthetic signatures, for the demo, the benchmark and the tests. No figure of accuracy rests on them."""

from dataclasses import dataclass

import cv2
import numpy as np

from inkgate.arrays import Floats, Grey

PAGE = (300, 720)  # pixels: 25 by 61 mm at 300 dpi
POINTS_PER_SPAN = 14
SUBPIXEL_BITS = 4


@dataclass(frozen=True)
class SyntheticSigner:
    """A made-up hand. The same seed and attempt always give the same picture."""

    seed: int

    def sign(self, attempt: int) -> Grey:
        return self._write(np.random.default_rng([self.seed, attempt, 1]), slip=0.085, tremor=0)

    def forge(self, attempt: int) -> Grey:
        """The same letters by another hand: further off in shape, and shaky from drawing slowly."""
        return self._write(np.random.default_rng([self.seed, attempt, 2]), slip=0.36, tremor=0.05)

    def _write(self, rng: np.random.Generator, slip: float, tremor: float) -> Grey:
        strokes = []
        for targets in _habit(np.random.default_rng(self.seed)):
            drift = _blur(rng.normal(0, 2 * slip, targets.shape), 2)
            path = _spline(targets + drift + rng.normal(0, slip, targets.shape))
            strokes.append(path + _blur(rng.normal(0, 2 * tremor, path.shape), 1.2))
        low, high = np.vstack(strokes).min(axis=0), np.vstack(strokes).max(axis=0)
        size = np.array(PAGE[::-1])
        scale = rng.uniform(0.74, 0.86) * (size / (high - low)).min()
        page = np.full(PAGE, 246, np.uint8)
        for stroke in strokes:
            pixels = np.rint(((stroke - (low + high) / 2) * scale + size / 2) * 2**SUBPIXEL_BITS).astype(np.int32)
            cv2.polylines(page, [pixels], False, (int(rng.integers(40, 70)),), 2, cv2.LINE_AA, SUBPIXEL_BITS)
        grain = rng.normal(0, 1.5, PAGE)
        return np.asarray(cv2.GaussianBlur(page, (0, 0), 0.7) + grain).clip(0, 255).astype(np.uint8)


def _habit(rng: np.random.Generator) -> list[Floats]:
    """The points that a signer's pen aims at, for each of two words, in units of a small letter's height."""
    words, x = [], 0.0
    for _ in range(2):
        capital = rng.uniform((x, -3.2), (x + 2.4, 0.7), (5, 2))
        targets, x = capital.tolist(), x + 2
        for _ in range(rng.integers(5, 8)):
            height = rng.choice([-1, -1.2, -0.8, -2.6, 1.9])
            loop = rng.uniform(-0.15, 0.5)
            targets += [[x + loop + 0.4, 0.8 * height], [x + 0.4 - loop, height], [x + 0.6, 0.3]]
            x += rng.uniform(0.9, 1.5)
        words.append(np.array([*targets, (x + 0.6, rng.uniform(-1, 0.5))]))
        x += 1.2
    slant = np.array([[1, rng.uniform(-0.12, 0.03)], [rng.uniform(-0.5, 0.1), 1]])
    return [word @ slant for word in words]


def _spline(targets: Floats) -> Floats:
    straight = cv2.resize(targets, (2, POINTS_PER_SPAN * len(targets)))
    return _blur(straight, POINTS_PER_SPAN / 4)


def _blur(path: Floats, sigma: float) -> Floats:
    return cv2.GaussianBlur(path, (1, 0), 0.1, sigmaY=sigma, borderType=cv2.BORDER_REPLICATE)
