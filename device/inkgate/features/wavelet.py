"""Wavelet bands: the signature's layout as a whole, with no stretching allowed."""

import cv2
import numpy as np
import pywt

from inkgate.arrays import Floats

POOLED = (14, 5)  # width, height


def wavelet_bands(density: Floats) -> Floats:
    """The approximation and the three detail bands at the second level of a Haar transform, pooled."""
    first_level = cv2.resize(density, None, fx=0.5, fy=0.5)  # Haar's approximation is the mean of 2×2 pixels
    approximation, details = pywt.dwt2(first_level, "haar")
    bands = np.abs(np.dstack([approximation, *details]))
    return np.sqrt(cv2.resize(bands, POOLED, interpolation=cv2.INTER_AREA)).ravel()
