"""The thresholds of a level, which depend on how many references a signer has."""

from dataclasses import dataclass

import numpy as np


@dataclass(frozen=True)
class Thresholds:
    accept: float
    reject: float


@dataclass(frozen=True)
class Level:
    """Thresholds calibrated at a few counts of references; counts in between are interpolated."""

    references: list[int]
    accept: list[float]
    reject: list[float]

    def thresholds(self, references: int) -> Thresholds:
        return Thresholds(*(float(np.interp(references, self.references, at)) for at in (self.accept, self.reject)))
