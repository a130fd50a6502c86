"""LibreView's CSV, in any language."""

from glycast.formats.vendors import libre_records
from glycast.formats.vendors.findings import Findings
from glycast.formats.vendors.libre_records import Columns
from glycast.formats.vendors.tables import ABSENT, Header, Table, TableFormat

_TIME = ("devicetimestamp", "metertimestamp")
_LAYOUT = Columns(
    time=2,
    history=4,
    scan=5,
    rapid=7,
    carbs=9,
    servings=10,
    long_acting=12,
    notes=13,
    strip=14,
    ketones=15,
    rapid_parts=(16, 17, 18),
)


def _is_english(header: Header) -> bool:
    is_libre = header.has("historicglucose") or header.has("recordtype")
    return is_libre and header.find(*_TIME, "serialnumber") != ABSENT


def _recognises(header: Header) -> bool:
    return _is_english(header) or libre_records.is_translation(header, _LAYOUT)


def _read(table: Table, found: Findings) -> None:
    header = table.header
    # "Generated on" follows the account's date order.
    found.clock.take_hints(cell for row in header.above for cell in row if "UTC" in cell)
    if _is_english(header):
        columns = libre_records.english_columns(header, header.find(*_TIME))
    else:
        columns = libre_records.translated_columns(header, _LAYOUT, found)
    libre_records.read_records(table, columns, found)


FORMAT = TableFormat("LibreView CSV", _recognises, _read)
