"""The clauses on either side of a dose that no verb says was taken."""

from spacy.tokens import Doc, Span

from glycast.nlp.doses.mentions import Mention
from glycast.nlp.doses.wording import CIRCUMSTANCES, unexplained
from glycast.nlp.foods.table import FoodTable
from glycast.nlp.foods.terms import singular, terms, word_set
from glycast.nlp.meal.filler import is_english, is_filler
from glycast.nlp.meal.own_foods import OWN_FOOD
from glycast.nlp.text.patterns import norms
from glycast.nlp.text.stance import CLAUSE_BREAKS, SENTENCE_ENDS, clauses

_CONDITIONS = word_set("once when if until unless assuming starting")
_SMALL_TALK = word_set("""
    and plus about feeling felt feel hungry starving tired shaky sick ill bit little quite very
    actually sorry oops wait yeah hi hello thanks good fine steady flat rising falling not is im
    woke awake ran run walked walk cycled swam swim exercise workout
""")


def stands_in_a_log(doc: Doc, mention: Mention, table: FoodTable) -> bool:
    """True of "toast, 4 units, feeling fine", and not of "ideally, 4 units"."""
    spans = [clause for clause in clauses(doc) if not set(norms(clause)) <= CLAUSE_BREAKS]
    own = next(i for i, clause in enumerate(spans) if mention.start < clause.end)
    # A heading such as "Plan." governs all that follows it.
    heading = [clause for clause in spans[: min(own, 1)] if norms(clause[1:]) == ["."]]
    after = spans[own + 1 : own + 2] if spans[own][-1].norm_ not in SENTENCE_ENDS else []
    return all(_is_log_entry(c, table) for c in (*heading, *spans[max(own - 1, 0) : own], *after))


def _is_log_entry(clause: Span, table: FoodTable) -> bool:
    rest = unexplained([token for token in clause if not token.ent_type and token.norm_.isalpha()])
    words = {token.norm_ for token in rest} - CLAUSE_BREAKS - CIRCUMSTANCES - _SMALL_TALK
    foods = (term for word in words if not is_filler(word) for term in terms(word))
    names_food = any(map(table.is_food, foods)) or any(token.tag_ == OWN_FOOD for token in rest)
    # A word that is not English is taken for a food that the table lacks.
    is_plain = names_food or not any(is_filler(w) or is_english(singular(w)) for w in words)
    return is_plain and _CONDITIONS.isdisjoint(norms(rest))
