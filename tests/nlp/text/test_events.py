import pytest

from glycast.domain.time import HOUR
from tests.nlp.logs import SAID_AT


@pytest.mark.parametrize(
    ("text", "events"),
    [
        ("ketones 0.6", [("ketones", 0.6, None)]),
        ("bg 14.2 fingerprick", [("meter_glucose", 14.2, "mmol/L")]),
        (
            "ketones 0.6; bg 14.2 fingerprick",
            [("ketones", 0.6, None), ("meter_glucose", 14.2, "mmol/L")],
        ),
        ("fingerstick was 212", [("meter_glucose", 212, "mg/dL")]),
        ("bg 5.4", [("meter_glucose", 5.4, "mmol/L")]),
        ("changed my sensor", [("sensor_change", None, None)]),
        ("Ketone 1,2", [("ketones", 1.2, None)]),
        ("glucemia capilar 143", [("meter_glucose", 143, "mg/dL")]),
        ("libre says 7.2", []),
        ("will check ketones at 3", []),
    ],
)
def test_tests_and_sensor_changes_become_events(draft, text, events):
    made = draft(text)
    assert [(event.kind, event.value, event.unit) for event in made.events] == events
    assert (made.meal, made.doses, made.questions) == (None, (), ())


def test_an_event_keeps_its_own_time_and_leaves_the_dose_alone(draft):
    made = draft("ketones 1.1 an hour ago. Just took 3 units of Fiasp")
    assert [event.time for event in made.events] == [SAID_AT - HOUR]
    assert [(dose.units, dose.time) for dose in made.doses] == [(3, SAID_AT)]


@pytest.mark.parametrize("text", ["ketones 45", "fingerprick 950"])
def test_a_value_that_no_meter_shows_is_asked_about(draft, text):
    made = draft(text)
    assert (made.events, len(made.questions)) == ((), 1)
