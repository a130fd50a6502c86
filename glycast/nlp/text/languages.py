"""Which language a log is in. People mix them, so the patient's own is only the likeliest."""

from collections.abc import Callable, Sequence
from functools import cache

from glycast.nlp.lang import LANGUAGES, folded, glossary, rows
from glycast.nlp.tagger.network import tagger
from glycast.nlp.text.document import Token

# What the patient's own language is worth, in words.
_HEAD_START = 0.9


def language_of(
    tokens: Sequence[Token], preferred: str, is_food_word: Callable[[str, str], bool]
) -> str:
    """It may be one that is not in `LANGUAGES`. `is_food_word` takes a word and a language."""
    words = [token.word for token in tokens if token.word.isalpha()]
    own = preferred if preferred in LANGUAGES else "en"
    scores = {
        language: _HEAD_START * (language == own) + sum(_is_word_of(w, language) for w in words)
        for language in LANGUAGES
    }
    # Only one language's foods are asked for, as each takes a moment to load.
    best = max(scores, key=scores.__getitem__)
    if best != own:
        scores[own] += sum(not _is_word_of(w, own) and is_food_word(w, own) for w in words) / 2
        best = max(scores, key=scores.__getitem__)
    strange = [word for word in words if not _is_word_of(word, best)]
    for language, marks in _other_languages().items():
        found = [word for word in marks.intersection(words) if (word,) not in glossary(best)]
        count = len(found) + (language == preferred)
        if count > 1 and 2 * len({*strange, *found}) >= len(set(words)):
            return language
    is_other_script = 2 * sum(not word.isascii() for word in strange) > len(words)
    if is_other_script or (preferred != own and len(strange) > 2 and 2 * len(strange) > len(words)):
        return preferred if preferred != own else ""
    return best


def _is_word_of(word: str, language: str) -> bool:
    return tagger().is_word_of(word, language) or (word,) in glossary(language)


@cache
def _other_languages() -> dict[str, frozenset[str]]:
    return {
        row["language"]: frozenset(map(folded, row["words"].split())) for row in rows("others.csv")
    }
