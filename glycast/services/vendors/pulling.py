"""Pulling every link as it falls due. Any number of workers may do so at once."""

import logging
from concurrent.futures import Future, ThreadPoolExecutor

from glycast.domain.time import MINUTE, now
from glycast.domain.vendors import Vendor
from glycast.services.vendors import outcomes
from glycast.services.vendors.fetching import Fetched, Fetcher
from glycast.settings import Settings
from glycast.storage import vendor_links
from glycast.storage.engine.database import UNAVAILABLE, Database

log = logging.getLogger(__name__)

STEP_SECONDS = 1
THREADS_PER_VENDOR = 32
# A link that a worker took and then died with falls due again after this.
_LEASE_SECONDS = 2 * MINUTE


class Puller:
    """Each vendor has threads of its own, which hold no lock or connection while they wait.

    So a vendor that hangs holds up neither the other one nor anything else in the process.
    """

    def __init__(self, db: Database, settings: Settings) -> None:
        self._db, self._fetcher = db, Fetcher(settings)
        self._threads = {v: ThreadPoolExecutor(THREADS_PER_VENDOR, v.value) for v in Vendor}
        self.under_way: dict[Future[Fetched], Vendor] = {}

    def step(self) -> None:
        """Stores what has arrived, and starts what is due. It never waits for a vendor."""
        self._store([future for future in self.under_way if future.done()])
        with self._db.read() as connection:
            due = vendor_links.vendors_due(connection, now())
        for vendor in due:
            # A second round of links may wait for a thread, so that none idles between steps.
            room = 2 * THREADS_PER_VENDOR - list(self.under_way.values()).count(vendor)
            if room > 0:
                with self._db.write(durable=False) as connection:
                    links = vendor_links.take_due(connection, vendor, now(), _LEASE_SECONDS, room)
                for link in links:
                    self.under_way[self._threads[vendor].submit(self._fetcher.fetch, link)] = vendor

    def _store(self, done: list[Future[Fetched]]) -> None:
        """With one commit. While the database is away they are kept, wrong passwords among them."""
        if arrived := [future.result() for future in done]:
            with self._db.write() as connection:
                # Patients are locked in one order everywhere, which rules out a deadlock.
                for fetched in sorted(arrived, key=lambda one: one.link.patient_key):
                    try:
                        with connection.begin_nested():
                            outcomes.store(connection, fetched)
                    except UNAVAILABLE:
                        raise
                    except Exception:
                        log.exception("A pull could not be stored, and is tried again later")
        for future in done:
            del self.under_way[future]
