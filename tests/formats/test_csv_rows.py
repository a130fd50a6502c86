import csv
import io

import pytest

from glycast.formats.csv_rows import csv_chunks


def written(value):
    text = b"".join(csv_chunks(["a"], [{"a": value}])).decode("utf-8-sig")
    return list(csv.reader(io.StringIO(text, newline="")))[1][0]


@pytest.mark.parametrize("text", ["=1+1", "+1", "-1+2", "@SUM(A1)", "\t=1+1", " =1+1"])
def test_text_that_looks_like_a_formula_stays_text(text):
    assert written(text) == f"'{text}"


def test_other_text_and_negative_numbers_are_left_alone():
    assert [written(value) for value in ('Zoë, "Z"\r\n山田', -15.5)] == [
        'Zoë, "Z"\r\n山田',
        "-15.5",
    ]
