"""Terms that say something of a food without being one."""

from glycast.nlp.foods.terms import word_set

GRAMMAR = word_set("a an and as at by for from in made n of on or the to w with type style based")

# A food is taken to be so unless the log says otherwise.
USUAL = word_set("""
    raw cooked plain regular fresh white whole 100% readymade brewed hot leaf enriched unenriched
    eaten added fat salt salted other all any prepared commercial commercially medium tap soft
""")

# These change the carbs so much that a food is never taken to be so unless the log says it.
UNUSUAL = word_set("""
    diet dry dried powder powdered concentrate baby toddler infant babyfood ingredient topping use
    meatless imitation substitute light lowcarb reducedsugar glutenfree nonalcoholic puerto rican
    school alaska navajo native flour candied pickled mix
""")

# Said of a food as often for praise as to tell it from another.
VAGUE = word_set("""
    creamy crispy crunchy crisp fresh hot cold warm soft sweet savory spicy rich tender classic
    chewy golden thick thin flavored homemade plain regular natural original mixed cooked whole
    light lean fruity cheesy buttery salted seasoned smooth ripe raw prepared added eaten bottled
""")

_DESCRIBING = word_set("""
    white black brown red green yellow blue pink dark wild sour hard dry diet instant frozen
    nonfat lowfat reducedfat reducedsugar lowsodium lowcarb wholegrain multigrain glutenfree
    lactosefree nondairy nonalcoholic meatless readymade restaurant skinless boneless ground
    miniature baby toddler infant double single extra high low reduced free non organic liquid
    french italian greek mexican chinese japanese indian thai asian american english spanish
    korean cuban puerto rican belgian caribbean southern home school cafeteria deli bakery
    skin peel crust bone fat protein fiber sodium calorie calcium vitamin iron caffeine energy
    icing sweetandsour 100% tap leaf decaffeinated heavy deep stick part quick flesh solid
""")
_FOODS_ENDING_IN_ED = ("seed", "weed")


def is_describing(term: str) -> bool:
    is_participle = len(term) > 4 and term.endswith("ed") and not term.endswith(_FOODS_ENDING_IN_ED)
    return is_participle or term in _DESCRIBING or term in VAGUE or not term.isalpha()
