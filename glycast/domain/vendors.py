"""The makers' own services, from which readings are pulled."""

from enum import StrEnum


class Vendor(StrEnum):
    DEXCOM = "dexcom"
    LIBRE = "libre"


class Trouble(StrEnum):
    """Why a pull failed."""

    UNREACHABLE = "unreachable"
