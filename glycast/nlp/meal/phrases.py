"""Cutting what is left of a log into phrases, each an amount and the words that go with it."""

from dataclasses import dataclass, field, replace

from spacy.tokens import Doc, Token

from glycast.nlp.foods.portions import Amount
from glycast.nlp.foods.table import FoodTable
from glycast.nlp.foods.terms import plain_words, terms_of, word_set
from glycast.nlp.foods.vocabulary import GRAMMAR, is_describing
from glycast.nlp.meal.amounts import completed, counts_nothing, read_amount
from glycast.nlp.meal.filler import is_english, is_filler, looks_like_prose
from glycast.nlp.meal.links import Link, is_prose, runs
from glycast.nlp.meal.own_foods import SAVED
from glycast.nlp.text.patterns import NUMBER, is_in_name, norm_at

_VAGUE_AMOUNTS = word_set("""
    bit lot lots load loads plenty pile heap taste swirl layer layers hint touch coating blend mix
    medley burst dusting bed combination variety assortment mixture filling topping
""")
_KIND_WORDS = word_set("flavor flavour variety kind type version")
_DEFINITE = word_set("the this that these those its my")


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
    # Its amount came after its food.
    trails: bool = False
    # The index of a saved food that it names.
    saved: int | None = None

    @property
    def terms(self) -> list[str]:
        return [term for term in terms_of(self.words) if term not in GRAMMAR]

    @property
    def is_adjective(self) -> bool:
        """As "chocolate-covered" and "the chocolate kind" are, though they hold a food's name."""
        last = self.tokens[-1]
        is_kind = norm_at(last.doc, last.i + 1) in _KIND_WORDS or last.norm_ in _KIND_WORDS
        return is_kind or (
            len(self.terms) == 2 and self.terms[-1] in ("coated", "flavored", "filled")
        )

    @property
    def nouns(self) -> list[str]:
        return [term for term in self.terms if not is_describing(term)]


def read_phrases(doc: Doc, table: FoodTable, is_british: bool) -> list[Phrase]:
    phrases: list[Phrase] = []
    follows_prose = True
    for link, tokens in runs(doc):
        # In "opted for" and "treated myself to", what follows is no remark.
        verb, preposition = norm_at(doc, tokens[0].i - 2), norm_at(doc, tokens[0].i - 1)
        is_object = follows_prose and preposition in ("for", "to", "in", "into", "on")
        is_object &= verb.endswith(("ed", "ing", "self")) or verb in ("went", "dug", "down")
        is_object &= not (phrases and phrases[-1].link is Link.REMARK and link is not Link.REMARK)
        found = _phrases(Link.NEW if is_object else link, tokens, table, is_british)
        found = [phrase for phrase in found if phrase.tokens]
        if found and phrases and _waits_for_food(phrases[-1], found[0], table):
            found[0] = _joined(phrases.pop(), found[0])
        phrases += found
        follows_prose = not found and link in (Link.NEW, Link.AND, Link.COMMA)
    return phrases


def _waits_for_food(phrase: Phrase, following: Phrase, table: FoodTable) -> bool:
    """Whether it is only the start of the next phrase: "a large, juicy apple"."""
    first, last = phrase.tokens[0], phrase.tokens[-1]
    # "128 g of goodness from a pizza" is that much pizza.
    is_source = following.amount == Amount(count=1) and (
        following.link is Link.MADE_OF
        or (following.link is Link.COMMA and phrase.amount.is_weighed)
    )
    has_food = any(map(table.is_food, phrase.nouns))
    has_food &= not (phrase.is_adjective and following.link is Link.COMMA)
    if has_food or phrase.ends_unknown or (following.amount.is_stated and not is_source):
        return False
    if norm_at(first.doc, first.i - 1) in ("(", "x", "weighing") or first.norm_ == "x":
        return False
    between = first.doc[last.i + 1 : following.tokens[0].i]
    if any(token.ent_type for token in between):
        return False
    # "A 300 g meal made from ...", "a bowl filled with ...".
    if following.link is Link.MADE_OF and phrase.link is not Link.COMMA:
        return phrase.amount.is_weighed or phrase.amount.measure is not None
    if following.link not in (Link.COMMA, Link.AND):
        return False
    ends_in_adjective = len(between) > 1 and between[0].norm_ not in (",", "and")
    opens_item = phrase.amount.is_stated or phrase.link is not Link.COMMA
    return opens_item and bool(
        phrase.words or phrase.amount.sizes or ends_in_adjective or last.norm_ == "of"
    )


def _joined(start: Phrase, rest: Phrase) -> Phrase:
    tokens, words = start.tokens + rest.tokens, start.words + rest.words
    return replace(rest, link=start.link, amount=start.amount, tokens=tokens, words=words)


def _phrases(link: Link, tokens: list[Token], table: FoodTable, is_british: bool) -> list[Phrase]:
    phrases = [Phrase(link)]
    position = 0
    while position < len(tokens):
        phrase = phrases[-1]
        amount, end = read_amount(tokens, position, is_british)
        said = tokens[position:end]
        if not said or _is_part_of_name(phrase, said):
            if said and not phrase.amount.is_weighed:
                phrase.amount = completed(phrase.amount, amount, is_each=True)
            _add_word(phrase, tokens[position], table)
            position += 1
            continue
        if (phrase.nouns or phrase.unknown) and _trails(phrase, tokens, end, is_british):
            is_each = any(later.norm_ == "each" for later in tokens[position : end + 1])
            phrase.amount, phrase.trails = completed(phrase.amount, amount, is_each), True
            phrases.append(Phrase(Link.NONE))
        elif phrase.nouns and not _is_preamble(phrase, amount, said):
            is_contents = norm_at(said[0].doc, said[0].i - 1) == "of"
            phrases.append(
                phrase := Phrase(Link.MADE_OF if is_contents else Link.NONE, amount=amount)
            )
        else:
            # Strange words before an amount are not its food: "scoffed two biscuits".
            phrase.tokens = [token for token in phrase.tokens if token not in phrase.unknown]
            phrase.amount, phrase.unknown, phrase.ends_unknown = (
                _opening(phrase.amount, amount),
                [],
                False,
            )
        phrase.tokens += said
        position = end
    return phrases


def _is_preamble(phrase: Phrase, amount: Amount, said: list[Token]) -> bool:
    """Words between "a" and the rest of its amount: "a chilly 50 g", "a cocktail link of"."""
    is_open = not phrase.amount.is_weighed and not phrase.amount.measure
    opens_with_article = phrase.tokens[0].norm_ in ("a", "an")
    has_count = any(token.norm_ in (NUMBER, "a", "an") for token in said)
    return is_open and ((amount.is_weighed and opens_with_article) or not has_count)


def _opening(earlier: Amount, amount: Amount) -> Amount:
    """Join the parts of an amount that other words came between: "a tasty 30 g bag"."""
    if not earlier.is_stated or (amount.is_weighed and earlier.count == 1):
        return amount
    if earlier.is_weighed:
        return earlier
    return completed(earlier, amount, is_each=not earlier.measure)


def _is_part_of_name(phrase: Phrase, said: list[Token]) -> bool:
    """After a food, a lone measure or size belongs to its name: "granola bar", "fish fingers"."""
    has_number = any(token.norm_ in (NUMBER, "a", "an") for token in said)
    return not has_number and said[-1].norm_ != "of" and bool(phrase.nouns)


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


def _names_nothing(token: Token) -> bool:
    is_verb = token.i > 0 and token.nbor(-1).text.lower() in ("i", "we") and is_prose(token.doc)
    return is_verb or is_filler(token.norm_) or counts_nothing(token)


def _add_word(phrase: Phrase, token: Token, table: FoodTable) -> None:
    word, words = token.norm_, plain_words(token.text) or ["and"] * is_in_name(token)
    phrase.is_definite |= word in _DEFINITE and not phrase.words
    if (
        word in _VAGUE_AMOUNTS
        and norm_at(token.doc, token.i + 1) == "of"
        and not phrase.amount.is_weighed
    ):
        phrase.amount = replace(phrase.amount, count=None, is_vague=True)
        phrase.tokens.append(token)
        return
    if token.lemma_.startswith(SAVED):
        phrase.saved = int(token.lemma_.removeprefix(SAVED))
    elif " " in word or word.endswith("%"):
        words = plain_words(word)
    elif not words or (_names_nothing(token) and not is_in_name(token)):
        return
    elif not all(map(table.knows, words)):
        if looks_like_prose(word):
            return
        if not is_english(word):
            words = [part for unknown in words for part in table.respelled(unknown)]
        if not all(map(table.knows, words)):
            phrase.unknown.append(token)
            phrase.tokens.append(token)
            phrase.ends_unknown = True
            return
    phrase.words += words
    phrase.tokens.append(token)
    phrase.ends_unknown &= all(map(is_describing, words))
