"""The tagger's word on whether a food was eaten, checked against the plainest cues."""

from collections.abc import Sequence
from dataclasses import replace

from glycast.nlp.parsed import Phrase
from glycast.nlp.tagger.tags import Kind
from glycast.nlp.text.document import Doc
from glycast.nlp.text.patterns import norms, word_set
from glycast.nlp.text.stance import EATING_VERBS, Mood, Stance, food_stance

_CHILDREN = word_set("he she son daughter child")
_SHOPPING = word_set("bought packed")
_NEARBY = 4


def checked(phrase: Phrase, doc: Doc, moods: Sequence[Mood]) -> Phrase:
    """Where the two disagree the patient is asked. Where the tagger wavers, a cue settles it."""
    if phrase.kind not in (Kind.EAT, Kind.PART, Kind.SKIP, Kind.FIGURE):
        return phrase
    words, before = set(norms(doc)), norms(doc[max(phrase.start - _NEARBY, 0) : phrase.start])
    is_done = food_stance(doc[phrase.start], moods) is Stance.DONE
    is_only_bought = bool(_SHOPPING & set(before)) and not EATING_VERBS & words
    is_only_bought &= not any(token.tag.kind in (Kind.ATE, Kind.LEFT) for token in doc)
    if phrase.kind is Kind.SKIP:
        stance, since = moods[phrase.start]
        # With no "I" in it, a log about a child is a parent's about the patient.
        subject = set(norms(doc[max(since - _NEARBY, 0) : max(since, 0)]))
        if stance is Stance.SOMEONE_ELSE and is_done and subject & _CHILDREN:
            is_theirs = not any(token.tag.kind is Kind.EAT for token in doc)
            return replace(phrase, kind=Kind.EAT, is_doubtful=False) if is_theirs else phrase
        if not is_done or is_only_bought:
            return replace(phrase, is_doubtful=False)
        # A whole sentence would say so in words that the cues know.
        if phrase.is_doubtful and phrase.is_in_prose:
            return replace(phrase, kind=Kind.EAT)
        is_told = "i" in before and before[-1] in ("had", "ate", "drank")
        return replace(phrase, is_doubtful=phrase.is_doubtful or is_told)
    if is_done and not is_only_bought:
        return phrase
    if phrase.is_doubtful and phrase.kind is not Kind.FIGURE:
        return replace(phrase, kind=Kind.SKIP, is_doubtful=False)
    return replace(phrase, is_doubtful=True)
