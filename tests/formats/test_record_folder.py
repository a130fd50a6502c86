import gzip

import pytest

from glycast.domain.entries import ActivityEpoch, Dose, DoseKind, Meal, Sleep
from glycast.domain.errors import InvalidInputError
from glycast.formats.record_folder import read_people, read_record

NOON = 1_704_110_400  # 2024-01-01T12:00:00Z
GLUCOSE = "time,mg_dl\n2024-01-01T12:05:00,110.5\n2024-01-01T12:00:00,100\n"


def write(folder, **tables):
    folder.mkdir(parents=True, exist_ok=True)
    for name, text in tables.items():
        (folder / f"{name}.csv.gz").write_bytes(gzip.compress(text.encode()))
    return folder


def test_every_series_is_read_oldest_first(tmp_path):
    write(
        tmp_path,
        glucose=GLUCOSE,
        insulin="time,kind,units\n2024-01-01T12:01,basal_rate,0.8\n2024-01-01T12:00,bolus,4\n",
        meals="time,carbs_g,fat_g\n2024-01-01T12:00,40,9\n2024-01-01T13:00,,3\n",
        activity="time,steps,heart_rate\n2024-01-01T12:00,30,\n2024-01-01T12:05,0,80\n",
        sleep="start,end\n2024-01-01T12:00,2024-01-01T13:00\n",
    )
    record = read_record(tmp_path)
    assert record.reading_times.tolist() == [NOON, NOON + 300]
    assert record.reading_mg_dl.tolist() == [100, 110.5]
    assert record.doses == [
        Dose(NOON, DoseKind.BOLUS, units=4),
        Dose(NOON + 60, DoseKind.BASAL_RATE, units_per_hour=0.8),
    ]
    assert record.meals == [Meal(NOON, 40, fat_g=9)]
    assert record.activity == [
        ActivityEpoch(NOON, 300, steps=30),
        ActivityEpoch(NOON + 300, 900, steps=0),
        ActivityEpoch(NOON + 300, 60, heart_rate=80),
    ]
    assert record.sleep == [Sleep(NOON, NOON + 3600)]


def test_a_plain_file_saved_by_a_spreadsheet_reads_the_same(tmp_path):
    text = "\ufeff" + GLUCOSE.replace("T", " ").replace("\n", "\r\n") + ",\r\n"
    text = text.replace("time,mg_dl", "Time , MG_DL") + "  \r\n"
    (tmp_path / "glucose.csv").write_bytes(text.encode())
    assert read_record(tmp_path).reading_mg_dl.tolist() == [100, 110.5]


@pytest.mark.parametrize("given", ["", "trial", "trial/007"])
def test_people_are_found_from_any_level_with_what_is_listed_of_them(tmp_path, given):
    write(tmp_path / "trial" / "007", glucose=GLUCOSE)
    write(tmp_path, subjects="dataset,subject,diabetes_type,cadence_min\ntrial,007,T1D,5\n")
    [person] = read_people(tmp_path / given)
    assert (person.name, person.diabetes_type, person.cadence_minutes) == ("trial/007", "T1D", 5)


def test_a_folder_with_no_records_is_refused(tmp_path):
    with pytest.raises(InvalidInputError, match=r"no glucose\.csv"):
        list(read_people(tmp_path))


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("time;mg_dl\n2024-01-01T12:00;100\n", "comma-separated column 'time'"),
        ("time,mg_dl\n2024-01-01T12:00,5.5\n", "line 2: .*mmol/L"),
        ("time,mg_dl\n2024-01-01T12:00,nan\n", "line 2: .*outside"),
        ("time,mg_dl\n2024-01-01T12:00,100,5\n", "line 2: has more values"),
        ("time,mg_dl\n01/02/2024 12:00,100\n", "line 2: .*01/02/2024"),
        ("time,mg_dl\n2024-01-01T12:00Z,100\n", "line 2: .*UTC offset"),
    ],
)
def test_a_bad_file_is_refused_with_its_line_and_cause(tmp_path, text, cause):
    with pytest.raises(InvalidInputError, match=cause):
        read_record(write(tmp_path, glucose=text))


def test_a_truncated_archive_is_refused(tmp_path):
    (tmp_path / "glucose.csv.gz").write_bytes(gzip.compress(GLUCOSE.encode())[:-12])
    with pytest.raises(InvalidInputError, match=r"glucose\.csv\.gz"):
        read_record(tmp_path)


def test_a_real_person_has_as_many_readings_as_their_data_set_lists(shared_data):
    [person] = read_people(shared_data / "cgm" / "azt1d" / "01")
    assert (len(person.record.reading_times), person.diabetes_type) == (10881, "T1D")
