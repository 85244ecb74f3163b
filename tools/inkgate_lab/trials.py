"""The measuring protocol: draw references, and compare everything else with them.

Training, calibration and evaluation all go through here, and through the device's own code.
"""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import partial
from itertools import product
from pathlib import Path

import numpy as np

from inkgate.bundle.archive import Archive
from inkgate.bundle.model import Bundle, load_describer
from inkgate.features.descriptor import Describer, Descriptor
from inkgate.matching import vetting
from inkgate.matching.comparison import Comparison, Gallery
from inkgate_lab.conditions import CONDITIONS
from inkgate_lab.dataset import Writer
from inkgate_lab.parallel import in_parallel
from inkgate_lab.samples import inks
from inkgate_lab.second_looks import SecondLooks

STRANGERS = 30  # other writers' genuine signatures tried against each draw
STRANGERS_ON_FORMS = 6  # fewer, as each is drawn anew
LENT = 4  # genuine signatures that each writer lends for that


@dataclass(frozen=True)
class Protocol:
    conditions: Sequence[str]
    references: Sequence[int]
    draws: int
    seed: int = 0
    seek_copies: bool = False  # only decisions need it, not scores
    levels: Sequence[str] = ()  # at which narrow queries get their second look

    @property
    def styles(self) -> set[str]:
        return {style for condition in self.conditions for style in CONDITIONS[condition]}


@dataclass(frozen=True)
class Query:
    kind: str  # genuine, forged or stranger
    path: Path
    comparison: Comparison | None  # None when it got `retry`, or there was no enrolment
    is_copy: bool = False
    second_looks: dict[str, Comparison] = field(default_factory=dict)  # by level


@dataclass(frozen=True)
class Draw:
    """One enrolment of one writer, and all that was tried against it."""

    writer: Writer
    condition: str
    references: tuple[Path, ...]
    character: vetting.Character | None  # None when not even a forced enrolment succeeds
    has_duplicates: bool
    queries: list[Query]


def run_trials(writers: Sequence[Writer], models: Archive, protocol: Protocol) -> list[Draw]:
    """Where the protocol names no levels, `models` need hold only the network and the PCA."""
    lent = in_parallel("Collecting strangers", partial(_lend, models, protocol), [(writer,) for writer in writers])
    by_set = defaultdict(list)
    for index, writer in enumerate(writers):
        by_set[writer.set_name].append(index)
    jobs = []
    for index, writer in enumerate(writers):
        # Strangers who write the same script are the hard ones.
        pool = by_set[writer.set_name] if len(by_set[writer.set_name]) > 1 else range(len(writers))
        others = np.random.default_rng([protocol.seed, writer.seed]).permutation(pool)
        jobs.append((writer, [lent[other] for other in others[others != index][:STRANGERS]]))
    return [draw for draws in in_parallel("Comparing", partial(_try, models, protocol), jobs) for draw in draws]


Described = dict[str, dict[Path, Descriptor]]  # by style


def _describe(
    describe: Describer, writer: Writer, paths: Sequence[Path], styles: Iterable[str], seed: int
) -> Described:
    return {style: {path: describe(ink) for path, ink in inks(writer, paths, style, seed).items()} for style in styles}


def _lend(models: Archive, protocol: Protocol, writer: Writer) -> Described:
    return _describe(load_describer(models.files), writer, writer.genuine[:LENT], protocol.styles, protocol.seed)


def _try(models: Archive, protocol: Protocol, writer: Writer, lenders: list[Described]) -> list[Draw]:
    bundle = Bundle.of(models) if protocol.levels else None
    describe = bundle.describe if bundle else load_describer(models.files)
    again = SecondLooks(bundle, protocol.levels, writer, protocol.seed) if bundle else None
    own = _describe(describe, writer, writer.genuine + writer.forged, protocol.styles, protocol.seed)
    draws = []
    for number, condition in product(range(protocol.draws), protocol.conditions):
        order = np.random.default_rng([protocol.seed, writer.seed, number]).permutation(len(writer.genuine))
        genuine = [writer.genuine[index] for index in order]
        enrolled_as, shown_as = CONDITIONS[condition]
        strangers = _strangers((lender[shown_as] for lender in lenders), number)
        if shown_as == "form":  # a stranger must sign on this writer's form, not on their own
            strangers = _describe(describe, writer, list(strangers)[:STRANGERS_ON_FORMS], [shown_as], protocol.seed)[
                shown_as
            ]
        shown = own[shown_as] | strangers
        for count in (count for count in protocol.references if count <= len(genuine)):
            gallery = _enrol([own[enrolled_as].get(path) for path in genuine[:count]])
            tried = {"genuine": genuine[count:], "forged": list(writer.forged), "stranger": list(strangers)}
            ask = partial(_ask, protocol, again, gallery, shown_as)
            queries = [ask(kind, path, shown.get(path)) for kind in tried for path in tried[kind]]
            character = vetting.character(gallery) if gallery else None
            has_duplicates = gallery is not None and len(gallery.references) < count
            draws.append(Draw(writer, condition, tuple(genuine[:count]), character, has_duplicates, queries))
    return draws


def _strangers(lenders: Iterable[dict[Path, Descriptor]], draw: int) -> dict[Path, Descriptor]:
    return dict(list(lent.items())[draw % len(lent)] for lent in lenders if lent)


def _enrol(samples: list[Descriptor | None]) -> Gallery | None:
    """As a forced enrolment would; whether an unforced one is refused is settled later, from the draw."""
    readable = [sample for sample in samples if sample]
    if len(readable) < len(samples):
        return None
    repeats = vetting.duplicates(readable)
    distinct = [sample for index, sample in enumerate(readable) if index not in repeats]
    return Gallery(distinct) if len(distinct) >= min(len(samples), vetting.FEWEST_REFERENCES) else None


def _ask(
    protocol: Protocol,
    again: SecondLooks | None,
    gallery: Gallery | None,
    style: str,
    kind: str,
    path: Path,
    query: Descriptor | None,
) -> Query:
    if not gallery or not query:
        return Query(kind, path, None)
    comparison = gallery.compare(query)
    is_copy = protocol.seek_copies and gallery.is_copy(query, comparison, thoroughly=kind != "stranger")
    second_looks = again.by_level(path, style, query, gallery, comparison) if again else {}
    return Query(kind, path, comparison, is_copy, second_looks)
