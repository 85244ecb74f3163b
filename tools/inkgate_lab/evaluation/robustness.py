"""Measure whether ordinary variants of a file get its decision, and whether junk is ever accepted."""

import io
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path

import numpy as np

from inkgate.arrays import Grey
from inkgate.bundle.model import Bundle
from inkgate.errors import EnrolmentError, UnjudgeableError
from inkgate.features.descriptor import Descriptor
from inkgate.imaging.decode import decode, read_grey
from inkgate.imaging.extract import Reading, read_signature
from inkgate.intake import take_in
from inkgate.matching.comparison import Gallery
from inkgate.matching.verdict import Decision
from inkgate_lab.dataset import Writer
from inkgate_lab.junk import JUNK
from inkgate_lab.parallel import in_parallel
from inkgate_lab.variants import VARIANTS

CLEAN = "the file itself"
JUNK_OF_A_KIND = 40

Counts = Counter[tuple[str, str, bool]]  # by variant or junk; "genuine", "forged" or "junk"; and whether accepted
Query = tuple[Descriptor, Reading] | None  # None where it got `retry`


def measure_robustness(bundle: Path, writers: Sequence[Writer], references: int, queries: int) -> Counts:
    """Of each writer, `queries` forgeries are tried, and as many genuine signatures whose own file is accepted."""
    describe = partial(_describe, Bundle.load(bundle))
    dice = np.random.default_rng(0)
    junk = [(kind, describe(draw(dice))) for kind, draw in JUNK.items() for _ in range(JUNK_OF_A_KIND)]
    jobs = [(bundle, writer, references, queries, junk) for writer in writers]
    return sum(in_parallel("Varying", _try, jobs), Counter())


def _describe(bundle: Bundle, grey: Grey) -> Query:
    with suppress(UnjudgeableError):
        reading = read_signature(grey)
        return bundle.describe(reading.ink), reading
    return None


def _try(file: Path, writer: Writer, references: int, queries: int, junk: list[tuple[str, Query]]) -> Counts:
    import pillow_heif

    pillow_heif.register_heif_opener()  # to write HEIC
    bundle, dice = Bundle.load(file), np.random.default_rng(writer.seed)
    genuine, forged = ([paths[at] for at in dice.permutation(len(paths))] for paths in (writer.genuine, writer.forged))
    try:
        samples = take_in(genuine[:references], {}, bundle, force=True).samples
    except EnrolmentError:
        return Counter()
    gallery = Gallery([sample.descriptor for sample in samples])

    def accepts(query: Query) -> bool:
        return query is not None and bundle.judge(query[0], gallery, "default", query[1]).decision is Decision.ACCEPT

    counts: Counts = Counter((kind, "junk", accepts(query)) for kind, query in junk)
    accepted = (grey for grey in map(read_grey, genuine[references:]) if accepts(_describe(bundle, grey)))
    for label, greys in (("genuine", accepted), ("forged", map(read_grey, forged))):
        for _, grey in zip(range(queries), greys, strict=False):
            counts[CLEAN, label, accepts(_describe(bundle, grey))] += 1
            for kind, vary in VARIANTS.items():
                counts[kind, label, accepts(_describe(bundle, decode(io.BytesIO(vary(grey, dice)), kind)))] += 1
    return counts
