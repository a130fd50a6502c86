"""Passwords, and the device tokens that they earn."""

from glycast.accounts import passwords, tokens
from glycast.domain.errors import UnauthenticatedError
from glycast.domain.users import User
from glycast.services.users import normal_email
from glycast.storage import credentials, users
from glycast.storage.credentials import Credential, CredentialKind
from glycast.storage.database import Database


def caller_with_token(db: Database, token: str) -> User:
    with db.read() as connection:
        return tokens.holder(connection, CredentialKind.DEVICE, token)


def user_with_password(db: Database, email: str, password: str) -> User:
    email = normal_email(email)
    with db.write() as connection:
        passwords.count_attempt(connection, email)
        user = users.find(connection, email=email)
        password_hash = users.password_hash(connection, user.key) if user else None
    if not passwords.matches(password, password_hash) or user is None:
        raise UnauthenticatedError("The email or the password is wrong.")
    with db.write() as connection:
        passwords.forgive_attempts(connection, email)
    return user


def issue_token(db: Database, user: User, device: str) -> tuple[Credential, str]:
    with db.write() as connection:
        return tokens.issue(connection, user, CredentialKind.DEVICE, device)


def devices(db: Database, user: User) -> list[Credential]:
    with db.read() as connection:
        return credentials.of_user(connection, user.key, CredentialKind.DEVICE)


def revoke(db: Database, user: User, token_id: str) -> bool:
    with db.write() as connection:
        return credentials.remove(connection, user.key, CredentialKind.DEVICE, id=token_id)


def user_with_link(db: Database, link_secret: str) -> User:
    with db.read() as connection:
        return tokens.holder(connection, CredentialKind.PASSWORD_LINK, link_secret)


def set_password_by_link(db: Database, link_secret: str, password: str) -> User:
    user = user_with_link(db, link_secret)
    password_hash = passwords.hashed(password)
    with db.write() as connection:
        users.lock(connection, user.key)
        # Checked again under the lock, so that two racing uses cannot both succeed.
        tokens.holder(connection, CredentialKind.PASSWORD_LINK, link_secret)
        credentials.remove(connection, user.key, CredentialKind.PASSWORD_LINK)
        users.change(connection, user.key, password_hash=password_hash)
        passwords.forgive_attempts(connection, user.email)
    return user


def change_password(db: Database, user: User, current: str, new: str) -> None:
    user_with_password(db, user.email, current)
    password_hash = passwords.hashed(new)
    with db.write() as connection:
        users.change(connection, user.key, password_hash=password_hash)
        credentials.remove(connection, user.key, CredentialKind.PASSWORD_LINK)
