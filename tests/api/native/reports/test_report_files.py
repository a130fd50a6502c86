import csv
import io
import subprocess
import sys

import pytest
from pypdf import PdfReader

from glycast.domain.time import format_time
from glycast.services.reports import exports
from tests.support.in_process import ME
from tests.support.traces import MARCH, day_with, share, spaced, span
from tests.support.uploads import upload


def page_of(client, path=ME, **query):
    answer = client.get(f"{path}/report.pdf", params=span(14) | query)
    assert answer.headers["content-type"] == "application/pdf"
    [page] = PdfReader(io.BytesIO(answer.content), strict=True).pages
    return page


def text_of(client, path=ME, **query):
    return " ".join(
        page_of(client, path, **query).extract_text().replace("\N{EN DASH}", "-").split()
    )


def rows_of(client, path, **query):
    answer = client.get(path, params=query)
    assert answer.headers["content-type"] == "text/csv; charset=utf-8"
    return list(csv.DictReader(io.StringIO(answer.content.decode("utf-8-sig"), newline="")))


@pytest.mark.slow
def test_the_pdf_is_one_page_with_the_reports_figures_in_the_patients_unit(patient):
    upload(patient, spaced(day_with(at_60=1.5, at_200=6) * 14, minutes=15))
    text = text_of(patient)
    assert "1 Mar 2026 - 14 Mar 2026" in text
    assert "High 181-250 25.0% 6 h 00 min In range 70-180 68.8% 16 h 30 min" in text
    assert "Time 70-180 mg/dL 68.8% >70% Not met" in text
    assert "Average glucose 136 mg/dL" in text
    assert "Too little data" not in text
    patient.patch(ME, json={"unit": "mmol/L"})
    text = text_of(patient)
    assert ("Average glucose 7.6 mmol/L" in text, "mg/dL" in text) == (True, False)
    assert page_of(patient, paper="letter").mediabox[2:] == [612, 792]


@pytest.mark.slow
@pytest.mark.parametrize(
    ("values", "caution"),
    [([], "no readings"), ([600], "Too little data"), ([20, None, 300] * 99, "Too little data")],
)
def test_a_pdf_of_sparse_data_says_so(patient, values, caution):
    upload(patient, spaced(values, minutes=15))
    assert caution in text_of(patient)
    assert caution in text_of(patient, **{"from": "2001-01-01", "to": "2026-04-01"})
    assert "no readings" in text_of(patient, to="2026-03-01")


def test_a_result_just_inside_its_goal_is_not_rounded_onto_it(patient):
    upload(patient, spaced([50] + [120] * 103))
    assert "0.96% <1% Met" in text_of(patient)


@pytest.mark.parametrize(
    "name", ["Zoë Łoś Nguyễn", "Ольга Ελένη", "山田太郎", r"<b>A</b> ) Tj \ &amp;"]
)
def test_a_name_stays_text_in_the_pdf(patient, name):
    patient.patch(ME, json={"name": name})
    assert name in text_of(patient)


def test_the_pdf_tells_namesakes_apart(patient):
    patient.patch(ME, json={"birth_date": "1980-02-03", "record_number": "A 123"})
    assert "Born 3 Feb 1980 · Record number A 123" in text_of(patient)


@pytest.mark.process
def test_the_api_starts_without_the_pdf_library():
    code = "import sys, glycast.api.app; print({'reportlab', 'pymupdf_fonts'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "set()\n"


def test_the_csv_holds_everything_once_and_in_order(glycast, monkeypatch):
    monkeypatch.setattr(exports, "_ROWS_PER_STRETCH", 2)
    patient, at = glycast.add_user(timezone="Asia/Tokyo"), format_time(MARCH + 400)
    upload(patient, spaced([90, 100, 110, 120, 130]))
    meals = [
        {"id": grams, "time": at, "carbs_g": grams, "description": "=1+1"} for grams in (1, 2, 3)
    ]
    patient.post(f"{ME}/meals", json={"meals": meals})
    patient.post(f"{ME}/doses", json={"doses": [{"time": at, "kind": "bolus", "units": 4}]})
    rows = rows_of(patient, f"{ME}/timeline.csv")
    assert [(r["kind"], r["glucose"] + r["carbs_g"] + r["insulin_units"]) for r in rows] == [
        *[("reading", "90.0"), ("reading", "100.0")],
        *[("meal", "1.0"), ("meal", "2.0"), ("meal", "3.0"), ("insulin_bolus", "4.0")],
        *[("reading", "110.0"), ("reading", "120.0"), ("reading", "130.0")],
    ]
    assert rows[2]["text"] == "'=1+1"
    first, *others = rows_of(patient, f"{ME}/readings.csv", unit="mmol/L")
    assert list(first.values()) == ["2026-03-01T00:00:00Z", "2026-03-01 09:00:00", "5.0", "mmol/L"]
    assert len(others) == 4


def test_the_daily_csv_has_a_row_for_every_day(patient):
    upload(patient, spaced(day_with(at_200=6), minutes=15))
    rows = rows_of(patient, f"{ME}/report.csv", **span(2))
    assert [(r["date"], r["in_range"]) for r in rows] == [
        ("2026-03-01", "75.0"),
        ("2026-03-02", ""),
    ]


def test_a_name_stays_text_in_the_triage_csv(glycast, patient):
    clinician = glycast.add_user("clinician")
    patient.patch(ME, json={"name": "=Zoë()"})
    share(patient, clinician)
    [row] = rows_of(clinician, "/v1/patients.csv")
    assert (row["name"], row["urgency"]) == ("'=Zoë()", "data")
    assert row["reasons"].startswith("No readings yet")
