"""LibreView's CSV, in any language."""

from glycast.formats.vendors import libre_records
from glycast.formats.vendors.findings import Findings
from glycast.formats.vendors.headers import ABSENT, TIME_NAMES, Header
from glycast.formats.vendors.libre_records import Columns
from glycast.formats.vendors.tables import Table, TableFormat

_DEVICE = ("device", "meter", "gerat", "appareil", "dispositivo", "apparaat", "设备", "裝置")
_SERIAL = "seri[ae]|序列|序號"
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


def _recognises(header: Header) -> bool:
    named = libre_records.named_columns(header)
    has_serial = header.find_like(_SERIAL) != ABSENT
    has_stamp = named.time not in (ABSENT, header.find(*TIME_NAMES))
    is_libre = header.has("historicglucose") or header.has("recordtype")
    is_libre |= ABSENT not in (named.history, named.scan)
    return (is_libre and (has_serial or has_stamp)) or libre_records.is_in_order(header, _LAYOUT)


def _read(table: Table, found: Findings) -> None:
    header = table.header
    # "Generated on" follows the account's date order.
    found.clock.take_hints(cell for row in header.above for cell in row if "UTC" in cell)
    device = (header.find(*_DEVICE), header.find_like(_SERIAL))
    if libre_records.is_in_order(header, _LAYOUT):
        device = (0, 1)
    columns = libre_records.columns_of(header, _LAYOUT)._replace(device=device)
    libre_records.read_records(table, columns, found)


FORMAT = TableFormat("LibreView CSV", _recognises, _read)
