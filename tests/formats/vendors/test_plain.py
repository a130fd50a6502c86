import pytest

from glycast.domain.entries import Dose, DoseKind, Meal
from glycast.domain.errors import InvalidInputError
from glycast.domain.glucose import Unit
from tests.support.vendor_files import at, entries, plain, read, readings


def values(*cells, header="time,glucose"):
    return plain(
        *(f"2026-03-04 10:{5 * n:02},{cell}" for n, cell in enumerate(cells)), header=header
    )


@pytest.mark.parametrize(
    "content",
    [
        "time,glucose\n2026-03-04 10:00,5.5\n",
        "Datum;Uhrzeit;Glukose (mmol/l)\r\n04.03.2026;10:00;5,5\r\n",
        "sep=|\nA title\n\nglucose_mmol_l|Timestamp|other\r 5.5| 2026-03-04 10:00|x\r||\r",
        'Time,"Glucose\n(mmol/L)"\n2026-03-04 10:00,"5,5"',
        "time\tglucose\n\tmmol/L\n2026-03-04 10:00\t5.5\n",
        "time,value,unit\n2026-03-04 10:00,5.5,mmol/L\n",
        "time,glucose\n2026-03-04 10:00,5.5 mmol/L\n",
        "2026-03-04 10:00,5.5\n",
    ],
)
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "cp1252"])
def test_each_way_of_saving_a_table_gives_the_same_reading(content, encoding):
    file = read(content.encode(encoding))
    assert (readings(file), file.rejected) == ([("2026-03-04T10:00:00Z", 99.09)], [])


def test_a_column_named_utc_is_not_read_in_the_patient_s_zone():
    assert read(values(99, header="Time (UTC),bg"), "Asia/Tokyo").times[0] == at("2026-03-04T10:00")


@pytest.mark.parametrize("cells", [(22, 25, 28), (0.9, 1.2, 1.8)])
def test_a_unit_that_the_values_do_not_settle_is_asked_for(cells):
    with pytest.raises(InvalidInputError, match=r"^unit: .*Choose mg/dL or mmol/L"):
        read(values(*cells))


def test_the_unit_option_settles_it():
    assert read(values(25), unit=Unit.MMOL_L).mg_dl.tolist() == [450.4]
    assert read(values(25), unit=Unit.MG_DL).mg_dl.tolist() == [25]


def test_highs_in_mmol_l_under_a_wrong_heading_do_not_become_severe_lows():
    content = values(8, 12, 15, 19, 22, header="time,glucose (mg/dL)")
    with pytest.raises(InvalidInputError, match="cannot be in mg/dL"):
        read(content)
    assert read(content, unit=Unit.MMOL_L).mg_dl[-1] == 396.35


def test_a_day_of_highs_in_mmol_l_is_not_saved_by_most_being_valid_in_mg_dl():
    with pytest.raises(InvalidInputError, match="cannot be in mg/dL"):
        read(values(18, 22, 25, 28, header="time,glucose (mg/dL)"))
    lines = [f'{{"type":"sgv","date":{1772651100000 + n * 10**6},"sgv":{n}}}' for n in (8, 22)]
    with pytest.raises(InvalidInputError, match="look like mmol/L"):
        read("\n".join(lines))


def test_other_measurements_in_a_value_column_are_not_glucose():
    file = read(values("99,glucose", "40,carbs", "72,heart rate", header="time,value,type"))
    assert (file.mg_dl.tolist(), sum(file.left_out.values())) == ([99], 2)
    file = read(values("99,Dexcom", "140,Calibration", header="time,glucose,type"))
    assert file.mg_dl.tolist() == [99]


def test_a_file_in_both_units_is_refused():
    with pytest.raises(InvalidInputError, match="some values look like mg/dL"):
        read(values(5.5, 6.1, 110, 120))


def test_a_heading_in_another_unit_is_refused():
    with pytest.raises(InvalidInputError, match="not in mg/dL or mmol/L"):
        read(values(4.1, header="time,glycémie (g/L)"))


@pytest.mark.parametrize("cell", ["NaN", "inf", "n/a", "#DIV/0!", "about 100", "1_00", "5,5"])
def test_a_cell_that_is_no_number_is_rejected_with_its_line(cell):
    file = read(values(99, cell, 101))
    assert (file.mg_dl.tolist(), [row for row, _ in file.rejected]) == ([99, 101], [3])


def test_a_bad_dose_loses_neither_the_meal_nor_the_reading_beside_it():
    file = read(values("99,30 g,four", "101,,2.5", header="time,glucose,carbs,bolus"))
    assert entries(file) == [
        Meal(at("2026-03-04T10:00"), 30),
        Dose(at("2026-03-04T10:05"), DoseKind.BOLUS, 2.5),
    ]
    assert (len(file.times), file.rejected) == (2, [(2, "insulin: 'four' is not a number")])


def test_a_total_beside_its_parts_is_not_a_second_dose():
    file = read(values("99,4,4,0.8", header="time,glucose,insulin,bolus,basal"))
    assert entries(file) == [Dose(at("2026-03-04T10:00"), DoseKind.BOLUS, 4)]
    assert file.notes == ["The column 'insulin' was not read.", "The column 'basal' was not read."]


def test_a_study_s_table_of_many_people_is_refused():
    with pytest.raises(InvalidInputError, match="Row 4 is of another person"):
        read(values("99,A", "99,A", "99,B", header="time,gl,id"))
    assert len(read(values("99,1", "99,2", "99,3", header="time,gl,id")).times) == 3


def test_a_stray_quote_does_not_swallow_the_rows_after_it():
    with pytest.raises(InvalidInputError, match="Line 2 opens a quote"):
        read(values('99,"pizza', "101,", "103,", header="time,glucose,note"))
