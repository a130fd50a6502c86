"""Everything that gives someone a way to a patient's data, or brings the data in, as one list."""

from dataclasses import dataclass
from enum import StrEnum

from sqlalchemy import Column, Connection, Table, delete, select, true, update

from glycast.domain.time import Instant
from glycast.domain.vendors import Trouble
from glycast.storage.accounts import makers, shares
from glycast.storage.accounts.makers import Maker
from glycast.storage.accounts.users import users
from glycast.storage.alerts.channels import channels
from glycast.storage.nightscout.uploaders import uploaders
from glycast.storage.vendor_links import vendor_links


class Kind(StrEnum):
    SHARE = "share"
    UPLOADER = "uploader"
    CHANNEL = "channel"
    VENDOR_LINK = "vendor_link"


@dataclass(frozen=True, slots=True)
class Holding:
    kind: Kind
    id: str
    name: str
    created_at: Instant
    made_by_key: int | None
    grant_id: str | None
    # The maker's email, while they have an account.
    made_by: str | None
    in_force: bool
    # Whether readings come in by it.
    uploads: bool = False
    # Whether its vendor refuses it, in a way that does not pass by itself.
    is_refused: bool = False

    @property
    def needs_review(self) -> bool:
        return self.made_by_key is None


_LASTING = [trouble for trouble in Trouble if not trouble.is_passing]
_OWNERS: dict[Kind, Column[int]] = {
    Kind.SHARE: shares.shares.c.patient_key,
    Kind.UPLOADER: uploaders.c.patient_key,
    Kind.CHANNEL: channels.c.user_key,
    Kind.VENDOR_LINK: vendor_links.c.patient_key,
}


def of_patient(connection: Connection, patient_key: int) -> list[Holding]:
    found = [
        Holding(
            kind=Kind.SHARE,
            id=share.id,
            name=share.email or share.team_name or "",
            created_at=share.created_at,
            made_by_key=share.made_by_key,
            grant_id=share.grant_id,
            made_by=share.made_by,
            in_force=True,
        )
        for share in shares.of_patient(connection, patient_key)
    ]
    for kind in (Kind.UPLOADER, Kind.VENDOR_LINK, Kind.CHANNEL):
        found += _of_kind(connection, kind, patient_key)
    return found


def set_maker(connection: Connection, holding: Holding, maker: Maker) -> None:
    connection.execute(
        update(_table(holding.kind)).filter_by(id=holding.id).values(maker._asdict())
    )


def remove(connection: Connection, holding: Holding) -> None:
    connection.execute(delete(_table(holding.kind)).filter_by(id=holding.id))


def _table(kind: Kind) -> Table:
    return _OWNERS[kind].table


def _of_kind(connection: Connection, kind: Kind, patient_key: int) -> list[Holding]:
    table, owner = _table(kind), _OWNERS[kind]
    query = (
        select(*table.c["id", "name", "created_at", "made_by_key", "grant_id"], users.c.email)
        .add_columns(makers.in_force(owner))
        .select_from(table.outerjoin(users, users.c.key == table.c.made_by_key))
        .where(owner == patient_key)
        .order_by(table.c.created_at, table.c.id)
    )
    if kind is Kind.UPLOADER:
        query = query.add_columns(~uploaders.c.read_only)
    elif kind is Kind.VENDOR_LINK:
        query = query.add_columns(true(), vendor_links.c.trouble.in_(_LASTING).is_(True))
    return [Holding(kind, *row) for row in connection.execute(query)]
