"""Notice print that no other stage knows, such as a logo or an oval frame, by a whole mark's coming back unchanged.

No hand repeats a mark exactly. Left among the references, such print would count as likeness.
"""

from collections.abc import Sequence

import cv2
import numpy as np

from inkgate.arrays import Floats, Mask

SMALLEST_RADIUS = 10  # pixels at the standard size
STRAIGHT = 0.25  # breadth over length; strokes any straighter are alike in every hand
QUANTILES = np.linspace(0.05, 0.95, 10)
UNCHANGED = 0.015  # print comes back within 0.007; of 351 writers, the steadiest within 0.023


def mark_shapes(centreline: Mask) -> Floats:
    """For each connected mark, a few numbers that depend on neither its size nor its angle."""
    count, labels = cv2.connectedComponents(centreline)
    pixels = np.argwhere(labels)
    owners = labels[labels > 0]
    shapes = []
    for label in range(1, count):
        points = pixels[owners == label] - pixels[owners == label].mean(axis=0)
        breadth, length = np.sqrt(np.linalg.eigvalsh(points.T @ points / len(points)).clip(0))
        radius = np.hypot(breadth, length)
        if radius >= SMALLEST_RADIUS and breadth >= STRAIGHT * length:
            radii = np.quantile(np.hypot(*points.T), QUANTILES) / radius
            shapes.append([*radii, breadth / length, np.log(len(points) / radius) / 2])
    return np.array(shapes).reshape(-1, len(QUANTILES) + 2)


def share_an_emblem(samples: Sequence[Floats]) -> bool:
    """Whether one of the first sample's `mark_shapes` is in all the others too."""
    first, *others = samples
    in_each = [(np.abs(first[:, None] - other).max(axis=2) < UNCHANGED).any(axis=1) for other in others]
    return bool(np.all(in_each, axis=0).any())
