"""Reading an upload: its format is found from its content."""

import io
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import chain, islice
from typing import IO, TextIO

from charset_normalizer import from_bytes

from glycast.domain.errors import InvalidInputError, TooLargeError
from glycast.domain.glucose import Unit
from glycast.domain.time import Instant
from glycast.formats.vendors import (
    actiware,
    archives,
    carelink,
    clarity,
    glooko,
    ipro2,
    json_lists,
    juggluco,
    libre_desktop,
    libreview,
    mysugr,
    nightscout,
    own_csv,
    own_export,
    plain,
    tandem,
    tidepool,
    xdrip,
)
from glycast.formats.vendors.clock import Clock
from glycast.formats.vendors.contents import DeviceRows, FileContents
from glycast.formats.vendors.findings import Findings, Room, storable
from glycast.formats.vendors.headers import Row, has_moment
from glycast.formats.vendors.options import MAX_RECORD_CHARACTERS, ImportOptions
from glycast.formats.vendors.repeats import drop_repeats
from glycast.formats.vendors.tables import UNKNOWN_TABLE, Table, TableFormat, find_table

# The most particular first: several have columns that the plain table would take.
TABLE_FORMATS = (
    actiware.FORMAT,
    own_csv.FORMAT,
    tandem.FORMAT,
    mysugr.FORMAT,
    libreview.FORMAT,
    libre_desktop.FORMAT,
    clarity.FORMAT,
    ipro2.FORMAT,
    carelink.FORMAT,
    tidepool.CSV,
    xdrip.FORMAT,
    juggluco.FORMAT,
    glooko.FORMAT,
    glooko.TRANSLATED,
    nightscout.CSV,
    plain.FORMAT,
)
JSON_FORMATS = (tidepool.JSON, nightscout.JSON)

_ENCODINGS, _WIDE_ENCODINGS = ["utf_8", "utf_16", "cp1252"], ["utf_16", "utf_16_le"]
_SAMPLE_BYTES = 2**18
_MOST_TABLES = 2 * archives.MAX_MEMBERS
_DOCUMENTS_TO_RECOGNISE = 20
_UNKNOWN = (
    "The file is in no format that Glycast knows. It reads exports of LibreView, Libre desktop, "
    "Clarity, CareLink, iPro2, Tandem Source, Glooko, Tidepool, mySugr, xDrip+, Juggluco, "
    "Nightscout, Actiware and Glycast, and a table with a column named time and one named glucose."
)


@dataclass(frozen=True, slots=True)
class Export:
    files: list[FileContents]
    # Members of a ZIP that are in no known format.
    unread: list[str]

    @property
    def devices(self) -> list[DeviceRows]:
        return [device for file in self.files for device in file.devices]


def read_export(
    file: IO[bytes], name: str, options: ImportOptions, own_unit: Unit, now: Instant
) -> Export:
    """`own_unit` is the one that the patient reads. Raises a RefusalError rather than guess."""
    if not file.read(1):
        raise InvalidInputError("The file is empty.")
    file.seek(0)
    in_zip = archives.is_zip(file)
    upload = _Upload(options, own_unit, now, in_zip)
    unpacking = archives.Unpacking(own_export.is_other_table)
    try:
        for member, content in unpacking.files(file) if in_zip else [(name, file)]:
            upload.read(storable(member[-200:]), content)
    except archives.DAMAGE:
        raise InvalidInputError("The ZIP is damaged or cut short. Download it again.") from None
    export = Export(upload.settled(), upload.unread)
    _check_not_empty(export.files)
    drop_repeats(export.devices)
    return export


class _Upload:
    def __init__(self, options: ImportOptions, own_unit: Unit, now: Instant, in_zip: bool) -> None:
        self._options, self._own_unit, self._now, self._room = options, own_unit, now, Room()
        self._found: list[Findings] = []
        # Glooko's small files have too few dates to settle their order alone.
        self._glooko_clock = Clock(options.date_order, now)
        self._in_zip, self._own_tables = in_zip, own_export.Tables()
        self.unread: list[str] = []

    def read(self, name: str, file: IO[bytes]) -> None:
        text = _as_text(file)
        try:
            start = text.read(_SAMPLE_BYTES).removeprefix("\ufeff")
            read = self._read_json if json_lists.is_json(start) else self._read_table
            if start and not read(name, start, text):
                self.unread.append(name)
        except InvalidInputError as refusal:
            raise self._naming(name, refusal) from None
        finally:
            text.detach()

    def settled(self) -> list[FileContents]:
        files = []
        while self._found:
            found = self._found.pop(0)
            try:
                files.append(found.settled())
            except InvalidInputError as refusal:
                raise self._naming(found.name, refusal) from None
        return files

    def _read_table(self, name: str, start: str, rest: TextIO) -> bool:
        start += rest.readline(MAX_RECORD_CHARACTERS)
        is_text = "\n" in start or len(start) < _SAMPLE_BYTES
        lines = chain(io.StringIO(start), chain.from_iterable(_blocks_of_lines(rest)))
        if not is_text or not (recognised := find_table(lines, TABLE_FORMATS)):
            return False
        table_format, table = recognised
        found = self._begin(name, table_format.name)
        table_format.read(table, found)
        while following := table.following():
            table = following
            known = (each for each in TABLE_FORMATS if each.recognises(table.header))
            table_format = next(known, TableFormat(found.format, bool, _leave_out))
            # The tables of one file write their dates alike.
            found = self._begin(name, table_format.name, found.clock)
            table_format.read(table, found)
        return True

    def _read_json(self, name: str, start: str, rest: TextIO) -> bool:
        documents = json_lists.documents(start, rest)
        first = list(islice(documents, _DOCUMENTS_TO_RECOGNISE))
        own = self._own_tables.format_of(name)
        for json_format in (own,) if own else JSON_FORMATS:
            if any(map(json_format.recognises, first)):
                found = self._begin(name, json_format.name)
                json_lists.read_documents(chain(first, documents), json_format, found)
                return True
        return False

    def _begin(self, name: str, format_name: str, clock: Clock | None = None) -> Findings:
        if len(self._found) == _MOST_TABLES:
            raise TooLargeError(f"An import takes at most {_MOST_TABLES:,} tables.")
        if format_name == glooko.FORMAT.name:
            clock = self._glooko_clock
        clock = clock or Clock(self._options.date_order, self._now)
        clock.unstated_offset = None
        units = (self._options.unit, self._own_unit)
        self._found.append(Findings(name, format_name, clock, *units, self._room))
        return self._found[-1]

    def _naming(self, name: str, refusal: InvalidInputError) -> InvalidInputError:
        return InvalidInputError(f"{refusal} (In {name}.)") if self._in_zip else refusal


def _as_text(file: IO[bytes]) -> io.TextIOWrapper:
    # The sample must not end inside a character.
    sample = file.read(_SAMPLE_BYTES).rstrip(bytes(range(128, 256)))
    file.seek(0)
    # Text that is valid UTF-8 is UTF-8, however odd its letters look beside each other.
    encodings = _WIDE_ENCODINGS if b"\0" in sample[:100] else _ENCODINGS
    matches = from_bytes(sample, cp_isolation=encodings, threshold=float("inf"))
    best = min(matches, key=lambda match: match.encoding != "utf_8", default=None)
    return io.TextIOWrapper(file, best.encoding if best else "utf-8", errors="replace")


def _blocks_of_lines(text: TextIO) -> Iterator[list[str]]:
    while block := text.read(_SAMPLE_BYTES):
        rest_of_line = text.readline(MAX_RECORD_CHARACTERS)
        if len(rest_of_line) == MAX_RECORD_CHARACTERS:
            raise TooLargeError("A line may be at most 1 MiB long.")
        yield io.StringIO(block + rest_of_line).readlines()


def _leave_out(table: Table, found: Findings) -> None:
    def read_row(row: Row) -> None:
        if not has_moment(row):
            raise ValueError("time: is missing")
        found.leave_out(UNKNOWN_TABLE)

    table.read(read_row, found, any_width=True)


def _check_not_empty(files: list[FileContents]) -> None:
    if not files:
        raise InvalidInputError(_UNKNOWN)
    if any(file.devices for file in files):
        return
    message = f"The file ({files[0].format}) holds no readings, meals or doses that can be read."
    if first := next((file.rejected[0] for file in files if file.rejected), None):
        message += f" Row {first.row}: {first.reason}"
    raise InvalidInputError(message)
