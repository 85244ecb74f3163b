"""A printed line, and how to read the page along one."""

from dataclasses import dataclass
from typing import TypeVar

import numpy as np

from inkgate.arrays import Darkness, Floats, Integers

STEEPEST = 0.25  # slope; 14 degrees
SQUARE = 0.09  # slope up to which a line counts as square to the picture
THICKEST = 14  # pixels
REACH = THICKEST // 2 + 4
ACROSS = np.arange(-REACH, REACH + 1)

Places = TypeVar("Places", float, Floats)


@dataclass(frozen=True)
class Line:
    """The line y = offset + slope·x + bend·x², from x = start to stop. An upright one lives in the transpose."""

    offset: float
    slope: float
    start: int
    stop: int
    thickness: float
    bend: float = 0

    def y(self, x: Places) -> Places:
        return self.offset + self.slope * x + self.bend * x * x

    @property
    def length(self) -> int:
        return self.stop - self.start

    def meets(self, box: Integers) -> bool:
        start, stop = max(self.start, box[0]), min(self.stop, box[2])
        heights = self.y(start), self.y(stop)
        return bool(start <= stop and min(heights) <= box[3] and max(heights) >= box[1])

    def closer(self, left: int, top: int, zoom: int) -> "Line":
        middle = (zoom - 1) / 2  # where a pixel's centre lands
        slope = self.slope + 2 * self.bend * left
        offset = (self.y(left) - top) * zoom + middle * (1 - slope)
        start, stop = (self.start - left) * zoom, (self.stop - left) * zoom
        return Line(offset, slope, start, stop, self.thickness * zoom, self.bend / zoom)

    def strip(self, page: Darkness, x: Integers, across: Integers = ACROSS) -> tuple[Integers, Darkness]:
        """Its row in these columns, and the page at each distance across it."""
        centre = np.rint(self.y(x)).astype(int)
        rows = centre + across[:, None]
        return centre, page[rows.clip(0, len(page) - 1), x] * ((rows >= 0) & (rows < len(page)))


def fit_line(x: Floats, y: Floats) -> tuple[float, float, Floats]:
    """Least squares: offset, slope, and each point's distance from the line."""
    middle_x, middle_y = x.sum() / len(x), y.sum() / len(y)
    dx, dy = x - middle_x, y - middle_y
    slope = float(dx @ dy / (dx @ dx + 1e-6))
    return float(middle_y - slope * middle_x), slope, np.abs(dy - slope * dx)
