import pytest

from glycast.nlp.foods.locale import Locale
from tests.nlp.logs import asks_about


# Each food is given by a plain name, which must find the same one when it stands alone.
@pytest.mark.parametrize(
    ("text", "foods"),
    [
        ("2 toast+PB", "toast; peanut butter"),
        ("MincePie", "mince pie"),
        ("sausageroll", "sausage roll"),
        ("bananna", "banana"),
        ("Coke Zero", "diet cola"),
        ("coffee and cake", "coffee; cake"),
        ("gin and tonic", "gin and tonic"),
        ("peanut butter and jelly sandwich", "peanut butter and jelly sandwich"),
        ("no toast or juice, just a banana", "banana"),
        ("a banana, for dessert a mince pie", "banana; mince pie"),
        ("orange juice\norange", "orange juice; orange"),
        ("40 g oats made with milk", "oats; milk"),
        ("25 g of toast with 100 g of banana", "toast; banana"),
        ("I was craving something sweet and went for a banana", "banana"),
        ("my son had a banana", "banana"),
        ("not hungry, a banana", "banana"),
        ("forgot to bolus for my banana", "banana"),
        ("4 units for a waffle", "waffle"),
        ("an apple, sorry, I mean a banana", "banana"),
        ("got an apple and a banana but only ate the banana", "banana"),
        ("my wife had an apple, I had a banana", "banana"),
        ("Today I had a delicious 80g custard-filled doughnut.", "custard filled doughnut"),
        ("Fish+Chips", "fish and chips"),
        ("Sweet & sour chicken", "sweet and sour chicken"),
        ("Shepherd'sPie", "shepherds pie"),
        ("2x toast butter", "toast; butter"),
        ("shreddies milk", "shreddies; milk"),
        ("burger fries coke", "burger; fries; coke"),
        ("I savored a ripe, creamy banana to satisfy my sweet tooth.", "banana"),
    ],
)
def test_the_foods_that_were_eaten_are_found_and_no_others(draft, table, text, foods):
    plain = [table.candidates(name, Locale())[0].food.name for name in foods.split("; ")]
    assert [item.food for item in draft(text).meal.items] == plain


@pytest.mark.parametrize(
    ("text", "grams"),
    [
        ("150g bread", 150),
        ("bread 150 grams", 150),
        ("bread (0.15 kg)", 150),
        ("2 oz of bread", 56.7),
        ("an ounce of bread", 28.4),
        ("300 g of 2 burgers", 300),
        ("had 2 4 ounce yogurts", 226.8),
        ("two cookies weighing 30 g", 30),
        ("two cookies, 30 g each", 60),
        ("100 g of bread, no wait, 150 g", 150),
        ("30 g of protein powder", 30),
        ("200 g of fat-free milk", 200),
        ("200 g of bread, left 50 g", 150),
        ("200 g of bread, only ate half", 100),
        ("4 x 30 g cookies, ate 3", 90),
    ],
)
def test_a_stated_amount_gives_the_weight(draft, text, grams):
    (item,) = draft(text).meal.items
    assert (item.grams, item.amount_assumed) == (grams, False)


# As USDA's portion file has them.
@pytest.mark.parametrize(
    ("text", "grams"),
    [
        ("two slices of toast", 50),
        ("a thick slice of white bread", 43),
        ("a small apple", 165),
        ("1 1/2 cups of cooked rice", 237),
        ("a can of coke", 372),
        ("a large fries", 180),
        ("an apple pie", 150),
        ("half of a large blueberry muffin", 90),
        ("2 tbsp peanut butter", 32),
        ("a snack size container of applesauce", 113),
        ("a 100 calorie package of potato chips", 18),
    ],
)
def test_a_household_amount_is_weighed_by_usdas_portions(draft_with_fndds, text, grams):
    assert [item.grams for item in draft_with_fndds(text).meal.items] == [grams]


def test_an_unstated_amount_is_one_serving_and_each_number_names_its_source(draft_with_fndds):
    made = draft_with_fndds("banana for breakfast")
    (item,) = made.meal.items
    assert (made.food_table, made.meal.type) == ("fndds", "breakfast")
    assert (item.grams, item.carbs_g, item.amount_assumed) == (126, 28.6, True)
    assert (item.source, item.glycemic_index_source) == ("table", "food_group")


@pytest.mark.parametrize(
    "text", ["100 g dry pasta", "100 g uncooked rice", "rice, 100 g, dry", "100 g raw lentils"]
)
def test_a_dry_weight_has_a_dry_foods_carbs(draft, text):
    made = draft(text)
    assert (60 < made.meal.carbs_g < 82, made.questions) == (True, ())


def test_a_weight_of_rice_is_taken_as_cooked_and_the_draft_says_so(draft):
    made = draft("100 g rice", country="GB")
    assert made.meal.carbs_g == pytest.approx(29, abs=2)
    assert "cooked" in made.questions[0].text


def test_a_biscuit_named_in_the_singular_is_one(draft):
    assert [
        draft(text).meal.items[0].grams for text in ("digestive", "2 digestives")
    ] == pytest.approx([15, 30], abs=1)


def test_a_count_goes_to_the_food_that_follows_it(draft):
    quantities = [(item.said, item.quantity) for item in draft("2 eggs bacon").meal.items]
    assert quantities == [("2 eggs", 2), ("bacon", None)]


def test_a_burger_without_its_bun_loses_the_buns_carbs(draft):
    assert draft("burger without the bun").meal.carbs_g < draft("burger").meal.carbs_g - 20


def test_chips_are_fried_in_britain_and_come_in_a_bag_elsewhere(draft):
    foods = [draft("chips", country=country).meal.items[0].food for country in ("GB", "US")]
    assert foods == [draft(name, country="GB").meal.items[0].food for name in ("fries", "crisps")]


def test_an_unknown_food_has_no_numbers_and_its_own_question(draft):
    made = draft("a banana and some zorblatki, 4 units")
    unknown = made.meal.items[1]
    assert (unknown.said, unknown.food, unknown.carbs_g) == ("some zorblatki", None, None)
    assert [(question.about, question.item) for question in made.questions] == [("food", 1)]


@pytest.mark.parametrize(
    "text",
    [
        "100 bananas",
        "15 or 50 grams of bread",
        "15 or 50 carbs",
        "45 g of Total",
        "sugar-free eggnog",
        "寿司",
    ],
)
def test_an_implausible_or_unclear_meal_is_asked_about(draft, text):
    assert asks_about(draft(text), "food")


@pytest.mark.parametrize(
    ("text", "carbs_g"),
    [
        ("toast and eggs, 30 carbs", 30),
        ("45g, 4u", 45),
        ("4u/45g carbs", 45),
        ("carbs: 40, insulin: 4", 40),
        ("2 slices of bread, 15 g carbs per slice", 30),
        ("cereal 45 g, label says 80 g carbs per 100 g", 36),
        ("a granola bar (19 g carbs) and 20 g of sugar", 39),
        ("30 carbs plus 20 g of sugar", 50),
        ("toast 20 carbs, juice 15 carbs", 35),
        ("40 carbs, no, 50 carbs", 50),
        ("pizza, 60 carbs, sorry, 70", 70),
    ],
)
def test_stated_carbs_outrank_the_table(draft, text, carbs_g):
    assert draft(text).meal.carbs_g == pytest.approx(carbs_g, abs=0.1)


@pytest.mark.parametrize(
    "text",
    [
        "General Mills Cinnamon Toast Crunch",
        "a slice of pound cake",
        "a can of 7 up",
    ],
)
def test_a_brand_or_fixed_name_is_not_read_word_by_word(draft_with_fndds, text):
    (item,) = draft_with_fndds(text).meal.items
    assert 15 < item.carbs_g < 65


# Each pair names the same meal, once plainly and once with words that add no food.
@pytest.mark.parametrize(
    ("plain", "wordy"),
    [
        ("a chicken pot pie", "a chicken or turkey pot pie"),
        ("a cup of sweetened iced tea", "a cup of iced tea, sweetened"),
        ("150 g fruit yogurt", "150 g of creamy, fruit-flavored yogurt"),
        ("6 chicken nuggets", "a 6-piece order of chicken nuggets"),
        (
            "2 slices of rye bread, a slice of ham",
            "a sandwich of 2 slices of rye bread and a slice of ham",
        ),
        ("baked potato + baked beans", "baked potato filled with baked beans"),
        (
            "toast + toast",
            "Running a little low at my desk this afternoon, I ate toast, more toast.",
        ),
        ("a cup of pho", "After a long day at work I sat down to a cup of pho, a fragrant soup."),
    ],
)
def test_words_about_a_food_are_not_counted_as_more_food(draft_with_fndds, plain, wordy):
    # The two wordings may find neighbouring rows of the table.
    plain_g = draft_with_fndds(plain).meal.carbs_g
    assert draft_with_fndds(wordy).meal.carbs_g == pytest.approx(plain_g, abs=2.5)


def test_english_words_are_not_respelled_as_foods_or_insulin(draft):
    made = draft("a banana as part of lunch, and apart from that time to chill with my child")
    assert ([item.name for item in made.meal.items if item.food], made.doses) == (["Banana"], ())
