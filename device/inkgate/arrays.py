"""Names for the kinds of array that pass between stages, and their median."""

from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

# OpenCV's stubs promise no dtype, so the names carry it instead.
Grey: TypeAlias = NDArray[Any]  # uint8 (height, width); 0 is black
Colour: TypeAlias = NDArray[Any]  # uint8 (height, width, 3): blue, green, red
Darkness: TypeAlias = NDArray[Any]  # uint8 (height, width); 0 is bare paper, in any light
Mask: TypeAlias = NDArray[Any]  # uint8 (height, width); 1 is ink
Floats: TypeAlias = NDArray[Any]
Integers: TypeAlias = NDArray[Any]
Flags: TypeAlias = NDArray[Any]


def median(values: Floats) -> Floats:
    """Along the last axis. `np.median` loads `numpy.ma` on first use, and takes several times as long after."""
    count = values.shape[-1]
    ordered = np.sort(values)
    return (ordered[..., (count - 1) // 2] + ordered[..., count // 2]) / 2
