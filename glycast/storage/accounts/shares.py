"""Patients' grants, each to one account or one team."""

from dataclasses import asdict, dataclass
from typing import Any

from sqlalchemy import (
    Boolean,
    Column,
    Connection,
    ForeignKey,
    Integer,
    Select,
    Table,
    Text,
    UniqueConstraint,
    bindparam,
    delete,
    func,
    or_,
    select,
    update,
)

from glycast.domain.ids import new_id
from glycast.domain.sharing import Scope
from glycast.domain.time import END_OF_TIME, Instant, now
from glycast.domain.users import Patient, Role, User
from glycast.storage.accounts.teams import team_column, team_members, teams
from glycast.storage.accounts.users import select_users, users
from glycast.storage.engine.schema import Time, choice, metadata, user_column


@dataclass(frozen=True, slots=True)
class Terms:
    scope: Scope = Scope.ALL
    ends_at: Instant | None = None
    # Whether the reader is told of alerts.
    alerts: bool = False

    def is_within(self, other: "Terms") -> bool:
        ends_no_later = (self.ends_at or END_OF_TIME) <= (other.ends_at or END_OF_TIME)
        return ends_no_later and other.scope.includes(self.scope)


@dataclass(frozen=True, slots=True)
class Share:
    id: str
    reader_key: int | None
    scope: Scope
    ends_at: Instant | None
    alerts: bool
    created_at: Instant
    made_by_key: int | None
    grant_id: str | None
    email: str | None
    name: str | None
    role: Role | None
    # The reader was invited, and has not yet chosen a password.
    is_invited: bool
    team_id: str | None
    team_name: str | None
    made_by: str | None

    @property
    def terms(self) -> Terms:
        return Terms(self.scope, self.ends_at, self.alerts)

    @property
    def is_lasting_guardian(self) -> bool:
        return self.scope is Scope.MANAGE and self.ends_at is None


shares = Table(
    "shares",
    metadata,
    Column("id", Text, primary_key=True),
    user_column(),
    Column("reader_key", ForeignKey("users.key", ondelete="CASCADE"), index=True),
    team_column(index=True),
    Column("scope", choice(Scope), nullable=False),
    Column("ends_at", Time),
    Column("alerts", Boolean, nullable=False),
    Column("created_at", Time, nullable=False),
    Column("made_by_key", Integer),
    # The guardian's share under which this one was granted. It never ends later than that one.
    Column("grant_id", ForeignKey("shares.id", ondelete="CASCADE"), index=True),
    UniqueConstraint("patient_key", "reader_key"),
    UniqueConstraint("patient_key", "team_id"),
)

_in_force = or_(shares.c.ends_at.is_(None), shares.c.ends_at > bindparam("now"))
_teams_of_reader = select(team_members.c.team_id).filter_by(user_key=bindparam("reader"))
_grants = (
    select_users.add_columns(shares.c.scope)
    .join(shares, shares.c.patient_key == users.c.key)
    .where(or_(shares.c.reader_key == bindparam("reader"), shares.c.team_id.in_(_teams_of_reader)))
    .where(_in_force)
)
_grants_by_one = _grants.where(users.c.id == bindparam("patient_id"))
_followed = _grants.where(shares.c.alerts)
_followers = (
    select(shares.c.reader_key, shares.c.scope)
    .join(users, users.c.key == shares.c.reader_key)
    .where(shares.c.patient_key == bindparam("patient"), shares.c.alerts, _in_force)
    .where(users.c.disabled_at.is_(None))
)
_maker = users.alias()
_select_all: Select[*tuple[Any, ...]] = (
    select(
        *shares.c["id", "reader_key", "scope", "ends_at", "alerts", "created_at"],
        *shares.c["made_by_key", "grant_id"],
        *users.c["email", "name", "role"],
        users.c.invited_by_key.is_not(None) & users.c.password_hash.is_(None),
        *teams.c["id", "name"],
        _maker.c.email,
    )
    .select_from(shares.outerjoin(users, users.c.key == shares.c.reader_key).outerjoin(teams))
    .outerjoin(_maker, _maker.c.key == shares.c.made_by_key)
    .order_by(shares.c.created_at, shares.c.id)
)
_select_shares = _select_all.where(_in_force)


def put(connection: Connection, patient_key: int, terms: Terms, **columns: Any) -> str:
    """A new share. `columns` give a `reader_key` or a `team_id`, and the maker."""
    row = {"id": new_id(), "created_at": now(), "made_by_key": patient_key, **columns}
    connection.execute(shares.insert(), {**row, **asdict(terms), "patient_key": patient_key})
    return str(row["id"])


def change(connection: Connection, share_id: str, **values: Any) -> None:
    connection.execute(update(shares).filter_by(id=share_id).values(values))


def of_patient(connection: Connection, patient_key: int) -> list[Share]:
    """Those in force, oldest first."""
    query = _select_shares.where(shares.c.patient_key == patient_key)
    return [Share(*row) for row in connection.execute(query, {"now": now()})]


def held_by(connection: Connection, reader_key: int) -> list[Share]:
    """Those in force that name this account, not one of its teams."""
    query = _select_shares.where(shares.c.reader_key == reader_key)
    return [Share(*row) for row in connection.execute(query, {"now": now()})]


def remove(connection: Connection, patient_key: int, share_id: str) -> None:
    """What was made under it goes by cascade."""
    connection.execute(delete(shares).filter_by(patient_key=patient_key, id=share_id))


def end_what_it_allowed(connection: Connection, share_id: str) -> None:
    """Deleting the row and putting it back lets each table's own foreign key decide."""
    removed = delete(shares).filter_by(id=share_id).returning(shares)
    connection.execute(shares.insert(), dict(connection.execute(removed).mappings().one()))


def patients_with_ended(connection: Connection) -> list[int]:
    query = select(shares.c.patient_key).where(~_in_force).distinct()
    return list(connection.scalars(query, {"now": now()}))


def take_ended(connection: Connection, patient_key: int) -> list[Share]:
    """Deletes the shares that have run out, and gives them."""
    query = _select_all.where(shares.c.patient_key == patient_key, ~_in_force)
    ended = [Share(*row) for row in connection.execute(query, {"now": now()})]
    connection.execute(delete(shares).where(shares.c.id.in_([share.id for share in ended])))
    return ended


def granted_to(
    connection: Connection, reader_key: int, patient_id: str | None = None
) -> dict[Patient, Scope]:
    """The widest scope in force, directly or through a team."""
    wanted = {"reader": reader_key, "now": now(), "patient_id": patient_id}
    widest: dict[Patient, Scope] = {}
    for *fields, scope in connection.execute(_grants_by_one if patient_id else _grants, wanted):
        patient = User(*fields)
        if patient not in widest or scope.includes(widest[patient]):
            widest[patient] = scope
    return widest


def followers(connection: Connection, patient_key: int) -> dict[int, Scope]:
    return dict(connection.execute(_followers, {"patient": patient_key, "now": now()}).all())


def followed(connection: Connection, reader_key: int) -> dict[Patient, Scope]:
    rows = connection.execute(_followed, {"reader": reader_key, "now": now()})
    return {User(*fields): scope for *fields, scope in rows}


def teams_caring(connection: Connection, member_key: int, patient_key: int) -> list[str]:
    """The ids of the member's teams that the patient shares with."""
    query = select(shares.c.team_id).where(shares.c.team_id.in_(_teams_of_reader), _in_force)
    query = query.where(shares.c.patient_key == patient_key).order_by(shares.c.created_at)
    return list(connection.scalars(query, {"reader": member_key, "now": now()}))


def count_patients(connection: Connection, team_id: str) -> int:
    query = select(func.count()).where(shares.c.team_id == team_id, _in_force)
    return connection.execute(query, {"now": now()}).scalar_one()
