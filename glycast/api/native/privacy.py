"""Taking all of one's data away, and having it erased."""

from collections.abc import Iterator
from tempfile import TemporaryFile

from fastapi.responses import StreamingResponse

from glycast.api.http.dependencies import Caller, Db, OwnPatient, patient_router
from glycast.api.native.accounts.security import Proof
from glycast.services.accounts import logins
from glycast.services.privacy import archive, erasure

router = patient_router("privacy")

_ZIP = "application/zip"
_CHUNK_BYTES = 2**18


@router.get("/export", response_class=StreamingResponse, responses={200: {"content": {_ZIP: {}}}})
def export_everything(patient: OwnPatient, db: Db) -> StreamingResponse:
    """Everything about the patient but their secrets, as one archive."""
    # Written first, so that a slow download holds no snapshot of the database open.
    file = TemporaryFile()  # noqa: SIM115
    archive.write(db, patient, file)
    headers = {
        "Content-Length": str(file.tell()),
        "Content-Disposition": 'attachment; filename="glycast-export.zip"',
    }

    def chunks() -> Iterator[bytes]:
        with file:
            file.seek(0)
            yield from iter(lambda: file.read(_CHUNK_BYTES), b"")

    return StreamingResponse(chunks(), media_type=_ZIP, headers=headers)


@router.delete("", status_code=204)
def erase_patient(proof: Proof, patient: OwnPatient, caller: Caller, db: Db) -> None:
    """The account and all its data, for good. The password is the caller's own."""
    logins.confirm_identity(db, caller, proof.password, proof.code)
    erasure.erase(db, patient)
