"""The library's front door: it joins imaging, matching and the store."""

import os
from collections.abc import Iterable
from dataclasses import asdict, dataclass
from typing import Literal

from inkgate import config
from inkgate.arrays import Floats, Grey
from inkgate.bundle.model import Bundle
from inkgate.errors import EnrolmentError, InkgateError, SignerError, UnjudgeableError
from inkgate.features.descriptor import Descriptor
from inkgate.galleries import Galleries
from inkgate.heap import keep_working_memory
from inkgate.imaging.decode import Picture, read_grey
from inkgate.imaging.extract import extract_ink, read_signature
from inkgate.imaging.halves import halves
from inkgate.imaging.quality import SEVERAL
from inkgate.intake import Intake, read_sample, rejected, require_no_emblem, take_in, without_duplicates
from inkgate.matching import vetting
from inkgate.matching.comparison import Gallery
from inkgate.matching.shortlist import shortlist
from inkgate.matching.verdict import Decision, Verdict, retry
from inkgate.store.home import Store
from inkgate.store.references import Reference
from inkgate.store.signers import Signer

MOST_CONFIRMED = 5  # confirmed signatures among a signer's references; the oldest makes way

Act = Literal["enroll", "add", "replace"]


@dataclass(frozen=True)
class Enrolment:
    name: str
    references: int
    warnings: list[str]

    @property
    def provisional(self) -> bool:
        """Such a signer gets review at best, until confirmed or added signatures make three."""
        return self.references < vetting.FEWEST_REFERENCES


@dataclass(frozen=True)
class Application:
    """An enrolment that is vetted, but not yet kept."""

    name: str
    signer: Signer | None  # as they were then
    act: Act
    forced: bool
    kept: int  # references that stay
    intake: Intake


@dataclass(frozen=True)
class Examination:
    verdict: Verdict
    query: Descriptor | None  # None where the picture could not be judged
    grounds: dict[str, object]  # what the verdict rests on, for the log


@dataclass(frozen=True)
class Candidate:
    name: str
    score: float
    plausible: bool  # whether it is nearer than a stranger among so many would come by chance


class Verifier:
    """Enrols signers and judges signatures. Threads may share one, and processes may share a home."""

    def __init__(
        self,
        home: str | os.PathLike[str] | None = None,
        *,
        bundle: str | os.PathLike[str] | None = None,
        level: str = "default",
        key_file: str | os.PathLike[str] | None = None,
        local: bool = False,
    ) -> None:
        """A `local` store is always in the home, whatever INKGATE_DATABASE_URL says."""
        if level not in config.LEVELS:
            raise InkgateError(f"There is no level '{level}'. Choose from {', '.join(config.LEVELS)}.")
        self.level = level
        home = config.home_folder(home)
        self.bundle = Bundle.load(config.bundle_file(bundle, home))
        self.store = Store(home, key_file, local=local)
        self._galleries = Galleries(self.store, self.bundle)
        self._gists: tuple[object, list[Signer], Floats] | None = None
        self.signers = self.store.signers
        keep_working_memory()

    def verify(self, name: str, image: Picture) -> Verdict:
        """Judge a signature as this signer's. The verdict is on record before it is returned."""
        signer = self.signers.get(name)
        return self.record(signer, self.examine(signer, read_grey(image)))

    def examine(self, signer: Signer, grey: Grey) -> Examination:
        """Judge without recording, for a caller that has rules of its own to apply, and then records."""
        references, gallery = self._galleries.of(signer)
        thresholds = self.bundle.thresholds(self.level, gallery)
        grounds: dict[str, object] = {
            "bundle": self.bundle.version,
            "level": self.level,
            "thresholds": asdict(thresholds),
            "references": [reference.id for reference in references],
        }
        try:
            reading = read_signature(grey)
        except UnjudgeableError as error:
            return Examination(retry(str(error)), None, grounds)
        query = self.bundle.describe(reading.ink)
        verdict = self.bundle.judge(query, gallery, self.level, reading)
        if verdict.decision is not Decision.ACCEPT:
            # Two signatures close together look like two words, until one of them matches by itself.
            for half in halves(grey, reading.ink, gallery.proportion):
                if self._score(self.bundle.describe(half), gallery) >= max(
                    thresholds.reject, verdict.score or thresholds.reject
                ):
                    return Examination(retry(SEVERAL), None, grounds)
        return Examination(verdict, query, grounds)

    def record(self, signer: Signer, examined: Examination) -> Verdict:
        self.store.log.append("verify", signer.id, **vars(examined.verdict), **examined.grounds)
        return examined.verdict

    def enroll(
        self,
        name: str,
        images: Iterable[Picture],
        force: bool = False,
        *,
        add: bool = False,
        replace: bool = False,
        provisional: bool = False,
        consent: str | None = None,
    ) -> Enrolment:
        """Keep all of the samples as references, or none.

        `force` skips the consistency check, and `provisional` allows one or two samples.
        """
        if add and replace:
            raise EnrolmentError("Adding and replacing exclude each other. Choose one.")
        act: Act = "add" if add else "replace" if replace else "enroll"
        return self.keep(self.vet(name, images, act, force=force, provisional=provisional), consent)

    def vet(self, name: str, images: Iterable[Picture], act: Act, *, force: bool, provisional: bool) -> Application:
        """The slow half of enrolling, which changes nothing."""
        signer = self.signers.get(name) if act == "add" else self.signers.find(name)
        if signer and act == "enroll":
            raise SignerError(f"'{signer.name}' is already enrolled. Add to their references, or replace them.")
        kept = self.store.references.of(signer) if signer and act == "add" else []
        if isinstance(images, str) or not isinstance(images, Iterable) or getattr(images, "ndim", None) == 2:
            raise EnrolmentError("Give the samples as a list of paths or arrays.")
        intake = take_in(list(images), self._labelled(kept), self.bundle, force=force, provisional=provisional)
        require_no_emblem(intake.samples, map(self._galleries.picture, reversed(kept)))
        return Application(name, signer, act, force, len(kept), intake)

    def keep(self, application: Application, consent: str | None = None) -> Enrolment:
        with self.store.database.writing():
            self._require_unchanged(application.name, application.signer)
            signer = application.signer or self.signers.create(application.name, consent)
            if application.signer and consent is not None:
                self.signers.record_consent(signer, consent)
            if application.act == "replace":
                self.store.references.retire(self.store.references.of(signer))
            added = [self._galleries.add(signer, sample, "enrolled").id for sample in application.intake.samples]
            self.signers.record_change(signer, application.act, references=added, forced=application.forced)
        return Enrolment(signer.name, application.kept + len(added), application.intake.warnings)

    def confirm(self, name: str, image: Picture) -> Reference:
        """Let a signature that a clerk has confirmed as the signer's own join their references."""
        signer = self.signers.get(name)
        references = self.store.references.of(signer)
        [sample], _ = without_duplicates([read_sample(image, 1, self.bundle)], self._labelled(references), force=False)
        # Only the enrolled ones judge it, or a forger could walk the references away step by step.
        enrolled = [reference for reference in references if reference.origin == "enrolled"]
        if rejected([sample], self._galleries.descriptors(enrolled), self.bundle):
            raise EnrolmentError(
                f"The enrolled references reject {sample.label}. If the signature has changed, replace them."
            )
        confirmed = [reference for reference in references if reference.origin == "confirmed"]
        oldest = confirmed[: max(len(confirmed) + 1 - MOST_CONFIRMED, 0)]
        vetting.require_count(len(references) + 1 - len(oldest), fewest=1)
        require_no_emblem([sample], map(self._galleries.picture, reversed(references)))

        with self.store.database.writing():
            self._require_unchanged(name, signer)
            self.store.references.retire(oldest)
            added = self._galleries.add(signer, sample, "confirmed")
            self.signers.record_change(signer, "confirm", reference=added.id, retired=[old.id for old in oldest])
        return added

    def withdraw(self, name: str, position: int) -> None:
        """Take a confirmed signature out of the references again."""
        with self.store.database.writing():
            signer = self.signers.get(name)
            confirmed = {each.position: each for each in self.store.references.of(signer) if each.origin == "confirmed"}
            if position not in confirmed:
                raise EnrolmentError(
                    f"'{signer.name}' has no confirmed reference {position}. See `inkgate signers show`."
                )
            self.store.references.retire([confirmed[position]])
            self.signers.record_change(signer, "withdraw", reference=confirmed[position].id)

    def identify(self, image: Picture) -> list[Candidate]:
        """The signers whom a signature is most like, best first. This is a search: it accepts nothing."""
        query = self.bundle.describe(extract_ink(read_grey(image)))
        state = self.signers.state()
        if not self._gists or self._gists[0] != state:
            self._gists = (state, *self._galleries.gists())
        _, signers, gists = self._gists
        rivals = [signers[index] for index in shortlist(query, gists)] if signers else []
        candidates = [self._candidate(signer, query, len(signers)) for signer in rivals]
        self.store.log.append("identify", None, bundle=self.bundle.version)
        return sorted(candidates, key=lambda candidate: -candidate.score)

    def references(self, name: str) -> tuple[list[Grey], Gallery]:
        """A signer's references as pictures, and as they are compared."""
        references, gallery = self._galleries.of(self.signers.get(name))
        return [self._galleries.picture(reference) for reference in references], gallery

    def _candidate(self, signer: Signer, query: Descriptor, among: int) -> Candidate:
        _, gallery = self._galleries.of(signer)
        score = self._score(query, gallery)
        return Candidate(signer.name, score, score >= self.bundle.thresholds(self.level, gallery).plausible(among))

    def _score(self, query: Descriptor, gallery: Gallery) -> float:
        [scores] = self.bundle.panel.scores([gallery.compare(query)])
        return round(float(sorted(scores)[1]), 4)

    def _labelled(self, references: list[Reference]) -> dict[str, Descriptor]:
        labels = (f"reference {reference.position}" for reference in references)
        return dict(zip(labels, self._galleries.descriptors(references), strict=True))

    def _require_unchanged(self, name: str, signer: Signer | None) -> None:
        """Samples are vetted outside the write lock, so someone may have got in first."""
        if self.signers.find(name) != signer:
            raise SignerError(f"'{name}' was enrolled or changed by someone else just now. Look, then try again.")
