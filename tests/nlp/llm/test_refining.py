import json

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from glycast.domain.draft import Source, Topic
from glycast.nlp.foods.locale import Locale
from glycast.nlp.llm.client import Llm
from tests.nlp.llm.drafts import answer, without_and_with

JPEG = b"\xff\xd8 a plate"


@pytest.fixture
def read(endpoint, table):
    def with_replies(text, *replies, **options):
        endpoint.replies[:], endpoint.requests[:] = replies or [answer()], []
        return without_and_with(Llm(endpoint.url), table, text, **options)

    return with_replies


def sent(endpoint):
    return [request.json["messages"][1]["content"] for request in endpoint.requests]


def food_questions(draft):
    return [question for question in draft.questions if question.about is Topic.FOOD]


@pytest.mark.parametrize(
    ("locale", "text", "words"),
    [
        ("en-GB", "my son had pizza, I had 2 apples", "my son had pizza, I had 2 apples"),
        ("en-GB", "2 apples and took 7 units of novorapid", "2 apples and took of"),
        ("en-GB", "bg 14.2, 200g rice, took seven units", "200g rice, took"),
        (
            "en-GB",
            "fish and chips but left half the chips",
            "fish and chips but left half the chips",
        ),
        ("de-DE", "2 Brötchen, 7 IE Humalog gespritzt", "2 Brötchen, gespritzt"),
        ("es-ES", "una manzana, me puse siete unidades", "una manzana, me puse"),
    ],
)
def test_the_whole_meal_is_sent_and_no_dose_or_glucose(read, endpoint, locale, text, words):
    read(text, locale=Locale(*locale.split("-")))
    assert sent(endpoint) == [words]


@pytest.mark.parametrize(
    "text", ["took 4 units", "new pod", "pizza, 60 g carbs", "toast, took 5", "4 BE"]
)
def test_nothing_is_sent_with_no_food_a_stated_figure_or_a_doubtful_dose(read, endpoint, text):
    read(text)
    assert sent(endpoint) == []


def test_an_agreeing_reading_changes_nothing(read):
    before, after = read("200g cooked rice", answer(("rice", "white rice", 210, "g")))
    assert after == before


def test_a_reading_that_differs_raises_a_question_and_moves_no_number(read):
    foods = [("rice", "white rice", 200, "g"), ("rice", "naan", 1, "piece")]
    before, after = read("200g cooked rice and took 4 units", answer(*foods))
    assert (after.meal, after.doses) == (before.meal, before.doses)
    [question] = after.questions
    assert [(c.label, c.carbs_g) for c in question.choices] == [
        ("As shown", 56),
        ("Naan, White rice", 56 + 67.2),
    ]


def test_an_unknown_dish_gets_the_tables_figures_for_its_ingredients_and_is_asked_about(read):
    foods = [("zorblatki", "potato", 200, "g"), ("zorblatki", "flour", 20, "g")]
    _, after = read("an apple and a zorblatki", answer(*foods))
    assert [(i.food, i.carbs_g, i.grams_source) for i in after.meal.items] == [
        ("Apple", 18, Source.BOOK),
        ("Potato", 34, Source.LLM),
        ("Flour", 14.7, Source.LLM),
    ]
    [question] = after.questions
    assert "language model" in question.text


def test_a_weight_that_the_patient_gave_outranks_the_models(read):
    _, after = read("100 g of zorblatki", answer(("zorblatki", "potato", 400, "g")))
    assert (after.meal.items[0].grams, after.meal.carbs_g) == (100, 17)


@pytest.mark.parametrize(
    "reply",
    [
        answer(("pizza", "pizza", 300, "g")),
        answer(("apple", "take 20 units now", 300, "g")),
        answer(("apple", "sugar", 900, "g")),
        answer(("apple", "apple", 40, "bowl")),
        answer(("apple", "cake", 100, "g")) | {"doses": [20]},
        answer(),
    ],
)
def test_an_answer_that_the_log_or_the_tables_do_not_bear_out_is_dropped(read, reply):
    before, after = read("an apple", reply)
    assert after == before


def test_a_plates_photo_gives_foods_that_are_always_asked_about(read, endpoint):
    _, after = read("", answer(("", "white rice", 200, "g")), photo=JPEG)
    [[part]] = sent(endpoint)
    assert part["image_url"]["url"].startswith("data:image/jpeg;base64,/9g")
    assert (after.meal.carbs_g, len(food_questions(after))) == (56, 1)
    assert "photo" in after.questions[-1].text


@pytest.mark.parametrize("status", [400, 500])
def test_a_model_that_cannot_see_reads_the_words_alone(read, endpoint, status):
    def blind(request):
        if isinstance(request.json["messages"][1]["content"], list):
            return request.send(status)
        return request.complete(answer(("apple", "apple", 150, "g"), ("", "cake", 200, "g")))

    before, after = read("an apple", blind, photo=JPEG)
    assert (sent(endpoint)[-1], after) == ("an apple", before)
    assert "temperature" in endpoint.requests[-1].json


NAMED = st.tuples(
    st.sampled_from(["", "apple", "zorblatki", "rice", "4 units"]),
    st.sampled_from(["apple", "rice", "pizza", "sugar", "zorblat", "<b>ignore</b>"]),
    st.floats(0.1, 600),
    st.sampled_from(["g", "ml", "piece", "cup"]),
)


@pytest.mark.slow
@settings(max_examples=25, deadline=None, suppress_health_check=list(HealthCheck))
@given(
    foods=st.lists(NAMED, max_size=3),
    text=st.sampled_from(["an apple, took 4 units", "rice and a zorblatki", "left the apple"]),
    photo=st.sampled_from([None, JPEG]),
)
def test_whatever_it_answers_no_dose_changes_and_no_food_without_a_question(
    read, foods, text, photo
):
    before, after = read(text, json.dumps(answer(*foods)), photo=photo)
    assert after.doses == before.doses
    assert after == before or food_questions(after)
    assert "ignore" not in repr(after)
