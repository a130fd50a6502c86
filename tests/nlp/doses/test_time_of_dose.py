import pytest

from glycast.domain.time import parse_time
from tests.nlp.logs import asks_about


@pytest.mark.parametrize(
    ("text", "clock", "is_asked"),
    [
        ("20 units of Lantus at bedtime", "19:30", True),
        ("20 units of Lantus at bedtime", "21:45", False),
        ("took 20 units of Lantus at bedtime", "19:30", False),
        ("6 units at dinner", "10:00", True),
        ("6 units at dinner", "18:30", False),
        ("pizza now, 3 units 2 hours later", "18:30", True),
        ("I was high at 5 pm, took 6 units", "18:30", True),
    ],
)
def test_a_dose_whose_time_may_lie_ahead_or_elsewhere_is_asked_about(draft, text, clock, is_asked):
    made = draft(text, said_at=parse_time(f"2026-03-04T{clock}:00Z"))
    assert asks_about(made, "dose") == is_asked
