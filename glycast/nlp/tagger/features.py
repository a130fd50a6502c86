"""What the tagger sees of a token: a few rows of one table of vectors, which it adds up."""

import zlib
from bisect import bisect
from collections.abc import Callable, Mapping
from functools import lru_cache

from glycast.nlp.text.document import Token
from glycast.nlp.text.patterns import NUMBER, value
from glycast.nlp.text.tokens import UNGLOSSED

# The first rows are for hashed features, and one for each familiar word follows. Row 0 is none.
HASHED_ROWS = 6000
# The columns of a token's features.
WORD, FOOD_WORD = 0, 1
_NUMBER_BANDS = (1, 1.01, 4.01, 13, 40, 100, 100.01, 600)


def spelling(token: Token) -> str:
    return NUMBER if token.norm == NUMBER else token.word


def features(
    token: Token, word_rows: Mapping[str, int], is_food_word: Callable[[str], bool]
) -> tuple[int, ...]:
    word, language = spelling(token), token.doc.language
    if token.norm == NUMBER:
        shape = f"{bisect(_NUMBER_BANDS, value(token))} {value(token).is_integer()}"
    else:
        shape = f"{min(len(word), 8)}{word.isalpha()}"
    # A norm that is only the word again would give away a word that training hides.
    norm = "" if token.norm.startswith(UNGLOSSED) or token.norm == token.word else token.norm
    if not norm and len(word) < 5:
        norm = word if language == "en" or not token.norm.startswith(UNGLOSSED) else ""
    return (
        word_rows.get(word, 0),
        food_word_row(word.isalpha() and is_food_word(token.text)),
        *_rows(word, norm, shape, language),
    )


def food_word_row(is_food_word: bool) -> int:
    return 1 + is_food_word


@lru_cache(maxsize=4096)
def _rows(word: str, norm: str, shape: str, language: str) -> tuple[int, ...]:
    named = (f"n{norm}", f"p{word[:4]}", f"s{word[-3:]}", f"e{word[-2:]}", f"h{shape}", language)
    return tuple(3 + zlib.crc32(name.encode()) % (HASHED_ROWS - 3) for name in named)
