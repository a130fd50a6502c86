"""What an activity profile can say in place of answers."""

from collections.abc import Collection, Mapping
from typing import Any

from glycast.analysis.activity.profile import Profile
from glycast.domain.motion import Activity
from glycast.domain.risk import Answers

# A phone that was carried now and then has missed most of what its owner did.
FEWEST_DAYS = 3
FEWEST_MINUTES_A_DAY = 4 * 60
# From a pocket they look like sitting, so seeing none does not mean that there was none.
_SELDOM_SEEN = {Activity.EATING, Activity.DRINKING}


def measured_minutes(profile: Profile, nameable: Collection[Activity]) -> dict[Activity, float]:
    """An activity that the recogniser cannot name is missing, and not zero."""
    minutes = profile.minutes_a_day
    if profile.days_with_data < FEWEST_DAYS or sum(minutes.values()) < FEWEST_MINUTES_A_DAY:
        return {}
    return dict.fromkeys(set(nameable) - _SELDOM_SEEN, 0.0) | minutes


def measured_answers(answers: Answers, minutes_a_day: Mapping[Activity, float]) -> dict[str, Any]:
    """Only open ones, and only from the ten minutes a week at which the survey starts counting."""
    measured = {
        name: 7 * minutes_a_day[label]
        for name, label in (
            ("vigorous_leisure_min_week", Activity.JOGGING),
            ("moderate_leisure_min_week", Activity.CYCLING),
        )
        if getattr(answers, name) is None and label in minutes_a_day
    }
    # Seeing none proves nothing: a swimmer leaves the phone behind.
    return {name: minutes for name, minutes in measured.items() if minutes >= 10}
