"""Words that name a meal of the day, or point at an earlier one: "my usual breakfast"."""

from glycast.domain.draft import MealType
from glycast.nlp.text.document import Doc, Span
from glycast.nlp.text.patterns import Patterns, claim, norm_at
from glycast.nlp.text.stance import CLAUSE_BREAKS

REFERENCE = "REFERENCE"
_TYPES = {
    "breakfast": MealType.BREAKFAST, "brekkie": MealType.BREAKFAST, "brunch": MealType.BREAKFAST,
    "lunch": MealType.LUNCH, "lunchtime": MealType.LUNCH, "dinner": MealType.DINNER,
    "supper": MealType.DINNER, "snack": MealType.SNACK,
}  # fmt: skip
_MEAL = "|".join([*_TYPES, "meal"])
# Each label but the last names a `Recall`.
_REFERENCES = Patterns(
    USUAL=[
        f"my|the? usual|normal {_MEAL}",
        f"my|the? {_MEAL} usual",
        f"{_MEAL} as usual|always",
        f"my regular {_MEAL}",
        f"same {_MEAL}? as usual|always",
    ],
    YESTERDAY=[f"the? same {_MEAL}? as yesterday|yesterdays {_MEAL}?", f"{_MEAL} as yesterday"],
    LAST=[f"the? same {_MEAL}? as last time", f"the? same {_MEAL}? again"],
    alone="my|the? usual",
)
_AFTER_USUAL = CLAUSE_BREAKS | {"", "and", "with", "for", "plus", "+", "at", "<duration>"}
_BEFORE_USUAL_DOSE = ("took", "injected", "bolused", "as", "than")


def stated_meal_type(doc: Doc) -> MealType | None:
    named = (token for token in doc if token.norm in _TYPES)
    # A snack "after dinner" is not dinner.
    own = (token for token in named if norm_at(doc, token.i - 1) not in ("after", "until", "since"))
    return next((_TYPES[token.norm] for token in own), None)


def read_reference(doc: Doc) -> Span | None:
    for span in _REFERENCES.longest(doc):
        is_of_insulin = norm_at(doc, span.start - 1) in _BEFORE_USUAL_DOSE
        is_whole = norm_at(doc, span.end) in _AFTER_USUAL and not is_of_insulin
        # In "usual breakfast, 2 weetabix" the foods are given, and must not count twice.
        is_spelled_out = norm_at(doc, span.end) in (",", ":", "-", "(", "of") and any(
            token.tag.is_name for token in doc[span.end : span.end + 5]
        )
        if (span.label != "alone" or is_whole) and not is_spelled_out:
            claim(span, REFERENCE)
            return Span(doc, span.start, span.end, span.label.replace("alone", "USUAL"))
    return None
