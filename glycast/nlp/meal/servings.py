"""Gathering phrases into servings: one food each, with its amount."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from spacy.tokens import Token

from glycast.domain.draft import SavedFood
from glycast.nlp.foods.food import Role
from glycast.nlp.foods.portions import MEASURES, Amount
from glycast.nlp.foods.table import FoodTable
from glycast.nlp.foods.terms import terms, word_set
from glycast.nlp.foods.vocabulary import BROADER, MAKERS, VAGUE, is_describing
from glycast.nlp.meal.afterthoughts import amended
from glycast.nlp.meal.amounts import completed
from glycast.nlp.meal.dishes import (
    ADDING,
    COMPOSITE,
    LISTING,
    MERGE_SLACK,
    ON_TOAST,
    Dish,
    dish_of,
    longest_dish,
)
from glycast.nlp.meal.phrases import Link, Phrase
from glycast.nlp.text.patterns import norm_at, norms
from glycast.nlp.text.stance import SENTENCE_ENDS, Mood, Stance, food_stance

_AGAIN = word_set("another more second extra again then later")


@dataclass(slots=True)
class Serving:
    tokens: list[Token]
    amount: Amount
    # Neither is set for a food that is not known.
    dish: Dish | None = None
    saved: SavedFood | None = None
    # What it was added to: the coffee, for its milk.
    host: "Serving | None" = None
    is_british: bool = False
    left_out: list[Dish] = field(default_factory=list)

    @property
    def role(self) -> Role | None:
        return self.dish.role if self.dish else None

    @property
    def terms(self) -> tuple[str, ...]:
        return self.dish.query.terms if self.dish else ()


class Gatherer:
    def __init__(self, table: FoodTable, saved: Sequence[SavedFood], is_british: bool) -> None:
        self._table, self._saved, self._is_british = table, saved, is_british
        self._servings: list[Serving] = []
        self._last: Serving | None = None
        # The link that a list continues, and what it adds to: "with cheese, lettuce and tomato".
        self._mode = Link.NEW
        self._host: Serving | None = None

    def gather(self, phrases: list[Phrase], moods: list[Mood]) -> list[Serving]:
        parts = [(phrase, self._dish(phrase)) for phrase in phrases]
        position = 0
        while position < len(parts):
            phrase, dish = parts[position]
            self._follow(phrase)
            stance, count = food_stance(phrase.tokens[0], moods), 1
            if stance is not Stance.DONE or self._mode is Link.WITHOUT:
                self._leave_out(phrase, dish if stance in (Stance.DONE, Stance.DENIED) else None)
            elif saved := self._saved_food(phrase):
                self._append(Serving(phrase.tokens, phrase.amount, saved=saved))
            elif dish is None or self._weighs_the_whole(phrase, dish):
                self._add_without_food(phrase)
            elif self._is_all_that_was_eaten(phrase):
                self._servings = [s for s in self._servings if dish.query.head in s.terms]
            elif not self._only_describes(phrase, dish):
                dish, count = longest_dish(parts[position:], self._table)
                self._add([phrase for phrase, _ in parts[position : position + count]], dish)
            position += count
        return self._servings

    def _dish(self, phrase: Phrase) -> Dish | None:
        return dish_of(phrase, self._table, self._is_british)

    def _follow(self, phrase: Phrase) -> None:
        is_listed = phrase.link in LISTING and not phrase.amount.is_stated
        if self._mode is Link.WITHOUT:
            # "No milk or sugar" denies both; "no sugar, toast" and "no bun and fries" do not.
            is_listed = norm_at(phrase.tokens[0].doc, phrase.tokens[0].i - 1) == "or"
        is_listed |= (
            self._mode is Link.REMARK and phrase.link in ADDING and not phrase.amount.is_stated
        )
        if not is_listed:
            self._mode, self._host = phrase.link, self._last

    def _weighs_the_whole(self, phrase: Phrase, dish: Dish) -> bool:
        """ "A burger on a bun, weighing 200 g" is the burger's weight."""
        is_bun = dish.role is Role.BREAD and phrase.link is Link.ON and phrase.trails
        return is_bun and self._last is not None and self._last.role is Role.SANDWICH

    def _is_all_that_was_eaten(self, phrase: Phrase) -> bool:
        """ "Got a burger and fries, but only ate the burger"."""
        first = phrase.tokens[0]
        lead = norms(first.doc[max(first.i - 3, 0) : first.i])
        is_known = any(set(phrase.nouns) <= set(serving.terms) for serving in self._servings)
        return is_known and lead in (
            ["only", "ate", "the"],
            ["only", "had", "the"],
            ["ate", "only", "the"],
        )

    def _saved_food(self, phrase: Phrase) -> SavedFood | None:
        """A saved "rice" is not meant by "rice cake" or "fried rice"."""
        saved = None if phrase.saved is None else self._saved[phrase.saved]
        return saved if saved and set(phrase.terms) - VAGUE <= set(terms(saved.name)) else None

    def _append(self, serving: Serving) -> None:
        if self._last and self._replaces(serving, self._last):
            self._servings = [other for other in self._servings if other is not self._last]
            serving.amount = serving.amount if serving.amount.is_stated else self._last.amount
        self._servings.append(serving)
        self._last = serving

    def _replaces(self, serving: Serving, last: Serving) -> bool:
        """A correction, or the same food named more closely: "a burger, the Whopper"."""
        before = norms(serving.tokens[0].doc[last.tokens[-1].i + 1 : serving.tokens[0].i])
        is_apposed = before[:2] == [",", "the"] and serving.role is last.role
        return (self._mode is Link.CORRECTION and last is self._host) or (
            is_apposed and last.amount.count == 1
        )

    def _add(self, phrases: list[Phrase], dish: Dish | None) -> None:
        first, last = phrases[0], phrases[-1]
        amount = (
            completed(first.amount, last.amount, False) if last.amount.is_weighed else first.amount
        )
        unknown = last.unknown if last.ends_unknown and not amount.is_weighed else []
        tokens = [token for phrase in phrases for token in phrase.tokens if token not in unknown]
        serving = Serving(tokens, amount, dish, host=self._host if self._mode in ADDING else None)
        serving.is_british = self._is_british
        self._servings += self._run_together(serving)
        self._append(serving)
        if unknown:
            self._servings.append(Serving(unknown, Amount()))
        if links := [phrase.link for phrase in phrases[1:] if phrase.link in ADDING]:
            self._mode, self._host = links[-1], serving

    def _run_together(self, serving: Serving) -> list[Serving]:
        """Takes out the other foods of a phrase with no commas: "banana toast"."""
        is_bare = serving.role is Role.PLAIN and not serving.amount.is_stated
        is_base = serving.role in (Role.BREAD, Role.STARCH) and not serving.amount.is_weighed
        if not serving.dish or not (is_bare or is_base):
            return []
        others = []
        for token in serving.tokens[:]:
            phrase = Phrase(Link.NONE, [token], words=terms(token.norm_))
            # The "peanut" of "peanut butter" is not among the terms.
            nouns = set(phrase.nouns) & ({*serving.terms} | ON_TOAST) - MEASURES
            is_left = nouns and not any(map(serving.dish.match.name.mentions, nouns))
            dish = self._dish(phrase) if is_left and len(serving.tokens) > 1 else None
            if dish and dish.match.unsaid < 0.5 and dish.match.food is not serving.dish.match.food:
                serving.tokens.remove(token)
                others.append(Serving([token], Amount(), dish, None, serving, self._is_british))
        return others

    def _add_without_food(self, phrase: Phrase) -> None:
        if self._names_unknown_food(phrase):
            self._append(Serving(phrase.tokens, phrase.amount))
        elif last := self._last:
            between = phrase.tokens[0].doc[last.tokens[-1].i : phrase.tokens[0].i]
            is_next = not any(token.ent_type for token in between)
            amount = amended(last.amount, phrase, is_next)
            is_described = self._mode is not Link.NEW and self._describe(last, phrase)
            if is_next and (is_described or amount != last.amount):
                last.tokens += phrase.tokens
            last.amount = amount

    def _names_unknown_food(self, phrase: Phrase) -> bool:
        if phrase.amount.is_weighed and (self._last is None or self._last.amount.is_weighed):
            return bool(phrase.unknown or phrase.words)
        doc, first, last = phrase.tokens[0].doc, phrase.tokens[0].i, phrase.tokens[-1].i
        # Strange words beside a dose are asked about with the dose, and never sent to an LLM.
        touches_claim = any(
            t.ent_type_ not in ("", "TIME", "NUTRIENT") for t in doc[max(first - 1, 0) : last + 2]
        )
        is_listed = self._mode not in (Link.REMARK, Link.MADE_OF, Link.ON)
        is_place = bool({*MAKERS, "restaurant"} & set(phrase.terms))
        is_named = phrase.ends_unknown or (self._last is None and (is_place or bool(phrase.nouns)))
        # "My head was fuzzy" is a sentence, not a dish.
        is_sentence = bool({"was", "is", "am", "are", "were"} & set(norms(doc[first : last + 2])))
        return is_listed and is_named and not (touches_claim or is_sentence)

    def _describe(self, last: Serving, phrase: Phrase) -> bool:
        """Adjectives after their food: "rice, dry". True if they make it another food."""
        adjectives = [term for term in phrase.terms if is_describing(term)]
        if not last.dish or not adjectives:
            return False
        before, query = last.dish.match, last.dish.query._replace(terms=(*last.terms, *adjectives))
        match = self._table.match(query)
        if match and match.unsaid <= max(before.unsaid, 0) + MERGE_SLACK:
            last.dish = Dish(query, match)
        return last.dish.match.food is not before.food

    def _leave_out(self, phrase: Phrase, dish: Dish | None) -> None:
        last = self._last
        if last is None or last.dish is None or set(phrase.nouns) & set(last.terms):
            return
        if dish and dish.role is Role.BREAD and last.role is Role.SANDWICH:
            last.left_out.append(dish)
            last.tokens += phrase.tokens
        elif self._mode is Link.WITHOUT:
            query = last.dish.query._replace(denied=(*last.dish.query.denied, *phrase.terms))
            match = self._table.match(query) or last.dish.match
            last.tokens += phrase.tokens if match.food is not last.dish.match.food else []
            last.dish = Dish(query, match)

    def _only_describes(self, phrase: Phrase, dish: Dish) -> bool:
        """Whether a food is named only as part of, or in a remark on, one already counted."""
        amount, host = phrase.amount, self._host
        if host is None or amount.is_weighed or self._mode is Link.CORRECTION:
            return False
        if amount.measure and dish.role is not Role.BREAD:
            return False
        if self._mode is Link.MADE_OF and (
            host.role in COMPOSITE or "salad" in host.terms or host.amount.is_weighed
        ):
            return dish.role is not Role.DRINK or not amount.is_stated
        if self._is_said_again(phrase, dish):
            return True
        if self._mode is Link.REMARK:
            follows_verb = norm_at(phrase.tokens[0].doc, phrase.tokens[0].i - 1).endswith("ing")
            return amount.count is None or (amount.count == 1 and not follows_verb)
        if self._mode not in ADDING or host.role not in COMPOSITE or (amount.count or 1) != 1:
            return False
        if dish.role is Role.BREAD:
            return host.role is Role.SANDWICH and self._mode is Link.ON
        name = host.dish.match.name if host.dish else None
        is_part = bool(
            name
            and (
                dish.query.head in name.refunds
                or (host.role is not Role.SWEET and name.mentions(dish.query.head))
            )
        )
        is_inside = host.amount.is_weighed or (
            host.role is Role.SANDWICH and dish.role is Role.PLAIN
        )
        return is_part or (dish.is_filling and is_inside)

    def _is_said_again(self, phrase: Phrase, dish: Dish) -> bool:
        assert self._last
        doc, start = phrase.tokens[0].doc, phrase.tokens[0].i
        between = set(norms(doc[self._last.tokens[-1].i : start + 1]))
        if between & _AGAIN or (phrase.amount.count or 1) != 1:
            return False
        # "A mango, a fruit that I love."
        if phrase.link is Link.COMMA and norm_at(doc, phrase.tokens[-1].i + 1) in ("that", "which"):
            return set(phrase.nouns) <= {BROADER.get(term) for term in self._last.terms}
        if not (phrase.is_definite or between & SENTENCE_ENDS):
            return False
        known = [serving.dish for serving in self._servings if serving.dish]
        is_vaguer = any(set(phrase.nouns) <= {*d.query.terms, *d.match.name.refunds} for d in known)
        return is_vaguer or any(d.match.food is dish.match.food for d in known)
