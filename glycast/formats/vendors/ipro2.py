"""The export of Medtronic's iPro2 recorder."""

from glycast.formats.vendors import cells
from glycast.formats.vendors.findings import Findings
from glycast.formats.vendors.headers import Header, Row
from glycast.formats.vendors.tables import Table, TableFormat


def _recognises(header: Header) -> bool:
    is_ipro2 = header.has("excluded") or header.has("usedincalibration")
    return is_ipro2 and header.has("sensorglucose")


def _read(table: Table, found: Findings) -> None:
    header = table.header
    names = ("timestamp", "date", "time", "sensorglucose", "bgreading", "excluded")
    timestamp, date, time, sensor, meter, excluded = map(header.find, names)
    found.state_unit(header.unit(sensor))

    def read_row(row: Row) -> None:
        stamp = found.clock.stamp(row[timestamp].strip() or f"{row[date]} {row[time]}")
        if cells.word(row[excluded]) == "true":
            found.leave_out("values that the clinician excluded")
        elif row[sensor].strip():
            found.reading(stamp, cells.glucose(row[sensor]))
        elif row[meter].strip():
            found.meter(stamp, row[meter], header.unit(meter))
        else:
            found.leave_out("recorder events and log entries without an amount")

    table.read(read_row, found)


FORMAT = TableFormat("Medtronic iPro2 export", _recognises, _read)
