"""Which words are ordinary English, and so neither a slip for an insulin nor a rare food."""

from functools import cache

from spellchecker import SpellChecker

# In pyspellchecker's list, about the 19,000 commonest words.
_COMMON_COUNT = 1000


@cache
def _speller() -> SpellChecker:
    return SpellChecker()


def is_english(word: str) -> bool:
    return word in _speller().word_frequency.dictionary


def is_common_english(word: str) -> bool:
    return bool(_speller().word_frequency.dictionary.get(word, 0) >= _COMMON_COUNT)


def is_slip_for_english(word: str) -> bool:
    return any(map(is_common_english, _speller().edit_distance_1(word)))
