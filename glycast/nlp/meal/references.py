"""Words that point at an earlier meal: "my usual breakfast", "same lunch as yesterday"."""

from collections.abc import Sequence
from datetime import datetime, timedelta
from zoneinfo import ZoneInfo

from spacy.tokens import Doc, Span

from glycast.domain.draft import MealType, PastMeal
from glycast.domain.time import Instant
from glycast.nlp.meal.memory import meal_type_at, of_type, usual_meal
from glycast.nlp.text.patterns import Patterns, claim, norm_at
from glycast.nlp.text.stance import CLAUSE_BREAKS

_TYPES = {
    "breakfast": MealType.BREAKFAST, "brekkie": MealType.BREAKFAST, "brunch": MealType.BREAKFAST,
    "lunch": MealType.LUNCH, "lunchtime": MealType.LUNCH, "dinner": MealType.DINNER,
    "supper": MealType.DINNER, "snack": MealType.SNACK,
}  # fmt: skip
_MEAL = "|".join([*_TYPES, "meal"])
_REFERENCES = Patterns(
    usual=[
        f"my|the? usual|normal {_MEAL}",
        f"my regular {_MEAL}",
        f"same {_MEAL}? as usual|always",
    ],
    alone="my|the? usual",
    yesterday=[f"the? same {_MEAL}? as yesterday|yesterdays {_MEAL}?"],
    last=[f"the? same {_MEAL}? as last time", f"the? same {_MEAL}? again"],
)
_AFTER_USUAL = CLAUSE_BREAKS | {"", "and", "with", "for", "plus", "+", "at", "<duration>"}


def stated_meal_type(doc: Doc) -> MealType | None:
    named = (token for token in doc if token.norm_ in _TYPES)
    # A snack "after dinner" is not dinner.
    own = (token for token in named if norm_at(doc, token.i - 1) not in ("after", "until", "since"))
    return next((_TYPES[token.norm_] for token in own), None)


def read_reference(doc: Doc) -> Span | None:
    for span in _REFERENCES.longest(doc):
        is_of_insulin = norm_at(doc, span.start - 1) in (
            "took",
            "injected",
            "bolused",
            "as",
            "than",
        )
        if span.label_ != "alone" or (norm_at(doc, span.end) in _AFTER_USUAL and not is_of_insulin):
            claim(span, "REFERENCE")
            return span
    return None


def referred_meal(
    reference: Span, past: Sequence[PastMeal], eaten_at: Instant, zone: ZoneInfo
) -> PastMeal | None:
    kind = stated_meal_type(reference.doc) or meal_type_at(eaten_at, zone)
    meals = of_type(past, kind, zone)
    if reference.label_ == "yesterday":
        yesterday = datetime.fromtimestamp(eaten_at, zone).date() - timedelta(days=1)
        meals = [p for p in meals if datetime.fromtimestamp(p.meal.time, zone).date() == yesterday]
    if reference.label_ in ("yesterday", "last"):
        return meals[-1] if meals else None
    return usual_meal(meals)
