"""Reading how much: "two 4 oz pots", "half of a large", "a splash of", "(x3)"."""

from dataclasses import replace

from spacy.tokens import Token

from glycast.nlp.foods.portions import MEASURES, ML_PER_FL_OZ, SIZES, Amount
from glycast.nlp.foods.terms import singular, word_set
from glycast.nlp.text.patterns import NUMBER, is_in_name, norm_at, value

_GRAMS = {"g": 1, "kg": 1000}
_OUNCES = {"oz": 1, "lb": 16, "pound": 16, "pounds": 16}
_ML = {"ml": 1, "cl": 10, "dl": 100, "l": 1000, "fl": ML_PER_FL_OZ, "floz": ML_PER_FL_OZ}
_WIDEST_RANGE = 1.5
_PINT_ML = {True: 568, False: 473}
_VAGUE_COUNTS = {"couple": 2, "pair": 2, "few": 3, "several": 4}
_MEASURE_NAMES = {
    "bunch": "serving",
    "portion": "serving",
    "helping": "serving",
    "pot": "container",
    "rasher": "slice",
}
_MEASURE_NAMES |= {
    "bucket": "tub",
    "slab": "slice",
    "sliver": "slice",
    "segment": "piece",
    "section": "piece",
}
_MEASURE_NAMES |= {"glasse": "glass", "chunk": "piece", "round": "slice", "lump": "cube"}
# A recogniser's "to slices" is two.
_MISHEARD_COUNTS = {"to": 2, "too": 2, "for": 4}
_BETWEEN = word_set("- of x inch size sized whole full heaped heaping level single")


def measure_of(word: str) -> str | None:
    name = _MEASURE_NAMES.get(singular(word), singular(word))
    return name if name in MEASURES else None


def is_misheard_count(token: Token) -> bool:
    doc, following = token.doc, norm_at(token.doc, token.i + 1)
    opens_item = norm_at(doc, token.i - 1) in ("", "and", ",", ".", "had", "ate", "with")
    is_plural_measure = following.endswith("s") and measure_of(following) is not None
    return token.norm_ in _MISHEARD_COUNTS and opens_item and is_plural_measure


def read_amount(tokens: list[Token], start: int, is_british: bool) -> tuple[Amount, int]:
    """The amount that begins at `start`, and the position after it."""
    amount, end = Amount(), start
    position = start
    while position < len(tokens):
        word = tokens[position].norm_
        following = tokens[position + 1].norm_ if position + 1 < len(tokens) else ""
        if is_in_name(tokens[position]) and following not in ("size", "sized"):
            break
        if counts_nothing(tokens[position]):
            break
        if word == NUMBER:
            amount, position = _with_number(amount, tokens, position, is_british)
        elif word in ("a", "an"):
            amount = replace(amount, count=1) if not amount.is_stated else amount
        elif word in _VAGUE_COUNTS:
            amount = replace(amount, count=_VAGUE_COUNTS[word], is_vague=word in ("few", "several"))
        elif is_misheard_count(tokens[position]):
            amount = replace(amount, count=_MISHEARD_COUNTS[word], is_vague=True)
        elif word in ("pint", "pints") or (
            word in _OUNCES | _ML and amount.count and not amount.measure and following != "cake"
        ):
            amount = _weighed(amount, 1, word, is_british)
        elif word in SIZES and _is_size(tokens[position], following, amount):
            amount = replace(amount, sizes=amount.sizes | {word})
        elif word in ("snack", "bite") and following in ("size", "sized", "-"):
            amount = replace(
                amount, sizes=amount.sizes | {"fun" if word == "snack" else "miniature"}
            )
        elif word == "drink" and following == "of":
            amount = replace(amount, measure="order")
        elif word == "wedges" and following != "of":
            break
        elif (measure := measure_of(word)) and not (amount.measure and following != "of"):
            is_general = amount.measure and measure in ("serving", "order")
            amount = amount if is_general else replace(amount, measure=measure)
        elif word not in _BETWEEN or (position == start and word != "x"):
            break
        position += 1
        end = position if word not in ("whole", "full") else end
    return amount, end if amount.is_stated else start


def counts_nothing(token: Token) -> bool:
    """As in "stage 2", "my 2nd helping" and "a quick bite"."""
    before, after = norm_at(token.doc, token.i - 1), norm_at(token.doc, token.i + 1)
    is_ordinal = before == "stage" or (after in ("st", "nd", "rd", "th") and not token.whitespace_)
    return (token.norm_ == NUMBER and is_ordinal) or (before, token.norm_) == ("quick", "bite")


def _is_size(token: Token, following: str, amount: Amount) -> bool:
    word, is_counted = token.norm_, amount.is_stated and norm_at(token.doc, token.i - 1) != "of"
    if word == "extra":
        return following in ("large", "-")
    # "Regular jelly" is the kind with sugar.
    return word != "regular" or is_counted or measure_of(following) is not None


def _with_number(
    amount: Amount, tokens: list[Token], position: int, is_british: bool
) -> tuple[Amount, int]:
    """Take in the number at `position`; also returns the position of its last word."""
    words = [token.norm_ for token in tokens[position + 1 : position + 5]] + [""] * 4
    number = value(tokens[position])
    is_range = words[0] in ("or", "to", "-") and words[1] == NUMBER
    if is_range:
        low, high = sorted((number, value(tokens[position + 2])))
        amount = replace(
            amount, is_vague=True, is_unclear=high > _WIDEST_RANGE * low and high > low + 1
        )
        number, position, words = (low + high) / 2, position + 2, words[2:]
    if words[0] == "-":
        position, words = position + 1, words[1:]
    if words[0] in ("inch", "inches", '"'):
        size = "personal" if number <= 7 else "medium" if number <= 12 else "large"
        return replace(amount, sizes=frozenset([size]), is_vague=True), position + 1
    if words[0] == "kcal":
        is_pack = number == 100 and measure_of(words[1]) is not None
        return replace(
            amount, sizes=amount.sizes | {"calorie"}
        ) if is_pack else amount, position + 1
    if words[0] in _GRAMS | _OUNCES | _ML:
        # In "2 slices, 60 g" the weight is of both, and in "two 60 g slices" of each.
        total = replace(amount, count=None) if amount.measure and words[1] != "each" else amount
        return _weighed(total, number, words[0], is_british), position + 1 + (words[0] == "fl")
    is_share = amount.count is not None and (amount.count < 1 or number < 1 or words[0] == "x")
    count = number * (amount.count or 1) if is_share else number
    # "A pack of two" is two.
    is_contents = position > 0 and tokens[position - 1].norm_ == "of" and not is_share
    if (
        amount.is_weighed
        and "x" not in (words[0], tokens[position - 1].norm_)
        and not measure_of(words[0])
    ):
        return amount, position
    return replace(amount, count=count, measure=None if is_contents else amount.measure), position


def _weighed(amount: Amount, number: float, unit: str, is_british: bool) -> Amount:
    if amount.is_weighed:
        return amount
    if unit in _GRAMS:
        return replace(amount, grams=number * _GRAMS[unit])
    if unit in _OUNCES:
        return replace(amount, ounces=number * _OUNCES[unit])
    return replace(amount, ml=number * _ML.get(unit, _PINT_ML[is_british]))


def completed(amount: Amount, later: Amount, is_each: bool) -> Amount:
    """An amount with one that follows its food: "two cookies (30 g)", "toast x2"."""
    if later.is_weighed:
        if amount.is_weighed:
            return amount
        return replace(later, count=amount.count if is_each else later.count)
    if amount.is_weighed:
        return (
            replace(amount, count=later.count)
            if amount.count is None and not later.measure
            else amount
        )
    return Amount(
        count=later.count if amount.count in (None, 1) and later.count else amount.count,
        measure=amount.measure or later.measure,
        sizes=amount.sizes | later.sizes,
        is_vague=amount.is_vague or later.is_vague,
        is_unclear=amount.is_unclear or later.is_unclear,
    )
