"""Gabor energy: how much stroke there is at each direction and spacing, around each cell of a grid."""

import cv2
import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from inkgate.arrays import Floats, Integers
from inkgate.features.canvas import HEIGHT, WIDTH

ORIENTATIONS = 4
WAVELENGTHS = (3.5, 7.0)  # canvas pixels
KERNEL = 9
CELL = 8  # canvas pixels
GRID = (HEIGHT // CELL, WIDTH // CELL)


def _bank() -> Floats:
    """(filters, pixels): the even filters, then their odd partners."""
    kernels = np.array(
        [
            cv2.getGaborKernel((KERNEL, KERNEL), 0.4 * wave, np.pi * turn / ORIENTATIONS, wave, 0.8, phase).ravel()
            for phase in (0, np.pi / 2)
            for wave in WAVELENGTHS
            for turn in range(ORIENTATIONS)
        ],
        np.float32,
    )
    kernels -= kernels.mean(axis=1, keepdims=True)
    return kernels / np.linalg.norm(kernels, axis=1, keepdims=True)


def _indices(shape: tuple[int, ...], window: int) -> Integers:
    """The flat indices of a square window at every second place, a row for each place."""
    flat = np.arange(np.prod(shape)).reshape(shape)
    windows = sliding_window_view(flat, (window, window), axis=(0, 1))[::2, ::2]
    return windows.reshape(windows.shape[0] * windows.shape[1], -1)


BANK = _bank()
PATCHES = _indices((HEIGHT // 4 + 2, WIDTH // 4 + 2, ORIENTATIONS * len(WAVELENGTHS)), 4)


def gabor_patches(density: Floats) -> Floats:
    """(HEIGHT, WIDTH) → (cells, features): each cell holds the energies of a 4×4 patch that overlaps its neighbours."""
    reach = KERNEL // 2
    padded = cv2.copyMakeBorder(density, reach, reach, reach, reach, cv2.BORDER_CONSTANT)
    # Each of a kernel's pixels at every second place: long rows, which copy quickest.
    shifted = sliding_window_view(padded[1:, 1:], (HEIGHT - 1, WIDTH - 1))[:, :, ::2, ::2].reshape(KERNEL**2, -1)
    even, odd = np.square(BANK @ shifted).reshape(2, -1, HEIGHT // 2, WIDTH // 2)
    energy = np.sqrt(np.sqrt(even + odd)).transpose(1, 2, 0)
    pooled = cv2.copyMakeBorder(cv2.resize(energy, (WIDTH // 4, HEIGHT // 4)), 1, 1, 1, 1, cv2.BORDER_CONSTANT)
    return pooled.take(PATCHES)
