"""The SiDiary CSV that xDrip+ exports."""

from glycast.domain.entries import DoseKind
from glycast.domain.glucose import Unit
from glycast.formats.nightscout.entries import XDRIP_ERROR_MG_DL
from glycast.formats.vendors import cells
from glycast.formats.vendors.findings import Findings
from glycast.formats.vendors.headers import Header, Row
from glycast.formats.vendors.tables import Table, TableFormat

_UNTOLD_KINDS = (
    "xDrip+ exports long-acting insulin in its BOLUS column too, so these doses are of unknown "
    "kind, and forecasts leave them out. Its Back-fill data uploads them with their kinds."
)


def _recognises(header: Header) -> bool:
    return header.has("day", "time", "udtcgms")


def _read(table: Table, found: Findings) -> None:
    names = ("day", "time", "udtcgms", "bglevel", "chgr", "bolus", "remark")
    day, time, sensor, meter, carbs, bolus, remark = map(table.header.find, names)
    # xDrip+ writes mg/dL whatever it displays, and never quotes a remark.
    found.state_unit(Unit.MG_DL)
    is_as_exported = table.delimiter == ";" and not table.has_quoted_header

    def read_row(row: Row) -> None:
        stamp = found.clock.stamp(f"{row[day]} {row[time]}")
        if row[sensor].strip():
            if (mg_dl := cells.glucose(row[sensor])) == XDRIP_ERROR_MG_DL:
                raise ValueError("glucose: 38 is xDrip's mark for a sensor error")
            found.reading(stamp, mg_dl)
        if row[bolus] or row[carbs] or row[remark] or row[meter]:
            found.dose(stamp, DoseKind.UNKNOWN, row[bolus])
            if row[bolus] and not found.notes:
                found.notes.append(_UNTOLD_KINDS)
            found.meal(stamp, row[carbs])
            parts = row[remark:] if remark == table.header.width - 1 else [row[remark]]
            found.note(stamp, ";".join(parts).rstrip(";").replace("||", "\n"))
            found.meter(stamp, row[meter], Unit.MG_DL)

    table.read(read_row, found, any_width=is_as_exported, unquoted=is_as_exported)


FORMAT = TableFormat("xDrip+ SiDiary CSV", _recognises, _read)
