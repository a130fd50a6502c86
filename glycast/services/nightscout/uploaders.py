"""The secrets that phone apps and followers hold.

Apps send a secret's SHA-1, so that is the working credential. A JWT carries its digest, the
ticket, and the database holds only the ticket's digest: neither gives back the step before it.
"""

import hashlib
import re
import secrets
from contextlib import suppress
from dataclasses import replace
from typing import Any, NamedTuple

from glycast.access import grants
from glycast.access.tokens import digest
from glycast.domain.errors import ConflictError, NotFoundError, UnauthenticatedError
from glycast.domain.ids import new_id
from glycast.domain.nightscout import Access, Refusal, Uploader
from glycast.domain.time import HOUR, MINUTE, Instant, now
from glycast.domain.users import Patient, User
from glycast.storage.accounts import users
from glycast.storage.engine.database import UNAVAILABLE, Database
from glycast.storage.nightscout import refused_uploads, uploaders

MOST_UPLOADERS = 100
JWT_SECONDS = 8 * HOUR
_SEEN_WITHIN_SECONDS = 4 * MINUTE
_SHA1 = re.compile(r"[0-9a-fA-F]{40}")
_UNKNOWN = "The secret or token is unknown, expired or revoked."
_NO_SUCH = "There is no such uploader."


class Jwt(NamedTuple):
    token: str
    issued_at: Instant
    access: Access


def add(
    db: Database,
    actor: User,
    patient: Patient,
    name: str,
    read_only: bool,
    share_treatments: bool,
    seed: str | None = None,
) -> tuple[Uploader, str]:
    """The secret is never stored. A retry that brings the same unguessable `seed` gets it again."""
    seed = seed or secrets.token_hex(32)
    with db.write() as connection:
        maker = grants.maker(connection, actor, patient)
        held = uploaders.of_patient(connection, patient.key)
        for earlier in held:
            if uploaders.holder(connection, digest(_ticket(secret := _secret(earlier, seed)))):
                return earlier, secret
        if len(held) >= MOST_UPLOADERS:
            raise ConflictError(f"A patient may have {MOST_UPLOADERS} uploaders; revoke one first.")
        uploader = Uploader(new_id(), name, read_only, share_treatments, now())
        stored = digest(_ticket(secret := _secret(uploader, seed)))
        uploaders.insert(connection, patient.key, uploader, stored, secrets.token_hex(32), maker)
    return uploader, secret


def of_patient(db: Database, patient: Patient) -> list[Uploader]:
    with db.read() as connection:
        return uploaders.of_patient(connection, patient.key)


def change(db: Database, patient: Patient, uploader_id: str, **values: Any) -> Uploader:
    with db.write() as connection:
        users.lock(connection, patient.key)
        for uploader in uploaders.of_patient(connection, patient.key):
            if uploader.id == uploader_id:
                changed = replace(uploader, **values)
                uploaders.change(connection, patient.key, changed)
                return changed
    raise NotFoundError(_NO_SUCH)


def revoke(db: Database, patient: Patient, uploader_id: str) -> None:
    with db.write() as connection:
        if not uploaders.remove(connection, patient.key, uploader_id):
            raise NotFoundError(_NO_SUCH)


def refusals(
    db: Database, patient: Patient, first: tuple[Instant, str], end: Instant, limit: int
) -> list[tuple[Instant, str, Refusal]]:
    with db.read() as connection:
        return refused_uploads.page(connection, patient.key, first, end, limit)


def access_with(db: Database, presented: str) -> Access:
    """By a secret, its SHA-1, or a JWT."""
    if presented.count(".") == 2:
        return _access_with_jwt(db, presented)
    return _holder(db, _ticket(presented))[0]


def was_seen_lately(uploader: Uploader) -> bool:
    return now() - (uploader.last_seen_at or 0) < _SEEN_WITHIN_SECONDS


def note_seen(db: Database, uploader: Uploader) -> None:
    with suppress(*UNAVAILABLE), db.write(durable=False) as connection:
        for patient_key, made_by_key in uploaders.note_seen(connection, uploader.id, now()):
            grants.note_use(connection, patient_key, made_by_key, "use_uploader")


def issue_jwt(db: Database, secret: str) -> Jwt:
    import jwt

    ticket, issued_at = _ticket(secret), now()
    access, signing_secret = _holder(db, ticket)
    claims = {"ticket": ticket, "iat": issued_at, "exp": issued_at + JWT_SECONDS}
    return Jwt(jwt.encode(claims, signing_secret, "HS256"), issued_at, access)


def _access_with_jwt(db: Database, token: str) -> Access:
    import jwt

    try:
        ticket = jwt.decode(token, options={"verify_signature": False}).get("ticket")
        access, signing_secret = _holder(db, ascii(ticket).strip("'"))
        claims = jwt.decode(
            token, signing_secret, ["HS256"], {"verify_exp": False, "verify_iat": False}
        )
    except jwt.InvalidTokenError:
        raise UnauthenticatedError(_UNKNOWN) from None
    if claims["exp"] <= now():
        raise UnauthenticatedError(_UNKNOWN)
    return access


def _secret(uploader: Uploader, seed: str) -> str:
    """Lower case and safe in a URL. LoopFollow wants one hyphen, with 16 hex digits after it."""
    digits = digest(f"uploader {uploader.id} {seed}")
    return f"glycast{digits[:16]}-{digits[16:32]}"


def _ticket(secret: str) -> str:
    is_hashed = _SHA1.fullmatch(secret)
    sha1 = (
        secret.lower() if is_hashed else hashlib.sha1(secret.encode(errors="replace")).hexdigest()
    )
    return digest(sha1)


def _holder(db: Database, ticket: str) -> tuple[Access, str]:
    with db.read() as connection:
        found = uploaders.holder(connection, digest(ticket))
    if found is None:
        raise UnauthenticatedError(_UNKNOWN)
    return found
