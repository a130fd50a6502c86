"""Whom to test, in which groups, and against what."""

from collections import defaultdict
from collections.abc import Iterable, Sequence

from glycast.domain.record import Person
from glycast.models.forecast.evaluation.baselines import LIGHT_BASELINES, Baseline
from glycast.models.forecast.evaluation.neural_baselines import LevelLstm, Tcn, neural_baseline
from glycast.models.forecast.general import people_trained_on
from glycast.models.forecast.windows import cut_windows, forecast_origins

# Neighbouring windows are nearly alike, and all of them would take gigabytes.
_PRETRAINING_STRIDE = 4


def groups(people: Iterable[Person]) -> dict[str, list[Person]]:
    """By type and sensor. Those whom the general model saw are tested only if no one else is."""
    people, seen = list(people), people_trained_on()
    unseen = [person for person in people if person.name not in seen]
    caveat = "" if unseen else ", seen in training"
    grouped = defaultdict(list)
    for person in unseen or people:
        grouped[_group_name(person) + caveat].append(person)
    return dict(sorted(grouped.items()))


def _group_name(person: Person) -> str:
    if person.diabetes_type is None:
        return "everyone"
    kind = "no diabetes" if person.diabetes_type == "none" else person.diabetes_type
    return f"{kind}, {person.cadence_minutes}-minute sensor"


def all_baselines(people: Sequence[Person], tested: Iterable[Person]) -> dict[str, Baseline]:
    """The networks first learn from the people with type 1 whom the general model learnt from."""
    from glycast.models.forecast.evaluation.arima import arima

    teachers = people_trained_on() - {person.name for person in tested}
    records = [p.record for p in people if p.name in teachers and p.diabetes_type == "T1D"]
    others = [cut_windows(r, forecast_origins(r)[::_PRETRAINING_STRIDE]) for r in records]
    return LIGHT_BASELINES | {
        "ARIMA": arima,
        "TCN": neural_baseline(Tcn, others),
        "level LSTM": neural_baseline(LevelLstm, others),
    }
