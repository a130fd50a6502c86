"""Numbers, units and words, as vendors and spreadsheets spell them."""

import math
import re
import unicodedata
from functools import lru_cache

from glycast.domain.glucose import Unit

# A reading past the sensor's range. It becomes the sensor's limit once the unit is known.
LOW, HIGH = -math.inf, math.inf

_UNITS = {
    Unit.MG_DL: re.compile(r"mg[\W_]*d[\W_]*l|мг\W*дл|毫克"),
    Unit.MMOL_L: re.compile(r"mmol(?:[\W_]*l)?|ммоль(?:\W*л)?|毫摩"),
}
_GRAMS = re.compile(r"\bg\b|gram|грам|γραμ|克|グラム|그램|גרם|[جغ]رام")
_EXCHANGES = re.compile(r"exchang|austausch|\b(be|ke|khe)\b|portion|racion|serving|broteinh")
_MEASURES = {
    "carbs": re.compile(r"(?<=\d)\s?(g|grams?)$", re.IGNORECASE),
    "insulin": re.compile(r"(?<=\d)\s?(u|iu|ie|e|units?)$", re.IGNORECASE),
}
_BRACKETED = re.compile(r"[(\[][^()\[\]]*[)\]]")
_GROUPED = re.compile(r"(\d{1,3}([,.' ])\d{3}(?:\2\d{3})*)(?:(?!\2)[.,](\d+))?")
# Low and High in the vendors' languages, without their accents.
_LOW_WORDS = (
    "low lo niedrig tief bajo baja bas basse faible basso bassa baixo baixa laag lag lagt lav lavt "
    "matala niski niska nizka nizke alacsony dusuk scazut scazuta низкии низкая 低 低值"
)
_HIGH_WORDS = (
    "high hi hoch alto alta haut haute eleve elevee hoog hog hogt høj højt høy høyt korkea wysoki "
    "wysoka vysoka vysoke magas yuksek ridicat ridicata высокии высокая 高 高值"
)
_LIMITS = dict.fromkeys(_LOW_WORDS.split(), LOW) | dict.fromkeys(_HIGH_WORDS.split(), HIGH)


def _folded(text: str) -> str:
    return unicodedata.normalize("NFKD", text).casefold()


@lru_cache(maxsize=1024)
def word(text: str) -> str:
    """Without case, accents, spaces and punctuation."""
    return "".join(filter(str.isalnum, _folded(text)))


def column_name(heading: str) -> str:
    """The heading as a `word`, less its unit and whatever is in brackets."""
    return word(without_unit(_BRACKETED.sub("", _folded(heading))))


def without_unit(text: str) -> str:
    text = _folded(text)
    for spelling in _UNITS.values():
        text = spelling.sub("", text)
    return text


@lru_cache(maxsize=1024)
def unit_in(text: str) -> Unit | None:
    named = [unit for unit, spelling in _UNITS.items() if spelling.search(_folded(text))]
    return named[0] if len(named) == 1 else None


def is_in_grams(heading: str) -> bool:
    return bool(_GRAMS.search(heading.casefold()))


def is_in_exchanges(heading: str) -> bool:
    """Carbs in portions, whose size differs by country and by clinic."""
    return bool(_EXCHANGES.search(_folded(heading))) and not is_in_grams(heading)


def quoted(text: str) -> str:
    return repr(text if len(text) <= 40 else text[:40] + "…")


def number(text: str, field: str) -> float:
    """A comma is a decimal mark: no glucose, dose or meal runs to thousands."""
    try:
        value = float(unicodedata.normalize("NFKC", text).replace(",", "."))
    except ValueError:
        value = math.nan
    if not math.isfinite(value) or "_" in text:
        raise ValueError(f"{field}: {quoted(text)} is not a number")
    return value


def amount(text: str, field: str) -> float:
    """An empty cell is none. Carbs and insulin may have their unit after them."""
    if not (text := text.strip()):
        return 0.0
    return number(_MEASURES[field].sub("", text) if field in _MEASURES else text, field)


def large_number(text: str, field: str) -> float:
    """For counts of seconds or milliseconds, whose thousands a spreadsheet may have marked."""
    if text.isdecimal() and len(text) < 20:
        return int(text)
    if grouped := _GROUPED.fullmatch(unicodedata.normalize("NFKC", text).strip()):
        digits, separator, fraction = grouped.groups()
        text = f"{digits.replace(separator, '')}.{fraction or 0}"
    return number(text, field)


def limit_named(text: str) -> float | None:
    return _LIMITS.get(word(text))


@lru_cache(maxsize=8192)
def glucose(text: str) -> float:
    """In the file's unit, or `LOW` or `HIGH`."""
    return limit_named(text) or number(text, "glucose")
