"""Numbers that are neither a dose nor a portion: glucose, ratios, other drugs, exercise."""

from glycast.nlp.doses.insulin import INSULIN
from glycast.nlp.text.amounts import UNITS
from glycast.nlp.text.document import Doc, Span, Token
from glycast.nlp.text.patterns import NUMBER, Patterns, claim, norm_at, norms, value

OTHER = "OTHER"
_UNITS = f"# unit of? {INSULIN}?"
_IS = "is|was|are|were|of|at|:|=|still|now|about|says|said|shows|showing|showed|reads|read|only*"
_DRUGS = (
    "metformin|ozempic|wegovy|mounjaro|zepbound|trulicity|victoza|saxenda|rybelsus|semaglutide|"
    "tirzepatide|liraglutide|dulaglutide|jardiance|farxiga|forxiga|gliclazide|glipizide|glimepiride|"
    "januvia|sitagliptin|symlin|pramlintide|glucagon|baqsimi|gvoke|paracetamol|ibuprofen|aspirin|"
    "tylenol|advil|statin|levothyroxine|heparin|botox|prednisone|prednisolone|steroids|meds|pills"
)
_ALCOHOL = "alcohol|booze|wine|beer|gin|vodka|whisky|whiskey|cider|rum|lager|spirits"
_NOT_DOSES = Patterns(
    ratio=[
        f"{_UNITS} per # g? of? carbs|mmol|mg?",
        f"{_UNITS} for|to every|each # g? of? carbs|mmol|mg?",
        f"ratio|factor|icr|isf|sensitivity {_IS} # unit? to|for|per|:|/ # g? of? carbs?",
        f"{INSULIN} -? to -? carbs ratio?",
        f"{INSULIN} ratio|factor|sensitivity|resistance|pump|site|set",
        "carbs ratio",
        f"{INSULIN} factor {_IS} # unit? to|for|per|:|/ # mmol|mg?",
    ],
    one_to=f"{_UNITS} /|: # g? of? carbs?",
    rate=[
        f"{_UNITS} per|/|an|a hour",
        f"temp|temporary {INSULIN}",
        f"{INSULIN} rate|rates",
        f"{INSULIN} {_IS} to? {_UNITS} per|/|an|a hour",
    ],
    on_board=[
        f"# unit? of? {INSULIN}? still? on -? board",
        f"# unit? of? {INSULIN}? still? iob|onboard",
        f"{_UNITS} still? active|remaining|remain",
        f"{_UNITS} left in|on",
        f"iob|onboard {_IS} # unit?",
        f"{INSULIN} on board {_IS} #? unit?",
        f"active {INSULIN} {_IS} #? unit?",
    ],
    priming=[
        f"primed|priming|prime|airshot the|my? pen|needle|tubing|cannula? with|of? {_UNITS}",
        f"{_UNITS} to|for? prime|priming|airshot",
        f"{_UNITS} air|safety|test shot",
        f"air shot of? {_UNITS}",
    ],
    alcohol=["# unit of alcohol|booze|blood", "# alcohol unit", "# unit alcohol"],
    drink=f"# unit of red|white? {_ALCOHOL}",
    drug=[
        f"#? mg|mcg|unit|ml|clicks? of? my? {_DRUGS}",
        f"{_DRUGS} # mg|mcg|ml|clicks",
        "# mg|mcg|unit of? vitamin d|e|b|a",
        "# mg|mcg|unit of? vitaminc",
        "vitamin d|e|b|a # unit|mg|mcg",
        "vitaminc # unit|mg|mcg",
        "# mg|mcg",
    ],
    exercise=["# km|k|miles|mile|steps|laps|lengths|degrees"],
    glucose_unit=["# mmol /? l?", "# mg /|per? dl", "# mgdl"],
)
_LEVEL = "bg|bs|bgl|bsl|sg|cgm|libre|dexcom|meter|sensor|reading|level|levels|ketones|"
_LEVEL += "blood|bloods|sugars"
_MOVED = "down|up|dropped|dropping|fell|rose|spiked|crashed|climbed|went"
_GLUCOSE = Patterns(
    named=[
        f"my? blood? glucose|sugar? {_LEVEL} {_IS} high|low? at? #",
        f"my? blood sugar|glucose {_IS} high|low? at? #",
        f"my? sugar|glucose is|was|at|of|reads {_IS} high|low? at? #",
        f"my? blood? sugar|glucose|{_LEVEL} {_MOVED} down|up? to #",
    ],
    implied=[
        "i was|am at|about|only? #",
        "i at #",
        "was|sitting|woke|running up? at #",
        "low|high|hypo at|of|: #",
        "glucose|sugar #",
    ],
    moved=f"{_MOVED} down|up? to #",
    no_value=[
        "my? blood sugar|glucose|sugars",
        "my sugar|glucose|sugars",
        "sugar|glucose|sugars is|was|were|went|dropped|spiked|crashed",
        "low|high sugars|glucose",
    ],
)
# What each is in a log's outline.
_SIGNS = {"drug": "DRUG", "glucose_unit": "READING", "exercise": "DISTANCE"}
_SIGNS |= {"alcohol": "ALCOHOL", "drink": "ALCOHOL", "no_value": "SUGAR", "moved": "MOVED"}
_MOST_UNITS_BY_SLIP, _HIGHEST_READING = 40, 600
_AMOUNT_WORDS = {*UNITS, "unit", "of", "g", "ml", "oz", "carbs", "more", "am", "pm", "oclock"}


def claim_lookalikes(doc: Doc) -> None:
    for span in _NOT_DOSES.longest(doc):
        # "1u:10g" is a ratio, and "4u/45g" a dose with its meal.
        if span.label == "one_to" and (value(span[0]) != 1 or norm_at(doc, span.end) == "unit"):
            continue
        # The drink itself is food.
        claim(span[:3] if span.label == "drink" else span, OTHER, _sign(span))


def _sign(span: Span) -> str:
    """One without a number of its own may own the next: "basal rate, 2 units"."""
    return _SIGNS.get(span.label, "ASIDE" if NUMBER in norms(span) else "SETTING")


def claim_glucose(doc: Doc) -> None:
    spans = [
        span
        for span in _GLUCOSE.every(doc)
        if span.label == "no_value"
        or not (
            norm_at(doc, span.end) in _AMOUNT_WORDS
            or (span.label != "named" and norm_at(doc, span.end) == INSULIN)
        )
    ]
    for span in sorted(spans, key=lambda span: span.label != "no_value"):
        claim(span, OTHER, _SIGNS.get(span.label, "READING"))


def looks_like_glucose(number: Token) -> bool:
    """Too large for a passing word about a dose, or in tenths, as pens are not."""
    is_in_tenths = value(number) > 2 and value(number) % 0.5 > 0
    return is_in_tenths or _MOST_UNITS_BY_SLIP < value(number) <= _HIGHEST_READING
