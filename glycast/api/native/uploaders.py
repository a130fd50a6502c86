"""The secrets by which apps reach the Nightscout routes."""

from typing import Any

import orjson
from fastapi import Request
from pydantic import BaseModel, Field

from glycast.api.http.credentials import presented_credential
from glycast.api.http.dependencies import (
    AppSettings,
    Caller,
    Db,
    IdempotencyKey,
    OwnPatient,
    patient_router,
)
from glycast.api.http.threads import in_thread
from glycast.api.native.shared.fields import Change, FromValue, Name, TimeOut
from glycast.api.native.shared.paging import PageQuery
from glycast.services.nightscout import uploaders

router = patient_router("uploaders")

_SHARING = (
    "Also give this app the meals and doses from logs, imports and the native API. "
    "A pump app may dose on them."
)


class NewUploader(Change):
    name: Name = Field(examples=["xDrip+ on my phone"])
    read_only: bool = Field(False, strict=True, description="For a follower")
    share_treatments: bool = Field(False, strict=True, description=_SHARING)


class UploaderChange(Change):
    name: Name = ""
    share_treatments: bool = Field(False, strict=True, description=_SHARING)


class Uploader(FromValue):
    id: str
    name: str
    read_only: bool
    share_treatments: bool
    created_at: TimeOut
    last_seen_at: TimeOut | None = Field(description="To within a few minutes")


class IssuedUploader(Uploader):
    secret: str = Field(description="Shown only this once. It is both API secret and token.")
    url: str = Field(description="The site's address, for apps that ask for the secret apart")
    xdrip_url: str = Field(description="The one line that xDrip+ takes")
    follower_url: str = Field(description="For apps that take a token in the address")


class UploaderList(BaseModel):
    uploaders: list[Uploader]


class RefusedUpload(BaseModel):
    received_at: TimeOut
    collection: str = Field(description="As Nightscout names it, such as treatments")
    reason: str
    document: Any


class RefusedUploadPage(BaseModel):
    refused: list[RefusedUpload]
    next: str | None


@router.post("/uploaders", status_code=201)
async def add_uploader(
    new: NewUploader,
    patient: OwnPatient,
    caller: Caller,
    db: Db,
    settings: AppSettings,
    request: Request,
    idempotency_key: IdempotencyKey = None,
) -> IssuedUploader:
    """A secret for the Nightscout routes under /api/. It opens nothing else."""
    _, credential = await presented_credential(request)
    seed = idempotency_key and f"{credential} {idempotency_key} {new.model_dump_json()}"
    asked = (new.name, new.read_only, new.share_treatments)
    uploader, secret = await in_thread(uploaders.add, db, caller, patient, *asked, seed)
    url = str(settings.public_url or request.base_url).rstrip("/")
    return IssuedUploader(
        **dict(Uploader.model_validate(uploader, from_attributes=True)),
        secret=secret,
        url=url,
        xdrip_url=f"{url.replace('://', f'://{secret}@', 1)}/api/v1/",
        follower_url=f"{url}/?token={secret}",
    )


@router.get("/uploaders")
def list_uploaders(patient: OwnPatient, db: Db) -> UploaderList:
    return UploaderList.model_validate({"uploaders": uploaders.of_patient(db, patient)})


@router.get("/uploaders/refused")
def list_refused_uploads(page: PageQuery, patient: OwnPatient, db: Db) -> RefusedUploadPage:
    """What apps sent that does not count, and why, by the time it first arrived."""
    fetched = uploaders.refusals(db, patient, page.first, page.end, page.fetch_limit)
    found, cursor = page.cut(fetched, lambda row: row[:2])
    refused = [
        RefusedUpload(received_at=time, **one._asdict() | {"document": orjson.loads(one.document)})
        for time, _, one in found
    ]
    return RefusedUploadPage(refused=refused, next=cursor)


@router.patch("/uploaders/{uploader_id}")
def change_uploader(
    uploader_id: str, change: UploaderChange, patient: OwnPatient, db: Db
) -> Uploader:
    return Uploader.model_validate(uploaders.change(db, patient, uploader_id, **change.given()))


@router.delete("/uploaders/{uploader_id}", status_code=204)
def revoke_uploader(uploader_id: str, patient: OwnPatient, db: Db) -> None:
    """Takes effect at once, on its JWTs and sockets too. What it uploaded stays."""
    uploaders.revoke(db, patient, uploader_id)
