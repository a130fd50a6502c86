"""Connections and transactions, the same on SQLite and PostgreSQL."""

import threading
import time
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from pathlib import Path
from typing import Any, TypeVar, TypeVarTuple

from sqlalchemy import Connection, exc, make_url

from glycast.domain.errors import InvalidInputError
from glycast.storage.engine import postgresql, sqlite
from glycast.storage.engine.turnstile import Turnstile

T = TypeVar("T")
Arguments = TypeVarTuple("Arguments")

# What a database that is down, full, busy or read-only raises: worth trying again later.
UNAVAILABLE = (exc.OperationalError, exc.InterfaceError, exc.InternalError, exc.TimeoutError)

_ENGINE_OPTIONS: dict[str, Any] = {
    # Reads need no transaction, and `write` begins its own.
    "isolation_level": "AUTOCOMMIT",
    "hide_parameters": True,
    "pool_size": 8,
    "max_overflow": 8,
    "pool_use_lifo": True,
}


def announce(connection: Connection, topic: str) -> None:
    """Tells this process's listeners of it once the transaction has committed, and not before."""
    connection.info.setdefault("announced", set()).add(topic)


class Database:
    def __init__(self, address: str) -> None:
        try:
            url = make_url(address)
        except (exc.ArgumentError, ValueError):
            raise InvalidInputError("GLYCAST_DATABASE_URL: is not a database address") from None
        self.is_sqlite = url.get_backend_name() == "sqlite"
        # Each is called in the thread that committed, so it must return at once.
        self.listeners: list[Callable[[set[str]], None]] = []
        # On the monotonic clock.
        self.last_durable_write = self.last_failed_write = float("-inf")
        self._at_hand: Connection | None = None
        self._brief_reader: int | None = None
        self._brief_turn = threading.Lock()
        if self.is_sqlite:
            # The event loop itself reads SQLite, and must never wait for a connection.
            self.engine = sqlite.engine(url, **_ENGINE_OPTIONS | {"max_overflow": -1})
            self._turnstile = Turnstile(Path(url.database or ""))
        elif url.get_backend_name() in ("postgresql", "postgres"):
            self.engine = postgresql.engine(url, **_ENGINE_OPTIONS)
        else:
            raise InvalidInputError("GLYCAST_DATABASE_URL: must be postgresql:// or sqlite://")

    def read(self) -> AbstractContextManager[Connection]:
        if self._brief_reader == threading.get_ident() and self._at_hand is not None:
            return nullcontext(self._at_hand)
        return self.engine.connect()

    def read_briefly(self, work: Callable[[*Arguments], T], *arguments: *Arguments) -> T:
        """Runs brief work whose reads share one open connection, which spares them the pool."""
        with self._brief_turn:
            self._at_hand = self._at_hand or self.engine.connect()
            self._brief_reader = threading.get_ident()
            try:
                return work(*arguments)
            finally:
                self._brief_reader = None

    @contextmanager
    def write(self, durable: bool = True) -> Iterator[Connection]:
        """A transaction that is durable once the block has ended without an error.

        Unless `durable` it skips the wait for the disk: a power cut may undo it, but only whole.
        """
        announced: set[str] = set()
        try:
            with self._transaction(durable) as connection:
                connection.info["announced"] = announced
                yield connection
        except UNAVAILABLE:
            self.last_failed_write = time.monotonic()
            raise
        if durable:
            self.last_durable_write = time.monotonic()
        for listener in self.listeners if announced else ():
            listener(announced)

    @contextmanager
    def _transaction(self, durable: bool) -> Iterator[Connection]:
        if self.is_sqlite:
            with self._turnstile.among_threads(), self.engine.begin() as connection:
                with self._turnstile.among_processes():
                    sqlite.begin(connection, durable)
                yield connection
        else:
            with self.engine.begin() as connection:
                postgresql.begin(connection, durable)
                yield connection

    def close(self) -> None:
        if self._at_hand is not None:
            self._at_hand.close()
            self._at_hand = None
        self.engine.dispose()
