"""Doses that a log plainly denies or only plans. They give no dose and no question."""

import re

from glycast.nlp.doses.lookalikes import looks_like_glucose
from glycast.nlp.doses.mentions import DOSE, ENDS_AMOUNT, Mention
from glycast.nlp.text.document import Doc, Token
from glycast.nlp.text.patterns import NUMBER, norm_at, norms, word_set
from glycast.nlp.text.stance import DOSING_VERBS, Mood, Stance

_DETERMINERS = word_set("my the a an any usual normal another extra more")
# What may stand between a cue and the dose that it governs: "have not yet had my 5 units".
_GOVERNED = _DETERMINERS | DOSING_VERBS | word_set("take do give inject get need use yet still")
_GOVERNED |= word_set("i me myself to be have had having also morning evening night bedtime lunch")
_REPLACED = (["instead", "of"], ["rather", "than"])
_NEGATIONS = word_set("not never")
_AGAIN = DOSING_VERBS | word_set("doing it them those until till til late since now")
_TAKEN_DESPITE_A_NOT = re.compile(
    r"(n'?t|not|never) (have )?(forg[eo]t|miss|skip)"
    r"|should ?n[o']?t (have|of)|wish .*(n'?t|not|never)"
)
_TAKEN_BACK = re.compile(
    r"((, )?(but )?(i )?(not|never) (take|took|taken|inject|injected) (it|them)"
    r"|missed|skipped|forgotten|planned|due|later|left)( \.)?$"
)


def is_plainly_untaken(doc: Doc, mention: Mention, mood: Mood) -> bool:
    before = norms(doc[max(mention.start - 5, 0) : mention.start])
    lead = [word for word in before if word not in _DETERMINERS]
    is_refused = lead[-2:] in _REPLACED or lead[-1:] in (["without"], ["zero"])
    # "No 4 units" may have lost its comma.
    is_refused |= mention.units == 0 or (lead[-1:] == ["no"] and not mention.has_number)
    if not is_refused:
        is_cued = (
            _is_taken_back(doc, mention)
            if mood.stance is Stance.DONE
            else _governs(doc, mention, mood)
        )
        if not is_cued or _is_spoken_of_again(doc, mention):
            return False
    return not (mention.units and any(map(_may_be_units, doc)))


def _governs(doc: Doc, mention: Mention, mood: Mood) -> bool:
    """In "will eat pizza, 4 units" the plan may be the pizza's alone."""
    is_direct = mood.since >= 0 and set(norms(doc[mood.since : mention.start])) <= _GOVERNED
    is_clear = mood.stance not in (Stance.SOMEONE_ELSE, Stance.UNSURE)
    cue = doc[max(mood.since - 4, 0) : max(mood.since + 1, 0)].text.lower()
    return is_direct and is_clear and not _TAKEN_DESPITE_A_NOT.search(cue)


def _may_be_units(token: Token) -> bool:
    """A number that counts nothing: "didn't take 6 units, only 4"."""
    is_free = token.norm == NUMBER and not token.claim and not looks_like_glucose(token)
    return is_free and norm_at(token.doc, token.i + 1) in ENDS_AMOUNT


def _is_taken_back(doc: Doc, mention: Mention) -> bool:
    """ "Drew up 7 units but never injected it"."""
    after = " ".join(norms(doc[mention.end : mention.end + 7]))
    return bool(_TAKEN_BACK.match(after)) and DOSING_VERBS.isdisjoint(
        norms(doc[: mention.start + 1])
    )


def _is_spoken_of_again(doc: Doc, mention: Mention) -> bool:
    """Then it may have been taken after all: "forgot my 6 units, doing it now", "not until 11"."""
    for token in doc[mention.start + 1 :]:
        if token.claim == DOSE and token.i >= mention.end:
            return False
        following = doc[max(token.i, mention.end) : token.i + 3]
        is_of_another = any(later.claim == DOSE for later in following)
        is_denied = not _NEGATIONS.isdisjoint(norms(doc[max(token.i - 2, mention.end) : token.i]))
        if token.norm in _AGAIN and not (is_of_another or is_denied):
            return True
    return False
