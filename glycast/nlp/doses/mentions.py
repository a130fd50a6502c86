"""Every place where a log speaks of insulin, with the amount and the name said there."""

from dataclasses import dataclass, replace
from itertools import pairwise

from glycast.domain.entries import DoseKind
from glycast.nlp.doses.insulin import INSULIN, Insulin, insulin_of
from glycast.nlp.doses.lookalikes import looks_like_glucose
from glycast.nlp.lang import Message
from glycast.nlp.text.amounts import SIZES, UNITS, WEIGHTS
from glycast.nlp.text.document import Doc, Span
from glycast.nlp.text.food_names import FoodNames
from glycast.nlp.text.patterns import (
    NUMBER,
    Patterns,
    claim,
    norm_at,
    norms,
    numbers_in,
    value,
    word_set,
)
from glycast.nlp.text.stance import CLAUSE_BREAKS
from glycast.nlp.text.tokens import UNGLOSSED

DOSE = "DOSE"
_UNITS = "#|a|an|another -? more|extra|additional? unit|clicks"
_NAME = f"my|the? {INSULIN}"
# In order of trust: an earlier kind of match keeps its tokens from a later one.
_PASSES = (
    Patterns(dose=[f"{_UNITS} of {_NAME}", f"# of? a unit of {_NAME}"]),
    Patterns(
        dose=[
            f"{_UNITS} (? {_NAME} )?",
            f"{INSULIN} :|-|=|(|of|x|dose? {_UNITS} )?",
            _UNITS,
            f"# of? a unit {INSULIN}?",
        ],
        bare=[f"# more? of? {_NAME}", f"{INSULIN} :|-|=|(|of|x|dose? # )?"],
    ),
    Patterns(bare="bolused|prebolused|injected|dosed|corrected another|with|about? #"),
    Patterns(
        vague=[
            "took|gave|did myself? another|about? #",
            "jabbed|inj|stabbed|pinned #",
            "whacked|banged|stuck|popped in #",
            "had|took|did my #",
            "# for that|it|this",
            "# up front",
            "# upfront",
            "# to correct|cover",
            "dialed|dialled up? #",
            "# went in",
            "covered it|that|this? with #",
        ]
    ),
    Patterns(
        dose=[f"unit|clicks of? {_NAME}", INSULIN, "unit", "bolused|prebolused|injected|dosed"]
    ),
)
# Beside a dose, a number that counts nothing may be more insulin: "4 units, then another 2".
_FURTHER = Patterns(vague=["another|extra|plus|then #"])
_HOMOPHONES = {"for": 4, "fore": 4, "to": 2, "too": 2, "ate": 8, "won": 1, "tree": 3, "free": 3}
_NOT_UNITS = frozenset([*WEIGHTS, *UNITS, *SIZES, "mg", "carbs", "kcal", "x"])
_RANGE_WORDS = word_set("or to - / x , . and + maybe possibly perhaps plus")
ENDS_AMOUNT = CLAUSE_BREAKS | word_set("for with to and before after at more instead rather") | {""}
_LEFT_OPEN = "how_many_units"


@dataclass(frozen=True, slots=True)
class Mention:
    start: int
    end: int
    units: float | None = None
    insulin: Insulin = Insulin()  # noqa: RUF009 - a tuple
    # Why the patient must be asked, if they must.
    doubt: Message | None = None
    has_number: bool = False

    def unsure(self, code: str, *values: object) -> "Mention":
        return replace(self, units=None, doubt=(code, *values))


def read_mentions(doc: Doc, names: FoodNames) -> list[Mention]:
    spans = []
    for patterns in _PASSES:
        for span in patterns.leftmost(doc):
            if _speaks_of_insulin(span, names):
                claim(span, DOSE)
                spans.append(span)
    for span in _with_initials(doc, names):
        claim(span, DOSE)
        spans.append(span)
    if spans:
        spans += (span for span in _FURTHER.leftmost(doc) if _speaks_of_insulin(span, names))
        claim((token for span in spans for token in span), DOSE)
    return [_mention(span) for span in sorted(spans, key=lambda span: span.start)]


def _with_initials(doc: Doc, names: FoodNames) -> list[Span]:
    """People shorten their insulin's name as they like: "6 nr", "7 hl"."""
    return [
        Span(doc, number.i, word.i + 1, "vague")
        for number, word in pairwise(doc)
        if number.norm == NUMBER
        and number.text[0].isdigit()
        and not (number.claim or word.claim or word.in_name or looks_like_glucose(number))
        and word.word.isalpha()
        and len(word.word) in (2, 3)
        and word.norm.lstrip(UNGLOSSED) == word.word
        and norm_at(doc, word.i + 1) in ENDS_AMOUNT | {"+"}
        and not (word.norm in _NOT_UNITS or names.has_word(word.text) or word.tag.is_familiar)
    ]


def _starts_food(doc: Doc, position: int, names: FoodNames) -> bool:
    word = norm_at(doc, position)
    if word in ENDS_AMOUNT or doc[position].claim or word == INSULIN:
        return False
    return word in _NOT_UNITS or (
        doc[position].word.isalpha() and names.has_word(doc[position].text)
    )


def _speaks_of_insulin(span: Span, names: FoodNames) -> bool:
    doc = span.doc
    is_verb_of_earlier = span.text.lower() == "injected" and norm_at(doc, span.end) in (
        "it",
        "them",
    )
    if span.text.lower() == "u" or (is_verb_of_earlier and any(t.claim == DOSE for t in doc)):
        return False
    if span.label == "vague" and span[-1].norm == NUMBER:
        return norm_at(doc, span.end) in ENDS_AMOUNT or bool(doc[span.end].claim)
    if span.label == "vague" and span[0].norm == NUMBER and span[1].norm == "for":
        # "60 for that" is carbs, and "one for it" may be anything.
        return span[0].text[0].isdigit() and not looks_like_glucose(span[0])
    if span.label == "bare" and span[-1].norm == NUMBER:
        is_named_next = norm_at(doc, span.end) == "of"
        return not (is_named_next or _starts_food(doc, span.end, names))
    return True


def _mention(span: Span) -> Mention:
    words = norms(span)
    insulin = next((insulin_of(token) for token in span if token.norm == INSULIN), Insulin())
    if words[0] in ("bolused", "prebolused", "corrected"):
        insulin = Insulin(DoseKind.BOLUS)
    mention = Mention(span.start, span.end, insulin=insulin)
    counts = (t for word in (NUMBER, "a", "an", "another") for t in span if t.norm == word)
    number = next(counts, None)
    if number is None:
        return _without_number(span, mention)
    units = value(number) if number.norm == NUMBER else 1.0
    mention = replace(mention, units=units, has_number=True)
    if span.label == "vague" or "clicks" in words:
        return mention.unsure("is_it_insulin", span.text)
    if units >= 1 and NUMBER in words and "a" in words:
        return mention.unsure(_LEFT_OPEN)
    if rival := _rival_number(span, number.i):
        claim(rival, DOSE)
        said = span.doc[min(span.start, rival.start) : max(span.end, rival.end)]
        widened = replace(mention, start=said.start, end=said.end)
        return widened.unsure("two_ways", said.text)
    if "about" in words or " nit" in span.text.lower():
        return replace(mention, doubt=("exactly", units))
    return _with_trailing_half(span, mention)


def _without_number(span: Span, mention: Mention) -> Mention:
    doc = span.doc
    before = norm_at(doc, span.start - 1)
    if span[0].norm == "unit" and before in _HOMOPHONES and doc.language == "en":
        claim(doc[span.start - 1 : span.start], DOSE)
        return replace(mention, start=span.start - 1, has_number=True).unsure(
            "misheard_number", f"{before} {span[0].text}", _HOMOPHONES[before]
        )
    return mention.unsure(_LEFT_OPEN)


def _rival_number(span: Span, position: int) -> Span | None:
    """Words beside the number that make it uncertain: "3 or 4", "2. 5", "toast.5", "-5"."""
    doc, number = span.doc, span.doc[position]
    if number.text == "3/4" or _is_glued_to_a_word(span, position):
        is_after_number = norm_at(doc, position - 2) == NUMBER and not doc[position - 2].claim
        return doc[position - 2 * is_after_number : position + 1]
    if position == span.start:
        for start in range(position - 1, max(position - 4, -1), -1):
            if doc[start].claim or doc[start].norm not in _RANGE_WORDS | {NUMBER}:
                break
            if doc[start].norm == NUMBER and not _is_accounted_for(doc, start, position):
                return doc[start:position]
    for last in range(span.end, min(span.end + 4, len(doc))):
        if doc[last].claim or doc[last].norm not in _RANGE_WORDS | {NUMBER}:
            break
        if doc[last].norm == NUMBER:
            is_half = norms(doc[span.end : last]) == ["and"] and value(doc[last]) < 1
            after = last + 1 + (norm_at(doc, last + 1) in ("of", "x", "-"))
            is_alone = norm_at(doc, after) in ENDS_AMOUNT or bool(doc[after].claim)
            return doc[span.end : last + 1] if is_alone and not is_half else None
    return None


def _is_accounted_for(doc: Doc, rival: int, position: int) -> bool:
    """Whether a number before a pause is plainly something else: "toast x2, 4 units", "180, 2u"."""
    gap = norms(doc[rival + 1 : position])
    is_paused = gap in ([","], ["."], ["and"], [",", "and"], ["+"])
    is_count = norm_at(doc, rival - 1) in ("x", "that")
    # "Ate half, 5 units."
    is_count |= value(doc[rival]) < 1 and norm_at(doc, rival - 1) in ("ate", "drank", "left", "the")
    is_glucose = looks_like_glucose(doc[rival])
    return is_paused and (is_count or is_glucose or doc[rival].in_name)


def _is_glued_to_a_word(span: Span, position: int) -> bool:
    doc = span.doc
    if position == 0:
        return False
    before = doc[position - 1]
    if before.norm in ("point", "dot", "minus", "x") and before.i < span.start:
        return True
    if before.has_space or before.text == "\n":
        return False
    follows_word = position > 1 and not doc[position - 2].has_space
    follows_word = follows_word and doc[position - 2].text.isalpha()
    if doc[position].text.startswith("."):
        return before.text not in "(+"
    if before.text in ("-", ",", ".", "/", ":", "="):
        return not follows_word and before.i < span.start
    return before.text not in '(+~"[' and len(before.text) < 2


def _with_trailing_half(span: Span, mention: Mention) -> Mention:
    """In "two units and a half" the half is insulin, unless a food follows it."""
    doc = span.doc
    tail = doc[span.end : span.end + 2]
    if norms(tail) != ["and", NUMBER] or tail[1].claim or not 0 < numbers_in(tail)[0] < 1:
        return mention
    after = tail.end + (norm_at(doc, tail.end) == "of")
    if norm_at(doc, after) not in ENDS_AMOUNT and not doc[after].claim:
        return mention
    claim(doc[tail.start : after], DOSE)
    return replace(mention, end=after, units=(mention.units or 0) + numbers_in(tail)[0])
