"""What glucose did when the patient had the same meal before."""

from sqlalchemy import Connection

from glycast.analysis.meal_responses import FOLLOWED_SECONDS, MealResponse, responses_to
from glycast.analysis.trace import weighted
from glycast.domain.draft import Draft, DraftMeal
from glycast.domain.entries import Meal
from glycast.domain.time import HOUR
from glycast.domain.users import Patient
from glycast.nlp.meal.memory import meal_digest
from glycast.storage.engine.database import Database
from glycast.storage.meal_logs import habits
from glycast.storage.timeline import entries, traces

_MOST_MEALS = 3


def earlier_responses(db: Database, patient: Patient, draft: Draft | None) -> list[MealResponse]:
    """Newest first."""
    if draft is None or draft.meal is None or not draft.food_words:
        return []
    digest = meal_digest(draft.food_words)
    with db.read() as connection:
        past = habits.same_meals(connection, patient.key, digest, draft.meal.time, _MOST_MEALS)
        return [_response(connection, patient, earlier.meal) for earlier in past]


def _response(connection: Connection, patient: Patient, meal: DraftMeal) -> MealResponse:
    span = (patient.key, meal.time - HOUR, meal.time + FOLLOWED_SECONDS + HOUR)
    trace = weighted(*traces.between(connection, *span))
    doses = entries.doses.between(connection, *span)
    # Later meals are passed too, so that the answer can say when one overlaps.
    later = entries.meals.between(connection, patient.key, meal.time + 1, span[2])
    meals = [("", eaten) for eaten in (Meal(meal.time, meal.carbs_g or 0), *later)]
    return next(responses_to(meals, doses, trace, patient.zone))
