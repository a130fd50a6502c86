"""Simulated patients, whose phones go on uploading while the demo runs."""

from glycast.analysis.simulation import STEP_SECONDS, Habit, simulate
from glycast.domain.entries import Dose, Meal
from glycast.domain.ingest import Sent, Source
from glycast.domain.time import DAY, Instant, now
from glycast.domain.users import DiabetesType, Patient, Role, User
from glycast.services.accounts import shares, users
from glycast.services.forecasts import training
from glycast.services.timeline.ingest.entries import add_entries
from glycast.services.timeline.ingest.readings import add_readings
from glycast.storage.accounts.shares import Terms
from glycast.storage.engine.database import Database

_HISTORY_SECONDS = 28 * DAY
_RUNS_FOR_SECONDS = 7 * DAY
_HABITS = {
    "steady": Habit(usual_mg_dl=120, dosing_error=0.15, seed=1),
    "often low": Habit(usual_mg_dl=98, dosing_error=0.3, seed=2),
    "often high": Habit(usual_mg_dl=190, dosing_error=0.25, seed=3),
}


class SimulatedPhone:
    def __init__(self, db: Database, patient: Patient, habit: Habit) -> None:
        self._db, self.patient = db, patient
        self._sent_until: Instant = now() - _HISTORY_SECONDS
        self._life = simulate(habit, self._sent_until, now() + _RUNS_FOR_SECONDS + STEP_SECONDS)

    def upload_what_is_new(self) -> None:
        due = range(self._sent_until, now() + 1)
        meals = [Sent(meal) for meal in self._life.meals if meal.time in due]
        doses = [Sent(dose) for dose in self._life.doses if dose.time in due]
        readings = [reading for reading in self._life.readings if reading.time in due]
        add_entries(self._db, self.patient, Meal, meals, Source.API)
        add_entries(self._db, self.patient, Dose, doses, Source.API)
        add_readings(self._db, self.patient, readings, Source.API)
        self._sent_until = due.stop


def populate(db: Database) -> tuple[list[User], list[SimulatedPhone]]:
    """One account of each role to log in as, and every patient's phone."""
    clinician = users.add(db, "clinician@demo.invalid", Role.CLINICIAN, name="Demo clinician").user
    admin = users.add(db, "admin@demo.invalid", Role.ADMIN, name="Demo admin").user
    phones = []
    for number, (label, habit) in enumerate(_HABITS.items(), start=1):
        email, name = f"simulated{number}@demo.invalid", f"Simulated patient {number} ({label})"
        patient = users.add(db, email, Role.PATIENT, name=name).user
        users.change(db, patient, {"diabetes_type": DiabetesType.TYPE_1})
        shares.grant_to_user(db, patient, clinician.email, Terms())
        phones.append(SimulatedPhone(db, patient, habit))
        phones[-1].upload_what_is_new()
        training.request(db, patient, None)
    return [phones[0].patient, clinician, admin], phones
