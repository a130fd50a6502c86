"""Tandem Source's CSV files: readings, finger tests, boluses, basal doses and hourly basal."""

from collections.abc import Callable
from typing import TypeAlias

from glycast.domain.entries import DoseKind
from glycast.formats.vendors import cells
from glycast.formats.vendors.findings import Findings
from glycast.formats.vendors.headers import ABSENT, Header, Row
from glycast.formats.vendors.tables import Table, TableFormat

_RowReader: TypeAlias = Callable[[Row], None]

# The pump gives its basal insulin as one small dose at this interval.
_BASAL_DOSE_MINUTES = 5


def _glucose(header: Header, found: Findings) -> _RowReader:
    time, description, note = map(header.find, ("eventdatetime", "description", "note"))
    value, is_meter_file = header.find("readings", "bg"), not header.has("readings")

    def read_row(row: Row) -> None:
        stamp = found.clock.stamp(row[time])
        if is_meter_file or cells.word(row[description]) == "bg":
            found.meter(stamp, row[value], header.unit(value))
            found.note(stamp, row[note])
        else:
            found.state_unit(header.unit(value))
            found.reading(stamp, cells.glucose(row[value]))

    return read_row


def _boluses(header: Header, found: Findings) -> _RowReader:
    names = ("completiondatetime", "bolexstartdatetime", "insulindelivered")
    completed, extension_began, delivered = map(header.find, names)
    names = ("bolexinsulindelivered", "carbsize", "completionstatusdesc")
    extended, carbs, status = map(header.find, names)

    def read_row(row: Row) -> None:
        stamp = found.clock.stamp(row[extension_began].strip() or row[completed])
        # The delivered amount includes the extended part.
        units = row[delivered].strip() or row[extended]
        if cells.amount(units, "insulin") or cells.word(row[status]) == "completed":
            found.dose(stamp, DoseKind.BOLUS, units)
            found.meal(stamp, row[carbs], header[carbs])
        else:
            found.leave_out("boluses of which nothing was delivered")

    return read_row


def _basal_doses(header: Header, found: Findings) -> _RowReader:
    time, dose = header.find("eventdatetime"), header.find("commandedbasaldose")

    def read_row(row: Row) -> None:
        stamp, units = found.clock.stamp(row[time]), cells.number(row[dose], "basal dose")
        found.basal_rate(stamp, units * 60 / _BASAL_DOSE_MINUTES, _BASAL_DOSE_MINUTES)

    return read_row


def _hourly_basal(header: Header, found: Findings) -> _RowReader:
    date, hours = header.find("eventdate"), _hour_columns(header)

    def read_row(row: Row) -> None:
        for hour, column in enumerate(hours):
            stamp = found.clock.stamp(f"{row[date]} {hour:02}:00")
            if row[column].strip():
                found.basal_rate(stamp, cells.number(row[column], "basal insulin"), 60)

    return read_row


def _hour_columns(header: Header) -> list[int]:
    """They are headed 12 AM to 11 PM, or 00 to 23."""
    halves = (f"{hour % 12 or 12}{'am' if hour < 12 else 'pm'}" for hour in range(24))
    return [header.find(half, f"{hour:02}", str(hour)) for hour, half in enumerate(halves)]


def _reader_for(header: Header) -> Callable[[Header, Findings], _RowReader] | None:
    if header.has("completiondatetime", "insulindelivered"):
        return _boluses
    if header.has("eventdatetime", "commandedbasaldose"):
        return _basal_doses
    if header.has("eventdatetime", "readings"):
        return _glucose
    if header.has("eventdatetime", "bg", "devicetype"):
        return _glucose
    is_hourly = header.has("eventdate") and ABSENT not in _hour_columns(header)
    return _hourly_basal if is_hourly else None


def _read(table: Table, found: Findings) -> None:
    header, reader_for = table.header, _reader_for(table.header)
    assert reader_for
    read_cells, serial = reader_for(header, found), header.find("serialnumber")

    def read_row(row: Row) -> None:
        found.device = f"Tandem {row[serial]}"
        read_cells(row)

    table.read(read_row, found)


FORMAT = TableFormat("Tandem Source export", lambda header: bool(_reader_for(header)), _read)
