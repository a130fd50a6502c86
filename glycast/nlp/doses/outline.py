"""A log as a row of words, with a sign in capitals for each thing that a reader understood."""

from collections.abc import Collection, Sequence
from typing import NamedTuple

from glycast.domain.entries import DoseKind
from glycast.nlp.doses.lookalikes import OTHER, looks_like_glucose
from glycast.nlp.doses.mentions import DOSE, Mention
from glycast.nlp.doses.repairs import INSIDE_A_DOSE
from glycast.nlp.foods.terms import singular
from glycast.nlp.lang.dictionary import is_english, is_slip_for_english
from glycast.nlp.text.corrections import CORRECTION
from glycast.nlp.text.document import Doc, Token
from glycast.nlp.text.figures import NUTRIENT
from glycast.nlp.text.patterns import NUMBER, norm_at, norms, word_set
from glycast.nlp.text.references import REFERENCE
from glycast.nlp.text.stance import DOSING_VERBS
from glycast.nlp.text.times import TIME

_MARKS = dict.fromkeys(',:-()+"*•[]', "PAUSE") | {".": "STOP", ";": "STOP", "/": "SLASH"}
_MARKS |= {"=": "EQUALS", "<duration>": "DURATION"}
_CLAIMS = {NUTRIENT: "CARBS", REFERENCE: "SAME", CORRECTION: "SORRY", DOSE: "UNTAKEN"}
_TIMES = {"ahead": "SOON", "span": "LASTING", "vague": "WHENEVER"}
_AS_SAID = word_set("today currently now yesterdays")
_NOT_IN_DICTIONARIES = word_set("brekkie prebolused bolused bolusing nighttime")
_LONGEST_WORD = 20
_MEALS = word_set("breakfast brekkie brunch lunch lunchtime dinner supper snack meal")
_ARTICLES = word_set("a an")
_RUNS = word_set("""
    FOOD CARBS TIME SOON LASTING SORRY UNTAKEN READING MOVED SAME SUGAR DRUG ASIDE DISTANCE STRANGE
""")


class Word(NamedTuple):
    sign: str
    token: Token


def outline(doc: Doc, mentions: Sequence[Mention], foods: Collection[int]) -> list[Word]:
    inside = {place: mention for mention in mentions for place in range(mention.start, mention.end)}
    said = {token.text.lower() for token in doc}
    words: list[Word] = []
    for token in doc:
        mention = inside.get(token.i)
        if mention is None:
            signs = [_sign(token, foods)]
        elif token.i == mention.start:
            signs = _dose_signs(doc, mention, said)
        else:
            is_own = token.claim in (DOSE, CORRECTION) or token.norm in INSIDE_A_DOSE
            signs = [] if is_own and token.claim != TIME else [_sign(token, foods)]
        if not (words and signs == [words[-1].sign] and signs[0] in _RUNS):
            words += (Word(sign, token) for sign in signs)
    return words


def _dose_signs(doc: Doc, mention: Mention, said: set[str]) -> list[str]:
    span = doc[mention.start : mention.end]
    kind = mention.insulin.kind
    sign = "UNITS" if kind is None else "BOLUS" if kind is DoseKind.BOLUS else "DAILY"
    if span[0].norm in DOSING_VERBS:
        return ["injected", sign]
    return ["usual", sign] if _needs_a_verb(doc, mention, said) else [sign]


def _needs_a_verb(doc: Doc, mention: Mention, said: set[str]) -> bool:
    """A habit, totals or a rule: "usual dose", "basal 20, bolus 18", "1 unit for 10 g"."""
    own = set(doc[mention.start : mention.end].text.lower().split())
    is_totals = "basal" in own and "bolus" in said
    is_ratio = mention.units == 1 and norms(doc[mention.end : mention.end + 2]) == ["for", NUMBER]
    is_ratio = is_ratio and norm_at(doc, mention.end + 2) in ("g", "carbs")
    is_scale = {"high", "low"} <= said
    return bool(own & {"usual", "normal"}) or is_totals or is_ratio or is_scale


def _sign(token: Token, foods: Collection[int]) -> str:
    word, label = token.norm, token.kind
    if token.claim == TIME:
        return _time_sign(token)
    if token.claim == OTHER:
        return label
    if token.claim and not (token.claim == REFERENCE and word in _MEALS):
        return _CLAIMS[token.claim]
    if token.i in foods and word not in _ARTICLES:
        return "FOOD"
    if word == NUMBER:
        return "READING" if looks_like_glucose(token) else "NUMBER"
    if not word.isalpha():
        return _MARKS.get(word, "MARK")
    if word == "kid":
        return token.word
    return "STRANGE" if _is_strange(word) else word


def _is_strange(word: str) -> bool:
    """Perhaps a food that the table lacks: neither English nor a slip for it, as "tomorow" is."""
    if not 5 < len(word) < _LONGEST_WORD or is_english(word) or is_english(singular(word)):
        return False
    return word not in _NOT_IN_DICTIONARIES and not is_slip_for_english(word)


def _time_sign(token: Token) -> str:
    if token.norm in _AS_SAID:
        return token.norm
    # "In the morning" and "at night" are as often a plan or a habit.
    is_any_day = token.kind == "part" and token.norm in ("in", "night")
    return "ANYDAY" if is_any_day else _TIMES.get(token.kind, "TIME")
