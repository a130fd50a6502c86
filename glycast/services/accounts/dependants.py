"""Children's accounts, which have no login and which a guardian manages."""

from glycast.access.tokens import digest
from glycast.domain.errors import ConflictError
from glycast.domain.ids import new_id
from glycast.domain.sharing import Scope
from glycast.domain.users import NO_LOGIN_DOMAIN, Patient, Role, User
from glycast.services.accounts import users as accounts
from glycast.storage.accounts import shares, users
from glycast.storage.accounts.shares import Terms
from glycast.storage.engine.database import Database

MOST_DEPENDANTS = 10


def add(
    db: Database, guardian: User, name: str, timezone: str | None, once_key: str | None
) -> Patient:
    """A repeat gives the same child. With no key, a repeat is known by the name alone."""
    mailbox = digest(f"{guardian.id} {once_key}")[:24] if once_key else new_id()
    email = f"{mailbox}@{NO_LOGIN_DOMAIN}"
    with db.write() as connection:
        users.lock(connection, guardian.key)
        granted = shares.granted_to(connection, guardian.key).items()
        managed = [patient for patient, scope in granted if scope is Scope.MANAGE]
        for earlier in managed:
            is_namesake = earlier.name == name and not earlier.has_login
            if earlier.email == email or (is_namesake and not once_key):
                return earlier
        if any(earlier.name == name for earlier in managed):
            raise ConflictError("name: you manage someone of that name; make the two differ")
        if len(managed) >= MOST_DEPENDANTS:
            raise ConflictError(f"One account can manage at most {MOST_DEPENDANTS} others.")
        zone = timezone or guardian.timezone
        child = accounts.create(connection, email, Role.PATIENT, zone, name, guardian.unit)
        chosen = {"chosen_country": guardian.chosen_country}
        users.change(connection, child.key, **chosen, chosen_language=guardian.chosen_language)
        terms = Terms(Scope.MANAGE, alerts=True)
        shares.put(connection, child.key, terms, reader_key=guardian.key, made_by_key=guardian.key)
        return users.get(connection, child.key)
