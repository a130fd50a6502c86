"""The words of one food, as the terms that names are matched against."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from glycast.nlp.foods.lexicon import Lexicon
from glycast.nlp.foods.locale import Locale
from glycast.nlp.foods.terms import plain_words
from glycast.nlp.foods.vocabulary import Sense, vocabulary

# No food's name is longer, and the work of matching grows with each word.
_MOST_WORDS = 24
_WORD = re.compile(r"[^\s,;()]+")
# As it is typed on a keyboard without one: "Broetchen".
_UMLAUT = re.compile("(?<=[aou])e")
_DRY, _COOKED = "dry", "cooked"
_INFLECTED_QUALITY = 0.95
MISTYPED_QUALITY = 0.7
_SHORTEST_PART = 3
# A shorter word of another language is too likely to be an ordinary one here: French "pain".
SHORTEST_BORROWED = 7
# What German sets between the parts of a compound: "Schweinebraten", "Kirschenkuchen".
_COMPOUND_JOINTS = ("s", "n", "en", "e", "er")


@dataclass(frozen=True, slots=True)
class Said:
    """One term of a log."""

    text: str
    # The known terms that it may be, each with how well it fits, up to 1. Empty if unknown.
    readings: dict[str, float]
    sense: Sense | None
    # As the patient wrote them.
    words: tuple[str, ...]
    # It follows "with" or "and".
    is_joined: bool = False


@dataclass(frozen=True, slots=True)
class Query:
    said: tuple[Said, ...]
    denied: frozenset[str]
    # The term that says what the food is: "milk" in "chocolate milk".
    head: Said | None
    locale: Locale
    # Chains named elsewhere in the log.
    makers: frozenset[str] = frozenset()

    @property
    def is_joined(self) -> bool:
        return any(said.is_joined for said in self.said)


def read_query(text: str, locale: Locale, lexicons: Sequence[Lexicon], context: str = "") -> Query:
    words = vocabulary(locale.language)
    written, plain, qualities = [], [], []
    for word in _WORD.findall(text)[:_MOST_WORDS]:
        for part in plain_words(word):
            known, quality = known_words(part, locale, lexicons)
            written += [word] * len(known)
            plain += known
            qualities += [quality] * len(known)
    said: list[Said] = []
    denied: set[str] = set()
    is_joined = is_denied = False
    last_denied: Sense | None = Sense.DENIAL
    for term, start, end in words.located_terms(plain):
        sense = words.senses.get(term)
        if is_denied and _denial_is_over(last_denied, sense, said):
            is_denied = is_joined = False
        last_denied = sense if is_denied else Sense.DENIAL
        if sense in (Sense.JOIN, Sense.DENIAL):
            is_joined, is_denied = bool(said), sense is Sense.DENIAL
        elif is_denied and sense is not Sense.LINK:
            denied.add(term)
        elif sense is not Sense.LINK and all(term != earlier.text for earlier in said):
            quality = min(qualities[start:end])
            readings = {t: quality * fit for t, fit in _readings(term, sense, lexicons).items()}
            spelling = tuple(dict.fromkeys(written[start:end]))
            said.append(Said(term, readings, sense, spelling, is_joined))
    said = _without_earlier_state(said)
    query = Query(tuple(said), frozenset(denied), None, locale, words.makers_in(context))
    return replace(query, head=_head(said, locale))


def _denial_is_over(last: Sense | None, sense: Sense | None, said: list[Said]) -> bool:
    """A name goes on after "no added fat", and starts after "other than chocolate"."""
    if last is Sense.USUAL:
        return sense not in (Sense.USUAL, Sense.LINK)
    return last is None and sense is not Sense.LINK and all(earlier.sense for earlier in said)


def _without_earlier_state(said: list[Said]) -> list[Said]:
    """ "Cooked dried beans" are cooked, while "dry pasta, cooked" was weighed dry."""
    terms = [each.text for each in said]
    is_cooked = _DRY in terms and _COOKED in terms[: terms.index(_DRY)]
    return [each for each in said if not (is_cooked and each.text == _DRY)]


def _head(said: list[Said], locale: Locale) -> Said | None:
    known = [term for term in said if term.readings and not term.text.isdigit()]
    nouns = [term for term in known if term.sense is None]
    heads = [term for term in nouns if not term.is_joined] or nouns or known
    return heads[-1 if locale.puts_head_last else 0] if heads else None


def _readings(term: str, sense: Sense | None, lexicons: Sequence[Lexicon]) -> dict[str, float]:
    own = lexicons[0]
    readings = {}
    # English plurals are gone already, and its other endings make other words: "cracker".
    if sense is None and own.language != "en":
        readings = {t: _INFLECTED_QUALITY * fit for t, fit in own.inflections(term).items()}
    if any(term in lexicon for lexicon in lexicons):
        readings[term] = 1
    return readings


def known_words(word: str, locale: Locale, lexicons: Sequence[Lexicon]) -> tuple[list[str], float]:
    """The word, or the known ones that it runs together or mistypes, and how sure that is."""
    if _is_known(word, locale, lexicons):
        return [word], 1
    if _is_known(plain := _UMLAUT.sub("", word), locale, lexicons) and locale.language == "de":
        return [plain], 1
    if parts := next(_splits(word, locale, lexicons[0]), None):
        return parts, _INFLECTED_QUALITY
    near = lexicons if len(word) >= SHORTEST_BORROWED else lexicons[:1]
    respelled = next(filter(None, (lexicon.respelled(word) for lexicon in near)), None)
    return ([respelled], MISTYPED_QUALITY) if respelled else ([word], 1)


def _is_known(word: str, locale: Locale, lexicons: Sequence[Lexicon]) -> bool:
    words = vocabulary(locale.language)
    sense = words.senses.get(word)
    return bool(sense or word in words.words or _readings(word, sense, lexicons))


def _splits(word: str, locale: Locale, own: Lexicon, most_parts: int = 3) -> Iterator[list[str]]:
    """Longest last part first, since that part is the head."""
    words = vocabulary(locale.language)

    def is_word(part: str) -> bool:
        is_plain = len(part) > _SHORTEST_PART and (part in words.senses or part in words.words)
        return part in own.book_terms or is_plain

    is_compounding = locale.language == "de"
    for cut in range(_SHORTEST_PART, len(word) - _SHORTEST_PART + 1):
        first, last = word[:cut], word[cut:]
        if not (is_word(last) or (is_compounding and len(last) > 4 and own.inflections(last))):
            continue
        stems = [first]
        if is_compounding:
            stems += (first.removesuffix(joint) for joint in _COMPOUND_JOINTS)
            stems.append(f"{first}e")
        if stem := next(filter(is_word, stems), None):
            yield [stem, last]
        elif is_compounding and most_parts > 2:
            for parts in _splits(first, locale, own, most_parts - 1):
                yield [*parts, last]
