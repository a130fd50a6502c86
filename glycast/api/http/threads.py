"""Where the busiest routes run their blocking work: FastAPI's pool costs more than much of it."""

import asyncio
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar, TypeVarTuple

from glycast.storage.engine.database import Database

T = TypeVar("T")
Arguments = TypeVarTuple("Arguments")

# Converting this many readings holds the event loop for a few milliseconds.
INLINE_ITEMS = 1000

_pool = ThreadPoolExecutor(32, "request")


async def in_thread(work: Callable[[*Arguments], T], *arguments: *Arguments) -> T:
    return await asyncio.get_running_loop().run_in_executor(_pool, work, *arguments)


async def read_on_event_loop(
    db: Database, read: Callable[[*Arguments], T], *arguments: *Arguments
) -> T:
    """For a read of a few rows by an index. In SQLite that waits for no lock and no network."""
    return db.read_briefly(read, *arguments) if db.is_sqlite else await in_thread(read, *arguments)
