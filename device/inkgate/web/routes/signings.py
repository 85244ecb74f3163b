"""Verify an upload, look at past signings, and decide them."""

from contextlib import suppress
from typing import Annotated

import numpy as np
from fastapi import APIRouter, File, HTTPException, Query, UploadFile
from pydantic import BaseModel, Field
from starlette.concurrency import run_in_threadpool

from inkgate.counter.judge import Occasion, rule
from inkgate.errors import UnjudgeableError
from inkgate.imaging.decode import read_stored
from inkgate.store.signings import Signing
from inkgate.web.access import Clerk, Till, Visit
from inkgate.web.shapes import Form, Id, Name, Reason, Reference, SignerShown, SigningShown, as_data_url
from inkgate.web.uploads import decoded

router = APIRouter(prefix="/api", tags=["signings"])


class Upload(Form):
    signer: Name
    image: UploadFile
    transaction: Reference | None = None


class Settlement(Form):
    approved: bool
    reason: Reason | None = None


class PastSigning(SigningShown):
    signer: SignerShown
    clerk: str | None = Field(description="Who approved or refused it")
    locked: bool = Field(description="Whether the signer is now held to review at best")


class Pictures(BaseModel):
    """As data URLs."""

    capture: str | None = Field(description="Null once it has expired")
    differences: str | None
    references: list[str] = Field(description="The signer's references as they are now")


class Agreement(BaseModel):
    decision: str
    approved: int = 0
    refused: int = 0
    undecided: int = 0


@router.post("/verifications", status_code=201)
async def verify_upload(upload: Annotated[Upload, File()], visit: Till) -> SigningShown:
    """It is recorded as unwitnessed, counts toward the limit on attempts, and drives no light."""
    # For a plain function, FastAPI would make a second trip to a thread to check the answer.
    return await run_in_threadpool(_verify, upload, visit)


def _verify(upload: Upload, visit: Visit) -> SigningShown:
    signer, occasion = visit.signer_named(upload.signer), Occasion("upload", transaction=upload.transaction or None)
    with decoded(upload.image) as grey, visit.acting():
        examined = visit.verifier.examine(signer, grey)
        ruling = rule(visit.store, visit.daemon.desk.settings, signer, grey, examined, occasion)
    visit.daemon.count(ruling)
    return SigningShown.of(ruling)


@router.get("/signings")
def history(
    visit: Clerk, signer: Name | None = None, limit: Annotated[int, Query(ge=1, le=500)] = 50
) -> list[PastSigning]:
    """The newest first, at all counters."""
    matching = {"signer_id": visit.signer_named(signer).id} if signer else {}
    return [_past(signing, visit) for signing in visit.store.signings.latest(limit, **matching)]


@router.get("/signings/{signing_id}")
def show_signing(signing_id: Id, visit: Till) -> PastSigning:
    """After a review, ask here for the clerk's decision."""
    return _past(_signing(signing_id, visit), visit)


@router.get("/signings/{signing_id}/pictures")
def show_pictures(signing_id: Id, visit: Clerk) -> Pictures:
    from inkgate.explain import draw_differences

    references, gallery = visit.verifier.references(visit.signer(_signing(signing_id, visit).signer_id).name)
    shown = Pictures(capture=None, differences=None, references=[as_data_url(each) for each in references])
    if kept := visit.store.captures.image(signing_id):
        shown.capture = as_data_url(capture := read_stored(kept))
        with suppress(UnjudgeableError):
            shown.differences = as_data_url(
                np.array(draw_differences(capture, visit.verifier.bundle, gallery))[..., ::-1]
            )
    return shown


@router.post("/signings/{signing_id}/decision")
def settle(signing_id: Id, settlement: Settlement, visit: Clerk) -> PastSigning:
    """The clerk's own decision, once. To approve a reject takes an admin and a reason, except in shadow mode."""
    signing = _signing(signing_id, visit)
    if signing.decision == "retry":
        raise HTTPException(409, "That could not be judged, so there is nothing to decide. Ask them to sign again.")
    if signing.decision == "reject" and settlement.approved and not signing.shadow:
        visit.require_admin_and_reason("override a reject", settlement.reason)
    visit.store.signings.settle(signing, settlement.approved, visit.account.id, settlement.reason)
    return _past(_signing(signing_id, visit), visit)


@router.post("/signings/{signing_id}/reference", status_code=204)
def keep_as_reference(signing_id: Id, visit: Clerk) -> None:
    """Confirm that an accepted or approved signing is the signer's own, so that it joins their references."""
    signing, kept = _signing(signing_id, visit), visit.store.captures.image(signing_id)
    if not kept or not (signing.approved or (signing.decision == "accept" and signing.approved is None)):
        raise HTTPException(409, "Only an accepted or approved signing, whose capture is still kept, can join.")
    with visit.acting():
        visit.verifier.confirm(visit.signer(signing.signer_id).name, read_stored(kept))


@router.get("/agreement")
def agreement(visit: Clerk) -> list[Agreement]:
    """For each verdict that was given in shadow mode, what the clerks decided."""
    columns = {True: "approved", False: "refused", None: "undecided"}
    rows = {decision: Agreement(decision=decision) for decision in ("accept", "review", "reject")}
    for decision, approved, count in visit.store.signings.agreement():
        if decision in rows:
            setattr(rows[decision], columns[approved], count)
    return list(rows.values())


def _signing(signing_id: str, visit: Visit) -> Signing:
    if signing := visit.store.signings.find(signing_id):
        return signing
    raise HTTPException(404, "There is no such signing. Its signer may have been erased.")


def _past(signing: Signing, visit: Visit) -> PastSigning:
    return PastSigning.of(
        signing,
        signer=SignerShown.of(visit.signer(signing.signer_id)),
        clerk=visit.accounts.name_of(signing.clerk_id),
        locked=visit.store.signings.is_locked(signing.signer_id),
    )
