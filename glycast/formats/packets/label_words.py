"""The words and amounts of a nutrition label, in English, German, Spanish, French and Romanian.

Labels often print Dutch, Italian or Portuguese beside these, so their names are known too.
"""

import re
import unicodedata
from difflib import get_close_matches
from enum import Enum, auto
from functools import lru_cache
from typing import NamedTuple


class Nutrient(Enum):
    ENERGY = auto()
    FAT = auto()
    CARBS = auto()
    SUGARS = auto()
    POLYOLS = auto()
    FIBRE = auto()
    PROTEIN = auto()
    # A row that is not needed, whose amounts must not be taken for its neighbour's.
    OTHER = auto()


# Where two match at one place the earlier wins, so "saturated fat" is not fat.
_NAMES = (
    (
        Nutrient.OTHER,
        r"(?:calories|cal\.?) ?from ?fat|fat ?cal|added ?sugars?|includes|(?:net|other) ?carb\w*"
        r"|(?:poly|mono)?-? ?(?:un)?sat(?:urated|\.)? ?fat|trans ?fat|(?:in)?soluble ?fib\w+"
        r"|(?:davon ?)?(?:un)?gesattigte? ?(?:fett\w*)?|fettsaur\w*|acides? ?gras|acidos? ?grasos"
        r"|(?:grasas? ?)?\w*satur\w+|acizi ?grasi|verzadigd\w* ?(?:vet\w*)?|cholest\w+|sodi\w+"
        r"|\b(?:salt|salz|sel|sal|sare|sale|zout)\b|potass\w+|calci\w+|vitamin\w*|\biron\b|starch"
        r"|amidon|starke|almidon|lactose|omega",
    ),
    (Nutrient.POLYOLS, r"polyol\w*|poliol\w*|polialco\w+|sugar ?alcohols?|mehrwertige"),
    (Nutrient.ENERGY, r"energ\w+|brennwert|calori\w+"),
    (
        Nutrient.CARBS,
        r"carb[o0]h\w*|total ?carb\w*|\bcarbs?\b|kohlenh\w+|g[l1i]ucid\w+|hidratos|koolhydr\w+"
        r"|carboidrat\w+",
    ),
    (Nutrient.SUGARS, r"sugars?|zucker|sucres|azucar\w*|zaharuri|suikers|zuccheri|acucares"),
    (Nutrient.FIBRE, r"fib(?:re|er|ra)\w*|ballastst\w+|\w*vezels?"),
    (Nutrient.PROTEIN, r"prote\w+|eiwei\w+|eiwit\w*"),
    (
        Nutrient.FAT,
        r"^f[a-z]t$|total ?fat|\bfat(?![a-z])|\bfett(?![a-z])|grasses|lipid\w+|grasas?|grasimi"
        r"|\bvet(?:ten)?\b|grassi",
    ),
)
_NAME = re.compile("|".join(f"({pattern})" for _, pattern in _NAMES))
_SPELLINGS = (
    *("energy", "calories", "carbohydrate", "sugars", "protein", "saturates", "saturated"),
    *("brennwert", "kohlenhydrate", "ballaststoffe", "eiweiss", "zucker", "glucides", "sucres"),
    *("grasses", "hidratos", "azucares", "zaharuri", "grasimi", "koolhydraten", "carboidrati"),
)
_LONG_WORD = re.compile("[a-z]{5,}")
_AMOUNT = re.compile(
    r"(?P<under><|less ?than|moins ?de|menos ?de)? ?(?P<digits>\d{1,4}(?:[.,'] ?\d{1,3})?)"
    r" ?(?P<unit>k ?cal|k ?[j31i]\b|kj|cal\b|mg|mcg|ug|μg|ml|g(?:r\b)?|q\b|%)?"
)
# The letter O before a unit or a decimal mark is a zero, and l or I a one.
_ZERO = re.compile(r"(?<![a-z])o(?= ?m?g\b|[.,]\d)|(?<=\d)o(?![a-fh-z])|(?<=\d[.,])o")
_ONE = re.compile(r"(?<![a-z])[li](?=g\b|[.,]\d)")


class Name(NamedTuple):
    nutrient: Nutrient
    start: int
    end: int


class Amount(NamedTuple):
    # The likelier first. There are two if it lacks a unit, and its last 9 may be a g.
    values: tuple[float, ...]
    # g, ml, mg, kcal, kj or %; empty if there is none.
    unit: str
    start: int
    end: int


def plain(text: str) -> str:
    """In lower case, without accents, and with the digits that were read as letters."""
    letters = unicodedata.normalize("NFKD", text.replace("ß", "ss")).lower()
    letters = "".join(letter for letter in letters if not unicodedata.combining(letter))
    return _ONE.sub("1", _ZERO.sub("0", letters))


def respelled(text: str) -> str:
    """`plain`, with the nutrients' names of which a letter or two were misread put right."""
    return _LONG_WORD.sub(lambda word: _nearest_name(word[0]), plain(text))


@lru_cache(maxsize=4096)
def _nearest_name(word: str) -> str:
    if _NAME.search(word):
        return word
    return next(iter(get_close_matches(word, _SPELLINGS, n=1, cutoff=0.82)), word)


def names_in(text: str) -> list[Name]:
    return [Name(_NAMES[(m.lastindex or 1) - 1][0], *m.span()) for m in _NAME.finditer(text)]


def amounts_in(text: str) -> list[Amount]:
    return [
        Amount(_values(found), _unit(found["unit"] or ""), found.start("digits"), found.end())
        for found in _AMOUNT.finditer(text)
    ]


def _values(found: re.Match[str]) -> tuple[float, ...]:
    digits = re.sub("[,']", ".", found["digits"].replace(" ", ""))
    spellings = [digits]
    if not found["unit"] and len(digits) > 1 and digits.endswith("9"):
        # Labels seldom give hundredths.
        spellings.insert(0 if "." in digits[:-2] else 1, digits[:-1])
    # "Less than 1 g" is taken for half of that.
    return tuple(float(spelling) / (2 if found["under"] else 1) for spelling in spellings)


def _unit(text: str) -> str:
    if text.endswith("cal"):
        return "kcal"
    if text.startswith("k"):
        return "kj"
    return {"q": "g", "gr": "g", "mcg": "mg", "ug": "mg", "μg": "mg"}.get(text, text)
