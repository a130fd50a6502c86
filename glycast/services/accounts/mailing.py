"""Emails about an account. Each secret is made as it is sent, so no job's row holds one."""

from enum import StrEnum

from sqlalchemy import Connection

from glycast.access import tokens
from glycast.domain.errors import ConflictError, TryAgainError
from glycast.domain.jobs import Job, JobKind
from glycast.domain.time import HOUR
from glycast.domain.users import User
from glycast.notifications.wording import Message
from glycast.services.accounts import users as accounts
from glycast.settings import Settings
from glycast.storage.accounts import credentials, users
from glycast.storage.accounts.credentials import CredentialKind
from glycast.storage.engine.database import Database
from glycast.storage.jobs import jobs

_RESET_SECONDS = HOUR


class Purpose(StrEnum):
    RESET = "reset"
    INVITATION = "invitation"
    EMAIL_CODE = "email_code"


def is_set_up(settings: Settings) -> bool:
    # A link is never made from the request's Host header, which the sender chooses.
    return bool(settings.mail_url and settings.public_url)


def queue(connection: Connection, user: User, purpose: Purpose, **details: int | str) -> None:
    jobs.enqueue(connection, JobKind.MAIL_RESET, user.key, {"purpose": purpose, **details})


def send(db: Database, settings: Settings, job: Job) -> None:
    from glycast.notifications.exchange import NotDeliveredError
    from glycast.notifications.sending import send_mail

    if not (settings.mail_url and settings.public_url):
        raise ConflictError("This worker lacks GLYCAST_MAIL_URL or GLYCAST_PUBLIC_URL.")
    with db.write() as connection:
        user = users.lock(connection, job.patient_key)
        recipient = job.payload.get("to", user.email)
        message = _message(connection, settings.public_url, user, recipient, job)
    try:
        if message:
            send_mail(settings.mail_url.get_secret_value(), recipient, message)
    except NotDeliveredError as error:
        raise TryAgainError(str(error)) from None
    with db.write() as connection:
        jobs.complete(connection, job)


def _message(
    connection: Connection, public_url: str, user: User, recipient: str, job: Job
) -> Message | None:
    purpose = job.payload.get("purpose", Purpose.RESET)
    if purpose == Purpose.EMAIL_CODE:
        credentials.remove(connection, user.key, CredentialKind.EMAIL_CODE)
        code = tokens.issue_email_code(connection, user, recipient)
        body = (
            f"Enter this code on your Account page within an hour:\n\n{code}\n\n"
            "If you did not ask for it, give it to nobody."
        )
        return Message("Confirm your email for Glycast", body)
    if purpose == Purpose.RESET:
        secret = accounts.new_password_link(connection, user, _RESET_SECONDS)
        link = accounts.password_link(public_url, secret)
        body = f"Set a new password within an hour:\n\n{link}\n\nIf you did not ask, ignore this."
        return Message("Your Glycast password", body)
    inviter = users.find(connection, key=job.payload["inviter"])
    if inviter is None or not accounts.is_unused(connection, user):
        return None
    link = accounts.password_link(public_url, accounts.new_password_link(connection, user))
    body = (
        f"{inviter.email} has invited you to Glycast, which shows glucose readings. "
        f"Choose a password within 7 days:\n\n{link}\n\nIf you do not know them, ignore this."
    )
    return Message("You are invited to Glycast", body)
