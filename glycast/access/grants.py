"""Acting under someone's grant: what is made names its maker, and its use is on record."""

from sqlalchemy import Connection

from glycast.domain.errors import ForbiddenError
from glycast.domain.sharing import Scope
from glycast.domain.users import User
from glycast.storage.accounts import audit, shares, users
from glycast.storage.accounts.makers import Maker


def maker(connection: Connection, actor: User, owner: User) -> Maker:
    """Takes the owner's lock, so that the grant cannot end before the transaction does."""
    users.lock(connection, owner.key)
    if actor.key == owner.key:
        return Maker(actor.key)
    for share in shares.of_patient(connection, owner.key):
        if share.reader_key == actor.key and share.scope is Scope.MANAGE:
            return Maker(actor.key, share.id)
    raise ForbiddenError("You no longer manage this account.")


def note_use(connection: Connection, owner_key: int, made_by_key: int | None, action: str) -> None:
    """Whoever made a secret or a channel may be the one who uses it, so the log names them."""
    if made_by_key not in (None, owner_key) and (by := users.find(connection, key=made_by_key)):
        audit.record(connection, by, action, [owner_key])
