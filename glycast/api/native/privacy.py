"""Taking all of one's data away, and having it erased."""

import asyncio
from collections import Counter
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from typing import Any

from fastapi.responses import StreamingResponse

from glycast.api.http.dependencies import Caller, Db, OwnPatient, authenticated_router
from glycast.api.native.accounts.security import Proof
from glycast.domain.errors import RateLimitedError
from glycast.domain.users import User
from glycast.services.accounts import logins
from glycast.services.privacy import archive, erasure
from glycast.storage.engine.database import Database

router = authenticated_router("/v1", "privacy")

MOST_EXPORTS_AT_ONCE = 2
_ZIP = "application/zip"
_ARCHIVE: dict[str, Any] = {
    "response_class": StreamingResponse,
    "responses": {200: {"content": {_ZIP: {"schema": {"type": "string", "format": "binary"}}}}},
}
_CHUNK_BYTES = 2**18
# Exports wait for a thread of their own, so that they never take one from another request.
_exporter = ThreadPoolExecutor(1, "export")
_waiting: Counter[str] = Counter()


@router.get("/patients/{patient_id}/export", **_ARCHIVE)
async def export_everything(patient: OwnPatient, caller: Caller, db: Db) -> StreamingResponse:
    """Everything about the patient but their secrets, as one archive."""
    return await _export(db, caller, patient)


@router.get("/account/export", **_ARCHIVE)
async def export_own_account(caller: Caller, db: Db) -> StreamingResponse:
    """Everything about the caller, in any role, but their secrets."""
    return await _export(db, caller, caller)


@router.delete("/patients/{patient_id}", status_code=204)
def erase_patient(proof: Proof, patient: OwnPatient, caller: Caller, db: Db) -> None:
    """The account and all its data, for good. The password is the caller's own."""
    logins.confirm_identity(db, caller, proof.password, proof.code)
    erasure.erase(db, patient)


@router.delete("/account", status_code=204)
def erase_own_account(proof: Proof, caller: Caller, db: Db) -> None:
    """For good, in any role. A team keeps the notes that were written for it, without the name."""
    logins.confirm_identity(db, caller, proof.password, proof.code)
    erasure.erase(db, caller)


async def _export(db: Database, caller: User, user: User) -> StreamingResponse:
    if _waiting[caller.id] >= MOST_EXPORTS_AT_ONCE:
        raise RateLimitedError("Your earlier exports are still being made; wait for them.", 10)
    _waiting[caller.id] += 1
    try:
        file = await asyncio.wrap_future(_exporter.submit(archive.written, db, user))
    finally:
        _waiting[caller.id] -= 1
    headers = {
        "Content-Length": str(file.tell()),
        "Content-Disposition": 'attachment; filename="glycast-export.zip"',
    }

    def chunks() -> Iterator[bytes]:
        with file:
            file.seek(0)
            yield from iter(lambda: file.read(_CHUNK_BYTES), b"")

    return StreamingResponse(chunks(), media_type=_ZIP, headers=headers)
