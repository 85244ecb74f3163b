"""A fitted principal component analysis, as the device applies it."""

from dataclasses import dataclass

from inkgate.arrays import Floats


@dataclass(frozen=True)
class Projection:
    mean: Floats  # (inputs,)
    axes: Floats  # (inputs, components)

    def __call__(self, rows: Floats) -> Floats:
        return (rows - self.mean) @ self.axes
