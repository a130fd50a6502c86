"""Joining the mentions that are one dose, and applying the speaker's own corrections."""

from dataclasses import replace

from glycast.domain.entries import DoseKind
from glycast.nlp.doses.insulin import Insulin
from glycast.nlp.doses.mentions import DOSE, Mention
from glycast.nlp.text.document import Doc, Span
from glycast.nlp.text.patterns import NUMBER, claim, norm_at, norms, value, word_set
from glycast.nlp.text.stance import CLAUSE_BREAKS, DOSING_VERBS
from glycast.nlp.text.times import TIME

_GLUE = word_set(", . : - ( ) of my the a as dose usual about for done just")
_THAT_IS = ("it was", "which was", "which is")
_RESTATING = DOSING_VERBS | word_set("i only just it was")
INSIDE_A_DOSE = (_GLUE | _RESTATING) - {"about"} | {"which", "is"}
_ENDS_NUMBER = CLAUSE_BREAKS | word_set("and for with of not instead") | {""}
_CHANGED = "corrected_yourself"


def joined(doc: Doc, mentions: list[Mention]) -> list[Mention]:
    """ "Took my Lantus, 18 units" is one dose."""
    found: list[Mention] = []
    for mention in mentions:
        if found and (both := _as_one(doc, found[-1], mention)):
            found[-1] = both
        else:
            found.append(mention)
    return found


def _as_one(doc: Doc, first: Mention, second: Mention) -> Mention | None:
    between = [t.norm for t in doc[first.end : second.start] if t.claim != TIME]
    between = between[:-2] if " ".join(between[-2:]) in _THAT_IS else between
    has_correction = any(t.claim not in ("", TIME) for t in doc[first.end : second.start])
    # "Six units and a half of Fiasp"
    is_half = between == ["and"] and (second.units or 1) < 1 and not first.insulin.kind
    if is_half and first.units and "unit" not in norms(doc[second.start : second.end]):
        return replace(second, start=first.start, units=first.units + (second.units or 0))
    if (first.has_number and second.has_number) or has_correction or not set(between) <= _GLUE:
        return None
    one, other = first.insulin, second.insulin
    if (one.kind and other.kind and one.kind != other.kind) or (one.brand and other.brand):
        return None
    # In "took my Lantus, 4 units for the pizza" the units may well be another insulin.
    is_for_food = norm_at(doc, second.end) in ("for", "with", "to")
    if between and is_for_food and (one.kind or other.kind) not in (None, DoseKind.BOLUS):
        return None
    insulin = Insulin(one.kind or other.kind, one.brand or other.brand, one[2] or other[2])
    numbered = second if second.has_number else first
    return replace(numbered, start=first.start, end=second.end, insulin=insulin)


def corrected(doc: Doc, mentions: list[Mention], corrections: list[Span]) -> list[Mention]:
    mentions = list(mentions)
    for cue in corrections:
        earlier = [mention for mention in mentions if mention.end <= cue.start]
        start = cue.end
        while norm_at(doc, start) in _RESTATING and not doc[start].claim:
            start += 1
        new = next((m for m in mentions if cue.end <= m.start <= start), None)
        if new and norm_at(doc, cue.start - 1) == NUMBER and not doc[cue.start - 1].claim:
            claim(doc[cue.start - 1 : cue.start], DOSE)
            mentions[mentions.index(new)] = replace(new, start=cue.start - 1)
        elif earlier:
            repaired = _repaired(doc, earlier, cue, start, new)
            mentions = [m for m in mentions if m not in (earlier[-1], new)] + repaired
            mentions.sort(key=lambda mention: mention.start)
    return mentions


def _repaired(
    doc: Doc, earlier: list[Mention], cue: Span, start: int, new: Mention | None
) -> list[Mention]:
    """What takes the place of the last dose before the cue and of the one after it."""
    old = earlier[-1]
    since = [token for token in doc[old.end : cue.start] if token.claim != TIME]
    if new is None:
        is_bare_number = norm_at(doc, start) == NUMBER and not doc[start].claim
        is_bare_number &= norm_at(doc, start + 1) in _ENDS_NUMBER or bool(doc[start + 1].claim)
        if is_bare_number and not {NUMBER, "a", "an"} & set(norms(since)):
            claim(doc[start : start + 1], DOSE)
            new = Mention(start, start + 1, value(doc[start]), has_number=True)
        elif (is_bare_number and NUMBER not in norms(since)) or (
            not since and (start == len(doc) or doc[start].claim != TIME)
        ):
            return [old.unsure(_CHANGED)]
        else:
            return [old]
    is_added = {"more", "another", "extra", "additional"} & set(norms(doc[new.start : new.end + 1]))
    if len(earlier) > 1 and new.insulin.kind not in (None, old.insulin.kind):
        return [old.unsure(_CHANGED), new.unsure(_CHANGED)]
    if is_added or (new.has_number and old.insulin.kind and new.insulin.kind and since):
        return [old.unsure(_CHANGED), new.unsure(_CHANGED)]
    numbered = new if new.has_number else old
    insulin = new.insulin if new.insulin.kind else old.insulin
    return [replace(numbered, start=old.start, end=new.end, insulin=insulin)]
