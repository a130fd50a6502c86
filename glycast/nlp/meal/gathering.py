"""From a log's phrases to its servings, each with the phrases that are about it."""

from collections.abc import Sequence
from dataclasses import replace

from glycast.nlp.foods.food import Role
from glycast.nlp.foods.measures import Unit
from glycast.nlp.foods.terms import plain_words
from glycast.nlp.lang import say
from glycast.nlp.meal.contents import counted_once, leave_out
from glycast.nlp.meal.doubts import UNKNOWN_G, Doubt
from glycast.nlp.meal.naming import named_foods
from glycast.nlp.meal.pantry import Pantry
from glycast.nlp.meal.prose import without_descriptions
from glycast.nlp.meal.serving import Serving, is_stated, is_weighed
from glycast.nlp.parsed import Link, Nutrient, Phrase
from glycast.nlp.tagger.tags import Kind

_ADDED = (Role.TOPPING, Role.DRINK, Role.PLAIN)
_OF_A_PLATE = {Role.DISH, Role.SANDWICH, Role.STARCH, Role.PLAIN}
_OF_A_LABEL = (Kind.FIGURE, Kind.PER, Kind.EACH, Kind.YIELD)
_SHORTEST_STEM = 4


class Gathering:
    def __init__(self, phrases: Sequence[Phrase], pantry: Pantry) -> None:
        self._pantry = pantry
        self.servings: list[Serving] = []
        # Figures for the whole meal, and the phrases that say how much of it was eaten.
        self.totals: list[Phrase] = []
        self.doubts: list[Doubt] = []
        self._phrases = list(named_foods(phrases, pantry))
        self._skipped: list[Phrase] = []
        # What was said of a food before its name: "per 100 g 60 g carbs, 40 g of cereal".
        self._waiting: list[Phrase] = []
        for position, phrase in enumerate(self._phrases):
            # "Without the skin and coating."
            is_denied = position and self._phrases[position - 1].kind is Kind.WITHOUT
            if (
                is_denied
                and phrase.is_in_prose
                and phrase.link is Link.AND
                and phrase.said == phrase.name
            ):
                phrase = replace(phrase, kind=Kind.WITHOUT)
            self._take(phrase, self._phrases[position + 1 :])
        if self._waiting:
            self._add(Phrase(Kind.EAT, self._waiting[0].start, ""))
        self.servings, doubts = without_descriptions(counted_once(self.servings, pantry), pantry)
        self.doubts += doubts
        self.doubts += filter(None, map(self._may_be_one, self.servings, self.servings[1:]))

    def _may_be_one(self, first: Serving, second: Serving) -> Doubt | None:
        """Two foods with nothing to part them may be one that the table lacks."""
        roles = {first.role, second.role}
        is_meal = len(roles) > 1 and (Role.DRINK in roles or roles <= _OF_A_PLATE)
        if second.phrase.link is not Link.NEXT or is_stated(second.quantity) or is_meal:
            return None
        said = f"{first.phrase.said} {second.phrase.said}"
        carbs_g = [serving.carbs_g(self._pantry) for serving in (first, second)]
        return Doubt(min(carbs_g), ("two_foods", said), if_yes_g=-min(carbs_g))

    def _take(self, phrase: Phrase, later: Sequence[Phrase]) -> None:
        # "Beans on 2 slices."
        if phrase.link is Link.ON and not phrase.name and phrase.amount.quantity.unit is Unit.SLICE:
            phrase = replace(phrase, kind=Kind.EAT, name=say("bread", self._pantry.locale.language))
        if self._is_a_food(phrase) or self._is_listed_apart(phrase):
            phrase = replace(phrase, kind=Kind.EAT)
        if phrase.kind in (Kind.EAT, Kind.PART) and phrase.name:
            self._food(phrase)
        elif phrase.kind is Kind.SKIP:
            self._skip(phrase)
        elif phrase.kind is Kind.WITHOUT:
            self._without(
                phrase, phrase.amount.quantity.count or 1 if phrase.amount.is_share else 1
            )
        elif phrase.kind is Kind.FIGURE:
            self._figure(phrase, later)
        elif phrase.kind in _OF_A_LABEL:
            self._note(phrase, self._named(phrase) or self._labelled())
        elif phrase.name:
            self._part_of_named(phrase)
        elif is_stated(phrase.amount.quantity):
            self._part_of_last(phrase, later)

    def _is_listed_apart(self, phrase: Phrase) -> bool:
        """In a sentence, a food with its own amount is no part of one that was measured too."""
        if phrase.kind is not Kind.PART or not phrase.is_in_prose:
            return False
        if not self.servings:
            return True
        dish = self.servings[-1].host or self.servings[-1]
        is_measured = is_weighed(dish.quantity) or dish.quantity.unit is not None
        is_made_up = dish.food is None or dish.role in (Role.DISH, Role.SANDWICH, Role.CEREAL)
        is_own = is_stated(phrase.amount.quantity) and phrase.link not in (Link.WITH, Link.BRACKET)
        return (
            is_own
            and self.servings[-1].phrase.link is not Link.BRACKET
            and (is_measured or not is_made_up)
        )

    def _is_a_food(self, phrase: Phrase) -> bool:
        """Whether words that were taken to be about an earlier food name a new one."""
        if not phrase.name or phrase.kind not in (Kind.EACH, Kind.ATE) or self._named(phrase):
            return False
        if phrase.kind is Kind.ATE:
            is_bare = phrase.is_in_prose and not phrase.amount.is_share and bool(self.servings)
            return is_bare or phrase.link in (Link.WITH, Link.PLUS)
        return all(other.kind is not Kind.FIGURE for other in self._phrases)

    def _food(self, phrase: Phrase) -> None:
        if phrase.link is Link.INSTEAD and self.servings:
            self.servings.pop()
        # The "cooked" of "25 g per 100 g cooked" names no food.
        if (
            self.servings
            and self._pantry.changes_carbs(phrase.name)
            and not self._pantry.food(phrase.name)
        ):
            return
        if phrase.link in (Link.PLUS, Link.AND) and _has_figure(self._waiting, Nutrient.CARBS):
            self._add(Phrase(Kind.EAT, self._waiting[0].start, ""))
        # "Oatcakes are 6 g carbs each. Had 4 oatcakes."
        earlier = self._named(phrase) if phrase.kind is Kind.EAT else None
        if earlier and any(note.kind in _OF_A_LABEL for note in earlier.notes):
            is_again = set(plain_words(phrase.name)) <= set(plain_words(earlier.phrase.name))
            if is_again and all(note.kind is not Kind.ATE for note in earlier.notes):
                earlier.notes.append(replace(phrase, kind=Kind.ATE))
                return
        # "Fish and chips, only ate 10 chips."
        is_same = (
            earlier and _is_same_food(phrase.name, earlier, self._pantry) and not earlier.notes
        )
        is_measured = is_stated(phrase.amount.quantity) and phrase.link in (Link.NEW, Link.COMMA)
        if earlier and is_same and is_measured and not is_stated(earlier.quantity):
            earlier.notes.append(replace(phrase, kind=Kind.ATE))
        elif self._is_an_aside(phrase):
            self._skip(replace(phrase, is_doubtful=True), may_be_left=False)
        elif self._counts_last(phrase):
            self.servings[-1].notes.append(replace(phrase, kind=Kind.ATE))
        elif not self._is_said_again(phrase):
            self._add(phrase)

    def _is_an_aside(self, phrase: Phrase) -> bool:
        """A sentence gives a new food an amount or a link. "The buttery pastry" has neither."""
        is_bare = phrase.is_in_prose and not is_stated(phrase.amount.quantity)
        is_unlinked = phrase.is_definite or (phrase.link is Link.NEW and phrase.said == phrase.name)
        is_measured = bool(self.servings) and is_stated(self.servings[-1].quantity)
        food = self._pantry.food(phrase.name)
        last = self.servings[-1].food if self.servings else None
        is_its_brand = food and last and food.is_fixed and food.group == last.group
        is_told = "." in phrase.joint or food is None or is_its_brand
        return is_bare and is_unlinked and is_measured and not is_told

    def _counts_last(self, phrase: Phrase) -> bool:
        """ "Chicken fajitas, 3 wraps"."""
        last, food = next(reversed(self.servings), None), self._pantry.food(phrase.name)
        if not (last and last.food and food) or is_stated(last.quantity) or " " in phrase.name:
            return False
        is_counted = (phrase.amount.quantity.count or 1) > 1 and phrase.link in (
            Link.COMMA,
            Link.BRACKET,
        )
        return (
            is_counted and last.quantity.is_plural and last.role is food.group.role is Role.SANDWICH
        )

    def _is_said_again(self, phrase: Phrase) -> bool:
        """ "A Whopper, just the sandwich", "pho, a fragrant soup"."""
        food, quantity = self._pantry.food(phrase.name), phrase.amount.quantity
        last = next((serving.food for serving in reversed(self.servings)), None)
        if not (food and last and food.group == last.group) or phrase.kind is not Kind.EAT:
            return False
        is_kind_alone = food.group.name == food.name.lower().partition(",")[
            0
        ] and quantity.count in (None, 1)
        # In "a burger, the Whopper" the later name is the better one.
        if phrase.is_definite and phrase.link is Link.COMMA and food.is_fixed:
            self.servings.pop()
            return False
        is_bare = not (quantity.unit or is_weighed(quantity))
        return (
            phrase.link in (Link.NEW, Link.COMMA)
            and is_bare
            and (phrase.is_definite or is_kind_alone)
        )

    def _add(self, phrase: Phrase) -> Serving:
        serving, last = Serving.of(phrase, self._pantry), next(reversed(self.servings), None)
        if last and phrase.link is Link.ON and last.role in _ADDED and last.host is None:
            last.host = serving
        elif last and (phrase.kind is Kind.PART or _is_added(serving, last)):
            is_first = phrase.link is Link.WITH and last.role is Role.DRINK
            serving.host = last if is_first and not last.host else last.host or last
            if (
                last.role not in _ADDED
                and last.phrase.kind is Kind.EAT
                and phrase.link is Link.WITH
            ):
                serving.host = last
        serving.notes, self._waiting = self._waiting, []
        self.servings.append(serving)
        return serving

    def _skip(self, phrase: Phrase, may_be_left: bool = True) -> None:
        # "Fish and chips, didn't touch the chips."
        content, last = self._pantry.food(phrase.name), self.servings and self.servings[-1].food
        is_in_last = phrase.is_definite and content and last and last.share_of(content)
        is_of_meal = self._named(phrase) or is_in_last or (phrase.is_left and self.servings)
        if may_be_left and phrase.name and is_of_meal and not is_stated(phrase.amount.quantity):
            self._without(phrase)
            return
        self._skipped.append(phrase)
        if phrase.is_doubtful and (
            carbs_g := Serving.of(phrase, self._pantry).carbs_g(self._pantry)
        ):
            self.doubts.append(Doubt(carbs_g, ("did_you_eat", phrase.said), if_yes_g=carbs_g))

    def _without(self, phrase: Phrase, share: float = 1) -> None:
        named = self._named(phrase)
        if (
            named
            and _is_same_food(phrase.name, named, self._pantry)
            and phrase.kind is not Kind.WITHOUT
        ):
            named.share *= 1 - share
            self.servings = [serving for serving in self.servings if serving.share > 0]
        elif doubt := leave_out(phrase, share, self.servings, self._pantry):
            self.doubts.append(doubt)

    def _figure(self, phrase: Phrase, later: Sequence[Phrase]) -> None:
        figure = phrase.figure
        if figure is None:
            self.doubts.append(Doubt(UNKNOWN_G, ("not_understood", phrase.said)))
            return
        following = next(iter(later), None)
        before = self._phrases[-len(later) - 2 : -len(later) - 1]
        is_rate = any(p.kind is Kind.PER for p in (*before, *later[:1]))
        foods_later = [p for p in later if p.kind is Kind.EAT and p.name]
        names_next = following in foods_later and following.link in (Link.NEW, Link.NEXT)
        is_added = phrase.link in (Link.PLUS, Link.AND) or (
            not self.servings and following and following.link in (Link.PLUS, Link.AND)
        )
        subject = self._labelled()
        is_taken = subject and _has_figure(subject.notes, figure.nutrient)
        if figure.is_total and not is_rate and len(self.servings) + len(foods_later) > 1:
            self.totals.append(phrase)
        elif figure.nutrient is Nutrient.CARBS and is_added and not is_rate and not names_next:
            self._waiting.append(phrase)
            self._add(Phrase(Kind.EAT, phrase.start, "", link=Link.PLUS))
        elif subject is None and not is_rate and len(foods_later) > 1 and not names_next:
            self.totals.append(phrase)
        elif is_taken or (is_added and names_next):
            if _has_figure(self._waiting, figure.nutrient):
                self._add(Phrase(Kind.EAT, self._waiting[0].start, ""))
            self._waiting.append(phrase)
        elif _has_figure(self._waiting, figure.nutrient):
            self._add(Phrase(Kind.EAT, self._waiting[0].start, ""))
            self._waiting.append(phrase)
        elif len(self.servings) > 1 and not (is_rate or foods_later) and self._is_of_all(phrase):
            self.totals.append(phrase)
        else:
            self._note(phrase, subject)

    def _is_of_all(self, phrase: Phrase) -> bool:
        assert phrase.figure
        is_of_one = phrase.figure.is_from_label or phrase.link is Link.BRACKET
        has_own = any(_has_figure(s.notes, phrase.figure.nutrient) for s in self.servings)
        return not has_own and (phrase.figure.is_exchange or not is_of_one)

    def _note(self, phrase: Phrase, serving: Serving | None) -> None:
        is_unsaid = phrase.kind is Kind.YIELD and phrase.link is Link.NEW and not self.servings
        (
            serving.notes if serving and not self._waiting and not is_unsaid else self._waiting
        ).append(phrase)

    def _labelled(self) -> Serving | None:
        """The food that a label's figure is about: the last, or the weighed one that it is on."""
        if not self.servings:
            return None
        last = self.servings[-1]
        is_extra = last.phrase.kind is Kind.PART or not (is_stated(last.quantity) or last.notes)
        is_hosted = last.host and last.phrase.link is not Link.PLUS
        if (
            is_hosted
            and last.host
            and is_extra
            and (last.phrase.kind is Kind.PART or is_stated(last.host.quantity))
        ):
            return last.host
        return last

    def _named(self, phrase: Phrase) -> Serving | None:
        if not phrase.name:
            return None
        stems = _stems(phrase.name)
        same = [s for s in self.servings if _is_same_food(phrase.name, s, self._pantry)]
        alike = [s for s in self.servings if stems & _stems(s.phrase.name)]
        return next(reversed(same or alike), None)

    def _part_of_named(self, phrase: Phrase) -> None:
        """ "Left half the chips", "only ate the banana"."""
        named, amount = self._named(phrase), phrase.amount
        is_itself = named and _is_same_food(phrase.name, named, self._pantry)
        labelled = [s for s in self.servings if _has_figure(s.notes, Nutrient.CARBS)]
        # "Pho, ate all the noodles."
        if (
            phrase.kind is Kind.ATE
            and amount.is_share
            and amount.quantity.count == 1
            and self.servings
            and not named
        ):
            return
        if phrase.kind is Kind.ATE and (self._waiting or not (named or labelled)):
            self._add(replace(phrase, kind=Kind.EAT))
        elif phrase.kind is Kind.ATE and not is_stated(amount.quantity) and named:
            self.servings = [s for s in self.servings if named in (s, s.host)]
        elif named and is_itself and is_stated(amount.quantity):
            named.notes.append(phrase)
        elif phrase.kind is Kind.ATE and labelled:
            labelled[-1].notes.append(phrase)
        elif amount.is_share or not is_stated(amount.quantity):
            share = amount.quantity.count or 1
            self._without(phrase, 1 - share if phrase.kind is Kind.ATE else share)
        elif named:
            named.notes.append(phrase)
        else:
            self.doubts.append(Doubt(UNKNOWN_G, ("not_understood", phrase.said)))

    def _part_of_last(self, phrase: Phrase, later: Sequence[Phrase]) -> None:
        """An amount with no food of its own: "ate half", "left 50 g", "no wait, 150 g"."""
        if phrase.kind in (Kind.EAT, Kind.PART):
            phrase = replace(phrase, kind=Kind.ATE)
        amount = phrase.amount
        if not self.servings and self._skipped and phrase.kind is Kind.ATE:
            self._add(replace(self._skipped[-1], kind=Kind.EAT, is_doubtful=False))
        labelled = [s for s in self.servings if _has_figure(s.notes, Nutrient.CARBS)]
        if self.totals:
            self.totals.append(phrase)
        elif self._waiting or not self.servings:
            is_figure = any(p.kind is Kind.FIGURE for p in (*self._waiting, *later))
            if is_figure or is_weighed(amount.quantity) or phrase.kind is Kind.ATE:
                self._waiting.append(phrase)
        elif labelled and labelled[-1] is self._labelled():
            labelled[-1].notes.append(phrase)
        elif phrase.link is Link.INSTEAD or (phrase.is_in_prose and is_weighed(amount.quantity)):
            self.servings[-1].notes.append(phrase)
        else:
            plate = self._last_plate()
            main = max(plate, key=lambda s: (is_stated(s.quantity), s.carbs_g(self._pantry)))
            for serving in plate if amount.is_share else [main]:
                serving.notes.append(phrase)

    def _last_plate(self) -> list[Serving]:
        """The foods that "it" may be. A drink goes with them only if it was named last alone."""
        plate: list[Serving] = []
        for serving in reversed(self.servings):
            is_follower = serving.host and (
                serving.phrase.kind is Kind.PART or not is_stated(serving.quantity)
            )
            if (
                serving.notes
                and plate
                and any(n.kind in (Kind.ATE, Kind.LEFT) for n in serving.notes)
            ):
                break
            plate += [] if is_follower else [serving]
            if serving.phrase.link is Link.NEW and plate:
                break
        plate = plate or self.servings[-1:]
        return [serving for serving in plate if serving.role is not Role.DRINK] or plate


def _is_added(serving: Serving, last: Serving) -> bool:
    link = serving.phrase.link
    if link in (Link.WITH, Link.BRACKET):
        return True
    return link is not Link.NEW and (last.host is not None or serving.role in _ADDED)


def _has_figure(notes: Sequence[Phrase], nutrient: Nutrient) -> bool:
    return any(note.figure and note.figure.nutrient is nutrient for note in notes)


def _stems(name: str) -> set[str]:
    return {word[:6] for word in plain_words(name) if len(word) >= _SHORTEST_STEM - 1}


def _is_same_food(name: str, serving: Serving, pantry: Pantry) -> bool:
    """ "The pizza" is the pepperoni pizza, but "the chips" are not the fish and chips."""
    if _stems(name) == _stems(serving.phrase.name):
        return True
    food = pantry.food(name)
    if food is None or serving.food is None:
        return False
    is_named = bool(_stems(name) & _stems(serving.phrase.name))
    return food.name == serving.food.name or (is_named and food.group == serving.food.group)
