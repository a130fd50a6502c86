"""Cutting typed or transcribed text into tokens ("2toast+PB" is four), each with its sense."""

import re
import unicodedata
from collections.abc import Callable
from dataclasses import replace
from functools import cache
from itertools import pairwise

from glycast.nlp.lang import folded, glossary
from glycast.nlp.text.document import Doc, Token, joined
from glycast.nlp.text.numbers import merge_numbers
from glycast.nlp.text.patterns import NUMBER

# It marks the norm of a word that its glossary lacks, so that it cannot pass for an English one.
UNGLOSSED = "?"
_TOKEN = re.compile(
    r"""
      \d{1,2}:\d\d(?!\d) | \b\d(?:st|nd|rd|th)\b | \d+/\d+(?:rds?\b|ths?\b)? | \d+(?:[.,]\d+)?%
    | [1-9]\d{0,2}(?:,\d{3})+(?!\d) | \d+[.,]\d+ | (?<!\.)\.\d+ | \d+
    | [ap]\.m\b\.? | w/o\b | w/ | \b(?:dr|oz|fl|approx|ca|aprox|stk|i\.e)\.(?!\d)
    | \b(?:[cjlmnst]|d|qu)'(?=[aeiouyhàâéèêîôœ])
    | [^\W\d_]+(?:'[^\W\d_]+)* | \S | \n
    """,
    re.VERBOSE | re.IGNORECASE,
)
_CAMEL_HUMP = re.compile(r"(?<=[\w'][a-z])(?<!Mc)(?=[A-Z])|(?<=[A-Z]{2})(?=[A-Z][a-z]{3})")
_VULGAR_FRACTION = re.compile("[\u00bc-\u00be\u2150-\u215e]")
_PLAIN_MARKS = str.maketrans(
    "\u2018\u2019`\u2013\u2014\u2212\u2044\u00b7\u066b\u00d7", "'''---/..x"
)
_SENTENCE_ENDS = ("\n", "!")


def split(text: str, is_known: Callable[[str], bool]) -> list[Token]:
    """Words that run together, as in "MincePie", are parted unless the whole `is_known`."""
    text = _VULGAR_FRACTION.sub(r" \g<0>", text)
    text = unicodedata.normalize("NFKC", re.sub("[\u00b2\u00b3\u00b9]", "^", text))
    text = "".join(
        c for c in text.translate(_PLAIN_MARKS) if unicodedata.category(c) not in ("Cf", "Cs")
    )
    tokens = []
    for found in _TOKEN.finditer(text):
        parts, offset = _CAMEL_HUMP.split(found[0]), found.start()
        for part in [found[0]] if len(parts) > 1 and is_known(found[0].lower()) else parts:
            end = offset + len(part)
            word = "." if part in _SENTENCE_ENDS else folded(part).rstrip(".") or part
            tokens.append(Token(part, offset, text[end : end + 1].isspace(), word, word))
            offset = end
    return tokens


def document(tokens: list[Token], language: str) -> Doc:
    """The tokens as the language's glossary reads them, with each number merged into one."""
    doc = Doc(_glossed(tokens, language), language)
    merge_numbers(doc)
    for before, token in pairwise(doc):
        if before.norm == NUMBER and (norms := glossary(language).get(("#", token.word))):
            token.norm = norms[0]
    return doc


@cache
def _longest_entries(language: str) -> dict[str, int]:
    return {words[0]: len(words) for words in sorted(glossary(language), key=len)}


def _glossed(tokens: list[Token], language: str) -> list[Token]:
    entries, longest = glossary(language), _longest_entries(language)
    words = [token.word for token in tokens]
    glossed: list[Token] = []
    start = 0
    while start < len(tokens):
        lengths = range(min(longest.get(words[start], 0), len(words) - start), 0, -1)
        end = start + next((n for n in lengths if tuple(words[start : start + n]) in entries), 1)
        run = tokens[start:end]
        norms = entries.get(tuple(words[start:end])) or (_own_norm(run[0], language),)
        if len(norms) == len(run):
            glossed += (replace(token, norm=norm) for token, norm in zip(run, norms, strict=True))
        else:
            # The words go with the last norm, so that the others are tokens with no text.
            whole = joined(run, norms[-1])
            glossed += (Token("", whole.offset, False, "", norm) for norm in norms[:-1])
            glossed.append(whole)
        start = end
    return glossed


def _own_norm(token: Token, language: str) -> str:
    if token.word == NUMBER:
        return "no."
    return UNGLOSSED + token.word if language != "en" and token.word.isalpha() else token.word
