import pytest

from glycast.domain.errors import InvalidInputError
from glycast.formats.cohorts import read_cohort


def read(tmp_path, text):
    (path := tmp_path / "cohort.csv").write_text(text, encoding="utf-8")
    return read_cohort(path)


@pytest.mark.parametrize(
    "text",
    [
        "age,gender,blood_pressure,bmi,walking\n61,male,high,31.5,\n",
        "\ufeffID;Age;Gender;Blood pressure;BMI;\r\n\r\n7;61;1;High;31,5;\r\n",
    ],
)
def test_words_numbers_and_spreadsheets_give_the_same_patient(tmp_path, text):
    assert read(tmp_path, text) == [{"age": 61, "gender": 1, "blood_pressure": 1, "bmi": 31.5}]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("age,gender,bmi,walkin\n61,1,30,5\n", "line 2: the column 'walkin'"),
        ("age,gender,bmi\n61,1,30\n61,1,nan\n", "line 3: bmi: 'nan' is not a number"),
        ("age,gender,relatives_share\n61,1,50\n", "relatives_share: must be between 0 and 1"),
        ("age,gender,bmi\n61,1,30,5\n", "more values than the header"),
        ("age,gender,bmi\n61,,\n", "at least 3"),
        ("age,diagnosed_diabetes\n61,1\n", "needs a column 'bmi'"),
    ],
)
def test_a_bad_table_is_refused_with_its_line_and_cause(tmp_path, text, cause):
    with pytest.raises(InvalidInputError, match=cause):
        read(tmp_path, text)


def test_titles_above_the_header_change_nothing(tmp_path):
    table = "Age;Gender;BMI\n54;male;31,5\n"
    (file := tmp_path / "cohort.csv").write_text(f"sep=;\nPatients by age, 2026\n\n{table}")
    assert read_cohort(file) == [{"age": 54, "gender": 1, "bmi": 31.5}]
