"""Training episodes: a few genuine signatures and forgeries of one writer, who is made new each time."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from joblib import Memory

from inkgate.arrays import Floats
from inkgate.features.canvas import draw_canvas, level
from inkgate.imaging.trace import Ink
from inkgate_lab.dataset import DataError, Writer
from inkgate_lab.parallel import in_parallel
from inkgate_lab.samples import inks

GENUINE, FORGED = 5, 3  # signatures in an episode
MOST_FORGERIES = 60  # of one writer
TAKES = (("scan", 0), ("photo", 0), ("counter", 0), ("counter", 1))
# An episode's chances of each take: own ink, a new pen, or a mixture, as when cards meet the camera.
MIXES = np.array([(0.7, 0.3, 0, 0), (0, 0, 0.5, 0.5), (0.35, 0.15, 0.25, 0.25)])
MIX_CHANCES = (0.45, 0.38, 0.17)

Takes = list[Ink]  # one signature, in each of TAKES


@dataclass(frozen=True)
class Warp:
    """A linear map after a few gentle waves."""

    linear: Floats
    frequencies: Floats
    phases: Floats
    amplitudes: Floats

    @classmethod
    def random(cls, rng: np.random.Generator, turn: float, shear: float, stretch: float, wave: float) -> "Warp":
        angle = rng.normal(0, turn)
        rotation = np.array([[np.cos(angle), -np.sin(angle)], [np.sin(angle), np.cos(angle)]])
        linear = rotation @ [[np.exp(rng.normal(0, stretch)), 0], [rng.normal(0, shear), 1]]
        parts = linear, rng.normal(0, 1.2, (2, 4)), rng.uniform(0, 2 * np.pi, 4), rng.normal(0, wave, (4, 2))
        return cls(*(part.astype(np.float32) for part in parts))

    def __call__(self, ink: Ink) -> Ink:
        points = ink.points - ink.points.mean(axis=0)
        size = points.std(axis=0) + 1
        phase, amplitudes = (points / size) @ self.frequencies + self.phases, self.amplitudes * size
        steps = ink.steps + (np.cos(phase) * ((ink.steps / size) @ self.frequencies)) @ amplitudes
        return Ink((points + np.sin(phase) @ amplitudes) @ self.linear, steps @ self.linear, ink.qualities)


class Episodes:
    def __init__(self, writers: Sequence[Writer], work: Path) -> None:
        writers = [writer for writer in writers if writer.forged]
        prepare = Memory(work / "ink", verbose=0).cache(_prepare, ignore=["writer"])
        jobs = [(writer, writer.digest, writer.forged) for writer in writers]
        prepared = zip(writers, in_parallel("Preparing ink", prepare, jobs), strict=True)
        usable = [(writer.set_name, own) for writer, own in prepared if len(own[0]) >= GENUINE and own[1]]
        if len(usable) < 2:
            raise DataError(f"A new network needs more writers with forgeries and {GENUINE} genuine signatures each.")
        self._writers = [own for _, own in usable]
        sizes = Counter(name for name, _ in usable)
        chances = np.array([sizes[name] ** -0.5 for name, _ in usable])  # small sets are heard too
        self._chances = chances / chances.sum()

    def draw(self, count: int, rng: np.random.Generator) -> Floats:
        """(episodes, GENUINE + FORGED, *canvas), each of another writer."""
        chosen = rng.choice(len(self._writers), min(count, len(self._writers)), replace=False, p=self._chances)
        return np.array([_episode(self._writers[index], rng) for index in chosen])


def _prepare(writer: Writer, *cache_key: object) -> tuple[list[Takes], list[Takes]]:
    def takes(paths: Sequence[Path]) -> list[Takes]:
        found = [inks(writer, paths, style, take) for style, take in TAKES]
        return [[each[path] for each in found] for path in paths if all(path in each for each in found)]

    return takes(writer.genuine), takes(writer.forged[:: len(writer.forged) // MOST_FORGERIES + 1])


def _episode(writer: tuple[list[Takes], list[Takes]], rng: np.random.Generator) -> list[Floats]:
    # Mirrored, sheared and bent all alike, a writer and their forgers are new people.
    disguise = Warp.random(rng, turn=0.15, shear=0.25, stretch=0.2, wave=0.07)
    disguise.linear[:] *= rng.choice((-1, 1), 2, p=(0.35, 0.65))
    mix = rng.choice(MIXES, p=MIX_CHANCES)
    canvases = []
    for signatures, count in zip(writer, (GENUINE, FORGED), strict=True):
        for index in rng.choice(len(signatures), count, replace=len(signatures) < count):
            slip = Warp.random(rng, turn=0.06, shear=0.02, stretch=0.03, wave=0.015)
            canvases.append(draw_canvas(level(slip(disguise(signatures[index][rng.choice(len(TAKES), p=mix)])))))
    return canvases
