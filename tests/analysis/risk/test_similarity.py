import pytest

from glycast.analysis.risk.similarity import band_of, similarity, traits_of
from glycast.domain.motion import Activity
from glycast.domain.risk import DIMENSIONS, Answers, Sex


def traits(*values):
    return {name: x for name, x in zip(DIMENSIONS, values, strict=False) if x is not None}


@pytest.mark.parametrize(
    ("percent", "band"),
    [
        (57.3916, "moderate"),
        (35, "moderate"),
        (75 + 1e-12, "moderate"),
        (34.9, "low"),
        (75.1, "high"),
    ],
)
def test_the_three_bands(percent, band):
    assert band_of(percent) == band


def test_the_score_is_the_mean_of_the_cosines():
    # The last patient gives each dimension its range, and as a zero vector has no cosine.
    found = similarity(traits(1, 0, 1), [traits(1, 1, 0), traits(1, 0, 1), traits(0, 0, 0)])
    assert (found.percent, found.band) == (pytest.approx(75), "moderate")


def test_values_are_scaled_by_the_cohorts_range_and_clipped_and_constants_are_zero():
    cohort = [traits(40, 1, 0), traits(60, 1, 0.5)]
    assert similarity(traits(90, 0, 0.25), cohort).percent == pytest.approx(100 * 1.5 / 2.5**0.5)


def test_a_missing_dimension_is_left_out_of_both_vectors():
    cohort = [traits(1, 1, None), traits(0, 0, 0), traits(1, 1, 1)]
    found = similarity(traits(1, None, 1), cohort)
    assert (found.percent, found.dimensions) == (pytest.approx(100), ["age", "relatives_share"])


def test_a_zero_vector_or_no_cohort_gives_none():
    assert similarity(traits(0, 0), [traits(0, 1), traits(1, 0)]) is None
    assert similarity(traits(1, 1), []) is None


def test_answers_and_a_full_profile_fill_all_17_dimensions():
    answers = Answers(50, Sex.MALE, 30, False, True, 0.25, systolic_mmhg=85, sleep_hours=8)
    found = traits_of(answers, dict.fromkeys(Activity, 10.0))
    assert set(found) == set(DIMENSIONS)
    assert [found[name] for name in DIMENSIONS[:5]] == [50, 1, 0.25, 0, 30]
    assert (found["stairs"], found["urination"], found["lying"]) == (20, 10, 10)
