"""Decide whether samples can serve as one signer's references."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from inkgate.arrays import Floats
from inkgate.errors import EnrolmentError
from inkgate.features.descriptor import Descriptor
from inkgate.matching.comparison import Gallery
from inkgate.matching.copies import Originals

FEWEST_REFERENCES = 3  # with fewer a signer is provisional, and is never accepted
MOST_REFERENCES = 30
BY_EXTENT, BY_INTRICACY = 0.45, 0.33  # the powers of each with which the longest honest hop shortens
BY_CLOSENESS, TIGHTEST = 2.0, 0.9  # a steady signer's hop, in their own closeness; and as a share of the usual one


@dataclass(frozen=True)
class Character:
    """What a set of samples is like."""

    longest_hop: float  # the largest learned distance that must be crossed to link them all
    closeness: float  # the median distance from a sample to its nearest
    intricacy: float
    extent: float
    variability: float  # the mean learned distance between them


@dataclass(frozen=True)
class EnrolmentLimits:
    farthest: float  # see `usual_hop`
    simplest: float  # a signature less intricate than this is easy to forge
    most_variable: float  # so is one more variable than this

    def usual_hop(self, samples: Character) -> float:
        """A longer one lies between two different signatures.

        It is shorter where there is much line with many turns, as any stroke then finds a near partner.
        """
        return float(self.farthest * np.exp(-BY_EXTENT * samples.extent - BY_INTRICACY * samples.intricacy))

    def allowed_hop(self, samples: Character) -> float:
        """A steady signer is held to less, but not to much less: two samples may be alike by chance."""
        usual = self.usual_hop(samples)
        return float(np.clip(BY_CLOSENESS * samples.closeness, TIGHTEST * usual, usual))

    def are_one_signature(self, samples: Character) -> bool:
        return samples.longest_hop <= self.allowed_hop(samples)


def require_count(count: int, fewest: int = FEWEST_REFERENCES) -> None:
    if count < fewest:
        raise EnrolmentError(f"Too few samples: {count}. Give at least {fewest}; five or six are best.")
    if count > MOST_REFERENCES:
        raise EnrolmentError(f"Too many samples: {count}. A signer can have at most {MOST_REFERENCES} references.")


def duplicates(samples: Sequence[Descriptor], on_file: int = 0) -> dict[int, int]:
    """For each sample that repeats an earlier one, which. The first `on_file` are references already."""
    originals = Originals([sample.points for sample in samples])
    found = {index: originals.duplicated_by(index) for index in range(max(on_file, 1), len(samples))}
    return {index: original for index, original in found.items() if original is not None}


def require_consistent(gallery: Gallery, labels: Sequence[str], limits: EnrolmentLimits, on_file: int = 0) -> None:
    if limits.are_one_signature(samples := character(gallery)):
        return
    kin = chain_distances(gallery.pairwise) <= limits.allowed_hop(samples)
    family = kin[:on_file].max(axis=0) if on_file else kin[kin.sum(axis=1).argmax()]
    if family.all():
        return
    if not on_file and 2 * family.sum() <= len(family):
        raise EnrolmentError(
            f"The samples are inconsistent: {', '.join(labels)} do not look like one signature. "
            "Sign them all again, or force the enrolment."
        )
    odd = ", ".join(label for label, belongs in zip(labels, family, strict=True) if not belongs)
    raise EnrolmentError(f"Inconsistent with the other samples: {odd}. Sign that again, or force the enrolment.")


def chain_distances(pairwise: Floats) -> Floats:
    """For each pair, the longest hop on the best chain of samples between them."""
    chains = pairwise.copy()
    for via in range(len(chains)):
        chains = np.minimum(chains, np.maximum(chains[:, via, None], chains[via]))
    return chains


def character(gallery: Gallery) -> Character:
    count, usual = len(gallery.pairwise), gallery.usual
    if count == 1:
        return Character(0, 0, usual.intricacy, usual.extent, 0)
    variability = float(gallery.pairwise.sum() / (count * (count - 1)))
    return Character(
        float(chain_distances(gallery.pairwise).max()), gallery.closeness, usual.intricacy, usual.extent, variability
    )


def cautions(samples: Character, limits: EnrolmentLimits) -> list[str]:
    found = []
    if samples.intricacy < limits.simplest:
        found.append("This signature is so simple that it is easy to forge. One with more turns would be safer.")
    if samples.variability > limits.most_variable:
        found.append("These samples vary so much that a forgery is hard to tell. Steadier ones would be safer.")
    return found
