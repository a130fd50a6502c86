from functools import partial

import pytest
from click.testing import CliRunner

from glycast.cli import forecaster
from glycast.domain.errors import InvalidInputError
from glycast.domain.record import Person
from glycast.domain.time import DAY
from glycast.models.forecast import general
from glycast.models.forecast.forecaster import read_model
from glycast.models.forecast.gate import Trial
from glycast.models.forecast.general import (
    people_trained_on,
    train_general,
    training_people,
    write_general_model,
)
from glycast.models.training import Schedule
from tests.models.forecast.records import START, creature_of_habit, record_of, write_record

pytestmark = pytest.mark.training


def person(dataset, subject, cadence_minutes=5):
    record = creature_of_habit(2, cadence_minutes, seed=subject)
    return Person(dataset, str(subject), "T1D", cadence_minutes, record)


def test_every_fourth_person_of_each_kind_is_set_aside():
    people = [person("a", n) for n in range(7)] + [person("a", n, 15) for n in (7, 8)]
    people += [person("shanghai_t2dm", 0), Person("b", "0", "T1D", 5, record_of([]))]
    names = [person.name for person in training_people(reversed(people))]
    assert names == ["a/0", "a/2", "a/3", "a/4", "a/6", "a/7"]


def test_the_shipped_model_saw_no_shanghai_record():
    datasets = {name.split("/")[0] for name in people_trained_on()}
    assert "azt1d" in datasets
    assert not datasets & {"shanghai_t1dm", "shanghai_t2dm"}


def test_training_learns_and_its_seed_decides_the_file(tmp_path):
    people = [person("a", n) for n in range(3)]
    first, again, other = (
        train_general(people, seed, Schedule(40, 64, 6e-3)) for seed in (0, 0, 1)
    )
    assert first == again
    assert first.tflite != other.tflite
    # No change at all would be wrong by 39 mg/dL.
    assert Trial(creature_of_habit(2, seed=9), START + DAY).mark(first).rmse_60 < 15
    write_general_model(first, people, tmp_path)
    assert read_model(tmp_path) == first


def test_the_command_trains_on_a_folder_and_writes_a_model(tmp_path, monkeypatch):
    briefly = partial(train_general, schedule=Schedule(40, 64, 6e-3))
    monkeypatch.setattr(general, "train_general", briefly)
    for n in range(3):
        write_record(tmp_path / "records" / "a" / str(n), creature_of_habit(2, seed=n))
    arguments = [str(tmp_path / "records"), "--out", str(tmp_path / "out")]
    assert "Trained on 2 people" in CliRunner().invoke(forecaster.train_general, arguments).output
    unseen = Trial(creature_of_habit(2, seed=9), START + DAY)
    assert unseen.mark(read_model(tmp_path / "out")).rmse_60 < 15


def test_training_on_nobody_is_refused():
    with pytest.raises(InvalidInputError, match="nobody"):
        train_general([], seed=0)
