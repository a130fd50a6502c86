"""Whether the words around a mention say that the patient took that dose.

A dose passes only among words that are known to be harmless. Any other wording becomes a
question, so a phrasing that no rule foresaw cannot put a dose on the record.
"""

from collections.abc import Iterator
from dataclasses import replace

from spacy.tokens import Doc, Token

from glycast.nlp.doses.insulin import INSULIN
from glycast.nlp.doses.mentions import DOSE, Mention
from glycast.nlp.foods.portions import MEASURES, SIZES
from glycast.nlp.foods.table import FoodTable
from glycast.nlp.foods.terms import singular, terms, word_set
from glycast.nlp.text.patterns import NUMBER, is_in_name, norm_at, norms
from glycast.nlp.text.stance import (
    CLAUSE_BREAKS,
    DOSING_VERBS,
    EATING_VERBS,
    SENTENCE_ENDS,
    Mood,
    Stance,
)

_TOOK = DOSING_VERBS | {"had", "having"}
_HARMLESS = word_set("""
    i we just also only already have has am my myself me the a an of it that was usual normal
    another extra more additional total dose shot jab injection pen pump via by on in as ok okay
    um uh er well yes finally again too first pre post before after breakfast lunch dinner supper
    tea snack meal food bed bedtime morning evening night nightly eating ( ) : - = + " / * • used
    arm thigh leg belly stomach tummy abdomen high low for to cover correct g ml oz carbs x up went
    pre late early straight right beforehand afterwards upfront log logged add record please
""") | {NUMBER}
_HEDGES = word_set("""
    about maybe perhaps probably possibly think guess believe reckon ish roughly like or unsure
    remember recall least
""")
_DENIALS = word_set("no without zero")
_REPLACED = (["instead", "of"], ["rather", "than"])
_GOVERNED = _HARMLESS | _TOOK | word_set("take do give inject bolus get any be need use yet still")
_LEFT_UNTAKEN = word_set("missed skipped forgotten planned due later next left remaining")
_WARNINGS = word_set("""
    cancelled canceled failed leaked leaking occlusion blocked empty squirted wasted spilled
    mistake accident accidentally wrong kidding joking suggested suggests recommended recommends
    prescribed says said advised daily every per each usually normally would should needed enough
    ignore delete undo twice double split extended expired maybe probably think guess unsure
    remember dream dreamt example plan pending ready drawn dialled dialed last ago
""")
_ABOUT_THE_DOSE = DOSING_VERBS | word_set(
    "take inject give it them yet sure go went happen do true"
)
_NEGATIONS = word_set("not never forgot none nothing")
_DRINKING = word_set("""
    alcohol beer beers wine wines pint pints lager cider gin vodka whisky whiskey rum prosecco
    cocktail cocktails pub booze champagne tequila ale guinness
""")
_BOUNDS = word_set("and with plus +")


def taken(doc: Doc, mention: Mention, moods: list[Mood], table: FoodTable) -> Mention | None:
    """None if the dose plainly was not taken; with a doubt if it may not have been."""
    said = doc[mention.start : mention.end].text
    unsure = mention.unsure(f"Did you take insulin here, and how many units? You said “{said}”.")
    before = list(_words(doc, range(mention.start - 1, -1, -1), _BOUNDS))[::-1]
    after = list(_words(doc, range(mention.end, len(doc)), _BOUNDS | {"for", "to"}))
    if norms(after[:2]) == ["not", NUMBER]:
        after = after[2:]
    lead = [word for word in norms(before) if word not in ("my", "the", "any", "usual", "a")]
    if lead[-2:] in _REPLACED or mention.units == 0:
        return None
    if set(lead[-1:]) & _DENIALS:
        # "No 4 units" may have lost its comma.
        return unsure if mention.has_number and lead[-1] == "no" else None
    mood = moods[mention.start]
    if mood.stance is not Stance.DONE:
        governed = norms(doc[max(mood.since, 0) : mention.start])
        is_direct = mood.since >= 0 and set(governed) <= _GOVERNED
        is_plain = is_direct and mood.stance not in (Stance.SOMEONE_ELSE, Stance.UNSURE)
        return None if is_plain and not _is_overturned(doc, mention) else unsure
    before = [t for t in before if (norm_at(doc, t.i - 1), t.norm_) != ("did", "take")]
    has_verb = bool(_TOOK & {*norms(before), doc[mention.start].norm_})
    tail = list(_tail(doc, mention, table))
    if _is_taken_back(tail, norms(after), has_verb):
        return None
    warned = set(tail[0]) | {word for clause in tail for word in clause} - {"should", "would"}
    if warned & _WARNINGS or any(map(_denies, tail)) or _is_relative(before, after, table):
        return unsure
    if _may_be_alcohol(doc, mention, before):
        return mention.unsure(f"Is “{said}” insulin or alcohol? If insulin, how many units?")
    unexplained = [t.norm_ for t in before + after * (not has_verb) if not _is_harmless(t, table)]
    # "Reduced" and "added" describe foods, but with no food there they describe the dose.
    names_food = any(table.is_food(term) for token in before for term in terms(token.norm_))
    if not names_food:
        unexplained += [w for w in norms(before) if w.endswith("ed") and w not in _HARMLESS | _TOOK]
    if set(unexplained) - {"about", "like"} or _HEDGES & set(norms(after[:1])) - {"about", "like"}:
        return unsure
    if {"about", "like"} & set(norms(before[-1:])) and mention.units:
        return replace(mention, doubt=f"Was it exactly {mention.units:g} units?")
    return mention


def _is_relative(before: list[Token], after: list[Token], table: FoodTable) -> bool:
    """ "Half of my 8 units", "down by 2 units", "2 units less": none of these was taken."""
    words = norms(before)
    since_number = words[len(words) - words[::-1].index(NUMBER) :] if NUMBER in words else []
    is_share = bool({"of", "my", "the", "usual"} & set(since_number))
    is_share &= not any(table.is_food(term) for word in since_number for term in terms(word))
    is_change = words[-1:] == ["by"] or (words[-2:] == ["up", "to"] and "went" not in words)
    return is_share or is_change or bool({"less", "fewer", "than", "short"} & set(norms(after)))


def _may_be_alcohol(doc: Doc, mention: Mention, before: list[Token]) -> bool:
    is_unnamed = INSULIN not in norms(doc[mention.start : mention.end])
    is_injected = bool(DOSING_VERBS & {*norms(before), doc[mention.start].norm_})
    is_in_full = any(
        token.text.lower().startswith("unit") for token in doc[mention.start : mention.end]
    )
    return is_unnamed and is_in_full and not is_injected and bool(_DRINKING & set(norms(doc)))


def _words(doc: Doc, positions: range, bounds: frozenset[str]) -> Iterator[Token]:
    """The unclaimed tokens on one side, as far as the clause or the list item goes."""
    for position in positions:
        token = doc[position]
        if token.norm_ in CLAUSE_BREAKS | bounds or token.ent_type_ == DOSE:
            return
        if not token.ent_type:
            yield token


def _is_harmless(token: Token, table: FoodTable) -> bool:
    word = token.norm_
    if word in ("left", "right") and norm_at(token.doc, token.i + 1) in _HARMLESS:
        return True
    if word in _HEDGES or word in _WARNINGS or word in _LEFT_UNTAKEN:
        return False
    if word in _HARMLESS or word in _TOOK or word in EATING_VERBS or word in _DENIALS:
        return True
    if singular(word) in MEASURES or word in SIZES:
        return True
    return is_in_name(token) or (bool(terms(word)) and all(map(table.is_food_word, terms(word))))


def _tail(doc: Doc, mention: Mention, table: FoodTable) -> Iterator[list[str]]:
    """The rest of the dose's clause, then each later clause that names no food or other dose."""
    clause: list[str] = []
    is_own, names_food = True, False
    for token in doc[mention.end :]:
        if token.ent_type_ == DOSE:
            if is_own:
                yield clause[: next((i for i, w in enumerate(clause) if w in _BOUNDS), 0)]
            return
        if token.norm_ in CLAUSE_BREAKS or (is_own and token.norm_ == "and"):
            if is_own or not names_food:
                yield clause
            clause, is_own, names_food = [], False, False
        elif not token.ent_type:
            clause.append(token.norm_)
            is_plain = token.norm_ in _WARNINGS or token.norm_ in _ABOUT_THE_DOSE
            names_food |= not is_plain and any(map(table.is_food, terms(token.norm_)))
            names_food |= token.norm_ in ("eat", "eaten", "eating", "hungry", "finish")
    if is_own or not names_food:
        yield clause


def _denies(clause: list[str]) -> bool:
    negation = next((i for i, word in enumerate(clause) if word in _NEGATIONS), None)
    if negation is None:
        return False
    rest = clause[negation + 1 :]
    return not rest or bool(_ABOUT_THE_DOSE & set(rest))


def _is_taken_back(tail: list[list[str]], after: list[str], has_verb: bool) -> bool:
    if has_verb:
        return False
    if after and after[-1] in _LEFT_UNTAKEN and len(after) <= 2:
        return True
    untaken = {"take", "taken", "took", "inject", "injected", "given", "delivered"}
    return any(
        _denies(clause) and untaken & set(clause) and not {"sure", "if", "remember"} & set(clause)
        for clause in tail[:2]
    )


def _is_overturned(doc: Doc, mention: Mention) -> bool:
    """ "Forgot my 6 units, so took them late": a dose was taken after all."""
    rest = list(doc[mention.end :])
    for position, token in enumerate(rest):
        if token.ent_type_ == DOSE:
            return False
        following = norms(rest[position + 1 : position + 3])
        is_of_it = not following or following[0] in {"it", "them", "now", NUMBER} | SENTENCE_ENDS
        is_denied = position > 0 and rest[position - 1].norm_ in _NEGATIONS
        has_own_dose = any(t.ent_type_ == DOSE for t in rest[position + 1 : position + 2])
        if token.norm_ in DOSING_VERBS and is_of_it and not is_denied and not has_own_dose:
            return True
    return False
