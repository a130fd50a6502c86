"""Emailing a password link to someone who has forgotten theirs."""

from glycast.access import passwords
from glycast.domain.errors import ConflictError, TryAgainError
from glycast.domain.jobs import Job, JobKind
from glycast.domain.time import HOUR
from glycast.notifications.wording import Message
from glycast.services.accounts import users as accounts
from glycast.settings import Settings
from glycast.storage.accounts import users
from glycast.storage.engine.database import Database
from glycast.storage.jobs import jobs

_LINK_SECONDS = HOUR


def request(db: Database, settings: Settings, email: str) -> None:
    """Does and answers the same whether or not the email has an account."""
    # The link is never made from the request's Host header, which the sender chooses.
    if not (settings.mail_url and settings.public_url):
        raise ConflictError("This server sends no email; ask whoever runs it for a password link.")
    email = accounts.normal_email(email)
    with db.write() as connection:
        passwords.count_attempt(connection, f"reset {email}")
        if (user := users.find(connection, email=email)) and user.has_login:
            jobs.enqueue(connection, JobKind.MAIL_RESET, user.key)


def mail_link(db: Database, settings: Settings, job: Job) -> None:
    from glycast.notifications.exchange import NotDeliveredError
    from glycast.notifications.sending import send_mail

    if not (settings.mail_url and settings.public_url):
        raise ConflictError("This worker lacks GLYCAST_MAIL_URL or GLYCAST_PUBLIC_URL.")
    with db.write() as connection:
        user = users.get(connection, job.patient_key)
        secret = accounts.new_password_link(connection, user, _LINK_SECONDS)
    link = accounts.password_link(settings.public_url, secret)
    body = f"Set a new password within an hour:\n\n{link}\n\nIf you did not ask, ignore this."
    try:
        send_mail(
            settings.mail_url.get_secret_value(), user.email, Message("Your Glycast password", body)
        )
    except NotDeliveredError as error:
        raise TryAgainError(str(error)) from None
    with db.write() as connection:
        jobs.complete(connection, job)
