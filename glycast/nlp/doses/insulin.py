"""The names of insulins, each merged into one token."""

import re
from collections.abc import Callable, Iterator
from typing import NamedTuple

from rapidfuzz import process
from rapidfuzz.distance import OSA

from glycast.domain.entries import DoseKind
from glycast.domain.insulin_brands import BRANDS, FAMILIES
from glycast.nlp.lang.dictionary import is_common_english, is_english
from glycast.nlp.text.document import Doc, Span, Token
from glycast.nlp.text.patterns import NUMBER, Patterns, longest, norm_at, norms

INSULIN = "<insulin>"

_BY_SPELLING = {
    brand.lower(): (kind, brand)
    for kind, brands in (BRANDS | {DoseKind.UNKNOWN: FAMILIES}).items()
    for brand in brands
}
_SUFFIXES = {
    DoseKind.BOLUS: ("r", "s", "regular", "rapid"),
    DoseKind.INTERMEDIATE: ("n", "i", "nph", "basal"),
}
_MIXTURE = re.compile(
    r"(mix|comb|m(?= ?\d))( ?\d\d?([/ -]+\d\d)?(?![\d.,]))?|[2357][05][/-][2357][05]"
)
_STRENGTH = re.compile(r"\(?u[ -]?[1235]00\)?")
# What a speech recogniser makes of them, where spelling alone would not show it.
_MISHEARD = {
    "humanlog": "humalog", "humorlog": "humalog", "novlog": "novolog", "landus": "lantus",
    "atlantis": "lantus", "lattice": "lantus", "tojail": "toujeo", "twojayo": "toujeo",
    "feeasp": "fiasp", "fiasco": "fiasp", "trayseba": "tresiba", "loomjev": "lyumjev",
    "novo": "novorapid",
}  # fmt: skip
_KIND_WORDS = Patterns(
    bolus=[
        "rapid|fast|quick|short -? acting insulin?",
        "rapid|fast|quick|short|regular|mealtime|meal|bolus|correction insulin",
        "meal|correction? bolus|prebolus",
        "pre -? bolus",
        "correction dose?",
    ],
    long_acting=[
        "long|slow -? acting|lasting insulin?",
        "long|slow|night|nighttime insulin",
        "basal insulin|dose?",
        "background insulin",
    ],
    intermediate=["intermediate -? acting? insulin?", "cloudy insulin"],
    premixed=["premixed|premix|biphasic|mixed insulin", "pre -? mixed insulin"],
    any=["insulin", "my usual|normal|morning|evening|bedtime? shot|jab|injection|dose"],
)
# Ordinary words, which name an insulin only right after its units.
_AFTER_UNITS = {
    "rapid": DoseKind.BOLUS, "fast": DoseKind.BOLUS, "quick": DoseKind.BOLUS,
    "regular": DoseKind.BOLUS, "long": DoseKind.LONG_ACTING,
    "slow": DoseKind.LONG_ACTING, "background": DoseKind.LONG_ACTING, "mix": DoseKind.PREMIXED,
    "premix": DoseKind.PREMIXED, "premixed": DoseKind.PREMIXED, "70/30": DoseKind.PREMIXED,
    "75/25": DoseKind.PREMIXED, "50/50": DoseKind.PREMIXED, "cloudy": DoseKind.INTERMEDIATE,
}  # fmt: skip


class Insulin(NamedTuple):
    # None for plain "insulin".
    kind: DoseKind | None = None
    brand: str | None = None
    is_misheard: bool = False


def insulin_of(token: Token) -> Insulin:
    insulin: Insulin = token.meaning
    return insulin


def merge_insulins(doc: Doc, is_food_word: Callable[[str], bool]) -> None:
    found = dict(_named_kinds(doc)) | dict(_brands(doc, is_food_word))
    spans = longest(doc[start:end] for start, end in found)
    doc.merge((span, INSULIN, found[span.start, span.end]) for span in spans)


def _named_kinds(doc: Doc) -> Iterator[tuple[tuple[int, int], Insulin]]:
    for span in _KIND_WORDS.longest(doc):
        neighbours = norm_at(doc, span.start - 1), norm_at(doc, span.end)
        # "Five units, correction, six units" is a speaker's correction.
        if norms(span) != ["correction"] or neighbours != (",", ","):
            kind = None if span.label == "any" else DoseKind(span.label)
            yield (span.start, span.end), Insulin(kind)
    for token in doc:
        before = norms(doc[max(0, token.i - 2) : token.i])
        if before[-1:] == ["unit"] or before == ["unit", "of"]:
            is_alone = before[-1] == "of" or not norm_at(doc, token.i + 1).isalpha()
            is_alone |= norm_at(doc, token.i + 1) in ("and", "with", "for", "at", "before")
            if token.norm in _AFTER_UNITS and is_alone:
                yield (token.i, token.i + 1), Insulin(_AFTER_UNITS[token.norm])
            elif token.norm == "basil":
                yield (token.i, token.i + 1), Insulin(DoseKind.LONG_ACTING, is_misheard=True)


def _brands(
    doc: Doc, is_food_word: Callable[[str], bool]
) -> Iterator[tuple[tuple[int, int], Insulin]]:
    for start in range(len(doc)):
        readings = [
            (*reading, span)
            for span in (doc[start : start + length] for length in (1, 2, 3))
            if (reading := _brand_spelled(span, is_food_word))
        ]
        if readings:
            edits, spelling, span = min(readings, key=lambda reading: reading[0])
            nearby = norms(doc[max(start - 3, 0) : span.end + 2])
            if edits <= 1 or {NUMBER, "unit", "took", "my"} & set(nearby):
                end, insulin = _with_suffix(span, Insulin(*_BY_SPELLING[spelling], edits > 1))
                yield (start, end), insulin


def _brand_spelled(span: Span, is_food_word: Callable[[str], bool]) -> tuple[int, str] | None:
    """The nearest brand and how many letters are wrong; one wrong letter is a mere typo."""
    words = [token.text.lower() for token in span if token.text != "-"]
    spelling = "".join(words)
    if not spelling.isalpha() or "-" in (span[0].text, span[-1].text):
        return None
    if spelling in _BY_SPELLING and words != ["as", "part"]:
        return 0, spelling
    if spelling in _MISHEARD:
        return 2, _MISHEARD[spelling]
    if len(spelling) < 5 or {"insulin", "heparin"} & set(words) or min(map(len, words)) < 2:
        return None
    cutoff = 1 if len(spelling) < 7 else 2
    near = process.extract(spelling, list(_BY_SPELLING), scorer=OSA.distance, score_cutoff=cutoff)
    near = [found for found in near if found[0][0] == spelling[0]]
    if not near or (len(words) == 1 and is_english(spelling)):
        return None
    if all(is_food_word(word) or (is_common_english(word) and len(word) < 4) for word in words):
        return None
    is_tied = len(near) > 1 and near[0][1] == near[1][1]
    return (2 if is_tied else int(near[0][1])), near[0][0]


def _with_suffix(span: Span, insulin: Insulin) -> tuple[int, Insulin]:
    """Take in "N", "Mix 75/25" or "U-200": the first two change the kind, and none is a dose."""
    doc, end = span.doc, span.end
    for length in (4, 3, 2, 1):
        suffix = doc[end : end + length]
        text = suffix.text.lower()
        is_amount = norm_at(doc, suffix.end) == "unit"
        is_novomix = insulin.brand in ("NovoMix", "Mixtard") and text in ("30", "50", "70")
        if (_MIXTURE.fullmatch(text) or is_novomix) and not is_amount:
            brand = f"{insulin.brand} {suffix.text}"
            end, insulin = suffix.end, insulin._replace(kind=DoseKind.PREMIXED, brand=brand)
            break
    for kind, letters in _SUFFIXES.items():
        if insulin.kind is DoseKind.UNKNOWN and doc[end : end + 1].text.lower() in letters:
            brand = f"{insulin.brand} {doc[end].text.capitalize()}"
            end, insulin = end + 1, insulin._replace(kind=kind, brand=brand)
    strengths = (doc[end : end + length] for length in (5, 4, 3, 2))
    if norm_at(doc, end + 1) == NUMBER and doc[end].text in ("100", "200", "300", "500"):
        return end + 1, insulin
    return next((s.end for s in strengths if _STRENGTH.fullmatch(s.text.lower())), end), insulin
