"""The three voters, and the one scale that they speak on."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from inkgate.arrays import Floats
from inkgate.features.runtime import OnnxModel
from inkgate.matching.comparison import DISTANCES, Comparison

VOTERS = ("knn", "svm", "ensemble")
# What a given likeness is worth. Ink that varies and tight turns are hard to imitate.
EVIDENCE = (*DISTANCES, "shading", "intricacy", "fewness")
PRIOR_WORTH = 1.0  # references; with few of them, their spread leans on that of signers at large
SPREAD_WEIGHT = 0.7  # how much of a signer's own spread is forgiven
SUREST = 0.0001  # a vote of 0 or 1 has no finite log-odds


@dataclass(frozen=True)
class SpreadPrior:
    """How much signers' references differ among themselves, for each of DISTANCES."""

    usual: list[float]
    widest: list[float]  # a cap, so that sloppy references do not open the door

    def spread(self, own: Floats | None, references: int) -> Floats:
        """What to expect of a signer whose references have this spread."""
        usual = np.array(self.usual)
        if own is None:
            return usual
        return usual + (np.minimum(own, self.widest) - usual) * references / (references + PRIOR_WORTH)

    def evidence(self, comparisons: Sequence[Comparison]) -> Floats:
        """(comparisons, EVIDENCE): what the voters are shown."""
        rows = np.empty((len(comparisons), len(EVIDENCE)), np.float32)
        for row, comparison in zip(rows, comparisons, strict=True):
            count, usual = comparison.references, comparison.usual
            spread = self.spread(comparison.spread, count) - self.usual
            row[: len(DISTANCES)] = comparison.distances - SPREAD_WEIGHT * spread
            row[len(DISTANCES) :] = usual.shading, usual.intricacy, count**-0.5
        return rows


@dataclass(frozen=True)
class Scale:
    """Platt's calibration: from a voter's own output to the log-odds that a signature is genuine."""

    slope: float
    offset: float

    def __call__(self, opinions: Floats) -> Floats:
        return self.slope * opinions + self.offset


def opinion(voter: str, output: Floats) -> Floats:
    """A voter's last ONNX output as one unbounded number a row. The SVM gives a margin, the others a share."""
    value = output[:, -1].astype(float)
    if voter == "svm":
        return value
    share = value * (1 - 2 * SUREST) + SUREST
    return np.log(share / (1 - share))


@dataclass(frozen=True)
class Panel:
    prior: SpreadPrior
    models: Mapping[str, OnnxModel]
    scales: Mapping[str, Scale]

    def scores(self, comparisons: Sequence[Comparison]) -> Floats:
        """(comparisons, VOTERS), in log-odds."""
        return self.votes(self.prior.evidence(comparisons))

    def votes(self, evidence: Floats) -> Floats:
        return np.array([self.ask(voter, evidence) for voter in VOTERS]).T

    def ask(self, voter: str, evidence: Floats) -> Floats:
        return self.scales[voter](opinion(voter, self.models[voter](evidence)[-1]))
