"""Real logs beside other records, from the words to the timeline."""

import pytest

from glycast.domain.time import MINUTE
from tests.api.nightscout.apps import NOW
from tests.support.in_process import ME

pytestmark = [pytest.mark.slow, pytest.mark.parametrize("settings", ["sqlite"], indirect=True)]


def say(routes, text):
    """Gives the draft's questions."""
    path = f"{ME}/logs/{routes.patient.post(f'{ME}/logs', json={'text': text}).json()['id']}"
    routes.glycast.run_jobs()
    questions = [question["text"] for question in routes.patient.get(path).json()["questions"]]
    assert routes.patient.post(f"{path}/confirm", json={}).status_code == 200, questions
    return questions


def test_a_dose_in_words_and_another_by_number_are_two(routes):
    say(routes, "took 4 units of Novorapid 18 minutes ago")
    routes.by_number("doses", NOW, 4)
    assert routes.amounts("doses") == [4, 4]


@pytest.mark.parametrize("minutes", [2, 15])
def test_another_dose_by_pen_is_not_the_pumps(routes, minutes):
    routes.by_app("doses", NOW - minutes * MINUTE, 4)
    say(routes, "took another 4 units of humalog by pen")
    assert (routes.amounts("doses"), routes.states()) == ([4, 4], [])


def test_a_banana_after_a_pumps_carbs_is_asked_about_and_is_one_meal(routes):
    routes.by_app("meals", NOW - 30, 25)
    assert "Loop recorded 25 g of carbs at 11:59. The same meal?" in say(routes, "a banana")
    assert routes.amounts("meals") == [25]
