"""A draft beside what is recorded already: the same dose as the pump's, or a second basal?"""

from collections.abc import Iterator
from dataclasses import replace

from sqlalchemy import Connection

from glycast.domain.draft import (
    MAX_LOG_CHARACTERS,
    Choice,
    Draft,
    DraftDose,
    DraftMeal,
    Question,
    Topic,
)
from glycast.domain.entries import Dose, Meal
from glycast.domain.ingest import Source
from glycast.domain.users import Patient
from glycast.nlp.lang import say
from glycast.services.timeline.entry_checks import QuestionCode, questions_about


def dose_of(dose: DraftDose) -> Dose:
    return Dose(dose.time, dose.kind, dose.units, brand=dose.brand)


def foods_of(meal: DraftMeal) -> str | None:
    return ", ".join(item.said for item in meal.items)[:MAX_LOG_CHARACTERS] or None


def meal_of(meal: DraftMeal) -> Meal | None:
    """None if its carbs are not known."""
    if meal.carbs_g is None:
        return None
    return Meal(meal.time, meal.carbs_g, meal.protein_g, meal.fat_g, foods_of(meal))


def with_questions_on_record(connection: Connection, patient: Patient, draft: Draft) -> Draft:
    of_doses = _about_doses(connection, patient, draft)
    return replace(
        draft, questions=(*of_doses, *draft.questions, *_about_meal(connection, patient, draft))
    )


def _about_doses(connection: Connection, patient: Patient, draft: Draft) -> Iterator[Question]:
    """The dose's size and kind have been checked with its words."""
    for at, dose in enumerate(draft.doses):
        if not dose.units:
            continue
        before, after = draft.doses[:at], draft.doses[at + 1 :]
        for asked in questions_about(connection, patient, dose_of(dose), Source.LOG, dose.separate):
            if asked.code is QuestionCode.SAME_AS:
                answers = {
                    "same_one": (*before, replace(dose, same_as=asked.other_id), *after),
                    "another_one": (*before, replace(dose, separate=True), *after),
                }
            elif asked.code is QuestionCode.SECOND_LONG_ACTING:
                answers = {"yes": draft.doses, "no": (*before, *after)}
            else:
                continue
            choices = (Choice(say(code, draft.language), doses=d) for code, d in answers.items())
            yield Question(Topic.DOSE, asked.text, choices=tuple(choices))


def _about_meal(connection: Connection, patient: Patient, draft: Draft) -> Iterator[Question]:
    if draft.meal and (entry := meal_of(draft.meal)):
        for asked in questions_about(connection, patient, entry, Source.LOG, draft.meal.separate):
            same = Choice(say("same_one", draft.language), same_as=asked.other_id)
            other = Choice(say("another_one", draft.language), separate=True)
            yield Question(Topic.FOOD, asked.text, choices=(same, other))
