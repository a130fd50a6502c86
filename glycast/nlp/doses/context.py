"""Whether the words around a mention say that the patient took that dose.

A dose passes only among words that are known to be harmless or to name a food. Any other wording
becomes a question, which is what guards against phrasings that no rule foresaw.
"""

from collections.abc import Iterator
from dataclasses import replace

from spacy.tokens import Doc, Token

from glycast.nlp.doses.aftermath import Verdict, later_verdict, was_taken_after_all
from glycast.nlp.doses.company import stands_in_a_log
from glycast.nlp.doses.insulin import INSULIN
from glycast.nlp.doses.mentions import DOSE, Mention
from glycast.nlp.doses.wording import (
    CIRCUMSTANCES,
    HARMLESS,
    SITES,
    TOOK,
    names_a_food,
    unexplained,
)
from glycast.nlp.foods.table import FoodTable, query_for
from glycast.nlp.foods.terms import terms, word_set
from glycast.nlp.text.patterns import NUMBER, norm_at, norms
from glycast.nlp.text.stance import CLAUSE_BREAKS, DOSING_VERBS, Mood, Stance

_REPLACED = (["instead", "of"], ["rather", "than"])
_GOVERNED = HARMLESS | TOOK | word_set("take do give inject bolus get any be need use yet still")
_LEFT_UNTAKEN = word_set("missed skipped forgotten planned due later next left remaining")
_HEDGES = word_set("or ish maybe perhaps roughly about")
_DRINKING = word_set("alcohol pint pints pub booze drinks drinking shots spirits nightcap")
_COMPARING = word_set("less fewer than short over under above below lower higher many much out off")
_RECORDED = word_set("logged recorded entered added")
_DETERMINERS = word_set("my the a an another extra only just usual normal")
_LEANING = word_set("for on in by to of as was am has before after via total pump pen")
_VERDICTS = word_set("was ok okay right")
_PURPOSES = word_set("cover correct bring fix treat")
_LIST_WORDS = word_set("and plus +")


def taken(doc: Doc, mention: Mention, moods: list[Mood], table: FoodTable) -> Mention | None:
    """None if the dose plainly was not taken; with a doubt if it may not have been."""
    said = doc[mention.start : mention.end].text
    unsure = mention.unsure(f"Did you take insulin here, and how many units? You said “{said}”.")
    before = list(_words(doc, range(mention.start - 1, -1, -1), _LIST_WORDS))[::-1]
    after = list(_words(doc, range(mention.end, len(doc)), _LIST_WORDS | {"with", "for"}))
    lead = [word for word in norms(before) if word not in ("my", "the", "any", "usual", "a")]
    if lead[-2:] in _REPLACED or mention.units == 0:
        return None
    if lead[-1:] in (["no"], ["without"], ["zero"]):
        # "No 4 units" may have lost its comma.
        return unsure if mention.has_number and lead[-1] == "no" else None
    if (mood := moods[mention.start]).stance is not Stance.DONE:
        return None if _is_plainly_untaken(doc, mention, mood) else unsure

    has_verb = bool(TOOK & {*norms(before), doc[mention.start].norm_})
    verdict = later_verdict(doc, mention, table)
    is_left = 0 < len(after) <= 2 and after[-1].norm_ in _LEFT_UNTAKEN
    if not has_verb and (is_left or verdict is Verdict.TAKEN_BACK):
        return None
    if not has_verb and not stands_in_a_log(doc, mention, table):
        return unsure
    clause = set(norms(before + after))
    is_on_record = "already" in clause and bool(_RECORDED & clause)
    if verdict is not Verdict.STANDS or is_on_record or _is_relative(before, after, table):
        return unsure
    if _may_be_alcohol(doc, mention, before, table):
        return mention.unsure(f"Is “{said}” insulin or alcohol? If insulin, how many units?")
    is_rough = norms(before[-1:]) in (["about"], ["like"])
    if not _is_plain(before[: -1 if is_rough else None], after, has_verb, table):
        return unsure
    if is_rough and mention.units:
        return replace(mention, doubt=f"Was it exactly {mention.units:g} units?")
    return mention


def _words(doc: Doc, positions: range, bounds: frozenset[str]) -> Iterator[Token]:
    """The unclaimed tokens on one side, as far as the clause or the list item goes."""
    for position in positions:
        token = doc[position]
        if token.norm_ in CLAUSE_BREAKS | bounds or token.ent_type_ == DOSE:
            return
        if not token.ent_type:
            yield token


def _is_plainly_untaken(doc: Doc, mention: Mention, mood: Mood) -> bool:
    """ "Will take 4 units" is; in "will eat pizza, 4 units" the plan may be the pizza's alone."""
    governed = norms(doc[max(mood.since, 0) : mention.start])
    is_direct = mood.since >= 0 and set(governed) <= _GOVERNED
    is_clear = mood.stance not in (Stance.SOMEONE_ELSE, Stance.UNSURE)
    return is_direct and is_clear and not was_taken_after_all(doc, mention)


def _is_plain(before: list[Token], after: list[Token], has_verb: bool, table: FoodTable) -> bool:
    if norms(after[:2]) == ["not", NUMBER] or norms(after[:3]) in ([*r, NUMBER] for r in _REPLACED):
        after = []
    if set(norms(after[:1])) & _HEDGES or norms(before[-1:]) in (["ate"], ["drank"], ["drinking"]):
        return False
    if not has_verb and not _stands_alone(before, after):
        return False
    # "Had 10 units in the pen" is what was left.
    if (
        "had" in norms(before)
        and norms(after[:1]) == ["in"]
        and {"pen", "pump"} & set(norms(after))
    ):
        return False
    if norms(after[:1]) == ["to"] and _PURPOSES & set(norms(after[1:2])):
        after = []
    elif has_verb:
        after = [token for token in after if token.norm_ not in CIRCUMSTANCES]
    return all(not rest or names_a_food(rest, table) for rest in map(unexplained, (before, after)))


def _stands_alone(before: list[Token], after: list[Token]) -> bool:
    """With no verb, a dose must be an entry in a list, unlike "on 20 units" or "6 in the pen"."""
    lead = [word for word in norms(before) if word not in _DETERMINERS]
    lead = [word for word in lead if word != ":"]
    is_report = lead[-2:] in (["it", "was"], ["that", "was"]) or lead[-3:] == ["went", "up", "to"]
    if lead and lead[-1] in _LEANING and not is_report:
        return False
    rest = [word for word in norms(after) if word not in _DETERMINERS]
    if rest[:1] == ["to"]:
        return bool(_PURPOSES & set(rest[1:2]))
    return not (rest[:1] in (["in"], ["on"]) and not SITES & set(rest)) and not _VERDICTS & set(
        rest[:1]
    )


def _is_relative(before: list[Token], after: list[Token], table: FoodTable) -> bool:
    """ "Half of my 8 units", "down by 2 units", "2 units less": none of these was taken."""
    words = norms(before)
    since_number = before[len(words) - words[::-1].index(NUMBER) :] if NUMBER in words else []
    is_share = bool({"of", "my", "the", "usual"} & set(norms(since_number)))
    is_share &= not names_a_food(unexplained(since_number), table)
    is_change = words[-1:] == ["by"] or (words[-2:] == ["up", "to"] and "went" not in words)
    is_compared = _COMPARING & set(norms(after[:2]))
    return is_share or is_change or (bool(is_compared) and norms(after[:2]) not in _REPLACED)


def _may_be_alcohol(doc: Doc, mention: Mention, before: list[Token], table: FoodTable) -> bool:
    own = doc[mention.start : mention.end]
    is_injected = INSULIN in norms(own) or DOSING_VERBS & {*norms(before), norm_at(doc, own.start)}
    # Nobody shortens a unit of alcohol to "u".
    is_in_full = any(token.text.lower().startswith("unit") for token in own)
    return is_in_full and not is_injected and _speaks_of_drinking(doc, table)


def _speaks_of_drinking(doc: Doc, table: FoodTable) -> bool:
    said = terms(" ".join(t.text for t in doc if not t.ent_type and t.norm_ != NUMBER))
    names = {tuple(said[start : start + length]) for length in (1, 2) for start in range(len(said))}
    matches = filter(None, (table.match(query_for(name)) for name in names))
    is_drink_named = any(match.food.is_alcoholic and match.unsaid < 1.5 for match in matches)
    return is_drink_named or bool(_DRINKING & set(norms(doc)))
