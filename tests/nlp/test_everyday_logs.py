"""The logs that the reader was tuned on, so that it does not slip back. They are model-labelled."""

from pathlib import Path
from statistics import fmean

import pytest

from benchmarks.everyday_logs import Outcome, outcomes

LOGS = sorted(Path(__file__).parent.glob("everyday-logs*.csv"))


@pytest.mark.slow
def test_most_are_right_few_are_far_out_and_no_dose_is_wrong_unasked(table):
    found = [outcome for path in LOGS for outcome in outcomes(path, table)]
    assert [o.log["text"] for o in found if o.has_dose_wrong(counts_daily=True)] == []
    assert fmean(outcome.is_right for outcome in found) > 0.83
    assert fmean(outcome.is_far_unasked for outcome in found) < 0.04


@pytest.mark.parametrize(
    ("text", "verdict"),
    [
        ("33 carbs, 4 units", (True, False, False)),
        ("34 carbs, 5 units", (False, False, True)),
        ("41 carbs", (False, True, True)),
        ("a zorblatki, about 5 units", (False, False, False)),
    ],
)
def test_the_scorer_tells_right_from_far_out_and_finds_a_wrong_dose(draft, text, verdict):
    scored = Outcome({"carbs_min": "20", "carbs_max": "30", "doses": "4"}, draft(text), 0)
    assert (scored.is_right, scored.is_far_unasked, scored.has_dose_wrong(True)) == verdict
