"""The words that tie one food of a log to the next."""

from collections.abc import Iterator
from enum import Enum, auto

from spacy.tokens import Doc, Token

from glycast.nlp.foods.terms import word_set
from glycast.nlp.meal.amounts import is_misheard_count
from glycast.nlp.text.corrections import CORRECTION
from glycast.nlp.text.patterns import NUMBER, Patterns, is_in_name, norm_at
from glycast.nlp.text.stance import EATING_VERBS


class Link(Enum):
    """How a phrase is tied to the one before."""

    NEW = auto()
    COMMA = auto()
    AND = auto()
    WITH = auto()
    ON = auto()
    MADE_OF = auto()
    WITHOUT = auto()
    # "Which was lovely", "to go with the tea".
    REMARK = auto()
    CORRECTION = auto()
    # Nothing but a new amount: "2 eggs 1 toast".
    NONE = auto()


_MADE = (
    "made|filled|stuffed|loaded|packed|complete|coated|cooked|fried|flavored|flavoured|seasoned|"
    "rich|layered|smothered|dipped|tossed|sweetened|prepared|baked|infused|brimming|bursting|"
    "enriched|fortified|blended|crafted|studded|swirled|enhanced|glazed|canned|frosted|simmered"
)
_LONGEST_LIST_TOKENS = 14
_FOODS_ENDING_IN_ING = word_set("""
    pudding stuffing dressing dumpling icing frosting herring whiting spring sparkling king string
    chewing whipping drinking cooking refreshing steaming
""")
MAKING_VERBS = frozenset([*_MADE.split("|"), "featuring", "containing", "including"])
_LINKS = Patterns(
    NEW=[
        ".|;|?|plus|then|also|but|so|alongside|later|afterwards|before|after|while|because",
        "along|together|paired|accompanied|served|followed|complemented|down|it with|by",
        "as well as",
        "side of",
        "|".join(EATING_VERBS - {"eaten"}),
    ],
    CORRECTION=",? specifically|namely",
    COMMA=",|(|)|:|/|[|]",
    AND=[",? and|+", ",? or"],
    WITH=",? topped|garnished|drizzled|spread|covered|sprinkled|mixed|adorned|combined? with",
    ON="on|over|onto|atop",
    MADE_OF=[
        f",? {_MADE} with|in|from|of",
        ",? featuring|containing|including",
        ",? such as",
        "that|which featured|contains|contained|includes|included",
        "in|from|into|between|inside|within|using",
        "composed|consisting|consisted|comprised|out of",
    ],
    WITHOUT=[
        ",? with|and|but? no|without|minus|except|excluding any|the? added?",
        "instead|free of",
        "rather|other than",
        "hold the",
        "left out|off",
    ],
    REMARK=[
        ",? to|for|which|that|as|at|during",
        ",? making|keeping|adding|creating|giving|providing|offering",
        ", savoring|enjoying|blending|combining|delighting|mingling|its|their|each|every",
        ", which|that was|is|were|had",
        "which|that was|is|were|had",
    ],
)


def is_prose(doc: Doc) -> bool:
    """In a list every word counts; sentences hold words about food that add none."""
    return len(doc) > _LONGEST_LIST_TOKENS


def runs(doc: Doc) -> Iterator[tuple[Link, list[Token]]]:
    """Stretches of unclaimed tokens between linking words."""
    links = {span.start: span for span in _LINKS.longest(doc) if _is_link(span[-1])}
    link, position = Link.NEW, 0
    run: list[Token] = []
    while position < len(doc):
        token, span = doc[position], links.get(position)
        # "Chicken or turkey pie" is one food, while "no bun or fries" denies two.
        if token.norm_ == "or" and run and link is not Link.WITHOUT:
            span = None
        if span is None and not token.ent_type:
            run.append(token)
        else:
            found = Link[span.label_] if span else Link.NEW
            found = Link.CORRECTION if token.ent_type_ == CORRECTION else found
            is_after_claim = position > 0 and bool(doc[position - 1].ent_type)
            if run:
                yield _reconsidered(link, run), run
                link, run = found, []
            elif found in (Link.WITHOUT, Link.CORRECTION) or not (
                is_after_claim or found is Link.COMMA
            ):
                link = link if link is Link.CORRECTION and span else found
        position = span.end if span else position + 1
    if run:
        yield _reconsidered(link, run), run


def _reconsidered(link: Link, run: list[Token]) -> Link:
    """ "For dessert ice cream" and "syrup for the pancakes" name foods; "for dipping" does not."""
    first = run[0].norm_
    if link is Link.COMMA and first.endswith("ing") and first not in _FOODS_ENDING_IN_ING:
        return Link.REMARK if is_prose(run[0].doc) else link
    is_preposition = norm_at(run[0].doc, run[0].i - 1) in ("for", "at", "as", "during")
    return Link.NEW if is_preposition and not first.endswith("ing") else link


def _is_link(token: Token) -> bool:
    neighbours = {norm_at(token.doc, token.i - 1), norm_at(token.doc, token.i + 1)}
    is_range = token.norm_ in ("or", "to") and neighbours == {NUMBER}
    is_hyphenated = "-" in neighbours and not (
        token.whitespace_ and token.nbor(-1).whitespace_ if token.i else True
    )
    is_word = token.text.isalpha() or token.norm_ in ("and", "+")
    return not (
        is_range or is_misheard_count(token) or (is_word and (is_hyphenated or is_in_name(token)))
    )
