import pytest

from tests.nlp.logs import asks_about


@pytest.mark.parametrize(
    ("text", "foods"),
    [
        ("2 toast+PB", ["Bread, white, toasted", "Peanut butter"]),
        ("MincePie", ["Mince pie"]),
        ("sausageroll", ["Sausage roll"]),
        ("bananna", ["Banana, raw"]),
        ("BananaToast", ["Banana, raw", "Bread, white, toasted"]),
        ("cola", ["Soft drink, cola"]),
        ("Coke Zero", ["Soft drink, cola, diet"]),
        ("chocolate milk", ["Chocolate milk, NFS"]),
        ("milk chocolate", ["Chocolate candy"]),
        ("coffee and cake", ["Coffee, brewed", "Cake or cupcake, NFS"]),
        ("gin and tonic", ["Gin and tonic"]),
        ("peanut butter and jelly sandwich", ["Peanut butter and jelly sandwich, NFS"]),
        ("chicken tenders", ["Chicken tenders or strips, NFS"]),
        ("no toast or juice, just a banana", ["Banana, raw"]),
        ("a banana, for dessert a mince pie", ["Banana, raw", "Mince pie"]),
        ("orange juice\norange", ["Orange juice, 100%, NFS", "Orange, raw"]),
        ("chicken curry in a tortilla", ["Chicken curry", "Tortilla, flour"]),
        ("40 g oats made with milk", ["Oats, raw", "Milk, NFS"]),
        ("25 g of toast with 100 g of banana", ["Bread, white, toasted", "Banana, raw"]),
        ("I was craving something sweet and went for a banana", ["Banana, raw"]),
        ("my son had a banana", ["Banana, raw"]),
        ("not hungry, a banana", ["Banana, raw"]),
        ("forgot to bolus for my banana", ["Banana, raw"]),
        ("an apple, sorry, I mean a banana", ["Banana, raw"]),
        ("got an apple and a banana but only ate the banana", ["Banana, raw"]),
        ("my wife had an apple, I had a banana", ["Banana, raw"]),
        ("Fish+Chips", ["Fish and chips"]),
        ("Sweet & sour chicken", ["Sweet and sour chicken or turkey"]),
        ("Shepherd'sPie", ["Shepherd's pie"]),
        ("XmasDinner", ["Roast dinner"]),
        ("2x toast butter", ["Butter, NFS", "Bread, white, toasted"]),
        ("shreddies milk", ["Shreddies", "Milk, NFS"]),
        ("triffle", ["Trifle"]),
        (
            "burger fries coke",
            ["Hamburger, NFS", "Potato, french fries, fast food", "Soft drink, cola"],
        ),
        ("I savored a ripe, creamy banana to satisfy my sweet tooth.", ["Banana, raw"]),
    ],
)
def test_the_foods_that_were_eaten_are_found_and_no_others(draft, text, foods):
    assert [item.food for item in draft(text).meal.items] == foods


@pytest.mark.parametrize(
    ("text", "grams"),
    [
        ("150g bread", 150),
        ("bread 150 grams", 150),
        ("bread (0.15 kg)", 150),
        ("2 oz of bread", 56.7),
        ("had 2 4 ounce yogurts", 226.8),
        ("two cookies weighing 30 g", 30),
        ("two cookies, 30 g each", 60),
        ("100 g of bread, no wait, 150 g", 150),
        ("30 g of protein powder", 30),
        ("200 g of fat-free milk", 200),
        ("jelly baby (x3)", 19.5),
        ("three crumpets, ate two", 110),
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
        ("a slice of pizza", 119),
        ("an apple pie", 150),
        ("half of a large blueberry muffin", 90),
        ("2 tbsp peanut butter", 32),
        ("a snack size container of applesauce", 113),
        ("a Chips Ahoy cookie", 10.5),
        ("a quesadilla", 140),
        ("a 100 calorie package of potato chips", 18),
        # It lists no sizes, unlike other fruit drinks.
        ("a small lemonade", 372),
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
    made = draft("100 g rice")
    assert made.meal.carbs_g == pytest.approx(28, abs=1)
    assert "cooked" in made.questions[0].text


def test_a_biscuit_named_in_the_singular_is_one(draft):
    assert [draft(text).meal.items[0].grams for text in ("digestive", "digestives")] == [15, 30]


def test_a_count_goes_to_the_food_that_follows_it(draft):
    quantities = [(item.said, item.quantity) for item in draft("2 eggs toast").meal.items]
    assert quantities == [("2 eggs", 2), ("toast", None)]


def test_a_burger_without_its_bun_loses_the_buns_carbs(draft):
    assert draft("burger without the bun").meal.carbs_g < draft("burger").meal.carbs_g - 20


def test_chips_are_fried_in_britain_and_come_in_a_bag_elsewhere(draft):
    foods = [draft("chips", zone=zone).meal.items[0].food for zone in ("Europe/London", "UTC")]
    assert foods == ["Potato, french fries, fast food", "Potato chips, plain"]


def test_an_unknown_food_has_no_numbers_and_its_own_question(draft):
    made = draft("a banana and some xiaolongbao, 4 units")
    unknown = made.meal.items[1]
    assert (unknown.said, unknown.food, unknown.carbs_g) == ("xiaolongbao", None, None)
    assert [(question.about, question.item) for question in made.questions] == [("food", 1)]


@pytest.mark.parametrize(
    "text",
    [
        "100 bananas",
        "15 or 50 grams of bread",
        "15 or 50 carbs",
        "3 carb portions",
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
        ("a granola bar (19 g carbs) and 4 glucose tablets", 35),
        ("30 carbs plus 4 glucose tablets", 46),
        ("toast 20 carbs, juice 15 carbs", 35),
        ("40 carbs, no, 50 carbs", 50),
        ("pizza, 60 carbs, sorry, 70", 70),
    ],
)
def test_stated_carbs_outrank_the_table(draft, text, carbs_g):
    assert draft(text).meal.carbs_g == carbs_g


@pytest.mark.parametrize(
    ("text", "food"),
    [
        ("a cup of Kellogg's Frosted Flakes", "Cereal, corn flakes, flavored"),
        ("General Mills Cinnamon Toast Crunch", "Cereal, cinnamon toast"),
        ("a slice of pound cake", "Cake, pound"),
        ("a Fiber One bar", "Cereal or granola bar (General Mills Fiber One Chewy Bar)"),
    ],
)
def test_a_brand_or_fixed_name_is_not_read_word_by_word(draft_with_fndds, text, food):
    assert [item.food for item in draft_with_fndds(text).meal.items] == [food]


# Each pair names the same meal, once plainly and once with words that add no food.
@pytest.mark.parametrize(
    ("plain", "wordy"),
    [
        ("a chicken pot pie", "a chicken or turkey pot pie"),
        ("a chocolate bar", "a chocolate bar with almonds"),
        ("a cup of sweetened iced tea", "a cup of iced tea, sweetened"),
        ("150 g fruit yogurt", "150 g of creamy, fruit-flavored yogurt"),
        ("110 g baby peaches", "110 g of stage 2 baby peaches"),
        ("6 chicken nuggets", "a 6-piece order of chicken nuggets"),
        ("a burrito", "a quick bite of a burrito"),
        (
            "a cup of watermelon",
            "I had a cup of watermelon, its sweet juice a relief from the heat.",
        ),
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
    assert draft_with_fndds(wordy).meal.carbs_g == draft_with_fndds(plain).meal.carbs_g


def test_english_words_are_not_respelled_as_foods_or_insulin(draft):
    made = draft("a banana as part of lunch, and apart from that time to chill with my child")
    assert ([item.food for item in made.meal.items if item.food], made.doses) == (
        ["Banana, raw"],
        (),
    )
