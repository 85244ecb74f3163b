"""Notice print that touches the writing, such as a stamp, by a part of the line coming back exactly.

Left among the references it would count as likeness, and let through anyone who has the same stamp or form.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import cv2
import numpy as np

from inkgate.arrays import Floats, Grey, Mask
from inkgate.matching.overlay import RIGID, flatness, settling

PATCH = 25  # pixels at the standard size, around a point, that tell it from others
SOUGHT, AMONG = 6, 2  # every so many points of one line are looked for among every so many of another
REACHES = (6, 4, 3, 2, 1.5, 1.5)  # pixels; see `settling`
EXACT, NEAR = 0.4, 1.2  # pixels
PRINTED, FEWEST = 0.08, 18  # of the line, and of its points, exactly on the others. Fewer can be so by chance
SHARP = 0.3  # of what is near them. Even the steadiest hand is more often near than exact
STRAIGHT = 8  # length over breadth; strokes any straighter are alike in every hand


@dataclass(frozen=True)
class Tracing:
    centreline: Mask
    points: Floats  # along it


def share_a_stamp(samples: Sequence[Tracing]) -> bool:
    """Whether much of the first sample lies exactly on the next two, or on three of the next four."""
    first, *others = samples[: 5 if len(samples) >= 5 else 3]  # two of three agree too often by chance
    points, looks = _looks(first, SOUGHT)
    needed, found = max(len(others) - 1, 2), []
    for tried, other in enumerate(others, 1):
        gaps = _gaps(points, looks, other)
        if np.mean(gaps < EXACT) >= PRINTED:
            found.append(gaps)
        if tried - len(found) > len(others) - needed:
            return False
    gaps = np.sort(found, axis=0)[needed - 1]
    exact = gaps < EXACT
    enough = max(PRINTED * len(gaps), FEWEST, SHARP * np.count_nonzero(gaps < NEAR))
    return bool(exact.sum() >= enough) and flatness(points[exact]) < STRAIGHT


def _gaps(points: Floats, looks: Grey, other: Tracing) -> Floats:
    """How far each point lies from the other's line, once as many as can are laid on it."""
    places, theirs = _looks(other, AMONG)
    matches = cv2.BFMatcher(cv2.NORM_HAMMING).match(looks, theirs)
    guess = cv2.estimateAffinePartial2D(points, places[[match.trainIdx for match in matches]], maxIters=300)[0]
    if guess is None or not 0.5 < np.hypot(*guess[0, :2]) < 2:
        return np.full(len(points), np.inf)
    *_, (_, gaps) = settling(cv2.transform(points[None], guess)[0], other.points, REACHES, RIGID)
    return gaps


def _looks(sample: Tracing, every: int) -> tuple[Floats, Grey]:
    """Points, and an upright ORB descriptor (Rublee and others, 2011) of the line around each."""
    marks = [cv2.KeyPoint(x, y, PATCH, 0) for x, y in sample.points[::every].tolist()]
    orb = cv2.ORB.create(nlevels=1, edgeThreshold=0, patchSize=PATCH)
    kept, looks = orb.compute(cv2.GaussianBlur(sample.centreline * 255, (0, 0), 1.3), marks)
    return np.asarray(cv2.KeyPoint.convert(kept)), looks
