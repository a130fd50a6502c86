"""Philips Actiware's export of an Actiwatch, in English, Dutch, French or German.

Properties come first, then statistics and a table of markers, and last the table of epochs.
"""

import re

from glycast.domain.entries import ActivityEpoch, IntervalStatus
from glycast.domain.errors import InvalidInputError
from glycast.formats.vendors import cells
from glycast.formats.vendors.dates import read_date
from glycast.formats.vendors.findings import Findings
from glycast.formats.vendors.headers import ABSENT, Header, Row
from glycast.formats.vendors.options import DateOrder
from glycast.formats.vendors.tables import Table, TableFormat

_DEVICE = ("actiwatchtype", "typeactiwatch", "typedactiwatch", "actiwatchtyp")
_EPOCH_LENGTH = ("epochlength", "periodelengte", "longueurdelaperiode", "epochenlange")
_COLUMNS = (
    ("date", "datum"),
    ("time", "tijd", "heure", "zeit"),
    ("activity", "activiteit", "activite", "aktivitat"),
    ("intervalstatus", "statutdelintervalle", "intervallstatus"),
)
_STATUSES = {
    **dict.fromkeys(("active", "actief", "activite", "aktiv"), IntervalStatus.ACTIVE),
    **dict.fromkeys(("rest", "rust", "repos", "ruhe"), IntervalStatus.REST),
    **dict.fromkeys(("rests", "rusts", "srepos", "ruhes"), IntervalStatus.SLEEP),
    **dict.fromkeys(
        ("excluded", "uitgezonderd", "exclu", "exclus", "exclusion", "ausgeschlossen"),
        IntervalStatus.EXCLUDED,
    ),
}
_MISSING = ("", "nan", "kz")
_OFFSET = re.compile(r"(?:\((?:UTC|GMT))?([+-]\d\d?:\d\d)(?:\).*)?")


def _read(table: Table, found: Findings) -> None:
    reader = _Reader(found)
    table.read(reader.read_row, found, any_width=True)
    if not reader.columns:
        raise InvalidInputError(
            "The Actiware file has no table of epochs. Export it again with epoch-by-epoch data."
        )
    reader.deduce_from_language()


class _Reader:
    def __init__(self, found: Findings) -> None:
        self._found = found
        self._offset, self._seconds, self._date = "", 0, ""
        self.columns: list[int] = []
        self._is_english = False

    def deduce_from_language(self) -> None:
        """For a file of one day. Dutch, French and German all put the day first."""
        if self._date and not self._is_english and DateOrder.DMY in read_date(self._date).days:
            self._found.clock.deduce(DateOrder.DMY)

    def read_row(self, row: Row) -> None:
        if self.columns:
            self._read_epoch(*(row[at] if at < len(row) else "" for at in self.columns))
        else:
            self._read_preamble(row)

    def _read_preamble(self, row: Row) -> None:
        if cells.word(row[0]) in _EPOCH_LENGTH:
            self._seconds = round(cells.number(row[1], "epoch length"))
        # The watch's clock runs straight through daylight saving, so its one offset holds.
        elif not self._offset and (offset := _OFFSET.fullmatch(row[1].strip())):
            self._offset = offset[1]
        elif ABSENT not in (columns := [Header(row).find(*names) for names in _COLUMNS])[:3]:
            if self._seconds <= 0:
                raise InvalidInputError("The Actiware file does not give its epoch length.")
            self.columns, self._is_english = columns, cells.word(row[columns[2]]) == "activity"

    def _read_epoch(self, date: str, time: str, counts: str, status: str) -> None:
        stamp = self._found.clock.stamp(f"{date} {time.strip()} {self._offset}")
        if date != self._date:
            self._note_new_day(date)
        if (word := cells.word(status)) not in _STATUSES and word not in _MISSING:
            raise ValueError(f"status: {cells.quoted(status)} is not an interval status")
        is_missing = counts.strip().lower() in _MISSING
        count = None if is_missing else cells.large_number(counts, "activity")
        self._found.add(ActivityEpoch(stamp, self._seconds, None, count, None, _STATUSES.get(word)))

    def _note_new_day(self, date: str) -> None:
        """Epochs never skip a day, which tells 4/02 and 5/02 from April and May."""
        if self._date:
            before, after = read_date(self._date).days, read_date(date).days
            orders = [o for o in DateOrder if after.get(o, 0) - before.get(o, 0) == 1]
            if len(orders) == 1:
                self._found.clock.deduce(orders[0])
        self._date = date


FORMAT = TableFormat("Actiware export", lambda header: header.names[0] in _DEVICE, _read)
