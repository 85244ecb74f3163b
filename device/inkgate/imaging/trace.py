"""Walk along the centre line, and note at every few pixels what the pen did there."""

from dataclasses import dataclass

import cv2
import numpy as np

from inkgate.arrays import Darkness, Floats, Mask

STRIDE = 3  # pixels between samples
FINE, MEDIUM, COARSE = 1.5, 3.0, 6.0  # pixels; deviations of the smoothing along a stroke
RUN_UP = 15  # pixels that the widest smoothing looks ahead and back
QUALITIES = ("weight", "swell", "curl", "tremor", "cusp")


@dataclass(frozen=True)
class Ink:
    """A signature as samples along its centre line, in pixels of the standard size.

    The walk goes out and back, so each stroke is sampled from both sides.
    """

    points: Floats  # (samples, 2): x, y
    steps: Floats  # (samples, 2): the direction of the stroke, as long as the stretch that is sampled
    qualities: Floats  # (samples, QUALITIES), each of the order of 1


def trace(centreline: Mask, signature: Darkness) -> Ink:
    loops = cv2.findContours(centreline, cv2.RETR_LIST, cv2.CHAIN_APPROX_NONE)[0]
    lengths = np.array([len(loop) for loop in loops])
    # Each loop gets a run-up at both ends, so that one filter can smooth them all.
    padded = lengths + 2 * RUN_UP
    place = np.arange(padded.sum()) - np.repeat(padded.cumsum() - padded + RUN_UP, padded)
    length = np.repeat(lengths, padded)
    pixels = np.concatenate(loops)[np.repeat(lengths.cumsum() - lengths, padded) + place % length, 0]
    samples = np.flatnonzero((place >= 0) & (place < length) & (place % STRIDE == 0))

    # Blurred darkness counts a stroke's width and depth alike.
    ink_laid = cv2.blur(signature, (7, 7))[pixels[:, 1], pixels[:, 0]]
    path = np.array([pixels[:, 0], pixels[:, 1], np.log(ink_laid + np.float32(4))], np.float32)
    fine, medium, coarse = (
        cv2.GaussianBlur(path, (2 * int(2.5 * sigma) + 1, 1), sigma) for sigma in (FINE, MEDIUM, COARSE)
    )
    steps = (fine.take(samples + 1, axis=1) - fine.take(samples - 1, axis=1))[:2] / 2
    sweep = (medium.take(samples + 1, axis=1) - medium.take(samples - 1, axis=1)) / 2
    fine, medium, coarse = (smoothed.take(samples, axis=1) for smoothed in (fine, medium, coarse))

    speed = np.hypot(*sweep[:2]) + 1e-3
    bend, ripple = (
        (offset[0] * sweep[1] - offset[1] * sweep[0]) / speed for offset in (coarse - medium, medium - fine)
    )
    weight = fine[2] - np.partition(fine[2], len(samples) // 2)[len(samples) // 2]
    qualities = [
        2 * weight.clip(-1, 1),  # against this pen's usual weight
        20 * np.abs(sweep[2]).clip(0, 0.15),
        np.abs(bend),
        6 * np.abs(ripple - bend / 4).clip(0, 0.5),  # an even arc ripples by a quarter of its bend
        4 * (1 - speed).clip(0, 1),  # smoothing stalls where the walk turns back: ends and corners
    ]
    return Ink(fine[:2].T.copy(), STRIDE * steps.T, np.stack(qualities, axis=1))
