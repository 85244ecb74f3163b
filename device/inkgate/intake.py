"""Take in pictures as would-be references: read them, and refuse those that cannot serve."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import islice

import cv2
import numpy as np

from inkgate.arrays import Darkness, Grey
from inkgate.bundle.model import Bundle
from inkgate.errors import EnrolmentError, UnjudgeableError
from inkgate.features.descriptor import Descriptor
from inkgate.imaging.decode import Cutting, Picture, read_grey
from inkgate.imaging.emblems import mark_shapes, share_an_emblem
from inkgate.imaging.extract import cut_out, extract_ink
from inkgate.imaging.trace import Ink
from inkgate.matching import vetting
from inkgate.matching.comparison import Gallery
from inkgate.matching.stamps import Tracing, share_a_stamp
from inkgate.matching.verdict import Decision

PLENTY = 5  # references


@dataclass(frozen=True)
class Sample:
    label: str
    png: bytes  # the signature, cut out
    descriptor: Descriptor
    tracing: Tracing


@dataclass(frozen=True)
class Intake:
    samples: list[Sample]
    warnings: list[str]


def take_in(
    images: Sequence[Picture],
    on_file: dict[str, Descriptor],
    bundle: Bundle,
    *,
    force: bool,
    provisional: bool = False,
) -> Intake:
    """`on_file` holds the references that stay, by label."""
    if not images:
        raise EnrolmentError("No samples were given. Give pictures of the signature.")
    fewest = 1 if provisional or on_file else vetting.FEWEST_REFERENCES
    if len(images) < fewest:
        raise EnrolmentError(
            f"Too few samples: {len(images)}. Give at least {fewest}; five or six are best. "
            "If there are no more, enrol with --provisional."
        )
    vetting.require_count(len(on_file) + len(images), fewest)
    samples = [read_sample(image, number, bundle) for number, image in enumerate(images, 1)]
    samples, warnings = without_duplicates(samples, on_file, force=force, fewest=fewest)
    if not force and not on_file and all(isinstance(image, Cutting) for image in images):
        samples, remarks = without_a_spoilt_box(samples, bundle)
        warnings += remarks
    gallery = Gallery([*on_file.values(), *(sample.descriptor for sample in samples)])
    if not force:
        labels = [*on_file, *(sample.label for sample in samples)]
        vetting.require_consistent(gallery, labels, bundle.limits, len(on_file))
        if on_file and (odd := rejected(samples, list(on_file.values()), bundle)):
            raise EnrolmentError(f"Inconsistent with the references: {odd}. Check the name, or force the enrolment.")
    return Intake(samples, warnings + vetting.cautions(vetting.character(gallery), bundle.limits))


def without_a_spoilt_box(samples: list[Sample], bundle: Bundle) -> tuple[list[Sample], list[str]]:
    """One box of a sheet cannot be signed again, so a lone odd one is left out where plenty remain."""

    def agree(some: list[Sample]) -> bool:
        gallery = Gallery([sample.descriptor for sample in some])
        try:
            vetting.require_consistent(gallery, [sample.label for sample in some], bundle.limits)
        except EnrolmentError:
            return False
        return True

    if len(samples) > PLENTY and not agree(samples):
        nearest = np.sort(Gallery([sample.descriptor for sample in samples]).pairwise, axis=1)[:, 1]
        odd = samples[nearest.argmax()]
        if agree(rest := [sample for sample in samples if sample is not odd]):
            return rest, [f"{odd.label} is unlike the others, and was left out. Force the enrolment to keep it."]
    return samples, []


def require_no_emblem(samples: list[Sample], latest: Iterable[Grey]) -> None:
    """It takes three to tell print from a steady hand, so the `latest` references make up the number."""
    tracings = [sample.tracing for sample in samples]
    for picture in islice(latest, max(vetting.FEWEST_REFERENCES - len(tracings), 0)):
        tracings.append(_trace(picture)[1])
    if share_print(tracings):
        raise EnrolmentError(
            "The samples hold the same printed mark, such as a logo, a stamp or a frame. "
            "Crop it away, or sign clear of it."
        )


def share_print(tracings: Sequence[Tracing]) -> bool:
    if len(tracings) < vetting.FEWEST_REFERENCES:
        return False
    return share_an_emblem([mark_shapes(each.centreline) for each in tracings]) or share_a_stamp(tracings)


def rejected(samples: list[Sample], references: list[Descriptor], bundle: Bundle) -> str:
    """The labels of the samples that these references reject."""
    gallery = Gallery(references)
    verdicts = {sample.label: bundle.judge(sample.descriptor, gallery, "default") for sample in samples}
    return ", ".join(label for label, verdict in verdicts.items() if verdict.decision is Decision.REJECT)


def read_sample(image: Picture, number: int, bundle: Bundle) -> Sample:
    """Described from the crop that is kept, so that its descriptor is the same whenever it is made again."""
    grey = read_grey(image)
    label = f"sample {number}" if isinstance(image, np.ndarray) else str(image)
    try:
        picture = cut_out(grey)
        ink, tracing = _trace(picture)
    except UnjudgeableError as error:
        raise EnrolmentError(f"{label}: {error}") from error
    return Sample(label, cv2.imencode(".png", picture)[1].tobytes(), bundle.describe(ink), tracing)


def _trace(picture: Grey) -> tuple[Ink, Tracing]:
    stages: dict[str, Darkness] = {}
    ink = extract_ink(picture, stages.__setitem__)
    return ink, Tracing(stages["thin"], ink.points)


def without_duplicates(
    samples: list[Sample], on_file: dict[str, Descriptor], *, force: bool, fewest: int = 1
) -> tuple[list[Sample], list[str]]:
    """A duplicate is never kept: it would make the signer look steadier than they are.

    It is refused or, under `force`, left out with a warning as long as enough others remain.
    """
    labels = [*on_file, *(sample.label for sample in samples)]
    repeats = vetting.duplicates([*on_file.values(), *(sample.descriptor for sample in samples)], len(on_file))
    findings = [f"{labels[index]} is a duplicate of {labels[original]}" for index, original in repeats.items()]
    distinct = [sample for index, sample in enumerate(samples, len(on_file)) if index not in repeats]
    if repeats and not (force and distinct and len(on_file) + len(distinct) >= fewest):
        raise EnrolmentError(f"{'; '.join(findings)}. Sign again to replace it.")
    return distinct, [f"{finding}, and was left out." for finding in findings]
