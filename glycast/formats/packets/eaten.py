"""How much of a packet a log says was eaten: "150 g", "half of it", "zwei Portionen".

Only a phrase that names no food of its own is taken. All other words are the meal parser's.
"""

import re
from enum import Enum, auto
from fractions import Fraction
from typing import NamedTuple

from glycast.formats.packets.barcodes import MARK


class Measure(Enum):
    GRAMS = auto()
    MILLILITRES = auto()
    # What the food table gives for "a bowl" or "three biscuits", which may not fit this packet.
    USUAL_GRAMS = auto()
    SERVINGS = auto()
    PACKS = auto()
    # A can, a bar, "two of these": the whole packet, or one of several in it.
    PIECES = auto()


class Eaten(NamedTuple):
    quantity: float
    measure: Measure
    said: str = ""


_COUNTS = {
    1: "a|an|one|eine?n?|una?|uno|une|o",
    2: "two|zwei|dos|deux|dou[aă]|doi",
    3: "three|drei|tres|trois|trei",
    4: "four|vier|cuatro|quatre|patru",
    5: "five|fünf|cinco|cinq|cinci",
    6: "six|sechs|seis|[sșş]ase",
}
_SHARES = {
    1 / 2: "½|half|halben?|hälfte|mitad|medi[oa]|moitié|demie?|jum[aă]tate",
    1 / 3: "⅓|third|drittel|tercio|tiers|treime",
    1 / 4: "¼|quarter|viertel|cuarto|quart|sfert",
    3 / 4: "¾|three quarters",
    1: "all|whole|entire|alles|ganzen?|tod[oa]|toute?|tot|toat[aă]",
}
_MEASURES = {
    (Measure.GRAMS, 1): "g|gr|grams?|gramm|gramos|grammes?|grame",
    (Measure.GRAMS, 28.35): "oz|ounces?",
    (Measure.MILLILITRES, 1): "ml|millilit(?:re|er)s?|mililitros|mililitri",
    (Measure.MILLILITRES, 10): "cl",
    (Measure.MILLILITRES, 29.57): "fl\\.? ?oz",
    (
        Measure.SERVINGS,
        1,
    ): "servings?|serves?|portion(?:s|en)?|(?:ra|por)ci[oó]n(?:es)?|por[tțţ]i[ei]",
    (
        Measure.PACKS,
        1,
    ): "pack(?:et|age)?s?|bags?|box(?:es)?|packung(?:en)?|tüten?|paquete?s?|bolsas?"
    "|sachets?|bo[iî]tes?|pachet(?:e|ul)?|pung[aăi]",
    (Measure.PIECES, 1): "cans?|bottles?|bars?|pots?|tubs?|cartons?|pieces?|thing|flaschen?|riegel"
    "|becher|stück|latas?|botellas?|barritas?|canettes?|bouteilles?|barres?|sticl[aăe]|batoa?ne?",
}
_ARTICLE = "(?:a|an|one|the|die|den|das|eine?n?|la|el|le|une?|una|o)"
_OF = "(?:of|von|de|du|del|din)"
_THIS = (
    "(?:this(?: one)?|it|these|them|that|those|davon|hiervon|esto|est[oa]s|eso|ça|ceci|asta|astea)"
)
_VERB = (
    "had|ate|eaten|eating|having|drank|drunk|drinking|about|around|just|only|hatte|habe|etwa|com[ií]"
    "|comido|beb[ií]|unos|mangé|bu|environ|m[aâ]ncat|b[aă]ut|cam"
)
JOINING = "and|with|plus|then|und|mit|y|con|et|avec|[sșş]i|cu"
_WHEN = (
    "at|for|as|just|now|earlier|today|yesterday|this|last|um|vor|zum|gegessen|getrunken|hace|a las?"
    r"|para|à|il y a|pour|la|acum|half an hour|\S+ (?:min\w*|hours?|h) ago"
)
_NUMBER = r"\d{1,2}/[1-9]|\d{1,4}(?:[.,]\d\d?)?"
_UNIT = "|".join(_MEASURES.values())
_PHRASE = (
    rf"(?P<phrase>(?:(?P<count>{_NUMBER}|{'|'.join(_COUNTS.values())})"
    rf"|(?:{_ARTICLE} )?(?P<share>{'|'.join(_SHARES.values())})(?! an hour))"
    rf"(?:(?:(?: {_OF})?(?: {_ARTICLE}| this)? |(?<=\d))(?P<unit>{_UNIT}))?"
    rf"(?P<this>(?: {_OF})? {_THIS})?|(?P<only_this>{_THIS}))"
)
_ENDS = rf"(?=\s*(?:$|[;!+&]|[.,](?!\d))|\s+(?:{JOINING}|{_WHEN})\b)"
_START = rf"(?:^\s*|\b(?:{_VERB}) |(?P<after_more>(?:[;+&]|[.,](?!\d)|\b(?:{JOINING})\b)\s*))"
_ALONE = re.compile(_START + _PHRASE + _ENDS, re.IGNORECASE)
_BEFORE_MARK = re.compile(
    rf"{_START}{_PHRASE}(?P<times> ?[x\xd7])?(?: {_OF})?\s*{MARK}", re.IGNORECASE
)
_AFTER_MARK = re.compile(rf"{MARK}[\s,:]*(?P<times>[x\xd7] ?)?{_PHRASE}{_ENDS}", re.IGNORECASE)
_WEIGHT = re.compile(rf"(?<![\d.,/])(?P<count>{_NUMBER}) ?(?P<unit>{_UNIT})\b", re.IGNORECASE)


def beside_barcode(text: str, stand_in: str) -> tuple[str, Eaten | None]:
    """The text with the stand-in for its first `MARK` and any amount beside that."""
    mark = text.index(MARK)
    for found in (*_BEFORE_MARK.finditer(text), _AFTER_MARK.match(text, mark)):
        if found and found.start() <= mark < found.end():
            start = min(mark, found.start("phrase"))
            if eaten := _eaten(found, counts_pieces=start < mark or bool(found["times"])):
                return text[:start] + stand_in + text[found.end() :], eaten
    return text.replace(MARK, stand_in, 1), None


def anywhere(text: str, stand_in: str) -> tuple[str, Eaten | None]:
    """The text with the stand-in for its first amount of no named food, if it has one."""
    for found in _ALONE.finditer(text):
        # In "4 units and a half", the half is insulin.
        is_plain = found["unit"] or found["this"] or found["only_this"] or not found["after_more"]
        if is_plain and (eaten := _eaten(found, counts_pieces=bool(found["this"]))):
            return text[: found.start("phrase")] + stand_in + text[found.end("phrase") :], eaten
    return text, None


def measured_in(words: str) -> Eaten | None:
    """The amount among a food's own words, as in "200 ml of milk"."""
    found = _WEIGHT.search(words)
    return found and _measured(_number(found["count"]), found["unit"], words)


def _eaten(found: re.Match[str], counts_pieces: bool) -> Eaten | None:
    """A bare number may be a dose, so it counts pieces only where the words say so."""
    said = found["phrase"]
    if found["only_this"]:
        return Eaten(1, Measure.PIECES, said)
    count = _number(found["count"]) if found["count"] else _meaning(found["share"], _SHARES)
    if found["unit"]:
        return _measured(count, found["unit"], said)
    if found["share"] or "/" in found["count"]:
        return Eaten(count, Measure.PACKS, said)
    return Eaten(count, Measure.PIECES, said) if counts_pieces else None


def _measured(count: float, unit: str, said: str) -> Eaten:
    measure, size = next(key for key, words in _MEASURES.items() if _is(unit, words))
    return Eaten(count * size, measure, said)


def _number(text: str) -> float:
    is_digits = text[0].isdecimal()
    return float(Fraction(text.replace(",", "."))) if is_digits else _meaning(text, _COUNTS)


def _meaning(word: str, table: dict[int, str] | dict[float, str]) -> float:
    return next(value for value, words in table.items() if _is(word, words))


def _is(word: str, words: str) -> bool:
    return bool(re.fullmatch(words, word, re.IGNORECASE))
