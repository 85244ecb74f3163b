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
    """(pixels, filters): the even filters, then their odd partners."""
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
    return np.ascontiguousarray((kernels / np.linalg.norm(kernels, axis=1, keepdims=True)).T)


def _indices(shape: tuple[int, ...], window: int, start: int) -> Integers:
    """The flat indices of a square window at every second place, a row for each place."""
    flat = np.arange(np.prod(shape)).reshape(shape)
    windows = sliding_window_view(flat, (window, window), axis=(0, 1))[start::2, start::2]
    return windows.reshape(windows.shape[0] * windows.shape[1], -1)


BANK = _bank()
WINDOWS = _indices((HEIGHT + KERNEL - 1, WIDTH + KERNEL - 1), KERNEL, start=1)
PATCHES = _indices((HEIGHT // 4 + 2, WIDTH // 4 + 2, ORIENTATIONS * len(WAVELENGTHS)), 4, start=0)


def gabor_patches(density: Floats) -> Floats:
    """(HEIGHT, WIDTH) → (cells, features): each cell holds the energies of a 4×4 patch that overlaps its neighbours."""
    reach = KERNEL // 2
    padded = cv2.copyMakeBorder(density, reach, reach, reach, reach, cv2.BORDER_CONSTANT)
    squared = np.square(padded.take(WINDOWS) @ BANK).reshape(HEIGHT // 2, WIDTH // 2, 2, -1)
    energy = np.sqrt(np.sqrt(squared[:, :, 0] + squared[:, :, 1]))
    pooled = cv2.copyMakeBorder(cv2.resize(energy, (WIDTH // 4, HEIGHT // 4)), 1, 1, 1, 1, cv2.BORDER_CONSTANT)
    return pooled.take(PATCHES)
