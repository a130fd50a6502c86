"""A layout that is recognised is read whole, or the summary says what was not."""

import csv
import io
import random

import pytest

from glycast.domain.entries import Dose, DoseKind, Event, EventKind, Meal
from glycast.formats.vendors.tables import UNKNOWN_TABLE
from tests.support.vendor_files import (
    CLARITY,
    LIBREVIEW,
    at,
    entries,
    plain,
    read,
    read_all,
    readings,
    zipped,
)

CLARITY_SWEDISH = (
    "Sakregister;Tidsstämpel (ÅÅÅÅ-MM-DDThh:mm:ss);Händelsetyp;Händelseundertyp;"
    "Patientinformation;Enhetsinfo;Källenhets-ID;Glukosvärde (mmol/l);Insulinvärde (E);"
    "Kolhydratvärde (gram);Varaktighet (hh:mm:ss);Förändringshastighet för glukos (mmol/l/min);"
    "Sändartid (långt heltal);Sändar-ID\n"
) + "".join(
    f"{n + 1};2026-12-20T14:{n * 5:02}:00;EGV;;;;G6;{value};;;;;{600 + n * 300};8A\n"
    for n, value in enumerate(["Lågt", "3,5", "21,0", "Högt"])
)
CARELINK = (
    "Index,Date,Time,BG Source,BG Reading (mg/dL),Basal Rate (U/h),Temp Basal Amount,"
    "Temp Basal Type,Temp Basal Duration (h:mm:ss),Bolus Volume Delivered (U),Suspend,"
    "BWZ Carb Input (grams),BWZ Status,Alert\n"
)
LIBREVIEW_HEADERS = {
    "German": "Gerät,Seriennummer,Gerätezeitstempel,Aufzeichnungstyp,Glukosewert-Verlauf mg/dL,"
    "Glukose-Scan mg/dL,Nicht numerisches schnellwirkendes Insulin,"
    "Schnellwirkendes Insulin (Einheiten),Nicht numerische Nahrungsdaten,Kohlenhydrate (Gramm),"
    "Kohlenhydrate (Portionen),Nicht numerisches Depotinsulin,Depotinsulin (Einheiten),Notizen,"
    "Glukose-Teststreifen mg/dL,Keton mmol/L,Mahlzeiteninsulin (Einheiten),"
    "Korrekturinsulin (Einheiten),Insulin-Änderung durch Anwender (Einheiten)",
    "Chinese": "裝置,序號,裝置時間戳記,記錄類型,歷史葡萄糖 mg/dL,掃描葡萄糖 mg/dL,非數值速效胰島素,"
    "速效胰島素(單位),非數值食物,碳水化合物(克),碳水化合物(份),非數值長效胰島素,長效胰島素(單位),"
    "備註,血糖試紙 mg/dL,血酮 mmol/L,餐時胰島素(單位),修正胰島素(單位),使用者變更胰島素(單位)",
    "English": LIBREVIEW.strip(),
}


def on_the_day(time):
    return at(f"2026-12-20T{time}")


def rate(time, units_per_hour, minutes=None):
    return Dose(on_the_day(time), DoseKind.BASAL_RATE, None, units_per_hour, minutes)


def carelink(*rows):
    return read(CARELINK + "".join(f"0,2026/12/20,{row}\n" for row in rows))


def test_a_paradigm_s_schedule_is_read_and_its_suspension_ends():
    file = read(
        "Index,Date,Time,Bolus Volume Delivered (U),Suspend,BWZ Carb Input (grams),Raw-Type,"
        "Raw-Values\n"
        '1,12/20/26,03:00:00,,,,BasalProfileStart,"PROFILE_INDEX=0, RATE=0.65, START_TIME=0"\n'
        '2,12/20/26,11:00:00,,,,BasalProfileStart,"PROFILE_INDEX=1, RATE=1.1, START_TIME=1"\n'
        "3,12/20/26,12:15:00,4.5,,55,BolusNormal,AMOUNT=4.5\n"
        "4,12/20/26,16:00:00,,Suspended,,ChangeSuspendState,\n"
        "5,12/20/26,16:00:20,,Resume,,ChangeSuspendState,\n"
    )
    assert entries(file) == [
        Meal(on_the_day("12:15"), 55),
        Dose(on_the_day("12:15"), DoseKind.BOLUS, 4.5),
        *(rate("03:00", 0.65), rate("11:00", 1.1), rate("16:00", 0), rate("16:00:20", 1.1)),
    ]


def test_no_state_outlasts_its_end_where_the_schedule_is_not_known():
    file = carelink(
        "11:00:00,,,,0,Percent,0:30:00",
        "10:00:00,,,,1.5,Rate,0:45:00",
        "09:00:30,,,,,,,,NORMAL_PUMPING",
        "09:00:00,,,,,,,,USER_SUSPEND",
    )
    assert entries(file) == [rate("09:00", 0, 0.5), rate("10:00", 1.5, 45), rate("11:00", 0, 30)]


def test_cancelled_carbs_do_not_count_and_a_finger_test_counts_once():
    file = carelink(
        "10:00:00,BG_READIN_RECEIVED,140",
        "08:05:00,,,,,,,,,45,Delivered",
        "08:04:00,,,,,,,,,40,Not Delivered",
        "08:03:00,BG_SENT_FOR_CALIB,140",
        "08:00:09,USER_ACCEPTED_REMOTE_BG,140",
        "08:00:00,BG_READIN_RECEIVED,140",
        "07:00:00,,,,,,,,,,,LOW RESERVOIR",
    )
    assert entries(file) == [
        Meal(on_the_day("08:05"), 45),
        *(Event(on_the_day(time), EventKind.METER_GLUCOSE, 140) for time in ("08:00", "10:00")),
    ]
    assert file.left_out.total() == 4


def test_a_second_table_is_read_under_its_own_header():
    first, second = read_all(
        "Sensor\nDate,Time,Glucose (mg/dL),Type\n12/20/2026,18:00,151,sgv\n"
        "12/20/2026,18:05,158,sgv\n"
        "\nTreatments\nDate,Time,Event Type,Insulin (U),Carbs (g)\n"
        "12/20/2026,18:10,Bolus,6,\n12/20/2026,18:20,Carb Correction,,72\n"
    ).files
    assert (first.mg_dl.tolist(), first.rejected, second.rejected) == ([151, 158], [], [])
    assert entries(first, second) == [
        Dose(on_the_day("18:10"), DoseKind.BOLUS, 6),
        Meal(on_the_day("18:20"), 72),
    ]


@pytest.mark.parametrize("order", [1, -1])
def test_a_table_of_something_else_is_neither_glucose_nor_passed_over_in_silence(order):
    tables = [plain("2026-06-22 12:00,99"), plain("2026-06-22 12:05,70", header="time,heart rate")]
    files = read_all("\n".join(tables[::order])).files
    assert [value for file in files for value in file.mg_dl.tolist()] == [99]
    assert sum(file.left_out[UNKNOWN_TABLE] for file in files) == 1


def test_files_joined_end_to_end_are_read_whole_each_in_its_own_unit():
    title = "Glucose Data,Generated on,06-23-2026 09:00 UTC,Generated by,A\n"
    rows = [f"L,A,06-22-2026 {n // 60:02}:{n % 60:02},0,99{',' * 14}\n" for n in range(450)]
    in_mmol_l = LIBREVIEW.replace("mg/dL", "mmol/L") + f"L,A,06-22-2026 12:00,0,22{',' * 14}\n"
    parts = [LIBREVIEW + "".join(rows[:300]), LIBREVIEW + "".join(rows[300:]), in_mmol_l]
    first, second = read_all("".join(title + part for part in parts)).files
    assert (first.mg_dl.tolist(), second.mg_dl.tolist()) == ([99] * 450, [396.35])
    assert first.rejected == second.rejected == []


def test_swedish_lows_and_highs_are_the_sensor_s_limits():
    assert read(CLARITY_SWEDISH).mg_dl.round().tolist() == [40, 63, 378, 400]


def shuffled(text, seed, delimiter=","):
    """With a column added, and all of them in another order."""
    rows = list(csv.reader(io.StringIO(text), delimiter=delimiter))
    width = len(rows[0])
    order = random.Random(seed).sample(range(width + 1), width + 1)
    rows = [[*row, *[""] * (width - len(row)), "x"] for row in rows]
    return "".join(delimiter.join(row[column] for column in order) + "\n" for row in rows)


@pytest.mark.parametrize("language", LIBREVIEW_HEADERS)
@pytest.mark.parametrize("seed", range(3))
def test_libreview_s_columns_may_be_moved_or_added_to(language, seed):
    rows = ("0,99", "1,,101", "4,,,,4", "4,,,,,,,,,14", "5,,,,,,40", "2,,,,,,,,,,,104,0.4")
    text = plain(
        *(f"Libre,A,2026-06-22 12:00,{r}" for r in rows), header=LIBREVIEW_HEADERS[language]
    )
    clean, moved = read(text), read(shuffled(text, seed))
    assert (moved.format, readings(moved), entries(moved)) == (
        "LibreView CSV",
        readings(clean),
        entries(clean),
    )
    assert (len(clean.times), len(clean.entries), moved.devices[0].device) == (1, 5, "Libre A")


def test_clarity_s_translated_columns_may_be_moved():
    assert readings(read(shuffled(CLARITY_SWEDISH, 1, ";"))) == readings(read(CLARITY_SWEDISH))


def test_tandem_source_gives_readings_insulin_and_carbs():
    members = {
        "a": "Device Type,Serial Number,Description,Event Date Time,Readings (mg/dL)\n"
        "X2,1,EGV,2026-12-20T19:00:00,164\nX2,1,EGV,2026-12-20T19:05:00,171\n",
        "b": "Type,Serial Number,Completion Date Time,Insulin Delivered,Carb Size\n"
        "Bolus,1,2026-12-20T19:02:00,6.1,58\n",
    }
    sensor, boluses = read_all(zipped(members)).files
    assert sensor.mg_dl.tolist() == [164, 171]
    time = on_the_day("19:02")
    assert entries(boluses) == [Dose(time, DoseKind.BOLUS, 6.1), Meal(time, 58)]


def test_tandem_s_basal_counts_once_and_its_extended_bolus_at_its_start():
    hours = ",".join(f"{hour:02}" for hour in range(24))
    members = {
        "a": "Device Type,Serial Number,Event Date Time,Commanded Basal Dose (units of insulin)\n"
        "X2,1,2026-12-20T00:03:00,0.075\n",
        "b": f"Serial Number,Event Date,{hours}\n1,2026-12-20,0.9,0.8\n",
        "c": "Serial Number,Completion Date Time,Insulin Delivered,Bolex Start Date Time,"
        "Bolex Insulin Delivered,Carb Size\n1,2026-12-20T09:00:00,5,2026-12-20T07:00:00,2,0\n",
        "d": "Device Type,Serial Number,Description,Event Date Time,BG (mmol/L),Note\n"
        "X2,1,BG,2026-12-20T07:00:00,22.5,\n",
    }
    assert entries(*read_all(zipped(members)).files) == [
        *(rate("00:03", 0.9, 5), rate("01:00", 0.8, 60)),
        Dose(on_the_day("07:00"), DoseKind.BOLUS, 5),
        Event(on_the_day("07:00"), EventKind.METER_GLUCOSE, 405.36),
    ]


def test_mysugr_s_glucose_is_from_a_meter_and_its_basal_is_long_acting():
    file = read(
        "Date,Time,Blood Glucose Measurement (mg/dL),Basal Injection Units,Insulin (Meal),"
        'Insulin (Correction),"Meal Carbohydrates (Grams, Factor 1)",Meal Descriptions\n'
        '"Dec 20, 2026",9:00:00 PM,,24,,,,\n"Dec 20, 2026",6:45:00 PM,188,,6,1.5,65,noodles\n'
    )
    assert not len(file.times)
    assert entries(file) == [
        Dose(on_the_day("21:00"), DoseKind.LONG_ACTING, 24),
        Event(on_the_day("18:45"), EventKind.METER_GLUCOSE, 188),
        Meal(on_the_day("18:45"), 65, description="noodles"),
        Dose(on_the_day("18:45"), DoseKind.BOLUS, 7.5),
    ]


def test_mysugr_in_german_counts_a_bolus_once_and_converts_its_exchanges():
    file = read(
        "Datum,Zeit,Blutzuckermessung (mg/dL),Bolusinjektionseinheiten (Pen),"
        "Basalinjektionseinheiten,Bolus (Mahlzeit),Bolus (Korrektur),"
        '"Mahlzeitkohlenhydrate (Broteinheiten, Faktor 12)",Blutdruck,Zeitzone\n'
        '20. Dez. 2026,12:30:00,,5,,4,1,"3,5",120/80,GMT+01:00\n'
        "20. Dez. 2026,13:30:00,,9,,4,1,,,GMT+01:00\n",
        "Asia/Tokyo",
    )
    time = on_the_day("11:30")
    assert entries(file) == [Meal(time, 42), Dose(time, DoseKind.BOLUS, 5)]
    assert (list(file.left_out), file.rejected[0].row) == (["values in the column 'Blutdruck'"], 3)


def test_carbs_in_exchanges_are_never_taken_for_grams():
    text = CLARITY.replace("(grams)", "(exchanges)") + "1,2026-06-22T12:00:00,Carbs,,,,G6,,,4\n"
    file = read(text + "2,2026-06-22T12:00:00,EGV,,,,G6,99\n")
    assert (entries(file), file.left_out.total()) == ([], 1)


def test_each_sensor_of_a_file_is_named_and_kept_apart():
    rows = [
        f"1,2026-06-22T12:0{n}:00,EGV,,,,G6,{100 + n},,,,,{n}000,{'AB'[n % 2]}" for n in range(4)
    ]
    devices = read(plain(*rows, header=CLARITY.strip())).devices
    assert {each.device: each.mg_dl.tolist() for each in devices} == {
        "Dexcom A": [100, 102],
        "Dexcom B": [101, 103],
    }


def test_glooko_s_finger_tests_are_no_sensor_s_readings_under_a_longer_title():
    file = read(
        "Name:A,Datumsbereich:01.12.2026 - 20.12.2026\nFür die Praxis\n"
        "Zeitstempel,Glukosewert (mg/dl),Manuelle Messung,Seriennummer\n20.12.2026 12:00,98,M,A\n"
    )
    assert entries(file) == [Event(on_the_day("12:00"), EventKind.METER_GLUCOSE, 98)]


def test_utf_8_is_not_taken_for_another_encoding_because_it_mixes_scripts():
    file = read(plain("2026-12-20 12:00,99,Müsli,浪腹洪酪浪腹洪酪", header="time,glucose,notes,x"))
    assert entries(file) == [Event(on_the_day("12:00"), EventKind.NOTE, text="Müsli")]


def test_activity_counts_whose_comma_may_mark_thousands_are_refused_and_not_guessed():
    header = "time;kind;glucose;insulin_units;units_per_hour;duration_minutes;counts"
    spellings = ["2500", "2,5", "12.345", "2,500", "31,250"]
    rows = [f"2026-12-20T14:0{n}:00Z;activity;;;;1;{text}" for n, text in enumerate(spellings)]
    file = read(plain(*rows, header=header))
    assert [epoch.counts for epoch in entries(file)] == [2500, 2.5, 12.345]
    assert ["may mark thousands" in row.reason for row in file.rejected] == [True, True]
