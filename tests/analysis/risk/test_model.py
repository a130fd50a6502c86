from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import mannwhitneyu

from glycast.analysis.risk.fitting import fit, logistic_regression
from glycast.analysis.risk.model import shipped_model, weights_at
from glycast.domain.errors import InvalidInputError
from glycast.domain.risk import Answers, Sex
from glycast.formats.cohorts import read_survey

PEOPLE = st.builds(
    Answers,
    st.integers(18, 110),
    st.sampled_from(Sex),
    st.floats(12, 90),
    st.just(False),
    st.just(False),
    waist_cm=st.none() | st.floats(50, 240),
    systolic_mmhg=st.none() | st.floats(80, 250),
)


def chance(answers):
    return shipped_model().assess(answers).probability


@pytest.fixture(scope="module")
def survey(shared_data):
    return read_survey(shared_data / "cohort" / "nhanes.csv.gz")


@pytest.mark.slow
@given(PEOPLE)
def test_no_risk_factor_lowers_the_chance(person):
    base = chance(person)
    assert 0 < base < 1
    worse = [{"age": person.age + 5}, {"bmi": person.bmi + 5}]
    worse += [{"hypertension": True}, {"family_history": True}]
    assert all(chance(replace(person, **change)) >= base for change in worse)
    idle, active = (chance(replace(person, vigorous_leisure_min_week=n)) for n in (0, 150))
    assert active < idle


def test_the_strongest_driver_comes_first_and_only_answers_drive():
    drivers = shipped_model().assess(Answers(50, Sex.FEMALE, 55, False, False)).drivers
    assert drivers[0].name == "body_size"
    assert drivers[0].odds_ratio > 3
    assert "exercise" not in dict(drivers)


def test_logistic_regression_recovers_the_odds_of_a_two_by_two_table():
    exposed = np.repeat([0.0, 0, 1, 1], [10, 90, 30, 70])
    ill = np.repeat([True, False, True, False], [10, 90, 30, 70])
    assert np.exp(logistic_regression(exposed, ill)) == pytest.approx([1 / 9, 27 / 7])


@pytest.mark.slow
def test_the_shipped_model_is_what_the_survey_gives(survey):
    model = fit(survey)
    for name in ("intercept", "weights", "by_age"):
        assert getattr(model, name) == pytest.approx(getattr(shipped_model(), name), abs=1e-5)


def test_age_may_fade_a_risk_factor_but_never_reverses_it():
    weights = weights_at(np.array(-2.0), np.array([0.5, 0.1, -0.1]), np.array([0.1, 0.1, -0.1]))
    assert weights == pytest.approx([0.3, 0, 0])


@pytest.mark.slow
def test_a_survey_that_cannot_be_fitted_is_refused_with_the_cause(survey):
    one_cycle = [person for person in survey if person.cycle < "2009"]
    no_waists = [p._replace(answers=replace(p.answers, waist_cm=None)) for p in survey]
    for people, cause in (([], "cases"), (one_cycle, "latest cycle"), (no_waists, "every answer")):
        with pytest.raises(InvalidInputError, match=cause):
            fit(people)


@pytest.mark.slow
def test_it_ranks_a_later_cycle_and_five_answers_are_as_well_calibrated_as_all(survey):
    model = fit([person for person in survey if person.cycle < "2015"])
    later = [person for person in survey if person.cycle > "2015" and not person.diagnosed]
    ill = np.array([person.tests_positive for person in later])
    full = np.array([model.assess(person.answers).probability for person in later])
    five = [Answers(*(getattr(p.answers, n) for n in Answers.__slots__[:5])) for p in later]
    assert mannwhitneyu(full[ill], full[~ill]).statistic / ill.sum() / (~ill).sum() > 0.76
    assert 0.9 <= logistic_regression(np.log(full / (1 - full)), ill)[1] <= 1.1
    mean_of_five = np.mean([model.assess(answers).probability for answers in five])
    assert mean_of_five == pytest.approx(full.mean(), rel=0.1)
