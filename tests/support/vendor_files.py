"""Small exports, written here in each vendor's layout, and reading them."""

import io
import zipfile
from datetime import UTC, datetime
from zoneinfo import ZoneInfo

from glycast.domain.time import format_time, parse_time
from glycast.formats.vendors.exports import read_export
from glycast.formats.vendors.options import ImportOptions

NOW = parse_time("2026-12-20T12:00:00Z")

LIBREVIEW = (
    "Device,Serial Number,Device Timestamp,Record Type,Historic Glucose mg/dL,Scan Glucose mg/dL,"
    "Non-numeric Rapid-Acting Insulin,Rapid-Acting Insulin (units),Non-numeric Food,"
    "Carbohydrates (grams),Carbohydrates (servings),Non-numeric Long-Acting Insulin,"
    "Long-Acting Insulin (units),Notes,Strip Glucose mg/dL,Ketone mmol/L,Meal Insulin (units),"
    "Correction Insulin (units),User Change Insulin (units)\n"
)
CLARITY = (
    "Index,Timestamp (YYYY-MM-DDThh:mm:ss),Event Type,Event Subtype,Patient Info,Device Info,"
    "Source Device ID,Glucose Value (mg/dL),Insulin Value (u),Carb Value (grams),"
    "Duration (hh:mm:ss),Glucose Rate of Change (mg/dL/min),Transmitter Time (Long Integer),"
    "Transmitter ID\n"
)


def read_all(content, zone="UTC", **options):
    data = content.encode() if isinstance(content, str) else content
    return read_export(io.BytesIO(data), "file", ImportOptions(**options), ZoneInfo(zone), NOW)


def read(content, zone="UTC", **options):
    [file] = read_all(content, zone, **options).files
    return file


def readings(file):
    return list(zip(map(format_time, file.times.tolist()), file.mg_dl.tolist(), strict=True))


def entries(*files):
    return [found.entry for file in files for found in file.entries]


def at(text):
    return int(datetime.fromisoformat(text).replace(tzinfo=UTC).timestamp())


def plain(*rows, header="time,glucose"):
    return "\n".join([header, *rows]) + "\n"


def zipped(members, compression=zipfile.ZIP_DEFLATED):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", compression) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return buffer.getvalue()
