"""Cutting what is left of a log into phrases, each an amount and the words that go with it."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from enum import Enum, auto

from spacy.tokens import Doc, Token

from glycast.nlp.foods.portions import Amount
from glycast.nlp.foods.table import FoodTable
from glycast.nlp.foods.terms import plain_words, terms_of, word_set
from glycast.nlp.foods.vocabulary import GRAMMAR, is_describing
from glycast.nlp.meal.amounts import completed, is_misheard_count, measure_of, read_amount
from glycast.nlp.meal.filler import is_filler, looks_like_prose
from glycast.nlp.meal.references import SAVED
from glycast.nlp.text.corrections import CORRECTION
from glycast.nlp.text.patterns import NUMBER, Patterns, norm_at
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
    "sweetened|prepared|baked|infused|layered|brimming|bursting|enriched|fortified|blended|canned"
)
_LINKS = Patterns(
    NEW=[
        ".|;|?|+|plus|then|also|but|so|alongside|later|afterwards|before|after|while|because",
        "along|together|paired|accompanied|served|followed|complemented|down|it with|by",
        "as well as",
        "side of",
        "|".join(EATING_VERBS - {"eaten"}),
    ],
    COMMA=",|(|)|:|/|[|]",
    AND=[",? and", ",? or"],
    WITH=",? topped|drizzled|spread|covered|sprinkled|mixed? with",
    ON="on|over|onto|atop",
    MADE_OF=[f",? {_MADE} with|in|from|of", ",? featuring|containing|including", "in|from|into"],
    WITHOUT=[
        ",? with|and|but? no|without|minus|except|excluding any|the? added?",
        "instead of",
        "rather than",
        "hold the",
        "left out|off",
    ],
    REMARK=[
        ",? to|for|which|that|as|at|during",
        ",? making|keeping|adding|creating|giving|providing|offering",
    ],
)
_DEFINITE = word_set("the this that these those its")


@dataclass(slots=True)
class Phrase:
    link: Link
    tokens: list[Token] = field(default_factory=list)
    amount: Amount = field(default_factory=Amount)
    # The words that the table knows, and those that nothing explains.
    words: list[str] = field(default_factory=list)
    unknown: list[Token] = field(default_factory=list)
    ends_unknown: bool = False
    is_definite: bool = False
    # The index of a saved food that it names.
    saved: int | None = None

    @property
    def terms(self) -> list[str]:
        return [term for term in terms_of(self.words) if term not in GRAMMAR]

    @property
    def nouns(self) -> list[str]:
        return [term for term in self.terms if not is_describing(term)]


def read_phrases(doc: Doc, table: FoodTable, is_british: bool) -> list[Phrase]:
    return [
        phrase
        for link, tokens in _runs(doc)
        for phrase in _phrases(link, tokens, table, is_british)
        if phrase.tokens
    ]


def _runs(doc: Doc) -> Iterator[tuple[Link, list[Token]]]:
    """Stretches of unclaimed tokens between linking words."""
    links = {
        span.start: span
        for span in _LINKS.longest(doc)
        if not _is_inside_amount(span[-1]) and not is_misheard_count(span[-1])
    }
    link, position = Link.NEW, 0
    run: list[Token] = []
    while position < len(doc):
        token, span = doc[position], links.get(position)
        if span is None and not token.ent_type:
            run.append(token)
        else:
            found = Link[span.label_] if span else Link.NEW
            found = Link.CORRECTION if token.ent_type_ == CORRECTION else found
            if run:
                yield link, run
            is_after_claim = position > 0 and bool(doc[position - 1].ent_type)
            if run or not (
                link is Link.CORRECTION or (is_after_claim and found is not Link.WITHOUT)
            ):
                link = found if run or found is not Link.COMMA else link
            run = []
        position = span.end if span else position + 1
    if run:
        yield link, run


def _is_inside_amount(token: Token) -> bool:
    neighbours = {norm_at(token.doc, token.i - 1), norm_at(token.doc, token.i + 1)}
    return token.norm_ in ("or", "to") and neighbours == {NUMBER}


def _phrases(link: Link, tokens: list[Token], table: FoodTable, is_british: bool) -> list[Phrase]:
    phrases = [Phrase(link)]
    position = 0
    while position < len(tokens):
        phrase, token = phrases[-1], tokens[position]
        amount, end = read_amount(tokens, position, is_british)
        if end == position or _is_part_of_name(phrase, tokens, position, end):
            if end > position and not phrase.amount.is_weighed:
                phrase.amount = completed(phrase.amount, amount, is_each=True)
            _add_word(phrase, token, table)
            position += 1
            continue
        said = tokens[position:end]
        is_each = any(later.norm_ == "each" for later in tokens[position : end + 1])
        if not (phrase.nouns or phrase.unknown):
            phrase.amount = _opening(phrase.amount, amount)
        elif _trails(phrase, tokens, end, is_british):
            phrase.amount = completed(phrase.amount, amount, is_each)
            phrase.tokens += said
            phrases.append(Phrase(Link.NONE))
            position = end
            continue
        elif phrase.nouns:
            phrases.append(phrase := Phrase(Link.NONE, amount=amount))
        else:
            # Words before an amount are not the name of its food: "scoffed two biscuits".
            phrase.amount = _opening(phrase.amount, amount)
            phrase.unknown.clear()
            phrase.tokens.clear()
        phrase.tokens += said
        position = end
    return phrases


def _opening(earlier: Amount, amount: Amount) -> Amount:
    """Join the parts of an amount that other words came between: "a tasty 30 g bag"."""
    if not earlier.is_stated or (amount.is_weighed and earlier.count == 1):
        return amount
    return completed(earlier, amount, is_each=not earlier.measure)


def _is_part_of_name(phrase: Phrase, tokens: list[Token], start: int, end: int) -> bool:
    """After a food, a lone measure or size belongs to its name: "granola bar", "fish fingers"."""
    has_number = any(token.norm_ in (NUMBER, "a", "an") for token in tokens[start:end])
    is_of = tokens[end - 1].norm_ == "of"
    return not has_number and not is_of and bool(phrase.nouns)


def _trails(phrase: Phrase, tokens: list[Token], end: int, is_british: bool) -> bool:
    """Whether an amount belongs to the food before it, as in "rice 150 g chicken 100 g"."""
    if all(is_filler(token.norm_) or not token.text.isalpha() for token in tokens[end:]):
        return tokens[end - 1].norm_ not in ("a", "an")
    starts = range(max(end, len(tokens) - 3), len(tokens))
    ends_in_amount = any(
        tokens[start].norm_ == NUMBER and read_amount(tokens, start, is_british)[1] == len(tokens)
        for start in starts
    )
    return ends_in_amount and not phrase.amount.is_stated


def _add_word(phrase: Phrase, token: Token, table: FoodTable) -> None:
    word = token.norm_
    phrase.is_definite |= word in _DEFINITE and not phrase.words
    if word in ("some", "lots", "loads", "bit"):
        phrase.amount = Amount(is_vague=True)
    words = plain_words(token.text if measure_of(word) or word in _RENORMED else word)
    if token.lemma_.startswith(SAVED):
        phrase.saved = int(token.lemma_.removeprefix(SAVED))
        phrase.words += plain_words(word)
        phrase.tokens.append(token)
        return
    if not words or (is_filler(word) and not table.continues_name(phrase.words, words[0])):
        return
    if not all(map(table.knows, words)) and not looks_like_prose(word):
        words = [part for unknown in words for part in table.respelled(unknown)]
    if all(map(table.knows, words)) or " " in word:
        phrase.words += words
        phrase.ends_unknown &= all(map(is_describing, words))
    elif looks_like_prose(word):
        return
    else:
        phrase.unknown.append(token)
        phrase.ends_unknown = True
    phrase.tokens.append(token)


_RENORMED = word_set("kcal carbs small large")
