"""Find writers in folders of signatures, and split them so that nobody is on both sides."""

import hashlib
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from inkgate.errors import InkgateError

SUFFIXES = {".png", ".jpg", ".jpeg", ".tif", ".tiff", ".bmp", ".webp", ".gif", ".pgm"}
LAYOUT = "SET/WRITER/genuine/IMAGE, with any forgeries in SET/WRITER/forged/"
TEST_ONLY = "photos"  # the public set whose light differs by label
FOLDS = ("held out", "voters", "network", "network", "network")


class DataError(InkgateError):
    """The folders do not hold what the job needs."""


@dataclass(frozen=True)
class Writer:
    set_name: str
    folder: Path
    genuine: tuple[Path, ...]
    forged: tuple[Path, ...]

    @cached_property
    def fingerprints(self) -> frozenset[str]:
        """A short digest of each genuine file: it knows a writer again after renaming, or in part."""
        return frozenset(hashlib.sha256(path.read_bytes()).hexdigest()[:12] for path in self.genuine)

    @cached_property
    def digest(self) -> str:
        return hashlib.sha256("".join(sorted(self.fingerprints)).encode()).hexdigest()[:16]

    @property
    def seed(self) -> int:
        return int(self.digest, 16)


def find_writers(folders: Iterable[Path]) -> list[Writer]:
    """Each folder may be one set, or hold several. A layout that could be misread is refused."""
    found: dict[Path, Writer] = {}
    for folder in folders:
        inside = list(_writers_under(folder.resolve(), depth=2)) if folder.is_dir() else []
        if not inside:
            raise DataError(f"{folder} holds no writers. Lay it out as {LAYOUT}")
        found |= {writer.folder: writer for writer in inside}
    owners: dict[str, Path] = {}
    sets: dict[str, Path] = {}
    for folder, writer in found.items():
        if (twin := sets.setdefault(writer.set_name, folder.parent)) != folder.parent:
            raise DataError(f"{twin} and {folder.parent} are two sets of one name. Rename one.")
        for fingerprint in writer.fingerprints:
            if (twin := owners.setdefault(fingerprint, folder)) != folder:
                raise DataError(f"{twin} and {folder} hold the same picture, so are one writer. Keep one of them.")
    return list(found.values())


def _writers_under(folder: Path, depth: int) -> Iterator[Writer]:
    children = {child.name.casefold(): child for child in _visible(folder) if child.is_dir()}
    pictures = _images(folder)
    if "genuine" in children:
        genuine, forged = (_images(children.pop(kind)) if kind in children else () for kind in ("genuine", "forged"))
        if pictures or not genuine or any(map(_images, children.values())):
            raise DataError(f"{folder} must keep its pictures in genuine/ and forged/, and some in the first.")
        yield Writer(folder.parent.name, folder, genuine, forged)
    elif pictures and depth < 2:
        if children or folder.name.casefold().startswith(("forg", "fake")):
            raise DataError(f"It is unclear whose pictures {folder} holds. Lay the data out as {LAYOUT}")
        yield Writer(folder.parent.name, folder, pictures, ())
    elif depth:
        for child in children.values():
            if not (child / "summary.json").exists():  # a report
                yield from _writers_under(child, depth - 1)


def _visible(folder: Path) -> list[Path]:
    return sorted(path for path in folder.iterdir() if not path.name.startswith("."))


def _images(folder: Path) -> tuple[Path, ...]:
    return tuple(path for path in _visible(folder) if path.suffix.lower() in SUFFIXES)


def main_sets(names: Iterable[str]) -> set[str]:
    """The sets to train on and to average over: all but TEST_ONLY, unless that is all there is."""
    names = set(names)
    return names - {TEST_ONLY} or names


def not_among(known: dict[str, list[str]], writers: Iterable[Writer]) -> list[Writer]:
    """The writers none of whose files are among these, which a bundle lists as fingerprints by digest."""
    fingerprints = {fingerprint for files in known.values() for fingerprint in files}
    return [writer for writer in writers if fingerprints.isdisjoint(writer.fingerprints)]


def roll(writers: Iterable[Writer]) -> dict[str, list[str]]:
    """Writers as a bundle lists them."""
    return {writer.digest: sorted(writer.fingerprints) for writer in writers}


def split(writers: Iterable[Writer]) -> dict[str, list[Writer]]:
    """Deal writers into FOLDS in the order of their digests, so that each fold gets its share of each set."""
    kinds = defaultdict(list)
    for writer in writers:
        kinds[writer.set_name, bool(writer.forged)].append(writer)
    folds: dict[str, list[Writer]] = {name: [] for name in FOLDS}
    for kind in kinds.values():
        for rank, writer in enumerate(sorted(kind, key=lambda writer: writer.digest)):
            folds[FOLDS[rank % len(FOLDS)]].append(writer)
    return folds
