"""Cutting typed or transcribed text into tokens: "2toast+PB" is four."""

import re
import unicodedata
from collections.abc import Callable

from spacy.tokens import Doc
from spacy.vocab import Vocab

from glycast.nlp.foods.terms import CAMEL_HUMP, singular
from glycast.nlp.text.numbers import merge_numbers
from glycast.nlp.text.patterns import Patterns, merge

_TOKEN = re.compile(
    r"""
      \d{1,2}:\d\d(?!\d) | \d+/\d+ | \d+(?:\.\d+)?% | [1-9]\d{0,2}(?:,\d{3})+(?!\d)
    | \d+[.,]\d+ | (?<!\.)\.\d+ | \d+ | [ap]\.m\b\.? | w/o\b | w/ | \b(?:dr|oz|fl|approx)\.(?!\d)
    | [^\W\d_]+(?:'[^\W\d_]+)* | \S | \n
    """,
    re.VERBOSE | re.IGNORECASE,
)
_VULGAR_FRACTION = re.compile("[\u00bc-\u00be\u2150-\u215e]")
_PLAIN_MARKS = str.maketrans(
    "\u2018\u2019`\u2013\u2014\u2212\u2044\u00b7\u066b\u00d7", "'''---/..x"
)
_SPELLINGS = {
    "not": "didnt dont doesnt havent hasnt hadnt wasnt isnt couldnt cant cannot wont shouldnt",
    "i": "im ive i'm i've",
    "will": "i'll gonna we'll",
    "would": "i'd",
    "and": "&",
    "with": "w/ w",
    "without": "w/o sans",
    "at": "@",
    "about": "~ approx approximately roughly around circa",
    "g": "gram grams gr gm gms grms gramme grammes",
    "kg": "kilo kilos kilogram kilograms",
    "ml": "mls milliliter milliliters millilitre millilitres cc",
    "l": "liter liters litre litres ltr",
    "oz": "ounce ounces ozs",
    "lb": "lbs",
    "fl": "fluid",
    "tablespoon": "tbsp tbsps tbs tblsp tablespoonful",
    "teaspoon": "tsp tsps teaspoonful",
    "carbs": "carb carbohydrate carbohydrates cho",
    "kcal": "kcals calorie calories cal cals",
    "minute": "minutes min mins",
    "hour": "hours hr hrs h",
    "unit": "units u iu unites unite unts uints unis unitz untis unist unit's",
    "small": "little tiny sm smallish jr",
    "large": "big lg huge giant jumbo massive",
    "miniature": "mini",
    "medium": "med",
    "kid": "kids kid's child's",
    "can": "tin tins cans",
    "packet": "sachet sachets pkt",
    "package": "pack packs",
    "tub": "punnet",
    "spoon": "spoonful spoonfuls",
    ".": "\n !",
}
_NORMS = {word: norm for norm, words in _SPELLINGS.items() for word in words.split(" ")}

# Names in which a number, a size or "and" is not what it seems.
_NAMES = Patterns(
    name=[
        "half -? and|n -? half",
        "7|seven -? up",
        "m and|+ m|ms",
        "you|u nits|nit",
        "pb and j",
        "g and|+ t",
        "m and|+ s",
        "v 8",
        "quarter pounder",
        "five|5 guys",
        "no -? added -? sugar|fat|salt",
        "no -? sugar -? added",
        "low|zero|reduced -? carbs|kcal",
        "all -? day breakfast",
        "english|cooked breakfast",
        "roast|sunday|christmas dinner",
        "sunday roast",
        "toad in the hole",
        "corn on the cob",
        "pig|pigs in a? blanket|blankets",
        "weighed? before cooking",
        "two|one percent",
        "2|1 percent",
    ]
)


def tokenize(text: str, is_known: Callable[[str], bool]) -> Doc:
    text = _VULGAR_FRACTION.sub(r" \g<0>", text)
    text = unicodedata.normalize("NFKC", re.sub("[\u00b2\u00b3\u00b9]", "^", text))
    text = "".join(
        c for c in text.translate(_PLAIN_MARKS) if unicodedata.category(c) not in ("Cf", "Cs")
    )
    words: list[str] = []
    spaces: list[bool] = []
    for found in _TOKEN.finditer(text):
        parts = [found[0]] if is_known(singular(found[0].lower())) else CAMEL_HUMP.split(found[0])
        words += parts
        spaces += [False] * (len(parts) - 1) + [text[found.end() : found.end() + 1].isspace()]
    # A vocabulary of its own, so that no patient's words stay in memory.
    doc = Doc(Vocab(), words=words, spaces=spaces)
    for token in doc:
        token.norm_ = _norm(token.text)
    merge(doc, [(span, _name(" ".join(t.text for t in span)), "") for span in _NAMES.longest(doc)])
    merge_numbers(doc)
    return doc


def _norm(word: str) -> str:
    lower = word.lower().rstrip(".") or word
    if lower.endswith("n't"):
        return "not"
    if lower == "#":
        return "no."
    return _NORMS.get(lower) or lower.replace("'", "").replace(".m", "m") or lower


def _name(text: str) -> str:
    name = re.sub(r"^(you|u) nits?$", "unit", re.sub("[&+]", "and", text.lower()))
    return re.sub(r"(two|2) percent", "2%", re.sub(r"(one|1) percent", "1%", name))
