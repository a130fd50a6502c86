"""Everyday English that names no food, though some of it occurs in the names of brands."""

from functools import cache

from spacy.lang.en.stop_words import STOP_WORDS
from spellchecker import SpellChecker

from glycast.nlp.foods.terms import singular, word_set

_OCCASIONS = """
    breakfast brunch lunch lunchtime dinner dinnertime supper snack snacktime meal dessert starter
    main course morning afternoon evening night midnight midday noon day today tonight time break
    bed bedtime work home office school desk car train gym run walk ride workout exercise party
    house television tv cinema movie film diner weekend holiday birthday cafe canteen pub shop store
    hour minute moment occasion routine mid food drink beverage dish side portion helping size
    amount weight volume type kind variety leftover rest remainder lot bit load couple pair total
    option choice item thing stuff menu
"""
_VERBS = """
    ate eat eaten eating drank drunk took taken gave got went came felt feel enjoy savor savour
    indulge opt treat grab sip munch nibble kick start begin began finish end decide choose chose
    pick reach dig dug tuck devour relish feast delight satisfy quench wash keep kept stay help
    add pour serve pair accompany complement consist include feature weigh measure prepare whip
    assemble order buy bought cook bring brought create provide offer fuel refresh hydrate want
    like love try tried need resist hit round balance enhance complete follow share split left
    leave think thought guess say said mean meant know log record note check test cover correct
    inject bolus forgot forget skip miss drew draw woke wake sleep slept find found look turn
    tide curb boost power energize warm unwind relax wind sit sat use let lift fix hold mix dose
    contain come go going gone tell told ask change swap manage stop wait remember report
    fed feed built build lick heat unwound fancy snag nosh crave
"""
_PRAISE = """
    delicious tasty yummy lovely nice good great perfect simple quick easy hearty healthy juicy
    fluffy flaky zesty tangy savory savoury smoky vibrant bubbly fizzy cozy cosy comfort decadent
    generous modest ideal favorite favourite special unique lively icy cool chilly crusty gooey
    silky velvety succulent moist fragrant aromatic wholesome nutritious filling sized decent
    bad fine ok okay sure right wrong best better real true late early usual normal typical same
    nutty earthy buttery bold bright subtle gentle pure fun festive handy convenient substantial
"""
_ABSTRACT = """
    flavor flavour taste texture tooth crunch sweetness richness freshness creaminess goodness
    perfection hunger thirst appetite craving hydration touch hint burst twist addition combination
    blend medley pairing experience indulgence way life note bonus finish base hypo hyper low level
    reading sensor pump pen needle site arm thigh belly stomach tummy label box info nutrition
    please thanks thank hello hi yes yeah yep um uh er oh hmm wife husband son daughter mum mom dad
    grandma grandad
    friend family kid doctor nurse sick ill tired hungry shaky place local eatery form entire
    assorted topping seasoning chunk delicate lightly aroma scent bud specifically dizzy man sec
    hand plan product boy road standard paper middle stage summer thread commercial van native
    winter tip premium western hip temple combo fortune nail bliss cameo sunrise novelty fantasy
    mound ingredient mixture navy vault blush banquet sonic citrusy arrow twice once sorry
    pre post oops bg iob ratio ish ago x fl mmol unit carb kcal per brand version name inch ounce
"""
_FOOD_WORDS = word_set("whole thigh relish low")
_WORDS = (frozenset(STOP_WORDS) | word_set(_OCCASIONS + _VERBS + _PRAISE + _ABSTRACT)) - _FOOD_WORDS
# In pyspellchecker's list, about the 19,000 commonest words.
_COMMON_COUNT = 1000
_ENDINGS = ("ing", "ed", "ly", "ful", "ous", "ness", "able", "ive", "tion", "ment", "less")
_ADJECTIVE_ENDINGS = ("y", "al", "ic", "ish", "ent", "ant", "ible", "est", "ence", "ance")


def is_filler(word: str) -> bool:
    return word in _WORDS or singular(word) in _WORDS


@cache
def _speller() -> SpellChecker:
    return SpellChecker()


@cache
def _english() -> dict[str, int]:
    counts: dict[str, int] = _speller().word_frequency.dictionary
    return counts


def is_common_english(word: str) -> bool:
    return _english().get(word, 0) >= _COMMON_COUNT


def is_english(word: str) -> bool:
    """Such a word is no typo, however near it is to a food: "chill", "smoother"."""
    return word in _english()


def is_slip_for_english(word: str) -> bool:
    return any(map(is_common_english, _speller().edit_distance_1(word)))


def looks_like_prose(word: str) -> bool:
    """For a word that the table lacks: whether it is English other than the name of a food."""
    is_adjective = word.endswith(_ADJECTIVE_ENDINGS) and is_common_english(word)
    return len(word) < 3 or not word.isalpha() or word.endswith(_ENDINGS) or is_adjective
