"""What makes a hearing unsafe to pass on as it stands."""

import re
from collections import defaultdict
from itertools import pairwise

from glycast.nlp.lang import say
from glycast.nlp.speech.decoding import Hearing, Token
from glycast.nlp.speech.library import EnglishNumberNormalizer

# Another number is offered when it is at least this likely, relative to the one heard.
_RIVAL_ODDS = 0.2
_with_digits = EnglishNumberNormalizer()


def repeats_itself(text: str) -> bool:
    """Whisper's commonest invention is a phrase said again, which would double a dose."""
    words = _words(text)
    pairs = list(pairwise(words))
    triples = list(pairwise(pairs))
    # Two words recur in any sentence, so they count only at its start or with a number in front.
    telling = [pair for pair in pairs if pair == pairs[0] or pair[0].isdigit()]
    return any(len(set(phrases)) < len(phrases) for phrases in (telling, triples))


def with_rival_numbers(hearing: Hearing) -> str:
    """The text, with a close call such as 15 against 50 written "15 or 50", to be asked about."""
    texts = [token.text for token in hearing.tokens]
    either = say("or", hearing.language)
    marked = [
        token.text + _rival(token, "".join(texts[:index]), "".join(texts[index + 1 :]), either)
        for index, token in enumerate(hearing.tokens)
    ]
    # A letter may be spread over two tokens, so the rivals are put into the whole text.
    done, text = "", hearing.text
    for token, with_rivals in zip(texts, marked, strict=True):
        if token.strip() in text and token.strip():
            before, _, text = text.partition(token.strip())
            done += before + with_rivals.strip()
    return done + text


def _rival(token: Token, before: str, after: str, either: str) -> str:
    heard = _number(token.text)
    if heard is None or not _stands_alone(token.text, before, after):
        return ""
    chances: defaultdict[str, float] = defaultdict(float)
    for text, probability in token.candidates.items():
        # A rival in words may be only a beginning, as "four" is of "fourteen".
        if (number := _number(text)) and (number == heard or text.strip().isdigit()):
            chances[number] += probability
    threshold = _RIVAL_ODDS * chances.pop(heard)
    return "".join(f" {either} {rival}" for rival, odds in chances.items() if odds >= threshold)


def _stands_alone(text: str, before: str, after: str) -> bool:
    """False for a part of "2.5", "Fourteen" or "twenty two"."""
    if not text.startswith(" ") or re.match(r"\w|[^\w\s]\w", after):
        return False
    neighbours = before.split()[-1:] + after.split()[:1]
    return not any(_number(word) or word == "point" for word in neighbours)


def _number(word: str) -> str | None:
    digits = "".join(_words(word))
    return digits if digits.isdigit() else None


def _words(text: str) -> list[str]:
    plain = _with_digits(" ".join(re.findall(r"\w+", text.lower())))
    return ["1" if word == "one" else word for word in plain.split()]
