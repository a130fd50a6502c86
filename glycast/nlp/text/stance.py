"""Whether a part of a log tells what was done, or what was planned, missed or wondered about."""

from collections.abc import Iterator, Sequence
from enum import Enum, auto
from typing import NamedTuple

from glycast.nlp.text.document import Doc, Span, Token
from glycast.nlp.text.patterns import Patterns, norm_at, norms, word_set

SENTENCE_ENDS = word_set(". ? ;")
CLAUSE_BREAKS = SENTENCE_ENDS | word_set(", but so then because although though while whereas")
EATING_VERBS = word_set("had ate eaten drank having eating drinking finished enjoyed grabbed")
DOSING_VERBS = word_set("""
    took taken taking injected injecting bolused bolusing prebolused dosed gave given giving did
    done delivered administered jabbed corrected covered
""")
_DEEDS = EATING_VERBS | DOSING_VERBS
# These may stand between a cue and the verb that it governs: "should not have taken".
_AUXILIARIES = word_set("i have has had be been yet even actually really ever to of on about get")
_MOVING_ON = word_set(
    "just went so was is say mention something opted chose then instead alongside"
)


class Stance(Enum):
    DONE = auto()
    DENIED = auto()
    PLANNED = auto()
    # A question, a condition or a habit.
    SUPPOSED = auto()
    UNSURE = auto()
    SOMEONE_ELSE = auto()


class Mood(NamedTuple):
    stance: Stance
    # The position after the words that set it.
    since: int


_OTHERS = (
    "he|she|they|wife|husband|son|daughter|mum|mom|dad|mother|father|partner|friend|kid|"
    "brother|sister|child|boyfriend|girlfriend|dog|cat|everyone"
)
_THEIR_DEEDS = "had|ate|took|takes|has|drank|injected|got|needs|is|ordered"
_CUES = Patterns(
    DONE=[
        "skin|peel|coating|crust not eaten",
        "not resist|help|beat|wait|only",
        "i did",
        "forgot to log|say|add|mention|record",
    ],
    DENIED=[
        "not|never",
        "forgot|forgotten|forget|skipped|skip|skipping|missed|avoided|refused|declined|omitted",
        "should|could|would|shouldve i? have",
        "shouldve|wouldve|couldve",
        "meant|supposed to",
        "nearly|almost took|had|ate|injected|gave",
        "decided against",
        "gave up",
        "ran out of",
        "threw away|out",
    ],
    PLANNED=[
        "will|shall|might|may|must|should|wanna|need|needs|remind|gotta",
        "going|about|have|got|want|yet|ready|time|hoping|due to take|have|eat|do|give|inject|bolus",
        "going|about|want to drink|get|make|grab|dose|correct|order|cook|try",
        "plan|plans|planning|planned|intend|intending|considering|craving",
        "thinking of|about",
    ],
    SUPPOSED=[
        "if|unless|whether|usually|normally|typically|always|sometimes|would|wish",
        "should|can|could|do|shall i",
        "how much|many",
        "used to",
    ],
    UNSURE=[
        "not sure|remember|recall|know if|whether?",
        "unsure|wonder|wondering if|whether?",
        "may|might have",
        "nearly|almost forgot|missed|skipped",
    ],
    SOMEONE_ELSE=f"{_OTHERS} just|also|only? {_THEIR_DEEDS}",
)


def moods(doc: Doc) -> list[Mood]:
    """The mood of each token. It lasts until the sentence ends or a new deed is told."""
    cues = {span.start: span for span in _CUES.longest(doc)}
    found: list[Mood] = []
    for sentence in sentences(doc):
        is_question = sentence[-1].norm == "?"
        asked_from = max((t.i for t in sentence if t.norm in CLAUSE_BREAKS - {"?"}), default=0)
        mood = Mood(Stance.DONE, sentence.start)
        for token in sentence:
            if cue := cues.get(token.i):
                mood = Mood(Stance[cue.label], cue.end)
            elif token.i >= mood.since and _starts_afresh(doc, token.i, mood):
                mood = Mood(Stance.DONE, token.i)
            is_asked = is_question and token.i >= asked_from and mood.stance is Stance.DONE
            found.append(Mood(Stance.SUPPOSED, -1) if is_asked else mood)
    return found


def food_stance(token: Token, moods: Sequence[Mood]) -> Stance:
    """A food is left out only where the cue plainly governs it, since losing one undercounts."""
    stance, since = moods[token.i]
    if stance is Stance.SOMEONE_ELSE:
        # With no "I" in it, the log is a parent's about the patient.
        return stance if {"i", "me"} & set(norms(token.doc)) else Stance.DONE
    if since < 0 or stance is Stance.DONE:
        return stance
    between = token.doc[since : token.i]
    words = {word.norm for word in between if not word.claim}
    # "Not hungry, just toast", "forgot to bolus for the pizza".
    is_past_pause = stance is not Stance.PLANNED and words & {",", ")"}
    is_past_dose = stance is Stance.DENIED and any(word.claim == "DOSE" for word in between)
    is_over = is_past_pause or is_past_dose or words & _MOVING_ON or stance is Stance.UNSURE
    return Stance.DONE if is_over else stance


def _starts_afresh(doc: Doc, position: int, mood: Mood) -> bool:
    word = doc[position].norm
    if mood.stance is Stance.SOMEONE_ELSE:
        return word == "i" or (word == "me" and norm_at(doc, position - 1) in CLAUSE_BREAKS)
    if word in ("but", "so", "instead", "just", "only") and mood.stance is Stance.DENIED:
        return position > mood.since and norm_at(doc, position + 1) != "yet"
    return word in _DEEDS and not set(norms(doc[mood.since : position])) <= _AUXILIARIES


def sentences(doc: Doc) -> Iterator[Span]:
    return _split(doc, SENTENCE_ENDS)


def clauses(doc: Doc) -> Iterator[Span]:
    return _split(doc, CLAUSE_BREAKS)


def _split(doc: Doc, breaks: frozenset[str]) -> Iterator[Span]:
    start = 0
    for token in doc:
        if token.norm in breaks or token.i == len(doc) - 1:
            yield doc[start : token.i + 1]
            start = token.i + 1
