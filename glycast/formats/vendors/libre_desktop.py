"""The text file of the FreeStyle Libre desktop program, in any language."""

from glycast.formats.vendors import libre_records
from glycast.formats.vendors.findings import Findings
from glycast.formats.vendors.headers import ABSENT, Header
from glycast.formats.vendors.libre_records import Columns
from glycast.formats.vendors.tables import Table, TableFormat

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


def _recognises(header: Header) -> bool:
    named = libre_records.named_columns(header)
    is_named = ABSENT not in (named.time, named.history, named.scan)
    is_english = header.has("time", "historicglucose") or header.has(
        "time", "recordtype", "scanglucose"
    )
    is_in_order = header.names[0] == "id" and libre_records.is_in_order(header, _LAYOUT)
    return is_named or is_english or is_in_order


def _read(table: Table, found: Findings) -> None:
    libre_records.read_records(table, libre_records.columns_of(table.header, _LAYOUT), found)


FORMAT = TableFormat("FreeStyle Libre desktop text", _recognises, _read)
