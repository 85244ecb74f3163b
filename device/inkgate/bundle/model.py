"""A bundle, loaded: everything that was trained, ready to judge."""

import io
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from inkgate.bundle.archive import Archive
from inkgate.features.descriptor import Describer, Descriptor
from inkgate.features.pca import Projection
from inkgate.features.runtime import OnnxModel
from inkgate.imaging.extract import Reading
from inkgate.matching.comparison import Gallery
from inkgate.matching.levels import Level, Thresholds
from inkgate.matching.second_look import is_narrow, look_again
from inkgate.matching.verdict import Decision, Verdict, decide
from inkgate.matching.vetting import FEWEST_REFERENCES, EnrolmentLimits
from inkgate.matching.voters import VOTERS, Panel, Scale, SpreadPrior


@dataclass(frozen=True)
class Bundle:
    archive: Archive
    describe: Describer
    panel: Panel
    levels: dict[str, Level]
    limits: EnrolmentLimits

    @classmethod
    def load(cls, path: Path) -> "Bundle":
        return cls.of(Archive.read(path))

    @classmethod
    def of(cls, archive: Archive) -> "Bundle":
        manifest, files = archive.manifest, archive.files
        panel = Panel(
            SpreadPrior(**manifest["spread"]),
            {voter: OnnxModel(files[f"{voter}.onnx"]) for voter in VOTERS},
            {voter: Scale(**scale) for voter, scale in manifest["scales"].items()},
        )
        levels = {name: Level(**level) for name, level in manifest["levels"].items()}
        return cls(archive, load_describer(files), panel, levels, EnrolmentLimits(**manifest["enrolment"]))

    @property
    def version(self) -> str:
        return str(self.archive.manifest["version"])

    @property
    def writers(self) -> dict[str, list[str]]:
        """Everyone who had any part in making it: the fingerprints of their files, by their digest."""
        return {digest: files for role in self.archive.manifest["writers"].values() for digest, files in role.items()}

    def thresholds(self, level: str, gallery: Gallery) -> Thresholds:
        return self.levels[level].thresholds(len(gallery.references))

    def judge(self, query: Descriptor, gallery: Gallery, level: str, reading: Reading | None = None) -> Verdict:
        """With the `reading` that the query was described from, a narrow decision gets a second look."""
        comparison, thresholds = gallery.compare(query), self.thresholds(level, gallery)
        [scores] = self.panel.scores([comparison])
        if reading and is_narrow(scores, thresholds, gallery):
            [scores] = self.panel.scores([look_again(self.describe, query, reading.tracings(), gallery)])
        verdict = decide(scores, thresholds, provisional=comparison.references < FEWEST_REFERENCES)
        if gallery.is_copy(query, comparison, thoroughly=verdict.decision is Decision.ACCEPT):
            return decide(scores, thresholds, is_copy=True)
        return verdict


def load_describer(files: dict[str, bytes]) -> Describer:
    """The PCA's file is a matrix: the mean in its first column, then the axes."""
    matrix = np.load(io.BytesIO(files["gabor-pca.npy"]))
    return Describer(OnnxModel(files["network.onnx"]), Projection(matrix[:, 0].copy(), matrix[:, 1:].copy()))
