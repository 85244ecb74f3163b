"""Make new signatures out of old ones, by bending them and by splicing two."""

from dataclasses import dataclass

import numpy as np

from inkgate.arrays import Floats
from inkgate.features.canvas import level
from inkgate.imaging.trace import Ink


@dataclass(frozen=True)
class Warp:
    """A linear map after a few gentle waves."""

    linear: Floats
    frequencies: Floats
    phases: Floats
    amplitudes: Floats

    @classmethod
    def random(cls, rng: np.random.Generator, turn: float, shear: float, stretch: float, wave: float) -> "Warp":
        angle = rng.normal(0, turn)
        rotation = np.array([[np.cos(angle), -np.sin(angle)], [np.sin(angle), np.cos(angle)]])
        linear = rotation @ [[np.exp(rng.normal(0, stretch)), rng.normal(0, shear)], [0, 1]]
        parts = linear, rng.normal(0, 1.2, (4, 2)), rng.uniform(0, 2 * np.pi, (4, 1)), rng.normal(0, wave, (2, 4))
        return cls(*(part.astype(np.float32) for part in parts))

    def __call__(self, ink: Ink) -> Ink:
        points, steps = ink.points.T - ink.points.T.mean(axis=1, keepdims=True), ink.steps.T
        size = np.sqrt(np.square(points).mean(axis=1)) + 1
        frequencies, amplitudes = self.frequencies / size, self.amplitudes * size[:, None]
        phase = frequencies @ points + self.phases
        points, steps = (
            points + amplitudes @ np.sin(phase),
            steps + amplitudes @ (np.cos(phase) * (frequencies @ steps)),
        )
        # In a mirror the walk would go round its loops the other way, as no real one does.
        way = 1 if self.linear[0, 0] * self.linear[1, 1] > self.linear[0, 1] * self.linear[1, 0] else -1
        return Ink((self.linear @ points).T[::way], way * (self.linear @ steps).T[::way], ink.qualities[::way])


def splice(left: Ink, right: Ink, cut: float) -> Ink:
    """The start of one signature and the end of another. They meet `cut` deviations from their middles."""
    left, right = level(left), level(right)
    left_size, right_size = (ink.points.T.std(axis=1) + 1 for ink in (left, right))
    start, end = left.points[:, 0] <= cut * left_size[0], right.points[:, 0] >= cut * right_size[0]
    scale = left_size / right_size
    return Ink(
        np.vstack([left.points[start], right.points[end] * scale]),
        np.vstack([left.steps[start], right.steps[end] * scale]),
        np.vstack([left.qualities[start], right.qualities[end]]),
    )
