"""Doses that a log plainly denies or only plans. They give no dose and no question."""

from spacy.tokens import Doc

from glycast.nlp.doses.mentions import DOSE, Mention
from glycast.nlp.foods.terms import word_set
from glycast.nlp.text.patterns import Patterns, norm_at, norms
from glycast.nlp.text.stance import DOSING_VERBS, Mood, Stance

_DETERMINERS = word_set("my the a an any usual normal another extra more")
# What may stand between a cue and the dose that it governs: "have not yet had my 5 units".
_GOVERNED = _DETERMINERS | DOSING_VERBS | word_set("take do give inject get need use yet still")
_GOVERNED |= word_set("i me myself to be have had having also morning evening night bedtime lunch")
_REPLACED = (["instead", "of"], ["rather", "than"])
_NEGATIONS = word_set("not never")
_AGAIN = DOSING_VERBS | word_set("doing it them those until till til late since now")
_TAKEN_BACK = Patterns(
    denied=",? but? i? not|never take|took|taken|inject|injected it|them",
    left="missed|skipped|forgotten|planned|due|later|left",
)


def is_plainly_untaken(doc: Doc, mention: Mention, mood: Mood) -> bool:
    lead = [word for word in norms(doc[: mention.start]) if word not in _DETERMINERS]
    if lead[-2:] in _REPLACED or lead[-1:] in (["without"], ["zero"]) or mention.units == 0:
        return True
    # "No 4 units" may have lost its comma.
    if lead[-1:] == ["no"] and not mention.has_number:
        return True
    if mood.stance is Stance.DONE:
        is_untaken = _is_taken_back(doc, mention)
    else:
        # In "will eat pizza, 4 units" the plan may be the pizza's alone.
        is_untaken = mood.since >= 0 and set(norms(doc[mood.since : mention.start])) <= _GOVERNED
        is_untaken &= mood.stance not in (Stance.SOMEONE_ELSE, Stance.UNSURE)
    return is_untaken and not _is_spoken_of_again(doc, mention)


def _is_taken_back(doc: Doc, mention: Mention) -> bool:
    """ "Drew up 7 units but never injected it"."""
    has_verb = not DOSING_VERBS.isdisjoint(norms(doc[: mention.start + 1]))
    return not has_verb and any(
        span.start == mention.end and norm_at(doc, span.end) in ("", ".", ",")
        for span in _TAKEN_BACK.longest(doc)
    )


def _is_spoken_of_again(doc: Doc, mention: Mention) -> bool:
    """Then it may have been taken after all: "forgot my 6 units, doing it now", "not until 11"."""
    for token in doc[mention.end :]:
        if token.ent_type_ == DOSE:
            return False
        is_of_another = any(later.ent_type_ == DOSE for later in doc[token.i : token.i + 3])
        is_denied = not _NEGATIONS.isdisjoint(norms(doc[max(token.i - 2, mention.end) : token.i]))
        if token.norm_ in _AGAIN and not (is_of_another or is_denied):
            return True
    return False
