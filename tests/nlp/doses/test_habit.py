import pytest

from glycast.domain.entries import Dose, DoseKind
from tests.nlp.logs import asks_about

BOLUSES = [Dose(0, DoseKind.BOLUS, units) for units in (3, 4, 4, 5, 6)]
NIGHTLY = [Dose(0, DoseKind.LONG_ACTING, 18)] * 5


def test_unnamed_insulin_with_a_meal_is_a_bolus(draft):
    made = draft("toast and 4 units", doses=BOLUSES + NIGHTLY)
    assert (made.doses[0].kind, made.questions) == ("bolus", ())


@pytest.mark.parametrize("text", ["18 units", "toast and 17 units", "took 20 units"])
def test_unnamed_insulin_near_the_long_acting_dose_is_not_taken_for_a_bolus(draft, text):
    made = draft(text, doses=BOLUSES + NIGHTLY)
    assert made.doses[0].kind == "unknown"
    assert "long-acting" in made.questions[0].text


def test_with_no_history_a_large_unnamed_dose_without_food_has_no_kind(draft):
    assert draft("22 units at bedtime").doses[0].kind == "unknown"


@pytest.mark.parametrize(
    ("text", "is_asked"),
    [
        ("9 units of Fiasp", False),
        ("18 units of Fiasp", True),
        ("20 units of Lantus", False),
        ("4 units of Lantus", True),
        ("36 units of Lantus", True),
    ],
)
def test_a_dose_far_from_habit_is_kept_as_said_and_asked_about(draft, text, is_asked):
    made = draft(text, doses=BOLUSES + NIGHTLY)
    assert (made.doses[0].units, asks_about(made, "dose")) == (float(text.split()[0]), is_asked)


def test_a_large_dose_is_not_asked_about_if_it_is_this_patients_habit(draft):
    text, habit = "40 units of Humalog", [Dose(0, DoseKind.BOLUS, 35)] * 5
    assert asks_about(draft(text), "dose")
    assert not asks_about(draft(text, doses=habit), "dose")


def test_a_closed_loops_tiny_boluses_do_not_make_a_meals_dose_unusual(draft):
    loop = [Dose(0, DoseKind.BOLUS, 0.2)] * 500 + BOLUSES
    assert not asks_about(draft("pasta and 6 units", doses=loop), "dose")


def test_one_slip_on_the_record_does_not_excuse_the_next(draft):
    record = [*BOLUSES * 4, Dose(0, DoseKind.BOLUS, 40)]
    assert asks_about(draft("40 units of Humalog", doses=record), "dose")
