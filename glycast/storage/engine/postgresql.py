"""A PostgreSQL that behaves as the code assumes, whatever the server's own settings are."""

from typing import Any

from sqlalchemy import URL, Connection, Engine, create_engine, event

from glycast.storage.engine.prepared import execute

# libpq's defaults wait for a vanished server for ever, or for the system's two hours.
_CONNECTION_DEFAULTS = {
    "connect_timeout": "5",
    "keepalives_idle": "15",
    "keepalives_interval": "5",
    "keepalives_count": "3",
    "tcp_user_timeout": "30000",
    "client_encoding": "utf8",
}
_MOST_VALUES_IN_A_KEPT_PLAN = 100


def engine(url: URL, **options: Any) -> Engine:
    query = {**_CONNECTION_DEFAULTS, **url.query}
    made = create_engine(url.set(drivername="postgresql+psycopg", query=query), **options)
    event.listen(made, "do_execute", _plan_long_lists_afresh)
    return made


def _plan_long_lists_afresh(cursor: Any, statement: str, parameters: Any, _context: object) -> bool:
    """A kept plan compares each row with every value of a list, where a fresh one hashes them."""
    if is_long := len(parameters) > _MOST_VALUES_IN_A_KEPT_PLAN:
        cursor.execute(statement, parameters, prepare=False)
    return is_long


def begin(connection: Connection, durable: bool) -> None:
    """One round trip, and nothing set beyond the transaction, which a pooler could not follow."""
    execute(
        connection,
        # What is read after taking a patient's lock must include the last holder's commit.
        "BEGIN ISOLATION LEVEL READ COMMITTED; "
        f"SET LOCAL synchronous_commit = {'on' if durable else 'off'}; "
        # A process that freezes or loses its network must not keep that lock.
        "SET LOCAL idle_in_transaction_session_timeout = '30s'",
    )
