"""The people who have an account."""

from dataclasses import dataclass
from enum import StrEnum
from functools import cache
from typing import TypeAlias
from zoneinfo import ZoneInfo, available_timezones

from glycast.domain.errors import InvalidInputError
from glycast.domain.glucose import Unit

# In the address of a child whose account only a guardian opens. Nobody can own this domain.
NO_LOGIN_DOMAIN = "dependant.invalid"


class Role(StrEnum):
    PATIENT = "patient"
    CLINICIAN = "clinician"
    ADMIN = "admin"
    # Family or a friend, with no data of their own.
    FOLLOWER = "follower"


class DiabetesType(StrEnum):
    TYPE_1 = "type_1"
    TYPE_2 = "type_2"
    GESTATIONAL = "gestational"
    PREDIABETES = "prediabetes"
    OTHER = "other"
    NONE = "none"


class TargetGroup(StrEnum):
    STANDARD = "standard"
    OLDER = "older"
    PREGNANCY = "pregnancy"


@dataclass(frozen=True, slots=True)
class User:
    # Tables join on the small `key`; clients see only the unguessable `id`.
    key: int
    id: str
    email: str
    role: Role
    name: str | None
    timezone: str
    unit: Unit
    diabetes_type: DiabetesType | None
    # None is pregnancy for gestational diabetes, and otherwise standard.
    targets: TargetGroup | None
    # The personal model in service; None while the general one is.
    model_version: int | None
    model_sha256: str | None

    @property
    def has_login(self) -> bool:
        return not self.email.endswith(f"@{NO_LOGIN_DOMAIN}")

    @property
    def zone(self) -> ZoneInfo:
        return ZoneInfo(self.timezone)


Patient: TypeAlias = User


@cache
def _zone_names() -> dict[str, str]:
    return {name.lower(): name for name in available_timezones() - {"localtime"}}


def checked_timezone(name: str) -> str:
    try:
        return _zone_names()[name.lower()]
    except KeyError:
        raise InvalidInputError("timezone: must be an IANA name, such as Europe/London") from None
