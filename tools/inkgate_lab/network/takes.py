"""The ink that the network learns from: each signature in several takes, made once and kept in the work folder."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from joblib import Memory

from inkgate.imaging.trace import Ink
from inkgate_lab.dataset import Writer
from inkgate_lab.parallel import in_parallel
from inkgate_lab.samples import inks

TAKES = (("scan", 0), ("photo", 0), ("pen", 0), ("coarse", 1), ("counter", 0), ("form", 1))  # styles, and their seeds
MOST_FORGERIES = 60  # of one writer

Takes = list[Ink | None]  # one signature, in each of TAKES; None where that take got `retry`


@dataclass(frozen=True)
class Hand:
    set_name: str
    genuine: list[Takes]
    forged: list[Takes]


def prepare_hands(writers: Sequence[Writer], work: Path) -> list[Hand]:
    prepare = Memory(work / "ink", verbose=0).cache(_prepare, ignore=["writer"])
    return in_parallel("Preparing ink", prepare, [(writer, writer.digest, writer.forged, TAKES) for writer in writers])


def _prepare(writer: Writer, *cache_key: object) -> Hand:
    def takes(paths: Sequence[Path]) -> list[Takes]:
        found = [inks(writer, paths, style, take) for style, take in TAKES]
        return [[each.get(path) for each in found] for path in found[0]]

    forged = writer.forged[:: len(writer.forged) // MOST_FORGERIES + 1]
    return Hand(writer.set_name, takes(writer.genuine), takes(forged))
