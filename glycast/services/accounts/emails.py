"""What only the owner of an email can do: reset its account's password, and confirm it."""

from glycast.access import passwords, tokens
from glycast.domain.errors import ConflictError, InvalidInputError
from glycast.domain.users import EmailProof, User
from glycast.services.accounts import mailing
from glycast.services.accounts import users as accounts
from glycast.settings import Settings
from glycast.storage.accounts import credentials, users
from glycast.storage.accounts.credentials import CredentialKind
from glycast.storage.engine.database import Database


def request_reset(db: Database, settings: Settings, email: str) -> None:
    """Does and answers the same whether or not the email has an account."""
    if not mailing.is_set_up(settings):
        raise ConflictError("This server sends no email; ask whoever runs it for a password link.")
    email = accounts.normal_email(email)
    with db.write() as connection:
        passwords.count_mail(connection, email)
        user = users.find(connection, email=email)
        if user is None or not user.has_login:
            return
        standing = users.standing(connection, user.key)
        # Otherwise an admin could give any account an email of their own, and reset it.
        if standing.email_proof is not EmailProof.CHANGED and not standing.disabled_at:
            mailing.queue(connection, user, mailing.Purpose.RESET)


def request_code(db: Database, settings: Settings, user: User, email: str) -> None:
    """To the account's own email, or to a new one."""
    if not mailing.is_set_up(settings):
        raise ConflictError("This server sends no email; ask an admin to change yours.")
    email = accounts.checked_email(email)
    with db.write() as connection:
        passwords.count_mail(connection, email)
        mailing.queue(connection, user, mailing.Purpose.EMAIL_CODE, to=email)


def confirm(db: Database, user: User, code: str) -> None:
    """A code, and not a link: the email's owner must also be the one who is logged in."""
    with db.write() as connection:
        users.lock(connection, user.key)
        email = tokens.email_with_code(connection, user, code)
        if email is None:
            raise InvalidInputError("code: is not the one that was emailed, or is over an hour old")
        credentials.remove(connection, user.key, CredentialKind.EMAIL_CODE)
        accounts.set_email(connection, user, email, EmailProof.TRUSTED)


def proof_of(db: Database, user: User) -> EmailProof:
    with db.read() as connection:
        return users.standing(connection, user.key).email_proof
