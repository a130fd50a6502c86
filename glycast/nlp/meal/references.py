"""The earlier meal that "my usual breakfast" or "same lunch as yesterday" means."""

from collections.abc import Sequence
from datetime import datetime, timedelta
from zoneinfo import ZoneInfo

from glycast.domain.draft import MealType, PastMeal
from glycast.domain.time import Instant
from glycast.nlp.meal.memory import meal_type_at, of_type, usual_meal
from glycast.nlp.parsed import Recall


def referred_meal(
    recall: Recall,
    kind: MealType | None,
    past: Sequence[PastMeal],
    eaten_at: Instant,
    zone: ZoneInfo,
) -> PastMeal | None:
    meals = of_type(past, kind or meal_type_at(eaten_at, zone), zone)
    if recall is Recall.YESTERDAY:
        yesterday = datetime.fromtimestamp(eaten_at, zone).date() - timedelta(days=1)
        meals = [p for p in meals if datetime.fromtimestamp(p.meal.time, zone).date() == yesterday]
    if recall is not Recall.USUAL:
        return meals[-1] if meals else None
    return usual_meal(meals)
