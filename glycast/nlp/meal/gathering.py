"""Gathering phrases into servings: one food each, with its amount."""

from collections.abc import Sequence

from glycast.domain.draft import SavedFood
from glycast.nlp.foods.food import Role
from glycast.nlp.foods.portions import Amount
from glycast.nlp.foods.table import FoodTable
from glycast.nlp.foods.terms import terms
from glycast.nlp.foods.vocabulary import VAGUE, is_describing
from glycast.nlp.meal.afterthoughts import amended
from glycast.nlp.meal.amounts import completed
from glycast.nlp.meal.asides import is_aside, is_recipe_of, weighs_the_whole
from glycast.nlp.meal.compounds import MERGE_SLACK, longest_dish
from glycast.nlp.meal.dishes import (
    ADDING,
    BASES,
    LISTING,
    ON_TOAST,
    SHAPES,
    Dish,
    dish_of,
    stands_beside,
)
from glycast.nlp.meal.links import Link
from glycast.nlp.meal.phrases import Phrase
from glycast.nlp.meal.restatements import is_all_that_was_eaten, names_more_closely
from glycast.nlp.meal.serving import Serving
from glycast.nlp.meal.unknown import names_unknown_food
from glycast.nlp.text.patterns import norm_at, norms
from glycast.nlp.text.stance import Mood, Stance, food_stance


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
            elif dish is None or weighs_the_whole(phrase, dish, self._last):
                self._add_without_food(phrase)
            elif is_all_that_was_eaten(phrase, self._servings):
                self._servings = [s for s in self._servings if dish.query.head in s.terms]
            elif self._host and is_recipe_of(self._host, self._mode, parts[position:]):
                # Its ingredients stand for it.
                self._servings = [other for other in self._servings if other is not self._host]
                self._mode, self._host = Link.NEW, None
                self._add([phrase], dish)
            elif not is_aside(phrase, dish, self._mode, self._host, self._servings):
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
        is_corrected = self._mode is Link.CORRECTION and last is self._host
        is_narrowed = before == [","] and names_more_closely(serving, last)
        return is_corrected or is_narrowed or (is_apposed and last.amount.count == 1)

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
        is_base = serving.role in BASES and not serving.amount.is_weighed
        if not serving.dish or (serving.amount.is_stated and not is_base):
            return []
        others = []
        for token in serving.tokens[:]:
            phrase = Phrase(Link.NONE, [token], words=terms(token.norm_))
            # The "peanut" of "peanut butter" is not among the terms.
            nouns = set(phrase.nouns) & ({*serving.terms} | ON_TOAST) - SHAPES
            is_left = nouns and not any(map(serving.dish.match.name.mentions, nouns))
            dish = self._dish(phrase) if is_left and len(serving.tokens) > 1 else None
            if dish and dish.match.unsaid < 0.5 and stands_beside(dish, serving.dish):
                other = Serving([token], Amount(), dish, None, serving, self._is_british)
                # In "2 eggs toast" the count is the eggs'.
                if (
                    serving.amount.count
                    and serving.tokens[1] == token
                    and token.norm_.endswith("s")
                    and len(serving.tokens) > 2
                ):
                    other.tokens, other.amount = serving.tokens[:2], serving.amount
                    serving.amount = Amount()
                serving.tokens = [kept for kept in serving.tokens if kept not in other.tokens]
                others.append(other)
        return others

    def _add_without_food(self, phrase: Phrase) -> None:
        if names_unknown_food(phrase, self._mode, self._last.amount if self._last else None):
            self._append(Serving(phrase.tokens, phrase.amount))
        elif last := self._last:
            between = phrase.tokens[0].doc[last.tokens[-1].i : phrase.tokens[0].i]
            is_next = not any(token.ent_type for token in between)
            amount = amended(last.amount, phrase, is_next)
            is_described = phrase.link is not Link.NEW and self._describe(last, phrase)
            if is_next and (is_described or amount != last.amount):
                last.tokens += phrase.tokens
            last.amount = amount

    def _describe(self, last: Serving, phrase: Phrase) -> bool:
        """Adjectives after their food: "rice, dry". True if they make it another food."""
        adjectives = [term for term in phrase.terms if is_describing(term) or phrase.is_adjective]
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
