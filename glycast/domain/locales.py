"""Countries and languages, from Unicode's CLDR by way of Babel."""

from functools import cache

from babel import Locale
from babel.core import get_global

from glycast.domain.errors import InvalidInputError

_DEFAULT_LANGUAGE = "en"
# CLDR gives these codes to unions, test data and the unknown; they are not countries.
_NOT_COUNTRIES = {"EU", "EZ", "QO", "UN", "XA", "XB", "ZZ"}


@cache
def countries() -> dict[str, str]:
    """English names by ISO 3166 alpha-2 code."""
    named = Locale("en").territories.items()
    return {code: name for code, name in named if code.isalpha() and code not in _NOT_COUNTRIES}


@cache
def languages() -> dict[str, str]:
    """English names by ISO 639-1 code."""
    return {code: name for code, name in Locale("en").languages.items() if len(code) == 2}


@cache
def country_of_zone(timezone: str) -> str | None:
    """None for a zone that lies in no country, such as UTC."""
    territories = get_global("zone_territories")
    code = territories.get(timezone) or territories.get(
        get_global("zone_aliases").get(timezone, "")
    )
    return code if code and code.isalpha() and code not in _NOT_COUNTRIES else None


@cache
def language_of_country(country: str | None) -> str:
    """The one that most of its people write."""
    likely = get_global("likely_subtags").get(f"und_{country}", "").partition("_")[0]
    return likely if len(likely) == 2 else _DEFAULT_LANGUAGE


def checked_country(code: str) -> str:
    if code.upper() not in countries():
        raise InvalidInputError("country: must be an ISO 3166 code of two letters, such as GB")
    return code.upper()


def checked_language(code: str) -> str:
    if code.lower() not in languages():
        raise InvalidInputError("language: must be an ISO 639-1 code of two letters, such as en")
    return code.lower()
