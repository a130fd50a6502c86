"""Units that may be of alcohol: "glass of merlot, 2 units"."""

from spacy.tokens import Doc

from glycast.nlp.doses.insulin import INSULIN
from glycast.nlp.doses.mentions import Mention
from glycast.nlp.foods.table import FoodTable, query_for
from glycast.nlp.foods.terms import terms, word_set
from glycast.nlp.meal.filler import is_filler
from glycast.nlp.text.patterns import NUMBER, norms
from glycast.nlp.text.stance import DOSING_VERBS

_DRINKING = word_set("pint pints pub drinks drinking shots")


def may_be_alcohol(doc: Doc, mention: Mention, table: FoodTable) -> bool:
    words = norms(doc[max(mention.start - 3, 0) : mention.end])
    is_injected = INSULIN in words or bool(set(words) & DOSING_VERBS - {"did", "done"})
    # Nobody shortens a unit of alcohol to "u".
    is_in_full = "unit" in doc[mention.start : mention.end].text.lower()
    return is_in_full and not is_injected and _speaks_of_drinking(doc, table)


def _speaks_of_drinking(doc: Doc, table: FoodTable) -> bool:
    unread = (t for t in doc if not t.ent_type and t.norm_ != NUMBER and not is_filler(t.norm_))
    said = terms(" ".join(token.text for token in unread))
    names = {tuple(said[start : start + length]) for length in (1, 2) for start in range(len(said))}
    matches = filter(None, (table.match(query_for(name)) for name in names))
    is_drink_named = any(match.food.is_alcoholic and match.unsaid < 1.5 for match in matches)
    return is_drink_named or bool(_DRINKING & set(norms(doc)))
