"""What the alert rules must hear of a batch of readings."""

from bisect import bisect_right
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from operator import itemgetter

from sqlalchemy import Connection

from glycast.domain.alerts import WINDOW_SECONDS, Heard
from glycast.domain.ingest import Unreadable
from glycast.domain.limits import check_range
from glycast.domain.sensors import sensor_id
from glycast.domain.time import Instant
from glycast.services.alerts import arrivals
from glycast.services.timeline.ingest.known_readings import SentReading
from glycast.storage.timeline.readings import StoredReading


class LiveNews:
    """Collects a batch's recent readings. One that only repeats itself is no news."""

    def __init__(
        self, arrival: Instant, device_of: Callable[[SentReading], tuple[int, str]]
    ) -> None:
        self._arrival, self._device_of = arrival, device_of
        self._heard: list[Heard] = []
        self._is_news = False

    def stored(self, new: Sequence[SentReading], lanes: Sequence[int]) -> None:
        first = bisect_right(new, self._arrival - WINDOW_SECONDS, key=itemgetter(0))
        for n in range(first, len(new)):
            self._hear(new[n], lanes[n])

    def echoed(self, copies: Iterable[SentReading]) -> None:
        """Another app's copy is stored once, but that app's own series must be judged whole."""
        for copy in filter(self._is_recent, copies):
            self._hear(copy)

    def repeated(self, copies: Iterable[SentReading], stored: Sequence[StoredReading]) -> None:
        """Without them, a gap that a batch fills would pass for its sensor's newest reading."""
        rows = {(row.time, row.mg_dl): row for row in stored if not row.deleted}
        for copy in filter(self._is_recent, copies):
            if (row := rows.get(copy[:2])) and row.device == self._device_of(copy)[0]:
                self._hear(copy, row.lane, is_news=False)

    def refused(self, items: Iterable[SentReading | Unreadable]) -> None:
        """A low is a low, though its phone's clock is fast or its second is taken."""
        for item in items:
            if not isinstance(item, Unreadable) and self._is_recent(item):
                with suppress(ValueError):
                    check_range("mg_dl", item.mg_dl)
                    self._hear(item, is_stored=False)

    def send(self, connection: Connection, patient_key: int) -> None:
        if self._is_news:
            arrivals.note(connection, patient_key, dict.fromkeys(self._heard))

    def _is_recent(self, reading: SentReading) -> bool:
        return abs(self._arrival - reading.time) < WINDOW_SECONDS

    def _hear(
        self, reading: SentReading, lane: int = 0, is_stored: bool = True, is_news: bool = True
    ) -> None:
        number, name = self._device_of(reading)
        sensor = sensor_id(number, lane)
        self._heard.append(Heard(sensor, reading.time, reading.mg_dl, is_stored, name or None))
        self._is_news |= is_news
