"""Units that may be of alcohol: "glass of merlot, 2 units"."""

from glycast.nlp.doses.insulin import INSULIN
from glycast.nlp.doses.mentions import Mention
from glycast.nlp.text.document import Doc
from glycast.nlp.text.food_names import FoodNames
from glycast.nlp.text.patterns import longest, norms, word_set
from glycast.nlp.text.stance import DOSING_VERBS

_DRINKING = word_set("pint pub drinks drinking shots gintonic")


def may_be_alcohol(doc: Doc, mention: Mention, names: FoodNames) -> bool:
    # Only English speakers count their drinks in units.
    if doc.language != "en":
        return False
    words = norms(doc[max(mention.start - 3, 0) : mention.end])
    is_injected = INSULIN in words or bool(set(words) & DOSING_VERBS - {"did", "done"})
    # Nobody shortens a unit of alcohol to "u".
    is_in_full = "unit" in doc[mention.start : mention.end].text.lower()
    return is_in_full and not is_injected and _speaks_of_drinking(doc, names)


def _speaks_of_drinking(doc: Doc, names: FoodNames) -> bool:
    words = ["" if token.claim else token.text for token in doc]
    # Ginger beer is no beer.
    spans = longest(doc[start:end] for start, end in names.spans(words))
    foods = (span.text for span in spans)
    said = {word for token in doc for word in (token.norm, token.word)}
    return bool(_DRINKING & said) or any(map(names.is_alcoholic, foods))
