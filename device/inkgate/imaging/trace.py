"""Walk along the centre line, and note at every few pixels what the pen did there."""

from dataclasses import dataclass

import cv2
import numpy as np

from inkgate.arrays import Darkness, Floats, Integers, Mask, median

STRIDE = 3  # pixels between samples
SMOOTHINGS = (1.5, 3.0, 6.0, 10.0)  # pixels; deviations along a stroke
RUN_UP = 25  # pixels that the widest smoothing looks ahead and back
QUALITIES = ("weight", "swell", "curl", "tremor", "cusp", "depth", "waver", "mottle")


@dataclass(frozen=True)
class Ink:
    """A signature as samples along its centre line, in pixels of the standard size.

    The walk goes out and back, so each stroke is sampled from both sides.
    """

    points: Floats  # (samples, 2): x, y
    steps: Floats  # (samples, 2): the direction of the stroke, as long as the stretch that is sampled
    qualities: Floats  # (samples, QUALITIES), each of the order of 1


def trace(centreline: Mask, signature: Darkness) -> Ink:
    pixels, samples = _walk(centreline)
    path = _read_along(pixels, signature)
    smoothed = [cv2.GaussianBlur(path, (2 * int(2.5 * sigma) + 1, 1), sigma) for sigma in SMOOTHINGS]
    step, sweep = ((each.take(samples + 1, axis=1) - each.take(samples - 1, axis=1)) / 2 for each in smoothed[:2])
    fine, medium, coarse, broad = (each.take(samples, axis=1) for each in smoothed)

    # How far each smoothing pulls the line sideways. An even arc is pulled in known proportions,
    # so what is left over is the unsteadiness of a hand that draws instead of writing.
    speed = np.hypot(*sweep[:2]) + 1e-3
    ripple, bend, arc = (
        (pull[0] * sweep[1] - pull[1] * sweep[0]) / speed for pull in (medium - fine, coarse - medium, broad - coarse)
    )
    # Against this pen's usual ink, so that the pen itself drops out.
    weight, depth = fine[2:] - median(fine[2:])[:, None]
    qualities = {
        "weight": 2 * weight.clip(-1, 1),
        "swell": 20 * np.minimum(np.abs(sweep[2]), 0.15),
        "curl": _compress(bend / 0.15),
        "tremor": _compress((ripple - bend / 4) / 0.03),
        "cusp": 4 * np.maximum(1 - speed, 0),  # smoothing stalls where the walk turns back: ends and corners
        "depth": 3 * depth.clip(-0.8, 0.8),
        "waver": _compress((bend - arc * 27 / 64) / 0.03),
        "mottle": _compress((fine[3] - coarse[3]) / 0.02),
    }
    return Ink(fine[:2].T, STRIDE * step[:2].T, np.array([qualities[name] for name in QUALITIES]).T)


def _walk(centreline: Mask) -> tuple[Integers, Integers]:
    """The pixels of every loop, end to end, and which of them to sample.

    Each loop gets a run-up at both ends, so that one filter can smooth them all.
    """
    loops = cv2.findContours(centreline, cv2.RETR_LIST, cv2.CHAIN_APPROX_NONE)[0]
    lengths = np.array([len(loop) for loop in loops])
    padded = lengths + 2 * RUN_UP
    place = np.arange(padded.sum()) - np.repeat(padded.cumsum() - padded + RUN_UP, padded)
    length = np.repeat(lengths, padded)
    pixels = np.concatenate(loops)[:, 0].take(np.repeat(lengths.cumsum() - lengths, padded) + place % length, axis=0)
    return pixels, np.flatnonzero((place >= 0) & (place < length) & (place % STRIDE == 0))


def _read_along(pixels: Integers, signature: Darkness) -> Floats:
    """Rows of x and y, moved onto the ink's ridge, and of the logarithms of its amount and its depth."""
    width = signature.shape[1]
    at = pixels[:, 1] * width + pixels[:, 0]
    around = cv2.GaussianBlur(signature, (5, 5), 0).take(at + np.array([[0], [-1], [1], [-width], [width]]))
    here, left, right, up, down = around.astype(np.float32)
    sharpness = 2 * np.maximum(4 * here - left - right - up - down, 0.1 * here + 1)
    nudge = (np.array([right - left, down - up]) / sharpness).clip(-0.8, 0.8)
    ink = np.array([cv2.blur(signature, (7, 7)).take(at), signature.take(at)], np.float32)
    return np.vstack([pixels.T.astype(np.float32) + nudge, np.log(ink + 4)])


def _compress(amount: Floats) -> Floats:
    return 0.6 * np.log1p(np.abs(amount))
