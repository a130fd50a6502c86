"""What each vendor's module offers."""

from typing import Protocol

from glycast.domain.entries import Reading
from glycast.domain.time import Instant
from glycast.domain.vendors import Login, Person, Session, Vendor


class Client(Protocol):
    """Every failure is a `VendorError`. Only `sign_in` sends the password."""

    def sign_in(self, login: Login, stand_in_url: str | None, /) -> Session: ...

    def people(self, session: Session, stand_in_url: str | None, /) -> list[Person]: ...

    def readings_after(
        self, session: Session, person_id: str, after: Instant, stand_in_url: str | None, /
    ) -> list[Reading]: ...


def client_of(vendor: Vendor) -> Client:
    # A server that pulls for nobody never loads the libraries.
    from glycast.services.vendors import dexcom, libre

    return dexcom if vendor is Vendor.DEXCOM else libre
