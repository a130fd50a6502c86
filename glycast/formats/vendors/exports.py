"""Reading an upload: its format is found from its content."""

import io
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import chain, islice
from typing import IO, TextIO
from zoneinfo import ZoneInfo

from charset_normalizer import from_bytes

from glycast.domain.entries import Dose, DoseKind, Meal
from glycast.domain.errors import InvalidInputError, TooLargeError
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
    nightscout,
    own_export,
    plain,
    tidepool,
    xdrip,
)
from glycast.formats.vendors.clock import Clock
from glycast.formats.vendors.findings import FileContents, Findings, Room, storable
from glycast.formats.vendors.options import MAX_RECORD_CHARACTERS, ImportOptions
from glycast.formats.vendors.tables import find_table

# The most particular first: several have columns that the plain table would take.
TABLE_FORMATS = (
    actiware.FORMAT,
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

_ENCODINGS = ["utf_8", "utf_16", "utf_16_le", "cp1252"]
_SAMPLE_BYTES = 2**18
_DOCUMENTS_TO_RECOGNISE = 20
_UNKNOWN = (
    "The file is in no format that Glycast knows. It reads exports of LibreView, Libre desktop, "
    "Clarity, CareLink, iPro2, Glooko, Tidepool, xDrip+, Juggluco, Nightscout and Actiware, "
    "and a table with a column named time and one named glucose."
)


@dataclass(frozen=True, slots=True)
class Export:
    files: list[FileContents]
    # Members of a ZIP that are in no known format.
    unread: list[str]


def read_export(
    file: IO[bytes], name: str, options: ImportOptions, zone: ZoneInfo, now: Instant
) -> Export:
    """`zone` is that of local times. Raises a RefusalError rather than guess."""
    if not file.read(1):
        raise InvalidInputError("The file is empty.")
    file.seek(0)
    in_zip = archives.is_zip(file)
    upload = _Upload(options, now, in_zip)
    unpacking = archives.Unpacking(own_export.is_other_table)
    try:
        for member, content in unpacking.files(file) if in_zip else [(name, file)]:
            upload.read(storable(member[-200:]), content)
    except archives.DAMAGE:
        raise InvalidInputError("The ZIP is damaged or cut short. Download it again.") from None
    files = upload.settled(zone)
    _check_not_empty(files)
    _drop_repeated_meals(files)
    for contents in files:
        _drop_passing_rates(contents)
    return Export(files, upload.unread)


class _Upload:
    def __init__(self, options: ImportOptions, now: Instant, in_zip: bool) -> None:
        self._options, self._now, self._room = options, now, Room()
        self._found: list[Findings] = []
        # Glooko's small files have too few dates to settle their order alone.
        self._glooko_clock = Clock(options.date_order, now)
        self._in_zip = in_zip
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

    def settled(self, zone: ZoneInfo) -> list[FileContents]:
        files = []
        while self._found:
            found = self._found.pop(0)
            try:
                files.append(found.settled(zone))
            except InvalidInputError as refusal:
                raise self._naming(found.name, refusal) from None
        return files

    def _read_table(self, name: str, start: str, rest: TextIO) -> bool:
        start += rest.readline(MAX_RECORD_CHARACTERS)
        is_text = "\n" in start or len(start) < _SAMPLE_BYTES
        lines = chain(io.StringIO(start), _lines(rest))
        if not is_text or not (recognised := find_table(lines, TABLE_FORMATS)):
            return False
        table_format, table = recognised
        table_format.read(table, self._begin(name, table_format.name))
        return True

    def _read_json(self, name: str, start: str, rest: TextIO) -> bool:
        documents = json_lists.documents(start, rest)
        first = list(islice(documents, _DOCUMENTS_TO_RECOGNISE))
        own = own_export.format_of(name)
        for json_format in (own,) if own else JSON_FORMATS:
            if any(map(json_format.recognises, first)):
                found = self._begin(name, json_format.name)
                json_lists.read_documents(chain(first, documents), json_format, found)
                return True
        return False

    def _begin(self, name: str, format_name: str) -> Findings:
        is_glooko = format_name == glooko.FORMAT.name
        clock = self._glooko_clock if is_glooko else Clock(self._options.date_order, self._now)
        self._found.append(Findings(name, format_name, clock, self._options.unit, self._room))
        return self._found[-1]

    def _naming(self, name: str, refusal: InvalidInputError) -> InvalidInputError:
        return InvalidInputError(f"{refusal} (In {name}.)") if self._in_zip else refusal


def _as_text(file: IO[bytes]) -> io.TextIOWrapper:
    # The sample must not end inside a character.
    sample = file.read(_SAMPLE_BYTES).rstrip(bytes(range(128, 256)))
    file.seek(0)
    best = from_bytes(sample, cp_isolation=_ENCODINGS, threshold=float("inf")).best()
    return io.TextIOWrapper(file, best.encoding if best else "utf-8", errors="replace")


def _lines(text: TextIO) -> Iterator[str]:
    while line := text.readline(MAX_RECORD_CHARACTERS):
        if len(line) == MAX_RECORD_CHARACTERS:
            raise TooLargeError("A line may be at most 1 MiB long.")
        yield line


def _check_not_empty(files: list[FileContents]) -> None:
    if not files:
        raise InvalidInputError(_UNKNOWN)
    if any(len(file.times) or file.entries for file in files):
        return
    message = f"The file ({files[0].format}) holds no readings, meals or doses that can be read."
    if first := next((file.rejected[0] for file in files if file.rejected), None):
        message += f" Row {first.row}: {first.reason}"
    raise InvalidInputError(message)


def _drop_repeated_meals(files: list[FileContents]) -> None:
    """A meal can be in a food diary and, as bare carbs, in the bolus calculator's record too."""
    entries = (found.entry for file in files for found in file.entries)
    meals = (entry for entry in entries if isinstance(entry, Meal))
    bare = {bare for meal in meals if (bare := Meal(meal.time, meal.carbs_g)) != meal}
    for file in files:
        file.entries = [each for each in file.entries if each.own_id or each.entry not in bare]


def _drop_passing_rates(file: FileContents) -> None:
    """Where times are whole minutes, a rate that ran for moments shares one with the next."""
    entries = (found.entry for found in file.entries)
    rates = [e for e in entries if isinstance(e, Dose) and e.kind is DoseKind.BASAL_RATE]
    brief = {rate for rate in rates if rate.duration_minutes in (0, 1)}
    lasting_from = {rate.time for rate in rates if rate not in brief}
    passing = {rate for rate in brief if rate.time in lasting_from}
    file.entries = [found for found in file.entries if found.entry not in passing]
