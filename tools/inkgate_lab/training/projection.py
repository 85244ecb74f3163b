"""Fit the PCA of the Gabor patches."""

import io
from collections.abc import Sequence

import numpy as np
from sklearn.decomposition import PCA

from inkgate.arrays import Floats
from inkgate.features.canvas import draw_density, level
from inkgate.features.gabor import gabor_patches
from inkgate_lab.dataset import DataError, Writer
from inkgate_lab.parallel import in_parallel
from inkgate_lab.samples import inks

COMPONENTS = 24
SAMPLES_A_WRITER = 2


def fit_projection(writers: Sequence[Writer]) -> bytes:
    """As a bundle's file."""
    found = in_parallel("Fitting PCA", _densities, [(writer,) for writer in writers])
    densities = [density for own in found for density in own]
    if len(densities) < 2:
        raise DataError("Hardly any of the pictures shows a signature. Check them with `inkgate verify --explain`.")
    pca = PCA(COMPONENTS, random_state=0).fit(np.vstack([gabor_patches(density) for density in densities]))
    file = io.BytesIO()
    np.save(file, np.column_stack([pca.mean_, pca.components_.T]).astype(np.float32))
    return file.getvalue()


def _densities(writer: Writer) -> list[Floats]:
    return [
        draw_density(level(ink))
        for style in ("scan", "counter")
        for ink in inks(writer, writer.genuine[:SAMPLES_A_WRITER], style).values()
    ]
