"""The foods that a log is matched against: the book's, and USDA's if there is a copy."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cached_property, lru_cache
from typing import NamedTuple

from glycast.nlp.foods import ranker
from glycast.nlp.foods.book import (
    Book,
    capitalized,
    entries,
    food_name,
    linked_names,
    names_of,
    written_names,
)
from glycast.nlp.foods.food import Food, Role
from glycast.nlp.foods.lexicon import Lexicon
from glycast.nlp.foods.locale import LANGUAGES, USDA_LOCALE, Locale
from glycast.nlp.foods.names import Name, Origin
from glycast.nlp.foods.plates import (
    CHAIN_FRIES,
    MEAL,
    WITH_FRIES,
    is_meal_at_chain,
    plated,
    with_fries,
)
from glycast.nlp.foods.precedence import (
    is_far_fetched,
    is_in_book_as,
    precedence,
    precedences,
    says_more,
)
from glycast.nlp.foods.query import (
    MISTYPED_QUALITY,
    SHORTEST_BORROWED,
    Query,
    Said,
    known_words,
    read_query,
)
from glycast.nlp.foods.terms import plain_words
from glycast.nlp.foods.titles import everyday_title
from glycast.nlp.foods.vocabulary import GRAMMAR, Sense, vocabulary

_NEAREST_NAMES = 30
_LONGEST_NAME = 7
# A food named beside another is passed over if a serving of it has fewer carbs than this.
_NEGLIGIBLE_CARBS_G = 5
_WORD_FOR_WORD_CONFIDENCE = 0.95
_TWINS = ("dry", "diet")
_MOST_COMPLETIONS = 8


class Candidate(NamedTuple):
    food: Food
    # The chance that the food meant has about this one's carbs.
    confidence: float
    # The words, as they were given, that it does not explain and that could change the carbs.
    unmatched: tuple[str, ...]
    # The words that name foods and are not in its name, whether they could change the carbs or not.
    unnamed: tuple[str, ...] = ()
    # Its name has a noun that was not said, as "Pie, apple" has for "apple".
    says_more: bool = False


class FoodTable:
    def __init__(self, name: str, usda: Sequence[Food]) -> None:
        self.name = name
        self._usda = {food.name: food for food in usda}
        self._lexicons: dict[str, Lexicon] = {}
        self._books: dict[tuple[str, ...], Book] = {}
        self._candidates = lru_cache(maxsize=2048)(self._ranked_candidates)

    def candidates(
        self,
        text: str,
        locale: Locale,
        *,
        context: str = "",
        limit: int = 5,
    ) -> list[Candidate]:
        """What the words of one food may mean, best first. Empty if no word names a food.

        `context` is the rest of the log, which may name the chain that the food came from.
        """
        makers = vocabulary(_known(locale).language).makers_in(context)
        return list(self._candidates(text, _known(locale), " ".join(sorted(makers)), limit))

    def name_spans(self, words: Sequence[str], locale: Locale) -> list[tuple[int, int]]:
        """Each run of words that is a food's whole name, such as "fish and chips" or "7 up"."""
        locale = _known(locale)
        lexicons, known = self._lexicons_for(locale), vocabulary(locale.language)
        plain = [plain_words(word) for word in words]
        is_edge = [bool(p) and known.senses.get(p[-1]) not in GRAMMAR for p in plain]
        is_known = [bool(p) and self.has_word(w, locale) for w, p in zip(words, plain, strict=True)]
        spans = []
        for start in range(len(words)):
            for end in range(start + 1, min(start + _LONGEST_NAME, len(words)) + 1):
                if not (is_edge[start] and is_known[end - 1]):
                    break
                text = " ".join(words[start:end])
                if is_edge[end - 1] and self._is_name(text, locale, lexicons):
                    spans.append((start, end))
        return spans

    def has_word(self, word: str, locale: Locale) -> bool:
        """Whether it is in any food's name, or says something of a food."""
        locale = _known(locale)
        query = read_query(word, locale, self._lexicons_for(locale))
        return bool(plain_words(word)) and all(
            said.sense
            or said.text in vocabulary(locale.language).words
            or max(said.readings.values(), default=0) > MISTYPED_QUALITY
            for said in query.said
        )

    def names(self, language: str) -> Iterator[str]:
        """Every name that the book has in a language."""
        for entry in entries().values():
            yield from (name.text for name in written_names(entry, language))

    def named(self, name: str, locale: Locale = USDA_LOCALE) -> Food | None:
        """By the name that drafts and searches give it, or by any whole name in the book."""
        locale = _known(locale)
        if name in self._keys:
            return self._shown_entry(self._keys[name], locale)
        if (main := name.removesuffix(WITH_FRIES)) != name and (food := self.named(main, locale)):
            return with_fries(food, self._shown_entry(CHAIN_FRIES, locale))
        if name in self._usda:
            return self._from_usda(self._usda[name], locale)
        said = vocabulary(locale.language).content_terms(name)
        lexicons = self._lexicons_for(locale)
        if any(terms in lexicon.whole for lexicon in lexicons for terms in (said, said[::-1])):
            return next((found.food for found in self.candidates(name, locale, limit=1)), None)
        return None

    def search(self, text: str, limit: int, locale: Locale = USDA_LOCALE) -> list[Food]:
        """The best foods for what has been typed so far; the last word may be unfinished."""
        locale = _known(locale)
        *finished, last = plain_words(text) or [""]
        lexicons = self._lexicons_for(locale)
        wording = vocabulary(locale.language).wording

        def is_whole(typed: str) -> bool:
            return any(lexicon.has_whole(*wording(typed)) for lexicon in lexicons)

        endings = [word for lexicon in lexicons for word in lexicon.completions(last)]
        is_finished = any(last in lexicon.book_terms for lexicon in lexicons)
        endings = [last] if is_finished else [*endings, last]
        texts = [" ".join([*finished, ending]) for ending in dict.fromkeys(endings)]
        ranked = [
            (len(candidate.unmatched), rank + order / 2, candidate.food)
            for order, typed in enumerate(
                sorted(texts, key=lambda typed: not is_whole(typed))[:_MOST_COMPLETIONS]
            )
            for rank, candidate in enumerate(self.candidates(typed, locale, limit=limit))
        ]
        best = {food.name: food for *_, food in sorted(ranked, key=lambda found: found[:2])}
        return list(best.values())[:limit]

    def near(self, text: str, locale: Locale, context: str = "") -> tuple[Query, list[Name]]:
        """The names worth ranking."""
        lexicons = self._lexicons_for(locale)
        query = read_query(text, locale, lexicons, context)
        strange = [word for word in plain_words(text) if len(word) >= SHORTEST_BORROWED]
        if strange := [
            w
            for w in strange
            if known_words(w, locale, lexicons) != ([w], 1) or not self.has_word(w, locale)
        ]:
            others = (self.lexicon(other) for other in LANGUAGES)
            lexicons += [o for o in others if o not in lexicons and any(w in o for w in strange)]
            query = read_query(text, locale, lexicons, context)
        wanted = [
            (said.readings, 1.3 if said is query.head else 0.45 if said.sense else 1.0)
            for said in query.said
        ]
        wanted += (({maker: 1.0}, 0.45) for maker in query.makers)
        names = [name for lexicon in lexicons for name in lexicon.nearest(wanted, _NEAREST_NAMES)]
        # A description alone names no food, unless it is all of a name: "mash", "flat white".
        nouns = {term for said in query.said if said.sense is None for term in said.readings}
        terms = {term for said in query.said for term in said.readings}
        return query, [
            name
            for name in names
            if not nouns.isdisjoint(name.terms)
            or (name.origin is Origin.BOOK and terms.issuperset(name.terms))
        ]

    def food_of(self, name: Name, locale: Locale) -> Food:
        if name.origin is Origin.BOOK:
            return self.book(locale).food(name.food)
        return self._usda[name.food]

    def rows(self, query: Query, names: Sequence[Name]) -> list[list[float]]:
        foods = [self.food_of(name, query.locale) for name in names]
        return ranker.features(query, names, foods, self._lexicons_for(query.locale))

    def lexicon(self, language: str) -> Lexicon:
        if language not in self._lexicons:
            self._lexicons[language] = Lexicon(language, self._usda if language == "en" else {})
        return self._lexicons[language]

    def _ranked_candidates(
        self, text: str, locale: Locale, context: str, limit: int
    ) -> tuple[Candidate, ...]:
        query, names = self.near(text, locale, context)
        names = [name for name in names if not is_far_fetched(name, query)]
        if not names:
            return ()
        fits = ranker.fits(self.rows(query, names))
        places = precedences(names, [self.food_of(name, locale) for name in names], query)
        order = sorted(range(len(names)), key=lambda i: (places[i], -fits[i].score))
        ranked = [(fits[i], names[i]) for i in order]
        in_book = [self.food_of(n, locale) for _, n in ranked if is_in_book_as(n, query)]
        twins = [self.lexicon("en").first_name(key) for key in _twins(ranked[0][1], names, query)]
        if twins:
            ranked[1:1] = zip(ranker.fits(self.rows(query, twins)), twins, strict=True)
        found: dict[str, Candidate] = {}
        analyses = set()
        for fit, name in ranked:
            food = plated(self._shown(name, locale), in_book)
            if is_meal_at_chain(food, name, query):
                food = with_fries(food, self._shown_entry(CHAIN_FRIES, locale))
            # The book's "White bread" and USDA's "Bread, white" are one choice.
            if food.name not in found and (food.per_100_g not in analyses or not food.portions):
                analyses.add(food.per_100_g)
                is_said = not found and not precedence(name, query).is_reworded
                confidence = max(fit.confidence, _WORD_FOR_WORD_CONFIDENCE * is_said)
                found[food.name] = self._candidate(query, name, food, confidence)
            if len(found) == limit:
                break
        return tuple(found.values())

    def _candidate(self, query: Query, name: Name, food: Food, confidence: float) -> Candidate:
        explained = name.related.union(name.terms, () if query.is_joined else food.group.called)
        left = [said for said in query.said if explained.isdisjoint(said.readings)]
        unmatched = (word for s in left if self._matters(s, query, food) for word in s.words)
        unnamed = (word for s in left if s.readings and s.sense is None for word in s.words)
        return Candidate(
            food,
            confidence,
            tuple(dict.fromkeys(unmatched)),
            tuple(unnamed),
            says_more(name, query),
        )

    def _matters(self, said: Said, query: Query, food: Food) -> bool:
        """Whether a term that the food's name lacks could change the carbs."""
        if said.sense is Sense.MARKED:
            matters = vocabulary(query.locale.language).matters(said.text, food.group.name)
            return matters and food.per_100_g.carbs_g > 2.5
        if said.text == MEAL:
            return food.is_fixed and food.group.name == "sausage"
        if said.sense or said.text.isdigit():
            return False
        other = self._food_of_term(said, query.locale)
        if other is None:
            return True
        if food.share_of(other):
            return False
        is_lean = other.serving_g * other.carbs_per_100_g(query.locale) < 100 * _NEGLIGIBLE_CARBS_G
        if food.is_made_up and is_lean:
            return False
        if said.is_joined or said is query.head:
            return True
        is_flavour = other.group.role not in (Role.BREAD, Role.STARCH, Role.SANDWICH, Role.DISH)
        return not (is_lean or (is_flavour and food.group.comes_in_flavours))

    def _food_of_term(self, said: Said, locale: Locale) -> Food | None:
        names = [
            lexicon.name(position)
            for lexicon in self._lexicons_for(locale)
            for term in sorted(said.readings, key=lambda term: -said.readings[term])
            for position in lexicon.whole.get((term,), ())
        ]
        local = [name for name in names if name.region in locale.regions]
        usable = local or [name for name in names if name.region is None]
        return self.food_of(usable[0], locale) if usable else None

    def _is_name(self, text: str, locale: Locale, lexicons: list[Lexicon]) -> bool:
        written, is_joined = vocabulary(locale.language).wording(text)
        if any(lexicon.has_whole(written, is_joined) for lexicon in lexicons):
            return True
        query = read_query(text, locale, lexicons)
        if query.denied or not query.said or len(query.said) > 3:
            return False
        if len(written) == 1 < len(query.said):
            # A compound names a food if its head does.
            return bool(query.head and self._food_of_term(query.head, locale))
        spellings: list[tuple[str, ...]] = [()]
        for said in query.said:
            spellings = [(*before, term) for before in spellings for term in said.readings]
        return any(lexicons[0].has_whole(terms, is_joined) for terms in spellings)

    def _lexicons_for(self, locale: Locale) -> list[Lexicon]:
        return [self.lexicon(language) for language in dict.fromkeys([locale.language, "en"])]

    def book(self, locale: Locale) -> Book:
        if locale.regions not in self._books:
            self._books[locale.regions] = Book(self._usda, locale)
        return self._books[locale.regions]

    @cached_property
    def _keys(self) -> dict[str, str]:
        """With no copy of USDA's table, its names stand for the entries that are linked to them."""
        lacking = {name: key for name, key in linked_names().items() if name not in self._usda}
        return lacking | {food_name(key): key for key in entries()}

    def _shown(self, name: Name, locale: Locale) -> Food:
        if name.origin is not Origin.BOOK:
            return self._from_usda(self._usda[name.food], locale, name)
        return self._titled(self.food_of(name, locale), name.food, locale, name)

    def _shown_entry(self, key: str, locale: Locale) -> Food:
        return self._titled(self.book(locale).food(key), key, locale)

    def _titled(self, food: Food, key: str, locale: Locale, said: Name | None = None) -> Food:
        """A line may list several foods with like carbs, so the one that was said is shown."""
        own = [*names_of(entries()[key], locale.language)] or [*names_of(entries()[key], "en")]
        usable = [name for name in own if name.region in (None, *locale.regions)] or own
        first = usable[0]
        is_other = said is not None and not set(said.terms) <= set(first.terms)
        is_other = is_other and not (said and said.is_first and "+" in key)
        return replace(
            food, everyday_name=capitalized(said.text if said and is_other else first.text)
        )

    def _from_usda(self, food: Food, locale: Locale, said: Name | None = None) -> Food:
        is_brand = said is not None and said.origin is Origin.USDA_BRAND
        title = said.text if said and is_brand else everyday_title(food.name)
        return replace(food, everyday_name=title, is_fixed=is_brand or "(" in food.name)


def _known(locale: Locale) -> Locale:
    return locale if locale.language in LANGUAGES else locale._replace(language="en")


def _twins(best: Name, names: Sequence[Name], query: Query) -> list[str]:
    """The same food dry or cooked, and with or without sugar: the likeliest large mistakes."""
    same = (n for n in names if n.origin is Origin.BOOK and not precedence(n, query).is_partial)
    key = best.food if best.origin is Origin.BOOK else next(same, best).food
    plain, _, variant = key.partition(" +")
    twins = [plain] if variant in _TWINS else [f"{key} +{term}" for term in _TWINS]
    return [twin for twin in twins if twin in entries()]
