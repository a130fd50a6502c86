"""Gathering phrases into servings: one food each, with its amount."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from spacy.tokens import Token

from glycast.domain.draft import SavedFood
from glycast.nlp.foods.food import Role, data_rows
from glycast.nlp.foods.index import Match, Query
from glycast.nlp.foods.portions import Amount
from glycast.nlp.foods.table import FoodTable, query_for
from glycast.nlp.foods.terms import terms
from glycast.nlp.foods.vocabulary import VAGUE, is_describing
from glycast.nlp.meal.amounts import completed
from glycast.nlp.meal.phrases import Link, Phrase
from glycast.nlp.text.patterns import norm_at, norms
from glycast.nlp.text.stance import Mood, Stance

_COMPOSITE = (Role.DISH, Role.SANDWICH, Role.SWEET)
_SIDES = (Role.STARCH, Role.BREAD)
# How much more a longer name may leave unsaid, and still be what two phrases mean together.
_MERGE_SLACK = 0.6


@dataclass(slots=True)
class Serving:
    tokens: list[Token]
    amount: Amount
    query: Query
    # None for a food that the table lacks.
    match: Match | None
    # What it was added to: the coffee, for its milk.
    host: "Serving | None" = None
    saved: SavedFood | None = None
    left_out: list[Match] = field(default_factory=list)

    @property
    def role(self) -> Role | None:
        return self.match.food.group.role if self.match else None


class _Gatherer:
    def __init__(self, table: FoodTable, saved: Sequence[SavedFood], is_british: bool) -> None:
        self._saved = saved
        self.servings: list[Serving] = []
        self._table = table
        self._local = _british_terms() if is_british else {}
        # The link that a list continues: "with cheese, lettuce and tomato".
        self._mode = Link.NEW
        self._host: Serving | None = None
        # An amount or adjectives that still wait for their food: "a large, juicy apple".
        self._pending: Phrase | None = None
        self._last: Serving | None = None

    def add(self, phrase: Phrase, following: Phrase | None, stance: Stance) -> None:
        phrase = self._with_pending(phrase)
        is_listed = phrase.link in (Link.COMMA, Link.AND) and not phrase.amount.is_stated
        if not is_listed or (self._mode is Link.WITHOUT and not _continues_denial(phrase)):
            self._mode, self._host = phrase.link, self._last
        match = self._match(phrase)
        if stance is not Stance.DONE or (self._mode is Link.WITHOUT):
            if stance in (Stance.DONE, Stance.DENIED):
                self._leave_out(phrase, match)
        elif saved := self._saved_food(phrase):
            self._last = Serving(
                phrase.tokens, phrase.amount, self._query(phrase), None, saved=saved
            )
            self.servings.append(self._last)
        elif match is None:
            self._add_without_food(phrase, following)
        elif phrase.link is Link.CORRECTION and self._last:
            self._replace_last(phrase, match)
        elif not (self._merged(phrase, match) or self._only_describes(phrase, match)):
            self._append(phrase, match)

    def _with_pending(self, phrase: Phrase) -> Phrase:
        pending, self._pending = self._pending, None
        if pending is None:
            return phrase
        amount = pending.amount
        tokens, words = pending.tokens + phrase.tokens, pending.words + phrase.words
        return replace(phrase, link=pending.link, amount=amount, tokens=tokens, words=words)

    def _saved_food(self, phrase: Phrase) -> SavedFood | None:
        """A saved "rice" is not meant by "rice cake" or "fried rice"."""
        saved = None if phrase.saved is None else self._saved[phrase.saved]
        return saved if saved and set(phrase.terms) - VAGUE <= set(terms(saved.name)) else None

    def _query(self, phrase: Phrase) -> Query:
        said = phrase.terms
        if len(phrase.nouns) == 1 and phrase.amount.measure not in ("bag", "packet", "package"):
            said = [local for term in said for local in self._local.get(term, [term])]
        nouns = [term for term in said if not is_describing(term)]
        foods = [term for term in nouns if self._table.is_food(term)]
        return query_for(said)._replace(head=(foods or nouns or [""])[-1])

    def _match(self, phrase: Phrase) -> Match | None:
        query = self._query(phrase)
        match = self._table.match(query)
        if match and phrase.amount.measure in ("bar", "cone", "stick", "tablet", "tube"):
            named = query._replace(terms=(*query.terms, phrase.amount.measure))
            match = self._table.match(named)
        # A word from within a longer name ("roll" of "Tootsie Roll pop") does not stand for it.
        return match if match and (self._table.is_food(query.head) or match.unsaid < 1.6) else None

    def _append(self, phrase: Phrase, match: Match) -> None:
        host = self._host if self._mode in (Link.WITH, Link.MADE_OF, Link.ON) else None
        query = self._query(phrase)
        tokens = [t for t in phrase.tokens if not (phrase.ends_unknown and t in phrase.unknown)]
        self._last = serving = Serving(tokens, phrase.amount, query, match, host)
        self.servings += [*self._unlisted_others(serving), serving]
        if phrase.ends_unknown and not phrase.amount.is_weighed:
            self._add_unknown(phrase.unknown, Amount())

    def _unlisted_others(self, serving: Serving) -> list[Serving]:
        """Foods run together without a comma: "banana toast", "rice beans chicken"."""
        if serving.match is None or serving.amount.is_weighed or serving.role in _COMPOSITE:
            return []
        name = serving.match.name
        nouns = [t for t in serving.query.terms if not is_describing(t) and not name.mentions(t)]
        foods = [term for term in nouns if self._table.is_food(term)]
        tokens = [token for token in serving.tokens if set(terms(token.norm_)) & set(foods)]
        if not tokens or len(tokens) == len(serving.tokens) or serving.role is Role.DRINK:
            return []
        query = query_for([term for token in tokens for term in terms(token.norm_)])
        other = Serving(tokens, Amount(), query, self._table.match(query), serving)
        serving.tokens = [token for token in serving.tokens if token not in tokens]
        serving.query = serving.query._replace(
            terms=tuple(term for term in serving.query.terms if term not in foods)
        )
        return [*self._unlisted_others(other), other]

    def _add_unknown(self, tokens: list[Token], amount: Amount) -> None:
        self.servings.append(Serving(tokens, amount, query_for(norms(tokens)), None))

    def _add_without_food(self, phrase: Phrase, following: Phrase | None) -> None:
        last, amount = self._last, phrase.amount
        leads_on = following is not None and following.link in (Link.COMMA, Link.AND, Link.NONE)
        leads_on = leads_on and following is not None and not following.amount.is_stated
        opens_item = amount.is_stated or last is None or phrase.link is Link.NEW
        is_bracketed = norm_at(phrase.tokens[0].doc, phrase.tokens[0].i - 1) == "("
        ends_in_adjective = bool(phrase.words or amount.sizes) or _has_filler_after(phrase)
        if phrase.unknown and self._names_unknown_food(phrase):
            self._add_unknown(phrase.tokens, amount)
            self._last = self.servings[-1]
        elif leads_on and opens_item and ends_in_adjective and not is_bracketed:
            self._pending = phrase
        elif last and amount.is_stated:
            self._amend_amount(last, phrase)
        if last and last is self._last and self._pending is None and phrase.terms:
            self._describe(last, phrase)

    def _names_unknown_food(self, phrase: Phrase) -> bool:
        doc, first, last = phrase.tokens[0].doc, phrase.tokens[0].i, phrase.tokens[-1].i
        touches_claim = any(token.ent_type for token in doc[max(first - 1, 0) : last + 2])
        is_listed = self._mode not in (Link.REMARK, Link.MADE_OF, Link.ON)
        return phrase.amount.is_weighed or (is_listed and not touches_claim and phrase.ends_unknown)

    def _amend_amount(self, last: Serving, phrase: Phrase) -> None:
        doc, amount = phrase.tokens[0].doc, phrase.amount
        nearby = norms(doc[max(phrase.tokens[0].i - 3, 0) : phrase.tokens[-1].i + 2])
        is_next = not any(token.ent_type for token in doc[last.tokens[-1].i : phrase.tokens[0].i])
        is_number = "#" in norms(phrase.tokens)
        if phrase.link is Link.CORRECTION or (is_number and {"ate", "only", "left"} & set(nearby)):
            count = amount.count
            if (
                count
                and count < 1
                and phrase.link is not Link.CORRECTION
                and len(phrase.tokens) < 3
            ):
                count = (1 - count if "left" in nearby else count) * (last.amount.count or 1)
            is_whole = amount.is_weighed or amount.measure
            last.amount = amount if is_whole else replace(last.amount, count=count)
        elif is_next and (amount.is_weighed or _is_plain_count(phrase) or amount.sizes):
            last.amount = completed(last.amount, amount, "each" in nearby)
        else:
            return
        last.tokens = last.tokens + phrase.tokens if is_next else last.tokens

    def _describe(self, last: Serving, phrase: Phrase) -> None:
        """Adjectives after their food: "rice, dry"."""
        adjectives = [term for term in phrase.terms if is_describing(term)]
        query = last.query._replace(terms=(*last.query.terms, *adjectives))
        match = self._table.match(query) if last.match and phrase.link is not Link.NEW else None
        if match and last.match and match.unsaid <= last.match.unsaid + _MERGE_SLACK:
            if match.name is not last.match.name and phrase.tokens[0] not in last.tokens:
                last.tokens = last.tokens + phrase.tokens
            last.query, last.match = query, match

    def _replace_last(self, phrase: Phrase, match: Match) -> None:
        if self._last and not phrase.amount.is_stated:
            phrase = replace(phrase, amount=self._last.amount)
        self.servings = [serving for serving in self.servings if serving is not self._last]
        self._append(phrase, match)

    def _leave_out(self, phrase: Phrase, match: Match | None) -> None:
        last = self._last
        if last is None or last.match is None or self._query(phrase).head == last.query.head:
            return
        query = last.query._replace(denied=(*last.query.denied, *phrase.terms))
        last.query, last.match = query, self._table.match(query)
        if match and match.food.group.role is Role.BREAD and last.role is Role.SANDWICH:
            last.left_out.append(match)
            last.tokens = last.tokens + list(
                phrase.tokens[0].doc[last.tokens[-1].i + 1 : phrase.tokens[-1].i + 1]
            )

    def _merged(self, phrase: Phrase, match: Match) -> bool:
        """Join a phrase to the serving before, if the table has one food for the two."""
        last = self._last
        is_counted = phrase.amount.is_stated and (
            phrase.amount != Amount(count=1) or phrase.link is not Link.ON
        )
        if last is None or last.match is None or phrase.link in (Link.NEW, Link.NONE, Link.REMARK):
            return False
        if is_counted and not (self._mode is Link.MADE_OF and phrase.amount == Amount(count=1)):
            return False
        is_side = match.food.group.role in _SIDES and last.role is not Role.SANDWICH
        is_measured = last.amount.is_weighed or last.amount.measure is not None
        if is_side and not is_measured and last.role not in _SIDES:
            return False
        heads = [last.query.head]
        if phrase.link in (Link.AND, Link.COMMA) and len(phrase.nouns) > 1:
            heads.append(self._query(phrase).head)
        for head in heads:
            query = Query((*last.query.terms, *phrase.terms), head, last.query.denied)
            both = self._table.match(query)
            if both and self._means_both(both, last, phrase, head):
                last.query, last.match = query, both
                last.tokens = last.tokens + phrase.tokens
                return True
        return False

    def _means_both(self, both: Match, last: Serving, phrase: Phrase, head: str) -> bool:
        assert last.match
        kept = [t for t in last.query.terms if last.match.name.mentions(t) and not is_describing(t)]
        added = self._query(phrase).head
        if head not in both.name.heads and head in last.match.name.heads:
            return False
        if not all(map(both.name.mentions, [*kept, added])):
            return False
        is_same_food = both.food is last.match.food
        is_coordinated = self._mode not in (Link.WITH, Link.MADE_OF, Link.ON)
        if is_coordinated and head == last.query.head and added not in both.name.joined:
            return False
        if added not in both.name.refunds and not (is_same_food and last.role in _COMPOSITE):
            return False
        is_plain_drink = last.role is Role.DRINK and last.match.food.per_100_g.carbs_g < 1
        if is_plain_drink and not last.amount.is_weighed:
            return False
        return both.unsaid <= max(last.match.unsaid, 0.3) + _MERGE_SLACK

    def _only_describes(self, phrase: Phrase, match: Match) -> bool:
        """Whether a food is named only as part of, or in a remark on, one already counted."""
        amount, host = phrase.amount, self._host
        has_amount = amount.is_weighed or amount.measure is not None or (amount.count or 1) != 1
        if has_amount or host is None:
            return False
        if self._mode is Link.REMARK or phrase.is_definite:
            head = self._query(phrase).head
            is_repeat = any(head in serving.query.terms for serving in self.servings)
            if is_repeat or (self._mode is Link.REMARK and not amount.is_stated):
                return True
        if self._mode is Link.MADE_OF:
            return host.role in _COMPOSITE or host.amount.is_weighed
        is_filling = self._mode in (Link.ON, Link.WITH) and host.role is Role.SANDWICH
        return is_filling and self._mode is Link.ON and match.food.group.role is Role.BREAD


def _british_terms() -> dict[str, list[str]]:
    return {row["word"]: terms(row["meaning"]) for row in data_rows("british_terms.csv")}


def _continues_denial(phrase: Phrase) -> bool:
    """ "No milk or sugar" denies both; "no sugar, toast" and "no bun and fries" do not."""
    first = phrase.tokens[0]
    return norm_at(first.doc, first.i - 1) == "or"


def _has_filler_after(phrase: Phrase) -> bool:
    last = phrase.tokens[-1]
    return norm_at(last.doc, last.i + 1).isalpha() and norm_at(last.doc, last.i + 1) != "and"


def _is_plain_count(phrase: Phrase) -> bool:
    """A number alone after a food counts it only if it could not be a glucose value."""
    words, first = norms(phrase.tokens), phrase.tokens[0]
    is_bracketed = norm_at(first.doc, first.i - 1) == "("
    return "#" in words and bool(is_bracketed or "x" in words or phrase.amount.measure)


def gather(
    phrases: list[Phrase],
    moods: list[Mood],
    table: FoodTable,
    saved: Sequence[SavedFood],
    is_british: bool,
) -> list[Serving]:
    gatherer = _Gatherer(table, saved, is_british)
    for phrase, following in zip(phrases, [*phrases[1:], None], strict=False):
        gatherer.add(phrase, following, moods[phrase.tokens[0].i].stance)
    return gatherer.servings
