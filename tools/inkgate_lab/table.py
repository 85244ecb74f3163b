"""Trials as columns, one row a query."""

import os
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from inkgate.arrays import Flags, Floats, Integers
from inkgate.bundle.model import Bundle
from inkgate.matching.vetting import EnrolmentLimits
from inkgate.matching.voters import EVIDENCE, VOTERS, Panel, SpreadPrior
from inkgate_lab.trials import Draw

Labels = NDArray[np.str_]
MISS = -np.inf  # the score of a query that got `retry`, or whose writer could not enrol


@dataclass(frozen=True)
class Table:
    draw: Integers  # an index into the draws that the table was made from
    query: Integers  # an index into that draw's queries
    writer: Labels
    set_name: Labels
    condition: Labels
    references: Integers
    kind: Labels
    judged: Flags
    is_copy: Flags
    evidence: Floats  # (rows, EVIDENCE)
    votes: Floats  # (rows, VOTERS)

    def __len__(self) -> int:
        return len(self.kind)

    def __getitem__(self, rows: Flags | Integers) -> "Table":
        return Table(**{name: column[rows] for name, column in vars(self).items()})

    def where(self, **wanted: Any) -> "Table":
        return self[np.logical_and.reduce([getattr(self, name) == value for name, value in wanted.items()])]

    def by(self, column: str) -> dict[Any, "Table"]:
        return {value.item(): self.where(**{column: value}) for value in np.unique(getattr(self, column))}

    @property
    def score(self) -> Floats:
        return np.sort(self.votes, axis=1)[:, 1]

    def with_votes(self, votes: Floats) -> "Table":
        """`votes` has a row for each query that was judged."""
        full = np.full_like(self.votes, MISS)
        full[self.judged] = votes
        return replace(self, votes=full)

    def voted_on(self, panel: Panel) -> "Table":
        evidence = self.evidence[self.judged]
        batches = np.array_split(evidence, len(evidence) // 1000 + 1) if len(evidence) else []
        with ThreadPoolExecutor(os.cpu_count()) as cores:  # ONNX Runtime lets go of the interpreter's lock
            return self.with_votes(np.vstack([self.votes[:0], *cores.map(panel.votes, batches)]))


def tabulate(draws: Sequence[Draw], prior: SpreadPrior, limits: EnrolmentLimits | None, level: str = "") -> Table:
    """A refused enrolment misses all its genuine queries. Its forgeries are left out: they would flatter.

    With no limits, enrolments are forced. With no level, only first looks count.
    """
    rows, comparisons = [], []
    for index, draw in enumerate(draws):
        enrolled = is_enrolled(draw, limits)
        origin = (draw.writer.digest, draw.writer.set_name, draw.condition, len(draw.references))
        for number, query in enumerate(draw.queries):
            if enrolled and query.comparison:
                comparisons.append(query.second_looks.get(level, query.comparison))
            if enrolled or query.kind == "genuine":
                rows.append((index, number, *origin, query.kind, bool(enrolled and query.comparison), query.is_copy))
    columns = [np.array(column) for column in zip(*rows, strict=True)]
    evidence = np.zeros((len(rows), len(EVIDENCE)), np.float32)
    table = Table(*columns, evidence=evidence, votes=np.full((len(rows), len(VOTERS)), MISS))  # type: ignore[misc]
    evidence[table.judged] = prior.evidence(comparisons)
    return table


def as_judged(draws: Sequence[Draw], bundle: Bundle, level: str, *, force: bool) -> Table:
    """With the votes that the device would cast, at one of the levels that the trials were run for."""
    return tabulate(draws, bundle.panel.prior, None if force else bundle.limits, level).voted_on(bundle.panel)


def is_enrolled(draw: Draw, limits: EnrolmentLimits | None) -> bool:
    if draw.character is None or limits is None:
        return draw.character is not None
    return not draw.has_duplicates and limits.are_one_signature(draw.character)
