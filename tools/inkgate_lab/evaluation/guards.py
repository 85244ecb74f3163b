"""Measure the guards: against a copy of a reference, and against an enrolment with a stamp or by several hands."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from itertools import chain

import cv2
import numpy as np
from PIL import Image

from inkgate.arrays import Grey
from inkgate.bundle.archive import Archive
from inkgate.bundle.model import Bundle
from inkgate.errors import EnrolmentError, UnjudgeableError
from inkgate.features.descriptor import Descriptor
from inkgate.imaging.decode import read_grey
from inkgate.imaging.extract import read_signature
from inkgate.intake import share_print, take_in
from inkgate.matching.comparison import Gallery
from inkgate.matching.verdict import Decision
from inkgate.matching.vetting import character
from inkgate_lab.conditions import render
from inkgate_lab.dataset import Writer
from inkgate_lab.parallel import in_parallel
from inkgate_lab.samples import inks
from inkgate_lab.stamps import stamped
from inkgate_lab.variants import paper_tone

MIXTURES = ((5,), (4, 1), (3, 2), (1, 1, 1))  # samples by each hand
TRIES = 3  # of each mixture, for each writer
REFERENCES = 5


def _turned(grey: Grey, degrees: float) -> Grey:
    return np.asarray(
        Image.fromarray(grey).rotate(degrees, Image.Resampling.BILINEAR, True, fillcolor=paper_tone(grey))
    )


def _scaled(grey: Grey, across: float, down: float) -> Grey:
    return cv2.resize(grey, None, fx=across, fy=down, interpolation=cv2.INTER_AREA)


def _slanted(grey: Grey) -> Grey:
    size = grey.shape[::-1]
    corners, shifts = np.array([[(0, 0), (1, 0), (1, 1), (0, 1)], [(0, 0), (0, 0.1), (0, -0.1), (0, 0)]]) * size
    view = cv2.getPerspectiveTransform(corners.astype(np.float32), (corners + shifts).astype(np.float32))
    return cv2.warpPerspective(grey, view, size, borderValue=(paper_tone(grey),))


def _column(grey: Grey, share: float) -> int:
    """The one that has this share of the ink to its left."""
    return int(np.quantile(np.nonzero(grey < paper_tone(grey) - 40)[1], share))


COPIES: dict[str, Callable[[Grey], Grey]] = {
    "turned by 7°": lambda grey: _turned(grey, 7),
    "turned by 40°": lambda grey: _turned(grey, 40),
    "turned by 90°": lambda grey: _turned(grey, 90),
    "a third of the size": lambda grey: _scaled(grey, 1 / 3, 1 / 3),
    "squashed by a fifth": lambda grey: _scaled(grey, 0.8, 1),
    "photographed": lambda grey: render("photo", grey, np.random.default_rng(0)),
    "traced": lambda grey: render("counter", grey, np.random.default_rng(0)),
    "one side a fifth shorter": _slanted,
    "the top a fifth shorter": lambda grey: _slanted(grey.T.copy()).T.copy(),
    "a stroke added": lambda grey: cv2.ellipse(
        grey.copy(), (_column(grey, 1) - 30, len(grey) // 2), (50, 20), 0, 0, 200, (50,), 3
    ),
    "the last 7% cut off": lambda grey: grey[:, : _column(grey, 0.93)],
    "the first 15% cut off": lambda grey: grey[:, _column(grey, 0.15) :],
}


Events = Iterator[tuple[str, bool]]  # what might happen, and whether it did


def guards(bundle: Bundle, writers: Sequence[Writer]) -> list[list[str]]:
    """Rows of how often each thing happened, of how many tries."""
    tried = in_parallel("Trying the guards", _try, [(bundle.archive, writer) for writer in writers])
    hands = [(writer.set_name, samples) for writer, (samples, _) in zip(writers, tried, strict=True) if samples]
    counts: dict[str, Counter[bool]] = defaultdict(Counter)
    for event, happened in chain(*(events for _, events in tried), _mixtures(bundle, hands)):
        counts[event][happened] += 1
    return [["", "times", "of"], *([event, str(each[True]), str(each.total())] for event, each in counts.items())]


def _try(archive: Archive, writer: Writer) -> tuple[list[Descriptor], list[tuple[str, bool]]]:
    bundle, found = Bundle.of(archive), inks(writer, writer.genuine[: 2 * REFERENCES], "scan")
    if len(found) < REFERENCES:
        return [], []
    samples = [bundle.describe(ink) for ink in found.values()]
    references = [read_grey(path) for path in list(found)[:REFERENCES]]
    return samples, [*_copies(bundle, samples, references[0]), *_stamps(bundle, writer, references)]


def _copies(bundle: Bundle, samples: list[Descriptor], first: Grey) -> Events:
    gallery = Gallery(samples[:REFERENCES])
    for sample in samples[REFERENCES:]:
        yield "genuine taken for a copy", gallery.is_copy(sample, gallery.compare(sample), thoroughly=True)
    for name, alter in COPIES.items():
        with suppress(UnjudgeableError):
            yield f"copy accepted: {name}", _accepts(bundle, gallery, alter(first))


def _stamps(bundle: Bundle, writer: Writer, references: list[Grey]) -> Events:
    forgeries = [read_grey(path) for path in writer.forged[:REFERENCES]]
    plain = [*references, *forgeries]
    for name, greys in (("plain", plain), ("stamped", stamped(plain, writer.seed))):
        try:
            samples = take_in(greys[:REFERENCES], {}, bundle, force=True).samples
        except EnrolmentError:
            continue
        refused = share_print([sample.tracing for sample in samples])
        yield f"{name}: refused for print", refused
        gallery = Gallery([sample.descriptor for sample in samples])
        for forgery in greys[REFERENCES:]:
            with suppress(UnjudgeableError):
                event = f"{name}: forgery accepted{', had it been enrolled' if refused else ''}"
                yield event, _accepts(bundle, gallery, forgery)


def _accepts(bundle: Bundle, gallery: Gallery, grey: Grey) -> bool:
    reading = read_signature(grey)
    return bundle.judge(bundle.describe(reading.ink), gallery, "default", reading).decision is Decision.ACCEPT


def _mixtures(bundle: Bundle, hands: list[tuple[str, list[Descriptor]]]) -> Events:
    rng = np.random.default_rng(0)
    for set_name, own in hands:
        others = [samples for name, samples in hands if name == set_name and samples is not own]
        for mixture in [each for each in MIXTURES if len(each) <= len(others) + 1] * TRIES:
            signers = [own, *(others[index] for index in rng.permutation(len(others)))]
            mixed = [
                hand[at] for hand, n in zip(signers, mixture, strict=False) for at in rng.permutation(len(hand))[:n]
            ]
            refused = not bundle.limits.are_one_signature(character(Gallery(mixed)))
            yield f"enrolment refused: {' + '.join(map(str, mixture))}", refused
