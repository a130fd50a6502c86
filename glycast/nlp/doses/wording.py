"""Cutting a log into harmless phrases. A dose is stated only if no word is left over."""

import re
from collections.abc import Iterable, Sequence

from glycast.nlp.doses.outline import Word
from glycast.nlp.doses.phrasebook import DEED, DOSE, HARMLESS, HARMLESS_ONCE_DONE


def _compiled(phrases: Iterable[str]) -> list[re.Pattern[str]]:
    """Each word of a phrase matches a whole word, with the space after it."""
    # Repeats are bounded, so that a long run of one word takes no more than linear time.
    apart = (phrase.replace("*", "{0,5}") for row in phrases for phrase in row.split(" | "))
    by_word = (re.sub(r"[A-Za-z]+", r"(?:\g<0>\\x20)", phrase) for phrase in apart)
    return [re.compile(phrase, re.VERBOSE) for phrase in by_word]


_PLAIN, _WIDER = _compiled(HARMLESS), _compiled(HARMLESS + HARMLESS_ONCE_DONE)
_DEEDS, _DOSES = _compiled([rf"(?<![^\040]){DEED}", DOSE])


def is_told_as_done(words: Sequence[Word]) -> bool:
    """Whether a verb in the past goes with every dose, and there is one."""
    rest, deeds = _DEEDS.subn("", _text(words))
    return deeds > 0 and not _DOSES.search(rest)


def left_over(words: Sequence[Word]) -> list[Word]:
    """The words that no harmless phrase takes in."""
    text, phrases = _text(words), _WIDER if is_told_as_done(words) else _PLAIN
    left, start, reached = [], 0, {0}
    for word in words:
        after = start + len(word.sign) + 1
        if start in reached:
            reached.update(found.end() for p in phrases if (found := p.match(text, start)))
        if max(reached) < after:
            left.append(word)
            reached.add(after)
        start = after
    return left


def _text(words: Sequence[Word]) -> str:
    return "".join(f"{sign} " for sign, _ in words)
