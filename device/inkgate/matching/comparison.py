"""How far a query lies from a signer's references, beside how far those lie from one another."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from inkgate.arrays import Floats, median
from inkgate.features.contour import Contour
from inkgate.features.descriptor import Descriptor
from inkgate.imaging.halves import proportion
from inkgate.matching.copies import Originals, copied_in_part
from inkgate.matching.elastic import GridStack, Match

DISTANCES = ("learned", "gabor", "contour")
CLOSEST = 1e-3  # keeps the logarithm of a copy's distance finite
SAME_SLANT = 0.05  # any less says nothing more


@dataclass(frozen=True)
class Comparison:
    distances: Floats  # (DISTANCES,), as logarithms
    spread: Floats | None  # the same, for each reference against the others, averaged; None for a lone one
    usual: Contour  # the references' mean
    references: int
    nearest: int  # which reference is most like the query
    nearest_distance: float


class Gallery:
    """A signer's references, one or more, made ready for comparing."""

    def __init__(self, references: Sequence[Descriptor], retired: Sequence[Descriptor] = ()) -> None:
        """`retired` references have no say in a score, but their copies are still known."""
        self._retired = retired
        self.references = tuple(references)
        self.learned = GridStack([reference.learned for reference in references])
        self._gabor = GridStack([reference.gabor for reference in references])
        self.usual = _mean_contour(references)

        among, among_gabor = self.learned.among(), self._gabor.among()
        self.pairwise = np.array([match.distances for match in among])
        left_out = [
            _distances(
                reference,
                among[index].without(index),
                among_gabor[index].without(index),
                _mean_contour([*references[:index], *references[index + 1 :]]),
            )
            for index, reference in enumerate(references)
            if len(references) > 1
        ]
        self.spread: Floats | None = np.mean(left_out, axis=0) if left_out else None

    @cached_property
    def closeness(self) -> float:
        """The median distance from a reference to its nearest, of two or more."""
        return float(median(np.sort(self.pairwise, axis=1)[:, 1]))

    @cached_property
    def proportion(self) -> float:
        return proportion(np.concatenate([reference.points for reference in self.references[:3]]))

    @cached_property
    def _originals(self) -> Originals:
        return Originals([each.points for each in (*self.references, *self._retired)])

    @cached_property
    def _retired_grids(self) -> GridStack:
        return GridStack([each.learned for each in self._retired])

    def compare(self, query: Descriptor) -> Comparison:
        learned = self.learned.match(query.learned)
        distances = _distances(query, learned, self._gabor.match(query.gabor), self.usual)
        return Comparison(distances, self.spread, self.usual, len(self.references), *learned.favourite())

    def is_copy(self, query: Descriptor, comparison: Comparison, *, thoroughly: bool) -> bool:
        """The thorough search is dearer, and matters only for a query that would be accepted."""
        if self._originals.copied_whole(query.points) is not None:
            return True
        if not thoroughly or len(self.references) == 1:
            return False
        suspects = [(self.references[comparison.nearest], comparison.nearest_distance)]
        if self._retired:
            index, distance = self._retired_grids.match(query.learned).favourite()
            suspects.append((self._retired[index], distance))
        usual = max(self.closeness, CLOSEST)
        return any(copied_in_part(query, suspect, distance / usual) for suspect, distance in suspects)


def _mean_contour(references: Sequence[Descriptor]) -> Contour:
    return Contour(*np.mean([reference.contour for reference in references], axis=0).tolist())


def _distances(query: Descriptor, learned: Match, gabor: Match, usual: Contour) -> Floats:
    slant = math.hypot(query.contour.slant - usual.slant, query.contour.lean - usual.lean) + SAME_SLANT
    *elastic, texture, contour = np.log(np.maximum([*learned.summary(), gabor.patchwork(), slant], CLOSEST))
    return np.array([sum(elastic) / len(elastic), texture, contour])
