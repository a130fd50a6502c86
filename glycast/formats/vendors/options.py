"""What an import can be told about its file, and how large that may be."""

from dataclasses import dataclass
from enum import StrEnum

from glycast.domain.glucose import Unit

MIB = 2**20
# Five years of 1-minute readings take 0.9 GB in the wordiest format, Nightscout's JSON.
MAX_FILE_BYTES = 1024 * MIB
MAX_READINGS = 6_000_000
MAX_ENTRIES = 1_000_000
MAX_RECORD_CHARACTERS = MIB
MOST_REJECTIONS_LISTED = 100


class DateOrder(StrEnum):
    DMY = "DMY"
    MDY = "MDY"
    YMD = "YMD"


@dataclass(frozen=True, slots=True)
class ImportOptions:
    """`date_order` and `unit` are for files that do not settle them."""

    date_order: DateOrder | None = None
    unit: Unit | None = None
    # Of the device's clock; None is the patient's.
    timezone: str | None = None
