"""Copying a patient's whole history from a Nightscout site."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

from glycast.domain.nightscout import Collection, Written
from glycast.domain.users import Patient
from glycast.services.nightscout import writing
from glycast.services.nightscout.sites import FINISHED, START_MS, Site
from glycast.storage.engine.database import Database
from glycast.storage.nightscout import nightscout_copies

# Device status is by far the largest, and matters least.
COPIED = (
    Collection.PROFILE,
    Collection.ENTRIES,
    Collection.TREATMENTS,
    Collection.FOOD,
    Collection.ACTIVITY,
    Collection.DEVICE_STATUS,
)


@dataclass
class Tally:
    copied: int = 0
    # Here already, or there twice.
    duplicates: int = 0
    refused: Counter[str] = field(default_factory=Counter)

    def count(self, written: Sequence[Written]) -> None:
        self.refused.update(one.refusal for one in written if one.refusal)
        self.copied += sum(one.is_new for one in written)
        self.duplicates += sum(not (one.is_new or one.refusal) for one in written)


def migrate(
    db: Database,
    patient: Patient,
    site: Site,
    on_page: Callable[[Collection, Tally, int], None] = lambda *_: None,
) -> dict[Collection, Tally]:
    """Goes on from where an earlier run stopped, since each page is stored with its position."""
    with db.read() as connection:
        positions = nightscout_copies.positions(connection, patient.key, site.address)
    tallies = {collection: Tally() for collection in COPIED}
    for collection, tally in tallies.items():
        if (start_ms := positions.get(collection, START_MS)) == FINISHED:
            continue
        previous_ids: set[str] = set()
        for page, before_ms in site.pages(collection, start_ms):
            ids = [str(item.get("_id", "")) if isinstance(item, dict) else "" for item in page]
            fresh = [item for item, id_ in zip(page, ids, strict=True) if id_ not in previous_ids]
            previous_ids = set(ids) - {""}
            with db.write() as connection:
                tally.count(writing.store(connection, patient, collection, fresh, site.address))
                nightscout_copies.advance(
                    connection, patient.key, site.address, collection, before_ms
                )
            on_page(collection, tally, before_ms)
    with db.write() as connection:
        nightscout_copies.forget(connection, patient.key, site.address)
    return tallies
