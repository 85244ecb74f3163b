"""Seeded ways to take part of the data, and the papers' ways to split it. Theirs keep a writer on both sides."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import zip_longest
from typing import TypeVar

import numpy as np

from inkgate_lab.dataset import Writer
from inkgate_lab.methods.method import Signer

VALIDATION = 0.2

Item = TypeVar("Item")


def shuffled(items: Sequence[Item], *seed: int) -> tuple[Item, ...]:
    return tuple(items[index] for index in np.random.default_rng(seed).permutation(len(items)).tolist())


def some_writers(writers: Sequence[Writer], count: int, seed: int) -> list[Writer]:
    """Taken from each set in turn, and first those who have forgeries."""
    ordered = shuffled(sorted(writers, key=lambda writer: writer.digest), seed)
    sets = [
        sorted((writer for writer in ordered if writer.set_name == name), key=lambda writer: not writer.forged)
        for name in sorted({writer.set_name for writer in writers})
    ]
    return [writer for turn in zip_longest(*sets) for writer in turn if writer][:count]


def trimmed(writer: Writer, genuine: int, forged: int, seed: int) -> Writer:
    """The writer with at most so many signatures of each kind."""
    return replace(
        writer,
        genuine=shuffled(writer.genuine, seed, writer.seed)[:genuine],
        forged=shuffled(writer.forged, seed, writer.seed)[:forged],
    )


def balanced(writers: Sequence[Writer], most: int, seed: int) -> list[Writer]:
    """Those who have forgeries, with as many of them as genuine signatures: only then does accuracy say much."""
    counts = [min(len(writer.genuine), len(writer.forged), most) for writer in writers]
    return [trimmed(writer, count, count, seed) for writer, count in zip(writers, counts, strict=True) if count]


def hold_out(signer: Signer, share: float, seed: int) -> tuple[Signer, Signer]:
    """Test on a share of each kind. The other genuine signatures are the references."""
    genuine, forged = (shuffled(kind, seed, signer.writer.seed) for kind in (signer.genuine, signer.forged))
    tested, caught = (max(round(share * len(kind)), 1) for kind in (genuine, forged))
    return (
        Signer(signer.writer, genuine[tested:], (), forged[caught:]),
        Signer(signer.writer, genuine[tested:], genuine[:tested], forged[:caught]),
    )


def enrol_and_validate(signer: Signer, references: int, seed: int) -> tuple[Signer, Signer]:
    """Of what is not enrolled, a fifth is for validation, and the rest is tested."""
    drawn = signer.drawn(min(references, len(signer.genuine) - 2), seed)
    tested, validated = hold_out(drawn, VALIDATION, seed)
    return (
        replace(validated, references=drawn.references),
        Signer(signer.writer, drawn.references, tested.references, tested.forged),
    )
