import pytest
from hypothesis import given
from hypothesis import strategies as st

from glycast.nlp.foods.locale import LANGUAGES, Locale
from glycast.nlp.foods.measures import Quantity, Size, Unit
from glycast.nlp.foods.weighing import weigh

BRITAIN, AMERICA = Locale("en", "GB"), Locale("en", "US")


def locale_of(code):
    return Locale(*code.split("-"))


@pytest.mark.parametrize(
    ("code", "words", "food"),
    [
        ("en-GB", "chips", "Fries"),
        ("en-US", "chips", "Crisps"),
        ("en-AU", "biscuit", "Biscuit (GB)"),
        ("en-US", "biscuit", "American biscuit"),
        ("en-GB", "brocolli", "Broccoli"),
        ("en-GB", "lovely homemade raspberry cheesecake", "Cheesecake"),
        ("en-GB", "uncooked basmati", "Rice (dry)"),
        ("en-GB", "coke zero", "Cola (diet)"),
        ("en-GB", "yorkies", "Yorkshire pudding"),
        ("de-DE", "Brötchen", "Crusty roll"),
        ("de-DE", "Himbeerkuchen", "Cake"),
        ("de-DE", "gekochte Nudeln", "Pasta"),
        ("de-DE", "ungekochter Reis", "Rice (dry)"),
        ("es-ES", "tortilla", "Spanish omelette"),
        ("es-MX", "tortillas", "Corn tortilla"),
        ("fr-FR", "pâtes cuites", "Pasta"),
        ("fr-FR", "pâté", "Pate"),
        ("ro-RO", "mamaliga", "Polenta"),
        ("ro-RO", "cornflakes", "Cornflakes"),
        ("it-IT", "banana", "Banana"),
    ],
)
def test_a_name_means_what_it_does_in_that_country(table, code, words, food):
    best, *_ = table.candidates(words, locale_of(code))
    assert (best.food.name, best.unmatched) == (food, ())


def test_a_word_that_could_change_the_carbs_is_reported(table):
    assert table.candidates("zorblat bread", BRITAIN)[0].unmatched == ("zorblat",)
    assert table.candidates("zorblat", BRITAIN) == []
    assert table.candidates("delicious", BRITAIN) == []


@pytest.mark.parametrize("context", ["at maccies", "big mac and fries"])
def test_a_chain_is_known_from_the_rest_of_the_log(table, context):
    assert table.candidates("fries", BRITAIN, context=context)[0].food.name == "Fries (McDonald's)"


@pytest.mark.parametrize(("which", "locale"), [("table", BRITAIN), ("fndds", AMERICA)])
def test_the_first_alternative_to_a_cooked_grain_is_the_dry_one(request, which, locale):
    assert request.getfixturevalue(which).candidates("rice", locale)[1].food.name == "Rice (dry)"


def test_and_joins_two_foods_unless_a_name_has_it(table):
    def is_one_name(text):
        return (0, len(text.split())) in table.name_spans(text.split(), BRITAIN)

    assert [*map(is_one_name, ("fish and chips", "coffee cake", "coffee and cake"))] == [1, 1, 0]


def test_usdas_shorthand_is_not_shown(fndds):
    assert fndds.named("Soup, noodle, NFS").title(AMERICA) == "Noodle soup"
    titles = [food.title(AMERICA) for food in fndds.search("cheese", 50)]
    assert not [title for title in titles if "NFS" in title or "NS " in title]


@pytest.mark.parametrize(
    ("code", "words", "quantity", "carbs_g"),
    [
        ("en-GB", "chia seeds", Quantity(grams=30), (2, 2.5)),
        ("en-US", "chia seeds", Quantity(grams=30), (12, 13)),
        ("en-GB", "avocado", Quantity(1), (2, 4)),
        ("en-GB", "raspberries", Quantity(grams=100), (4.5, 5.5)),
        ("en-GB", "dominos pepperoni", Quantity(2, Unit.SLICE, Size.LARGE), (45, 75)),
        ("en-GB", "subway meatball marinara", Quantity(size=Size.FOOTLONG), (90, 110)),
        ("en-GB", "big mac", Quantity(1), (40, 46)),
        ("en-GB", "beer", Quantity(1, Unit.PINT), (16, 19)),
        ("en-US", "beer", Quantity(1, Unit.PINT), (13, 17)),
        ("en-GB", "chocolate bar", Quantity(1), (22, 28)),
        ("de-DE", "Brot", Quantity(2, Unit.SLICE), (38, 46)),
    ],
)
def test_carbs_are_those_of_the_countrys_labels_and_portions(table, code, words, quantity, carbs_g):
    locale = locale_of(code)
    food = table.candidates(words, locale)[0].food
    item = food.as_item(words, weigh(food, quantity, locale).grams, locale)
    assert carbs_g[0] <= item.carbs_g <= carbs_g[1]


def test_milk_in_tea_is_less_than_a_glass_of_it(table):
    milk, tea = table.named("Milk", BRITAIN), table.named("Tea", BRITAIN)
    assert [weigh(milk, Quantity(), BRITAIN, beside=host).grams for host in (None, tea)] == [
        200,
        30,
    ]


def test_a_dish_without_a_content_loses_that_contents_carbs(table):
    dish, chips = table.named("Fish and chips", BRITAIN), table.named("Fries", BRITAIN)
    rest = dish.without(chips, 0.5)
    # 180 g of fish at 13, and half of 260 g of chips at 32.
    assert rest.as_item("", rest.serving_g, BRITAIN).carbs_g == pytest.approx(65, abs=0.1)
    assert dish.without(table.named("Rice", BRITAIN)) == dish


@pytest.mark.slow
@given(
    words=st.text(max_size=30) | st.sampled_from(["pizza", "tea", "rice", "kitkat", "jam", "soup"]),
    language=st.sampled_from(LANGUAGES),
    quantity=st.builds(
        Quantity,
        st.none() | st.floats(0.1, 20),
        st.none() | st.sampled_from(Unit),
        st.none() | st.sampled_from(Size),
    ),
)
def test_any_words_and_amount_give_a_weight_inside_its_range(table, words, language, quantity):
    for found in table.candidates(words, Locale(language, "GB")):
        weight = weigh(found.food, quantity, Locale(language, "GB"), words)
        assert 0 < weight.low_g < weight.grams < weight.high_g
        assert 0 <= found.confidence <= 1
