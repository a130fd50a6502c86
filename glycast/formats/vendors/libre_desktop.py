"""The text file of the FreeStyle Libre desktop program, in any language."""

from glycast.formats.vendors import libre_records
from glycast.formats.vendors.findings import Findings
from glycast.formats.vendors.libre_records import Columns
from glycast.formats.vendors.tables import Header, Table, TableFormat

_LAYOUT = Columns(
    time=1,
    history=3,
    scan=4,
    rapid=6,
    carbs=8,
    long_acting=10,
    notes=11,
    strip=12,
    ketones=13,
    rapid_parts=(14, 15, 16),
)


def _is_english(header: Header) -> bool:
    return header.has("time", "historicglucose") or header.has("time", "recordtype", "scanglucose")


def _recognises(header: Header) -> bool:
    is_translation = header.names[0] == "id" and libre_records.is_translation(header, _LAYOUT)
    return _is_english(header) or is_translation


def _read(table: Table, found: Findings) -> None:
    if _is_english(table.header):
        columns = libre_records.english_columns(table.header, table.header.find("time"))
    else:
        columns = libre_records.translated_columns(table.header, _LAYOUT, found)
    libre_records.read_records(table, columns, found)


FORMAT = TableFormat("FreeStyle Libre desktop text", _recognises, _read)
