"""The people who have an account."""

from dataclasses import dataclass
from enum import StrEnum
from functools import cache
from typing import TypeAlias
from zoneinfo import ZoneInfo, available_timezones

from glycast.domain.errors import InvalidInputError
from glycast.domain.glucose import Unit
from glycast.domain.locales import country_of_zone, language_of_country

# In the address of a child whose account only a guardian opens. Nobody can own this domain.
NO_LOGIN_DOMAIN = "dependant.invalid"


class Role(StrEnum):
    PATIENT = "patient"
    CLINICIAN = "clinician"
    ADMIN = "admin"
    # Family or a friend, with no data of their own.
    FOLLOWER = "follower"


class EmailProof(StrEnum):
    """Why an account is believed to be held by the owner of its email."""

    # An admin or the operator made it, or its owner answered an email.
    TRUSTED = "trusted"
    # Whoever invited them was handed the password link.
    UNPROVEN = "unproven"
    # An admin changed the email of an account in use, and its holder has not confirmed that.
    CHANGED = "changed"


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
    # The patient's own range and goals, which are stored apart.
    OWN = "own"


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
    # None until the user chooses, and meanwhile `country` and `language` are guesses.
    chosen_country: str | None
    chosen_language: str | None
    # These tell namesakes apart in a clinic. The date is written YYYY-MM-DD.
    birth_date: str | None
    record_number: str | None

    @property
    def country(self) -> str | None:
        """ISO 3166 alpha-2. None if it was never chosen, and the zone lies in no country."""
        return self.chosen_country or country_of_zone(self.timezone)

    @property
    def language(self) -> str:
        """ISO 639-1."""
        return self.chosen_language or language_of_country(self.country)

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
