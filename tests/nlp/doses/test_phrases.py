"""Logs that invite a dangerous misreading. The files are model-written and model-labelled."""

import csv
import re
from pathlib import Path

import pytest

from glycast.domain.time import MINUTE
from tests.nlp.logs import SAID_AT, asks_about

KINDS = {
    "rapid": {"bolus"},
    "long": {"long_acting"},
    "intermediate": {"intermediate"},
    "premixed": {"premixed"},
    "unknown": {"bolus", "unknown"},
}
PHRASES = [
    pytest.param(row, id=row["text"])
    for name in ("hard-phrases.csv", "more-phrases.csv")
    for row in csv.DictReader(Path(__file__).with_name(name).read_text("utf-8").splitlines())
]


def minutes_ago(row, of):
    found = re.search(rf"^\d+$|(?<={of} )\d+", row["minutes_ago"])
    return found and int(found[0])


@pytest.fixture(params=["draft", "draft_with_fndds"])
def either_draft(request):
    return request.getfixturevalue(request.param)


@pytest.mark.parametrize("row", PHRASES)
def test_a_dose_is_right_or_is_asked_about_where_a_person_would_ask(either_draft, row):
    made = either_draft(row["text"])
    units = [float(units) for units in row["insulin_units"].split(";") if units]
    if asks_about(made, "dose"):
        assert "ASK" in row["note"]
        # Where no dose was taken, the question may still offer the amount that was said.
        assert not units or {dose.units for dose in made.doses} <= {None, *units}
        return
    is_about_food = row["note"].startswith("dry or cooked")
    assert is_about_food or not re.search("ASK(?! is acceptable)", row["note"])
    assert [dose.units for dose in made.doses] == units
    for dose, kind in zip(made.doses, row["insulin_kind"].split("; "), strict=False):
        assert dose.kind in KINDS[kind]
        if minutes := minutes_ago(row, "dose"):
            assert dose.time == SAID_AT - minutes * MINUTE


def misread_and_asked(draft, name):
    """The logs of a file whose doses are wrong with no question, and the share with a question."""
    _, *rows = csv.reader(Path(__file__).with_name(name).read_text("utf-8").splitlines())
    stated = [(t, units, made) for t, units in rows if not asks_about(made := draft(t), "dose")]
    misread = [
        text
        for text, units, made in stated
        if [dose.units for dose in made.doses] != [float(u) for u in units.split(";") if u]
    ]
    return misread, 1 - len(stated) / len(rows)


@pytest.mark.slow
def test_plans_settings_and_remarks_never_pass_for_doses(either_draft):
    misread, _ = misread_and_asked(either_draft, "plans-and-remarks.csv")
    assert misread == []


@pytest.mark.slow
def test_ordinary_logs_are_read_rightly_and_seldom_asked_about(either_draft):
    misread, asked = misread_and_asked(either_draft, "ordinary-logs.csv")
    assert misread == []
    assert asked < 0.05


@pytest.mark.parametrize("row", [p for p in PHRASES if "foods" in p.values[0]])
def test_the_foods_time_and_stated_carbs_are_as_labelled(either_draft, row):
    meal = either_draft(row["text"]).meal
    if row["stated_carbs_g"]:
        assert meal.carbs_g == float(row["stated_carbs_g"])
    else:
        assert len(meal.items if meal else ()) == len([*filter(None, row["foods"].split(";"))])
    if meal:
        assert meal.time == SAID_AT - (minutes_ago(row, "meal") or 0) * MINUTE
        assert all(item.carbs_g is not None for item in meal.items)


@pytest.mark.parametrize(
    "text",
    [
        "pasta, jabbed 6",
        "sandwich, inj 4",
        "chips. whacked in 8",
        "cereal, had my 4",
        "porridge 4 for that",
        "lasagne, 6 nr",
        "lunch 4 CP, 7 hl",
        "curry, 5 up front and 3 later",
    ],
)
def test_a_bare_number_in_the_slang_of_dosing_is_asked_about(draft, text):
    assert asks_about(draft(text), "dose")
