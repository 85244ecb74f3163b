"""The counter's own rules, laid over the verifier's verdict, and the record of it all."""

from dataclasses import dataclass, replace

import cv2
import numpy as np

from inkgate.arrays import Floats, Grey
from inkgate.imaging.resize import shrink
from inkgate.matching.copies import SURELY, Originals
from inkgate.matching.verdict import Decision, Verdict
from inkgate.settings import CounterSettings
from inkgate.store import clock
from inkgate.store.home import Store
from inkgate.store.signers import Signer
from inkgate.store.signings import Signing, Source
from inkgate.verifier import Examination

LARGEST_CAPTURE = 2_200_000  # pixels
JPEG = (cv2.IMWRITE_JPEG_QUALITY, 90)

CHANGED = "The references changed while it was being judged. Compare them, or ask them to sign again."
REPLAYED = "This is a copy of a signature that was accepted before. Ask them to sign in front of you."
LOCKED = "Three attempts in a row have failed, so a clerk must decide. Check their ID, then clear the lock."
UNWITNESSED = "It matches, but the signing was not seen. Ask them to sign a fresh sheet under the camera."


@dataclass(frozen=True)
class Occasion:
    source: Source
    witnessed: bool = False
    claim: str | None = None
    transaction: str | None = None


@dataclass(frozen=True)
class Ruling:
    signing: Signing
    verdict: Verdict


def rule(
    store: Store, settings: CounterSettings, signer: Signer, picture: Grey, examined: Examination, occasion: Occasion
) -> Ruling:
    """The signer is held throughout, so that two counters cannot both take the last attempt, or the same copy."""
    capture = cv2.imencode(".jpg", shrink(picture, LARGEST_CAPTURE)[0], JPEG)[1].tobytes()
    verdict, at_counter = examined.verdict, occasion.source != "upload"
    with store.database.writing():
        held = store.signers.hold(signer.id)
        if verdict.decision is Decision.ACCEPT and examined.query:
            objections = {
                CHANGED: held.revision != signer.revision,
                REPLAYED: _was_accepted_before(store, signer, examined.query.points),
                LOCKED: store.signings.is_locked(signer.id),
                UNWITNESSED: at_counter and not (occasion.witnessed or settings.accept_unwitnessed),
            }
            if reason := next((reason for reason, holds in objections.items() if holds), None):
                verdict = replace(verdict, decision=Decision.REVIEW, reason=reason)
        detail = vars(verdict) | examined.grounds | {"source": occasion.source, "witnessed": occasion.witnessed}
        signing = Signing(
            id=store.log.append("verify", signer.id, **detail, claim=occasion.claim, shadow=settings.shadow),
            signer_id=signer.id,
            counter_id=store.counter_id,
            at=clock.now(),
            source=occasion.source,
            decision=verdict.decision.value,
            score=verdict.score,
            reason=verdict.reason,
            witnessed=occasion.witnessed,
            shadow=settings.shadow,
            claim_id=occasion.claim,
            transaction_reference=occasion.transaction,
        )
        store.signings.add(signing)
        store.captures.keep(signing.id, capture)
        if verdict.decision is Decision.ACCEPT and examined.query and at_counter:
            store.captures.keep_trace(signer.id, signing.id, examined.query.points.astype("<f2").tobytes())
    return Ruling(signing, verdict)


def _was_accepted_before(store: Store, signer: Signer, points: Floats) -> bool:
    traces = [np.frombuffer(each, "<f2").reshape(-1, 2).astype(np.float32) for each in store.captures.traces(signer.id)]
    return bool(traces) and Originals(traces).copied_whole(points, margin=SURELY) is not None
