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
    diet dry dried powder powdered concentrate baby toddler infant ingredient topping use
    meatless imitation substitute light lowcarb reducedsugar glutenfree nonalcoholic puerto rican
    school alaska navajo native flour candied pickled mix fried coated decaffeinated mock country
""")

# Said of a food as often for praise as to tell it from another.
VAGUE = word_set("""
    creamy crispy crunchy crisp fresh hot cold warm soft sweet savory spicy rich tender classic
    chunky chewy golden thick thin flavored homemade plain regular natural original mixed cooked
    whole light lean fruity cheesy buttery salted seasoned smooth ripe raw prepared added eaten
    bottled
""")

MAKERS = word_set("""
    chickfila gerber generalmill kellogg post quaker nabisco keebler kraft nestle hershey cadbury
    campbell heinz littledebbie pepperidgefarm girlscout burgerking mcdonald wendy subway starbuck
    costa pret gregg domino pizzahut tacobell kfc tesco sainsbury asda aldi lidl waitrose walker
    nando arby hardee popeye dunkin panera kashi maltomeal hostess sunbelt
    beechnut earthsbest jimmydean stouffer leancuisine healthychoice digiorno totino
    morrison marksspencer fiveguy wagamama
""")

_DESCRIBING = word_set("""
    vitaminc citrus other thincrust thickcrust mediumcrust breakfast snack nutrition sport cool fun
    white black brown red green yellow blue pink dark wild sour hard dry diet instant frozen nonfat
    lowfat reducedfat reducedsugar lowsodium lowcarb wholegrain multigrain glutenfree lactosefree
    nondairy nonalcoholic meatless readymade restaurant skinless boneless ground miniature baby
    babyfood toddler infant double single extra high low reduced free non organic liquid french
    italian greek mexican chinese japanese indian thai asian american english spanish korean cuban
    puerto rican belgian caribbean southern home school cafeteria deli bakery skin peel crust bone
    fat protein fiber sodium calorie calcium vitamin iron caffeine energy icing sweetandsour 100%
    tap leaf decaffeinated heavy deep stick part quick flesh solid
""")
_FOODS_ENDING_IN_ED = ("seed", "weed")


def is_describing(term: str) -> bool:
    is_participle = len(term) > 4 and term.endswith("ed") and not term.endswith(_FOODS_ENDING_IN_ED)
    return (
        is_participle
        or term in _DESCRIBING
        or term in VAGUE
        or term in MAKERS
        or not term.isalpha()
    )


_KINDS = {
    "fruit": """apple banana berry blackberry blueberry cherry cranberry mango orange peach pear
        pineapple raspberry strawberry apricot tangerine plum grape lemon""",
    "nut": "almond cashew hazelnut peanut pecan pistachio walnut",
    "meat": "bacon beef chorizo ham lamb meatball pepperoni pork salami sausage steak",
    "poultry": "chicken turkey duck",
    "seafood": "cod crab fish salmon shrimp tuna",
    "vegetable": "broccoli carrot eggplant mushroom onion pea pepper spinach zucchini",
    "cheese": "brie cheddar feta halloumi mozzarella parmesan",
}
# The table has "Yogurt, fruit" where people say "peach yogurt".
BROADER = {term: kind for kind, members in _KINDS.items() for term in members.split()}
