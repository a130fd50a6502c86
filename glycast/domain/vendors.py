"""The sensor makers' own services, from which readings are pulled."""

from dataclasses import dataclass, field
from enum import StrEnum
from typing import NamedTuple

from glycast.domain.entries import Reading


class Vendor(StrEnum):
    DEXCOM = "dexcom"
    LIBRE = "libre"

    @property
    def service(self) -> str:
        return "Dexcom Share" if self is Vendor.DEXCOM else "LibreLinkUp"


class Trouble(StrEnum):
    """Why readings could not be pulled."""

    # The login is forgotten, and the patient must sign in again.
    PASSWORD = "password"
    LOCKED = "locked"
    REGION = "region"
    NOT_SHARED = "not_shared"
    WITHDRAWN = "withdrawn"
    # Someone must act, after which the link carries on by itself.
    TERMS = "terms"
    EMAIL = "email"
    KEY = "key"
    OUTDATED = "outdated"
    # These usually pass.
    LIMITED = "limited"
    UNREACHABLE = "unreachable"

    @property
    def is_final(self) -> bool:
        return self in _FINAL

    @property
    def is_passing(self) -> bool:
        return self in (Trouble.LIMITED, Trouble.UNREACHABLE)

    def explained(self, vendor: Vendor) -> str:
        return _EXPLANATIONS[self].format(vendor.service)


_FINAL = (Trouble.PASSWORD, Trouble.LOCKED, Trouble.REGION, Trouble.NOT_SHARED, Trouble.WITHDRAWN)
_EXPLANATIONS = {
    Trouble.PASSWORD: "{} did not accept the password. Check it in their app, then sign in here.",
    Trouble.LOCKED: (
        "{} has locked the account after too many wrong passwords. "
        "Wait until their app lets you in, then sign in here."
    ),
    Trouble.REGION: "{} keeps this account in a region that Glycast cannot reach.",
    Trouble.NOT_SHARED: (
        "That person no longer shares with this {} account. "
        "Invite it again from their Libre app, then sign in here."
    ),
    Trouble.WITHDRAWN: "The {} login was that of someone who has left Glycast. Sign in with yours.",
    Trouble.TERMS: "{} has new terms or a new privacy notice. Open their app and accept them.",
    Trouble.EMAIL: "{} wants the account's email confirmed. Open their app and follow its steps.",
    Trouble.KEY: (
        "This server has lost the key to the stored {} login, as happens after a move. "
        "Sign in again."
    ),
    Trouble.OUTDATED: (
        "{} has changed, and this Glycast cannot read it. Ask whoever runs Glycast to update it."
    ),
    Trouble.LIMITED: "{} is turning this server's requests away for now.",
    Trouble.UNREACHABLE: "{} is not answering.",
}


class VendorError(Exception):
    def __init__(self, trouble: Trouble, retry_after_seconds: int = 0) -> None:
        super().__init__(trouble)
        self.trouble, self.retry_after_seconds = trouble, retry_after_seconds


class SessionEndedError(VendorError):
    """Signing in again should mend it."""

    def __init__(self) -> None:
        super().__init__(Trouble.UNREACHABLE)


@dataclass(frozen=True, slots=True)
class Login:
    vendor: Vendor
    username: str = field(repr=False)
    password: str = field(repr=False)
    region: str


@dataclass(frozen=True, slots=True)
class Session:
    """What a vendor gives for a password. It is used until it ends, as logins are rationed."""

    region: str
    account: str = field(repr=False)
    token: str = field(repr=False)


class Credentials(NamedTuple):
    login: Login
    session: Session
    # The vendor's id of the person whose readings are pulled.
    person_id: str = ""


class Person(NamedTuple):
    """Someone whose readings a vendor's account can see."""

    id: str
    name: str | None
    latest: Reading | None
