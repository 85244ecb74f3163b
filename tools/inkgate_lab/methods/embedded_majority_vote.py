"""Gabor and wavelet features under PCA; the majority of KNN, SVM, bagged trees and a CNN."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache

import cv2
import numpy as np
import torch
from scipy.signal import wiener
from scipy.special import expit
from sklearn.decomposition import PCA
from sklearn.ensemble import RandomForestClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.neighbors import KNeighborsClassifier
from sklearn.svm import SVC
from torch import nn

from inkgate.arrays import Floats, Grey, Mask
from inkgate_lab.dataset import Writer
from inkgate_lab.methods.method import Judge, Measure, Method, Paper, Sample, Signer
from inkgate_lab.methods.splits import hold_out, some_writers, trimmed
from inkgate_lab.methods.stages import networks
from inkgate_lab.methods.stages.gabor_wavelet import gabor_and_wavelets
from inkgate_lab.methods.stages.hilditch import hilditch
from inkgate_lab.methods.stages.prepare import bounds, darkness, otsu, resized, without_specks

SCALED = 150_000  # pixels
SMALLEST_MARK = 10  # pixels
SIDE = 224
COMPONENTS, NEIGHBOURS, TREES = 64, 3, 200
EPOCHS, BATCH = 6, 4
LEARNING_RATE = 2e-4  # at Adam's usual rate, the 128 units all die
WRITERS, GENUINE, FORGED = 30, 6, 3  # the paper's public set had so many signers, and its own so many signatures
TESTED = 0.3
VOTERS = ("KNN", "SVM", "trees", "CNN")


@dataclass(frozen=True)
class Description:
    line: Mask  # (SIDE, SIDE)
    bands: Floats


def describe(grey: Grey) -> Description:
    with np.errstate(divide="ignore", invalid="ignore"):  # SciPy divides by the variance of flat paper, then drops it
        page = np.nan_to_num(wiener(darkness(grey, SCALED).astype(np.float32))).clip(0, 255).astype(np.uint8)
    ink = without_specks(otsu(page), SMALLEST_MARK)
    smooth = cv2.GaussianBlur(resized(255 * ink[bounds(ink)], SIDE, SIDE), (0, 0), 1)
    line = hilditch(otsu(smooth))
    bounds(line)  # a mere blot thins to nothing
    return Description(line, gabor_and_wavelets(line))


def layers() -> nn.Module:
    """Up to the 128 units. The layer after them belongs to the signers who are told apart."""
    return nn.Sequential(
        *(nn.Conv2d(1, 64, 3), nn.MaxPool2d(3), nn.ReLU()),
        *(nn.Conv2d(64, 32, 3), nn.MaxPool2d(2), nn.ReLU()),
        *(nn.Flatten(), nn.Linear(32 * 36 * 36, 128), nn.ReLU()),
    )


class Jury:
    """Four classifiers for each signer, which tell that signer's references from everyone else's signatures."""

    def __init__(self, pca: PCA, cnn: networks.Network, others: Sequence[Sample]) -> None:
        self.network = cnn.onnx
        self._others = others
        self._reduced = cache(lambda sample: pca.transform(sample.features.bands[None].astype(np.float32))[0])
        self._units = cache(lambda sample: cnn(sample.features.line[None, None])[0])

    def enrol(self, references: Sequence[Sample]) -> Judge:
        """The median passes when three voters do. Two against two, the surer of the middle pair decides."""
        votes = self.voters(references)
        return lambda queries: np.median(votes(queries), axis=0)

    def voters(self, references: Sequence[Sample]) -> Callable[[Sequence[Sample]], Floats]:
        """Gives (VOTERS, queries), from -0.5 to 0.5."""
        taught = [*references, *(sample for sample in self._others if sample not in references)]
        own = np.arange(len(taught)) < len(references)
        reduced, units = self._rows(taught)
        knn = KNeighborsClassifier(NEIGHBOURS, weights="distance").fit(reduced, own)
        svm = SVC(class_weight="balanced").fit(reduced, own)
        # MATLAB's bagged trees draw features at each split too.
        trees = RandomForestClassifier(TREES, random_state=0).fit(reduced, own)
        last_layer = LogisticRegression(class_weight="balanced", solver="newton-cholesky").fit(units, own)

        def votes(queries: Sequence[Sample]) -> Floats:
            reduced, units = self._rows(queries)
            shares = [
                knn.predict_proba(reduced)[:, 1],
                expit(svm.decision_function(reduced)),
                trees.predict_proba(reduced)[:, 1],
                last_layer.predict_proba(units)[:, 1],
            ]
            return np.array(shares) - 0.5

        return votes

    def _rows(self, samples: Sequence[Sample]) -> tuple[Floats, Floats]:
        return np.array(list(map(self._reduced, samples))), np.array(list(map(self._units, samples)))


def train(signers: Sequence[Signer], seed: int) -> Jury:
    """The CNN learns to tell the signers apart, with all forgeries as one more class."""
    signers = signers[:WRITERS]
    classes = [(signer.references + signer.genuine)[:GENUINE] for signer in signers]
    classes.append(tuple(sample for signer in signers for sample in signer.forged[: FORGED - 1]))
    classes = [own for own in classes if own]
    samples = [sample for own in classes for sample in own]
    bands = np.array([sample.features.bands for sample in samples], np.float32)
    pca = PCA(min(COMPONENTS, len(samples) - 1), random_state=seed).fit(bands)

    lines = np.array([sample.features.line[None] for sample in samples])
    labels = np.repeat(np.arange(len(classes)), list(map(len, classes)))
    torch.manual_seed(seed)
    cnn = layers()
    classifier = nn.Sequential(cnn, nn.Dropout(0.2), nn.Linear(128, len(classes)))
    networks.fit(classifier, lines, labels, EPOCHS, BATCH, LEARNING_RATE)
    return Jury(pca, networks.Network(networks.export(cnn, lines)), samples)


def pick(writers: Sequence[Writer], seed: int) -> list[Writer]:
    return [trimmed(writer, GENUINE, FORGED, seed) for writer in some_writers(writers, WRITERS, seed)]


METHOD = Method(
    "embedded-majority-vote",
    Paper(
        "High-Performance Embedded System for Offline Signature Verification Problem Using Machine Learning",
        Measure.CLAIMS,
        {"sigcomp09": 97.46},
        pick,
        split=lambda signer, seed: hold_out(signer, TESTED, seed),
    ),
    describe,
    train,
)
