"""Amounts of nutrients, and what they are given for: "62 g carbs", "4 BE", "per 100 g"."""

from dataclasses import replace

from glycast.nlp.foods.locale import Locale
from glycast.nlp.parsed import Amount, Figure, Nutrient, Phrase
from glycast.nlp.tagger.tags import Kind
from glycast.nlp.text.amounts import UNITS, read_amount
from glycast.nlp.text.document import Doc, Span
from glycast.nlp.text.patterns import (
    NUMBER,
    Patterns,
    claim,
    follows_alternative,
    leftmost,
    norm_at,
    norms,
    numbers_in,
    value,
    word_set,
)
from glycast.nlp.text.stance import CLAUSE_BREAKS

NUTRIENT = "NUTRIENT"
_NUTRIENTS = {
    "carbs": Nutrient.CARBS, "c": Nutrient.CARBS, "protein": Nutrient.PROTEIN,
    "fat": Nutrient.FAT, "kcal": Nutrient.ENERGY,
}  # fmt: skip
_OTHERS = "protein|fat|fiber|sugars"
_EXCHANGE = "serving|ration|exchange|choice|equivalent|points"
_FIGURES = Patterns(
    grams=[
        "about? # g? of? net|total? carbs",
        "net|total? carbs :|=|-|was|is|were|are|of? about? # g?",
        f"about? # g of? {_OTHERS}",
        "of which sugars|sugar # g?",
        "# g? of which sugars|sugar",
        f"{_OTHERS} :|=? # g",
        "about? # kcal",
        "# c",
    ],
    exchange=[
        "about? # BE|KE|CP|exchange|equivalent",
        f"about? # carbs|starch|bread|fruit {_EXCHANGE}",
        f"about? # {_EXCHANGE} of carbs",
    ],
    # These are exchanges only where they count no food.
    alone="about? # ration|choice",
    bare="about? # g",
)
_WEIGHT = "# g|ml|oz"
_BASES = Patterns(per=[f"per|/|for|in|on|a every|each? {_WEIGHT}", "per|/ #"])
_SET_GRAMS = {"BE": 12, "KE": 10, "CP": 10}
# Where a portion, an exchange or a ración is 10 g. In the rest of the world it is 15 g.
_TEN_GRAM_COUNTRIES = word_set("GB IE ES DE AT CH FR BE LU NL RO MD")
_AFTER_FIGURE = CLAUSE_BREAKS | word_set("and in for with ) ( + # per / each at <duration>") | {""}
_OF_LABELS = word_set("label packet says wrapper box bag tub")
_OF_TOTALS = word_set("total altogether overall all")
_NEARBY = 3


def read_figures(doc: Doc, corrections: list[Span], locale: Locale) -> list[Phrase]:
    """They are claimed, so that neither a dose nor a portion takes their numbers."""
    replacements = {cue.start: cue.end for cue in corrections}
    phrases: list[Phrase] = []
    corrected_at = None
    for span in leftmost(filter(_is_figure, _FIGURES.every(doc))):
        phrase = _claimed(span, locale)
        if phrase and phrases and corrected_at == span.start:
            phrases[-1] = replace(phrase, start=phrases[-1].start)
        elif phrase:
            phrases.append(_with_later_number(phrase, span, replacements.get(span.end)))
        corrected_at = replacements.get(span.end)
    return phrases + (_bases(doc) if phrases else [])


def _is_figure(span: Span) -> bool:
    doc, last = span.doc, span[-1]
    before, after = norm_at(doc, span.start - 1), norm_at(doc, span.end)
    number = next(token for token in span if token.norm == NUMBER)
    if span.label == "bare":
        # Only the tagger can tell "lunch 45 g" from "rice 45 g".
        return number.tag.kind is Kind.FIGURE and after != "of"
    if span.label == "alone":
        return after != "of" and (number.tag.kind is Kind.FIGURE or after in _AFTER_FIGURE)
    # "A 100 calorie pack" is a portion, "30 g of protein powder" a food and "1 c rice" a cup.
    if last.norm == "kcal":
        return before not in ("a", "an")
    if last.norm in _OTHERS.split("|"):
        return after in _AFTER_FIGURE and not last.in_name
    if last.norm == "c":
        return value(number) >= 10
    # In "insulin 4 carbs 40" and "no carbs 4 units" the 4 is the dose.
    is_dose_first = before == "<insulin>" and after == NUMBER and len(span) == 2
    is_basis = before in ("per", "/") and after in (NUMBER, ":") and last.norm == "carbs"
    return not (is_dose_first or is_basis or (last.norm == NUMBER and after in ("unit", *UNITS)))


def _claimed(span: Span, locale: Locale) -> Phrase | None:
    doc, words, amount = span.doc, norms(span), numbers_in(span)[0]
    either = None
    if words[0] == NUMBER and follows_alternative(span[0]) and amount:
        low, high = sorted([amount, value(doc[span.start - 2])])
        amount = (low + high) / 2
        either, span = (
            (low / amount, high / amount),
            Span(doc, span.start - 2, span.end, span.label),
        )
    claim(span, NUTRIENT)
    nutrient = next((_NUTRIENTS[word] for word in words if word in _NUTRIENTS), None)
    is_exchange = span.label in ("exchange", "alone")
    if span.label != "grams":
        nutrient, amount = (
            Nutrient.CARBS,
            amount * (_exchange_g(words, locale) if is_exchange else 1),
        )
    if nutrient is None:
        return None
    before = set(norms(doc[max(span.start - _NEARBY, 0) : span.start]))
    nearby = before | set(norms(doc[span.end : span.end + _NEARBY]))
    is_total = bool(nearby & _OF_TOTALS) and "it" not in nearby
    figure = Figure(nutrient, amount, is_total, bool(nearby & _OF_LABELS), is_exchange)
    return Phrase(Kind.FIGURE, span.start, span.text, amount=Amount(either=either), figure=figure)


def _exchange_g(words: list[str], locale: Locale) -> float:
    if "BE" in words and locale.country == "CH":
        return _SET_GRAMS["KE"]
    if named := _SET_GRAMS.keys() & set(words):
        return _SET_GRAMS[named.pop()]
    is_ten = locale.country in _TEN_GRAM_COUNTRIES or (not locale.country and "ration" in words)
    return 10 if is_ten and "choice" not in words else 15


def _with_later_number(phrase: Phrase, span: Span, position: int | None) -> Phrase:
    """ "60 carbs, sorry, 70"."""
    doc, said = span.doc, numbers_in(span)[0]
    if position is None or norm_at(doc, position) != NUMBER or doc[position].claim:
        return phrase
    end = position + 1 + (norm_at(doc, position + 1) == "g")
    if norm_at(doc, end) not in _AFTER_FIGURE or not (phrase.figure and said):
        return phrase
    claim(doc[position:end], NUTRIENT)
    amount = phrase.figure.amount * value(doc[position]) / said
    return replace(phrase, figure=replace(phrase.figure, amount=amount))


def _bases(doc: Doc) -> list[Phrase]:
    """The weights that figures are given for. The tagger finds the rest, such as "per slice"."""
    phrases = []
    for span in _BASES.longest(doc):
        after, is_hundred = norm_at(doc, span.end), numbers_in(span) == [100]
        is_beside = NUTRIENT in (t.claim for t in doc[max(span.start - 1, 0) : span.end + 2])
        is_sure = span[0].norm == "per" or (is_beside and is_hundred)
        if not is_sure or (span[-1].norm == NUMBER and not is_hundred):
            continue
        span = doc[span.start : span.end + (after in UNITS)]
        claim(span, NUTRIENT)
        amount = read_amount(list(span[1:]), None)
        if amount.quantity.count == 100:
            amount = Amount(replace(amount.quantity, count=None, grams=100))
        phrases.append(Phrase(Kind.PER, span.start, span.text, amount=amount))
    return phrases
