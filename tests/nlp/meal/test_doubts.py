from tests.nlp.logs import asks_about


def test_a_weighed_food_has_a_narrower_range_than_a_guessed_one(draft):
    def width(text):
        meal = draft(text).meal
        return (meal.carbs_range_g[1] - meal.carbs_range_g[0]) / meal.carbs_g

    assert width("40 g carbs") == 0
    assert 0 < width("200 g of lasagne") < width("lasagne") < width("some lasagne")


def test_an_item_offers_other_foods_in_the_amount_that_was_said(draft):
    (item,) = draft("200 g of rice").meal.items
    assert len(item.alternatives) > 1
    assert {other.grams for other in item.alternatives} == {200}
    assert item.food not in {other.food for other in item.alternatives}


def test_an_item_is_shown_by_its_everyday_name_and_portion(draft):
    items = draft("two slices of toast and jam").meal.items
    assert [(i.name, i.portion) for i in items] == [
        ("Toast", "two slices"),
        ("Jam", "usual serving"),
    ]


def test_of_two_doubts_only_the_larger_is_asked_and_with_choices(draft):
    (question,) = draft("10 or 60 g of bread and 120 g of pasta").questions
    assert question.item == 1
    assert [round(choice.carbs_g, -1) for choice in question.choices] == [40, 90]


def test_a_doubt_that_hardly_moves_the_total_is_not_asked(draft):
    assert not asks_about(draft("2 or 3 cherries"), "food")
    assert asks_about(draft("1 or 3 bagels"), "food")


def test_two_unknown_foods_make_one_question(draft):
    (question,) = draft("a zorblatki and 2 frumpelkins").questions
    assert ("zorblatki" in question.text, "frumpelkins" in question.text) == (True, True)


def test_a_dose_in_doubt_offers_only_what_was_said(draft):
    (question,) = draft("about 4 units").questions
    assert [[dose.units for dose in choice.doses] for choice in question.choices] == [[4], []]


def test_a_word_that_ends_a_list_is_never_passed_over(draft):
    made = draft("2 slices of toast and a cap", country="AU")
    assert len(made.meal.items) == 2


def test_what_may_only_describe_a_food_is_left_out_and_asked_about(draft):
    made = draft("For my snack, I had 300 g of ice cream mixed with candy.")
    assert [item.grams for item in made.meal.items] == [300]
    (question,) = made.questions
    yes, no = (choice.carbs_g for choice in question.choices)
    assert yes > no == made.meal.carbs_g
