"""Numbers in digits or words, each merged into one token whose meaning is its value."""

import re

from glycast.nlp.text.document import Doc
from glycast.nlp.text.patterns import NUMBER, norms

_SMALL_WORDS = """zero one two three four five six seven eight nine ten eleven twelve thirteen
    fourteen fifteen sixteen seventeen eighteen nineteen"""
_SMALL = {word: n for n, word in enumerate(_SMALL_WORDS.split())}
_TENS_WORDS = "twenty thirty forty fifty sixty seventy eighty ninety"
_TENS = {word: 10 * n for n, word in enumerate(_TENS_WORDS.split(), 2)} | {"fourty": 40}
_DIGITS = {word: str(n) for word, n in _SMALL.items() if n < 10} | {"oh": "0", "nought": "0"}
_PARTS = {"half": 2, "third": 3, "thirds": 3, "quarter": 4, "quarters": 4, "fifth": 5}
_PARTS |= {"sixth": 6, "eighth": 8, "eighths": 8, "tenth": 10}
_NUMERAL = re.compile(r"\d+|\d*[.,]\d+|\d+(,\d{3})+")
_THOUSANDS = re.compile(r"[1-9]\d{0,2}(,\d{3})+")
_FRACTION = re.compile(r"(\d)/([2-68]|1[026])(?:rds?|ths?)?")
# Far beyond any portion or dose, and small enough to do sums with.
_LARGEST = 1e7

# A value, and the position after its last word.
Read = tuple[float, int]


def merge_numbers(doc: Doc) -> None:
    words = [*norms(doc), "", "", "", "", ""]
    if doc.language != "en":
        words = [_as_in_english(words, position) for position in range(len(words))]
    found = []
    start = 0
    while start < len(doc):
        read = _number(words, start)
        if read:
            found.append((doc[start : read[1]], NUMBER, min(read[0], _LARGEST)))
        start = read[1] if read else start + 1
    doc.merge(found)


def _as_in_english(words: list[str], position: int) -> str:
    """Elsewhere "1,250" is little over one, and "treinta y cinco" is one number."""
    word = words[position]
    if word == "and" and words[position - 1] in _TENS and words[position + 1] in _DIGITS:
        return "-"
    if _NUMERAL.fullmatch(word):
        swapped = word.translate(str.maketrans(".,", ",."))
        return swapped if _THOUSANDS.fullmatch(swapped) else word.replace(",", ".")
    return word


def _number(words: list[str], start: int) -> Read | None:
    if fraction := _fraction(words, start) or _decimals(words, start):
        return fraction
    whole = _whole(words, start)
    if whole is None:
        return None
    number, end = whole
    # In "Coke Zero" it is a brand's word.
    if words[start] == "zero" and words[end] not in ("point", "unit", "carbs", "g"):
        return None
    if not float(number).is_integer():
        return whole
    rest = _decimals(words, end) or _added_fraction(words, end)
    return (round(number + rest[0], 4), rest[1]) if rest else whole


def _whole(words: list[str], start: int) -> Read | None:
    word = words[start]
    if _NUMERAL.fullmatch(word):
        return float(word.replace(",", "" if _THOUSANDS.fullmatch(word) else ".")), start + 1
    if word in ("nought", "oh") and words[start + 1] == "point":
        return 0, start + 1
    leading = (1, start + 1) if word == "a" else _under_hundred(words, start)
    number, end = leading or (1, start)
    if words[end] == "dozen":
        return number * 12, end + 1
    if words[end] != "hundred":
        return None if word == "a" else leading
    rest = _under_hundred(words, end + 1 + (words[end + 1] == "and"))
    return (number * 100 + rest[0], rest[1]) if rest else (number * 100, end + 1)


def _under_hundred(words: list[str], start: int) -> Read | None:
    if words[start] in _SMALL:
        return _SMALL[words[start]], start + 1
    if words[start] not in _TENS:
        return None
    last = start + 1 + (words[start + 1] == "-")
    ones = _SMALL.get(words[last], 0)
    return (
        (_TENS[words[start]] + ones, last + 1)
        if 0 < ones < 10
        else (_TENS[words[start]], start + 1)
    )


def _decimals(words: list[str], start: int) -> Read | None:
    if words[start] not in ("point", "dot"):
        return None
    if words[start + 1].isdecimal():
        return float(f"0.{words[start + 1]}"), start + 2
    if words[start + 1] in _TENS and (tens := _under_hundred(words, start + 1)):
        return tens[0] / 100, tens[1]
    digits = _DIGITS.get(words[start + 1], "")
    # A second digit only where pumps give one, so "seven point two four units" is not 7.24.
    if digits and words[start + 2] == "five":
        digits += "5"
    return (float(f"0.{digits}"), start + 1 + len(digits)) if digits else None


def _fraction(words: list[str], start: int) -> Read | None:
    if (found := _FRACTION.fullmatch(words[start])) and int(found[1]) < int(found[2]):
        return int(found[1]) / int(found[2]), start + 1
    if words[start] in ("half", "quarter"):
        return 1 / _PARTS[words[start]], start + 1
    share = {"a": 1, "an": 1, "one": 1, "two": 2, "three": 3, "2": 2, "3": 3}.get(words[start])
    last = start + 1 + (words[start + 1] == "-")
    if share and share < _PARTS.get(words[last], 0):
        return share / _PARTS[words[last]], last + 1
    return None


def _added_fraction(words: list[str], start: int) -> Read | None:
    if _FRACTION.fullmatch(words[start]):
        return _fraction(words, start)
    fraction = _fraction(words, start + 1) if words[start] == "and" else None
    # In "two and half a bagel" the half is the bagel's.
    if fraction and not {"a", "an"} & {words[fraction[1]]}:
        return fraction
    return None
