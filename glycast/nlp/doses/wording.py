"""The words that may stand beside a dose without putting it in doubt."""

from collections.abc import Sequence

from spacy.tokens import Token

from glycast.nlp.foods.portions import MEASURES, SIZES
from glycast.nlp.foods.table import FoodTable, query_for
from glycast.nlp.foods.terms import singular, terms, word_set
from glycast.nlp.foods.vocabulary import is_describing
from glycast.nlp.meal.own_foods import OWN_FOOD
from glycast.nlp.text.patterns import NUMBER, is_in_name, norm_at
from glycast.nlp.text.stance import DOSING_VERBS, EATING_VERBS

TOOK = DOSING_VERBS | {"had", "having"}
HARMLESS = word_set("""
    i we just also only already have has am my myself me the a an of it that was usual normal with
    another extra more additional total dose shot jab injection pen pump via by on in as ok okay
    um uh er well yes finally again too first pre post before after breakfast lunch dinner supper
    tea snack meal food bed bedtime morning evening night nightly eating ( ) : - = + " / * • still
    arm thigh leg belly stomach tummy abdomen high low for to cover correct g ml oz carbs x up went
    late early straight right beforehand afterwards upfront log logged add record please no without
    topped some
""") | {NUMBER}
# Where and how a dose was taken. They are harmless only once a verb has said that it was.
CIRCUMSTANCES = word_set("""
    at into through from using while home work school office desk car bus train table restaurant
    cafe canteen gym here there quickly manually both side hip buttock bum
    always sitting waking down started start starting ate sat ahead since running
""")
SITES = word_set("arm thigh leg side hip buttock belly stomach tummy abdomen")
# How much of a food's name may go unsaid: "max" and "drops" occur in names, but are none.
_MOST_UNSAID = 0.95


def unexplained(tokens: Sequence[Token]) -> list[Token]:
    return [token for token in tokens if not _is_harmless(token)]


def _is_harmless(token: Token) -> bool:
    word, doc = token.norm_, token.doc
    is_site = word == "left" and norm_at(doc, token.i + 1) in SITES
    is_emphasis = word == "take" and norm_at(doc, token.i - 1) == "did"
    is_amount = word in SIZES.keys() - {"kid"} or (singular(word) in MEASURES and word != "drops")
    return is_site or is_emphasis or is_amount or word in HARMLESS | TOOK | EATING_VERBS


def names_a_food(tokens: Sequence[Token], table: FoodTable) -> bool:
    """Whether these words are foods and their adjectives, and nothing else."""
    if tokens and all(token.tag_ == OWN_FOOD for token in tokens):
        return True
    tokens = [token for token in tokens if token.tag_ != OWN_FOOD]
    said = terms(" ".join(token.text for token in tokens))
    nouns = [term for term in said if not is_describing(term)]
    if not nouns or not all(map(table.knows, said)) or not all(t.text[0].isalnum() for t in tokens):
        return False
    whole = table.match(query_for(said))
    if whole and (whole.unsaid < _MOST_UNSAID or all(map(is_in_name, tokens))):
        nouns = [noun for noun in nouns if not whole.name.mentions(noun)]
    singly = (table.match(query_for([noun])) for noun in nouns)
    return all(match and match.unsaid < _MOST_UNSAID for match in singly)
