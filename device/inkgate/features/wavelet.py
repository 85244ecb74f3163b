"""Wavelet bands: the signature's layout as a whole, with no stretching allowed."""

import cv2
import numpy as np
import pywt

from inkgate.arrays import Floats

POOLED = (14, 5)  # width, height


def wavelet_bands(density: Floats) -> Floats:
    """The approximation and the three detail bands at the second level of a Haar transform, pooled."""
    approximation, details, _ = pywt.wavedec2(density, "haar", level=2)
    bands = np.abs(np.dstack([approximation, *details]))
    return np.sqrt(cv2.resize(bands, POOLED, interpolation=cv2.INTER_AREA)).ravel()
