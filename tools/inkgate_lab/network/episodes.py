"""Training episodes: a few genuine signatures and forgeries of one writer, who is made new each time."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from inkgate.arrays import Integers
from inkgate.features.canvas import level
from inkgate.features.strokes import Strokes, read_strokes
from inkgate.imaging.trace import QUALITIES, Ink
from inkgate_lab.dataset import DataError, Writer
from inkgate_lab.network.takes import TAKES, Hand, prepare_hands
from inkgate_lab.network.warps import Warp, splice

GENUINE, FORGED = 5, 3  # signatures in an episode
# An episode's chances of each take: own ink, a new pen, or a mixture, as when cards meet the camera.
MIXES = np.array([(0.5, 0.1, 0.25, 0.15, 0, 0), (0, 0, 0, 0, 0.6, 0.4), (0.36, 0.07, 0.15, 0.12, 0.15, 0.15)])
MIX_CHANCES = (0.3, 0.2, 0.5)
# How much each quality's strength depends on the pen, as the deviation of its logarithm.
BY_PEN = {"weight": 0.2, "swell": 0.2, "depth": 0.2, "mottle": 0.2, "tremor": 0.08, "waver": 0.08}
PEN_DEVIATIONS = np.array([BY_PEN.get(name, 0) for name in QUALITIES], np.float32)
TURN, WIDE_TURN, ASKEW = 0.06, 0.16, 0.3  # deviations in radians, and the share of sheets that get the wider
DISGUISE = (0.21, 0.35, 0.28, 0.12)  # deviations of turn, shear, stretch and wave
MIRRORED = 0.35  # the chance, for each axis
HABITS = 0.12  # the deviation of the logarithm of each quality's strength, from one new writer to the next
SPLICED = 0.7  # the share of episodes that join two writers: there are too few for the network not to learn them
FARTHEST_CUT = 0.7  # deviations from the middle


class Episodes:
    def __init__(self, writers: Sequence[Writer], work: Path) -> None:
        hands = prepare_hands([writer for writer in writers if writer.forged], work)
        self._hands = [hand for hand in hands if len(hand.genuine) >= GENUINE and hand.forged]
        if len(self._hands) < 2:
            raise DataError(f"A new network needs more writers with forgeries and {GENUINE} genuine signatures each.")
        sizes = Counter(hand.set_name for hand in self._hands)
        chances = np.array([sizes[hand.set_name] ** -0.5 for hand in self._hands])  # small sets are heard too
        self._chances = chances / chances.sum()

    def draw(self, count: int, boldness: float, rng: np.random.Generator) -> list[Strokes]:
        """GENUINE + FORGED signatures for each episode, which is of another writer."""
        return [read_strokes(ink) for hand in self._choose(count, rng) for ink in self._episode(hand, boldness, rng)]

    def draw_undisguised(self, count: int, rng: np.random.Generator) -> list[Strokes]:
        """The same, as people really sign."""
        return [read_strokes(level(ink)) for hand in self._choose(count, rng) for ink in _sign(hand, _takes(rng), rng)]

    def _choose(self, count: int, rng: np.random.Generator) -> list[Hand]:
        chosen = rng.choice(len(self._hands), min(count, len(self._hands)), replace=False, p=self._chances)
        return [self._hands[index] for index in chosen]

    def _episode(self, hand: Hand, boldness: float, rng: np.random.Generator) -> list[Ink]:
        takes = _takes(rng)
        inks = _disguised(_sign(hand, takes, rng), boldness, rng)
        if rng.random() < SPLICED * boldness:
            ends = _disguised(_sign(self._choose(1, rng)[0], takes, rng), boldness, rng)
            cut = rng.uniform(-FARTHEST_CUT, FARTHEST_CUT)
            inks = [splice(start, end, cut) for start, end in zip(inks, ends, strict=True)]
        return [level(_slipped(ink, rng)) for ink in inks]


def _takes(rng: np.random.Generator) -> Integers:
    return rng.choice(len(TAKES), GENUINE + FORGED, p=rng.choice(MIXES, p=MIX_CHANCES))


def _sign(hand: Hand, takes: Integers, rng: np.random.Generator) -> list[Ink]:
    signatures = [
        pool[index]
        for pool, count in ((hand.genuine, GENUINE), (hand.forged, FORGED))
        for index in rng.choice(len(pool), count, replace=len(pool) < count)
    ]
    return [each[take] or next(filter(None, each)) for each, take in zip(signatures, takes, strict=True)]


def _disguised(inks: list[Ink], boldness: float, rng: np.random.Generator) -> list[Ink]:
    """Mirrored, sheared and bent all alike, a writer and their forgers are new people."""
    disguise = Warp.random(rng, *(boldness * each for each in DISGUISE))
    disguise.linear[:] *= np.where(rng.random((2, 1)) < MIRRORED * boldness, -1, 1)
    habits = np.exp(rng.normal(0, HABITS * boldness, len(QUALITIES))).astype(np.float32)
    return [disguise(replace(ink, qualities=ink.qualities * habits)) for ink in inks]


def _slipped(ink: Ink, rng: np.random.Generator) -> Ink:
    """With a pen and a lie of its own."""
    slip = Warp.random(rng, WIDE_TURN if rng.random() < ASKEW else TURN, shear=0.01, stretch=0.015, wave=0.008)
    return slip(replace(ink, qualities=ink.qualities * np.exp(rng.normal() * PEN_DEVIATIONS)))
