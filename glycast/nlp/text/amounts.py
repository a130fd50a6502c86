"""The amount in a phrase: "two 330 ml cans", "half of it", "3 out of 4"."""

import re
from collections.abc import Sequence
from math import prod

from glycast.nlp.foods.measures import Quantity, Size, Unit
from glycast.nlp.parsed import PACKS, Amount
from glycast.nlp.text.document import Token
from glycast.nlp.text.patterns import NUMBER, norms, value, word_set

# The field of a `Quantity` that each gives, and how many of that field's unit it is.
WEIGHTS = {
    "g": ("grams", 1), "kg": ("grams", 1000), "lb": ("grams", 453.6), "oz": ("ounces", 1),
    "ml": ("ml", 1), "cl": ("ml", 10), "dl": ("ml", 100), "l": ("ml", 1000), "fl": ("ml", 29.57),
}  # fmt: skip
UNITS = {unit.value: unit for unit in Unit} | {"ration": Unit.SERVING, "c": Unit.CUP}
SIZES = {size.value: size for size in Size} | {"miniature": Size.MINI, "xl": Size.EXTRA_LARGE}
_ONE = word_set("a an another single")
_VAGUE_COUNTS = {"couple": 2, "few": 3, "several": 4}
_SHARES = {"all": 1, "lot": 1, "both": 1, "everything": 1, "full": 1, "shared": 0.5, "split": 0.5}
_VAGUE_SHARES = {"most": 0.75, "some": 0.35, "bit": 0.2, "little": 0.2}
# One of a sandwich's breads.
_VAGUE_SHARES |= {"top": 0.5, "bottom": 0.5, "middle": 0.33}
_NOT_COUNTS = word_set("inch cm kcal")
AMOUNT_WORDS = frozenset(
    [
        NUMBER,
        *WEIGHTS,
        *UNITS,
        *SIZES,
        *_ONE,
        *_VAGUE_COUNTS,
        *_NOT_COUNTS,
        "of",
        "x",
        "each",
        "both",
    ]
)
# Two numbers are alternatives, not a count of a count, when one of these parts them.
_ALTERNATIVES = (["or"], ["-"], ["to"], ["or", "maybe"])
_WIDEST_SPAN = 3.1
# On the continent "Cola 0,33" is in litres.
_LITRES = re.compile(r"0[,.]\d+")
_FOOTLONG_INCHES = 12


def read_amount(tokens: Sequence[Token], name_at: int | None, may_be_share: bool = False) -> Amount:
    """`tokens` are a phrase's words without its name, which starts at the position `name_at`."""
    words = [*norms(tokens), "", ""]
    counts: list[float] = []
    weights: dict[str, float] = {}
    is_total_weight, out_of, either = False, None, None
    sizes = [SIZES[word] for word in words if word in SIZES]
    for at, number, bounds in _numbers(tokens):
        either = either or bounds
        after = words[at + 2] if words[at + 1] == "-" else words[at + 1]
        if after in WEIGHTS:
            field, factor = WEIGHTS[after]
            weights = weights or {field: number * factor}
            # "2 cookies (30 g)" weigh that together, and "2 x 30 g cookies" that each.
            is_later = words[at + 2] not in UNITS if name_at is None else tokens[at].i > name_at
            is_later |= "(" in words[:at]
            is_total_weight = is_later and not {"each", "x", "per", "of"} & set(words[1:])
        elif not after and _LITRES.fullmatch(tokens[at].text) and tokens[at].doc.language != "en":
            weights = weights or {"ml": 1000 * number}
        elif after in _NOT_COUNTS:
            sizes += [Size.FOOTLONG] * (after == "inch" and number == _FOOTLONG_INCHES)
        elif words[at - 1] == "between" or words[at + 1 : at + 3] == ["of", "us"]:
            counts.append(1 / max(number, 1))
        elif counts and counts[-1] >= 1 and words[at - 1] in ("of", "the", "/") and number > 1:
            out_of = number
        elif number < 1 and words[at - 1] == "and" and at > 0:
            counts = [prod(counts) + number]
        else:
            counts.append(number)
            # "300 g of 2 burgers" is the weight of both.
            is_before_name = name_at is not None and tokens[at].i < name_at
            is_total_weight |= bool(weights) and is_before_name and "x" not in words
    # "An ounce of cheese."
    if (
        not (weights or counts)
        and (word := next((w for w in words if w in WEIGHTS), None))
        and _ONE & set(words)
    ):
        weights = {WEIGHTS[word][0]: WEIGHTS[word][1]}
    # Elsewhere a percentage is how much fat or cocoa there is.
    counts += (
        int(word[:-1]) / 100
        for word in words
        if may_be_share and word[-1:] == "%" and word[:-1].isdecimal()
    )
    vague = [count for word, count in _VAGUE_COUNTS.items() if word in words]
    units = [UNITS[word] for word in words if word in UNITS]
    # "A serving of 2 slices" is in slices, and "the whole bag" in bags.
    unit = min(units, key=lambda unit: unit in (Unit.SERVING, Unit.WHOLE), default=None)
    # "A pack of 4" is four, and "the 2 pack" one pack.
    if unit in PACKS and len(counts) == 1 and counts[0] > 1 and not weights:
        at = next(at for at, word in enumerate(words) if UNITS.get(word) is unit)
        is_of_pieces = words[at + 1 : at + 3] == ["of", NUMBER]
        is_one = words[at - 1] == NUMBER and tokens[at].word == "pack"
        unit = None if is_of_pieces or (is_one and counts[0] > 2) else unit
        counts = [1] if is_one and unit else counts
    count = prod(counts or vague) if counts or vague or _ONE & set(words) else None
    is_vague = not counts and ((bool(vague) and "couple" not in words) or "some" in words)
    said = {*words, *(token.word for token in tokens[-1:])}
    # Half a cup is an amount of its own, and half the bag a share.
    is_of_whole = unit is None or unit in PACKS or "the" in words
    is_share = may_be_share and is_of_whole and not weights and count is not None and count < 1
    if may_be_share and not (counts or vague or weights):
        if Unit.WHOLE in units or (unit is None and _SHARES.keys() & set(words)):
            count, is_share = min((_SHARES.get(word, 1) for word in words), default=1), True
        elif unit is None and (shares := [s for w, s in _VAGUE_SHARES.items() if w in said]):
            count, is_share, is_vague, sizes = shares[0], True, True, []
    elif "bit" in words and not (counts or weights or units):
        count, sizes, is_vague = None, [Size.SMALL], True
    if weights and count and is_total_weight:
        weights = {field: amount / count for field, amount in weights.items()}
    size = min(sizes, key=lambda size: size is Size.MEDIUM, default=None)
    quantity = Quantity(
        count, unit, size, weights.get("grams"), weights.get("ml"), weights.get("ounces")
    )
    return Amount(quantity, is_share, out_of, is_vague, either)


def _numbers(tokens: Sequence[Token]) -> list[tuple[int, float, tuple[float, float] | None]]:
    """Each with its place. Two alternatives are one number, halfway between."""
    found: list[tuple[int, float, tuple[float, float] | None]] = []
    for at, token in enumerate(tokens):
        if token.norm != NUMBER:
            continue
        number = value(token)
        between = norms(tokens[found[-1][0] + 1 : at]) if found else None
        if between == ["-"] and not found[-1][1] < number < _WIDEST_SPAN * found[-1][1]:
            # "Low 3.5 - 1 tablespoon of syrup" gives no span of amounts.
            found[-1] = (at, number, None)
        elif between in _ALTERNATIVES and number > 0:
            low, high = sorted([found.pop()[1], number])
            middle = (low + high) / 2
            found.append((at, middle, (low / middle, high / middle)))
        else:
            found.append((at, number, None))
    return found
