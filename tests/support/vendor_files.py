"""Small exports, written here in each vendor's layout, and reading them."""

import io
import zipfile
from dataclasses import replace
from datetime import UTC, datetime
from types import SimpleNamespace

import numpy as np

from glycast.domain.glucose import Unit
from glycast.domain.time import format_time, parse_time
from glycast.formats.vendors.exports import read_export
from glycast.formats.vendors.options import ImportOptions
from glycast.formats.vendors.placing import placed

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


def read_all(content, zone="UTC", own_unit=Unit.MG_DL, **options):
    data = content.encode() if isinstance(content, str) else content
    export = read_export(io.BytesIO(data), "file", ImportOptions(**options), own_unit, NOW)
    return replace(export, files=[_in_zone(file, zone) for file in export.files])


def _in_zone(file, zone):
    """With all its devices' readings together, oldest first."""
    devices, notes = placed(file.devices, zone)
    columns = {
        name: np.concatenate([np.zeros(0, int), *(getattr(device, name) for device in devices)])
        for name in ("times", "mg_dl", "rows")
    }
    order = np.argsort(columns["times"], kind="stable")
    return SimpleNamespace(
        **{name: getattr(file, name) for name in file.__slots__} | {"notes": file.notes + notes},
        **{name: column[order] for name, column in columns.items()},
        entries=[found for device in devices for found in device.entries],
    )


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
