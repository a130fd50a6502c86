"""Linking a patient to a vendor: signing in there, and then saying which person they are."""

from typing import NamedTuple

from glycast.access import grants, passwords
from glycast.domain.errors import (
    ConflictError,
    InvalidInputError,
    RateLimitedError,
    RefusalError,
)
from glycast.domain.time import MINUTE
from glycast.domain.users import Patient, User
from glycast.domain.vendors import Credentials, Login, Person, Trouble, Vendor, VendorError
from glycast.services.vendors.clients import client_of
from glycast.services.vendors.vault import Vault
from glycast.settings import Settings
from glycast.storage import vendor_links
from glycast.storage.engine.database import Database
from glycast.storage.vendor_links import Link

_TICKET_SECONDS = 15 * MINUTE
# LibreLinkUp locks an account at the third wrong password in a minute.
_TRIES_PER_MINUTE = 2


class SignIn(NamedTuple):
    people: list[Person]
    # The login, sealed, so that the password is sent to the vendor once and stored only if wanted.
    ticket: str


def usual_region(vendor: Vendor, patient: Patient) -> str:
    if patient.country in ("US", "JP"):
        return patient.country.lower()
    return "ous" if vendor is Vendor.DEXCOM else "eu"


def sign_in(
    db: Database, settings: Settings, actor: User, patient: Patient, login: Login
) -> SignIn:
    account = f"{login.vendor} {login.username.lower()}"
    with db.write() as connection:
        # A vendor that saw many wrong passwords from this server would shut out all its patients.
        passwords.count_attempt(connection, f"vendors {actor.id}", "sign-ins")
        too_many = f"tries in a minute, for which {login.vendor.service} could lock the account"
        passwords.count_attempt(connection, account, too_many, _TRIES_PER_MINUTE, MINUTE)
    try:
        session = client_of(login.vendor).sign_in(login, settings.vendor_url)
        people = client_of(login.vendor).people(session, settings.vendor_url)
    except VendorError as error:
        raise _refusal(login.vendor, error) from None
    with db.write() as connection:
        passwords.forgive_attempts(connection, account)
    if not people:
        raise ConflictError(
            "That LibreLinkUp account follows nobody. Invite it from the wearer's Libre app, "
            "under Connected Apps, and accept in the LibreLinkUp app."
        )
    ticket = Vault(settings).seal(Credentials(login, session), _ticket_purpose(actor, patient))
    return SignIn(people, ticket)


def add(
    db: Database, settings: Settings, actor: User, patient: Patient, ticket: str, person_id: str
) -> Link:
    """It replaces the patient's earlier link to that vendor, so two people's readings never mix."""
    vault = Vault(settings)
    try:
        login, session, _ = vault.open(ticket, _ticket_purpose(actor, patient), _TICKET_SECONDS)
    except VendorError:
        raise ConflictError("That sign-in is too old; sign in again.") from None
    try:
        people = client_of(login.vendor).people(session, settings.vendor_url)
    except VendorError as error:
        raise _refusal(login.vendor, error) from None
    person = next((one for one in people if one.id == person_id), None)
    if person is None:
        raise InvalidInputError("person_id: is not one of those that the sign-in gave")
    name = login.vendor.service + (f" ({person.name})" if person.name else "")
    sealed = vault.seal(Credentials(login, session, person.id), patient.id)
    with db.write() as connection:
        maker = grants.maker(connection, actor, patient)
        vendor_links.put(connection, patient.key, login.vendor, name, sealed, maker)
        linked = vendor_links.of_patient(connection, patient.key)
    return next(link for link in linked if link.vendor is login.vendor)


def of_patient(db: Database, patient: Patient) -> list[Link]:
    with db.read() as connection:
        return vendor_links.of_patient(connection, patient.key)


def remove(db: Database, patient: Patient, link_id: str) -> None:
    with db.write() as connection:
        vendor_links.remove(connection, patient.key, link_id)


def _ticket_purpose(actor: User, patient: Patient) -> str:
    return f"ticket {actor.id} {patient.id}"


def _refusal(vendor: Vendor, error: VendorError) -> RefusalError:
    if error.trouble is Trouble.LIMITED:
        wait = error.retry_after_seconds or 5 * MINUTE
        return RateLimitedError(f"{error.trouble.explained(vendor)} Try again later.", wait)
    if error.trouble is not Trouble.PASSWORD:
        return ConflictError(error.trouble.explained(vendor))
    # Dexcom answers the same to a right password at another region's server.
    also = ", or keeps the account in another region" if vendor is Vendor.DEXCOM else ""
    return InvalidInputError(
        f"password: {vendor.service} did not accept it with that login{also}. "
        "Check them in their app first, as a few wrong tries lock the account."
    )
