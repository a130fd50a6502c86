import json
import random
from collections import Counter

import pytest

from glycast.domain.entries import Dose, DoseKind, Event, EventKind, Meal
from glycast.domain.errors import InvalidInputError, RefusalError
from tests.support.vendor_files import (
    CLARITY,
    LIBREVIEW,
    at,
    entries,
    read,
    read_all,
    readings,
    zipped,
)

NOON = at("2026-06-22T12:00")
GERMAN_LIBREVIEW = (
    "Glukose-Werte,Erstellt am,23-06-2026 09:00 UTC,Erstellt von,A\n\n"
    "Gerät,Seriennummer,Gerätezeitstempel,Aufzeichnungstyp,Glukosewert-Verlauf mmol/L,"
    "Glukose-Scan mmol/L,Nicht numerisches schnellwirkendes Insulin,"
    "Schnellwirkendes Insulin (Einheiten),Nicht numerische Nahrungsdaten,Kohlenhydrate (Gramm),"
    "Kohlenhydrate (Portionen),Nicht numerisches Depotinsulin,Depotinsulin (Einheiten),Notizen,"
    "Glukose-Teststreifen mmol/L,Keton mmol/L,Mahlzeiteninsulin (Einheiten),"
    "Korrekturinsulin (Einheiten),Insulin-Änderung durch Anwender (Einheiten)\n"
    'Libre,A,22-06-2026 12:15,0,"6,0"\n'
    'Libre,A,22-06-2026 12:00,0,"5,5"\n'
    'Libre,A,22-06-2026 12:03,1,,"5,7"\n'
    'Libre,A,22-06-2026 12:00,4,,,,"4,5",,,,,,,,,"3,5","1,0",\n'
    'Libre,A,22-06-2026 12:00,4,,,,,,,,,"14,0"\n'
    "Libre,A,22-06-2026 12:00,5,,,,,,40\n"
    "Libre,A,22-06-2026 12:30,5,,,,,,,3\n"
    "Libre,A,22-06-2026 12:00,6,,,,,,,,,,Müsli\n"
    'Libre,A,22-06-2026 12:00,3,,,,,,,,,,,,"0,4"\n'
)
CARELINK = (
    "-------;MiniMed 780G;Pump;A;-------\n"
    "Index;Date;Time;Basal Rate (U/h);Temp Basal Amount;Temp Basal Type;"
    "Temp Basal Duration (h:mm:ss);Bolus Type;Bolus Volume Selected (U);"
    "Bolus Volume Delivered (U);Prime Volume Delivered (U);Suspend;BWZ Estimate (U);"
    "BWZ Carb Input (grams);Sensor Glucose (mmol/L);Bolus Number;Bolus Source\n"
)
CARELINK_BOLUSES = CARELINK + (
    "0;2026/06/22;15:00:00;;;;;Normal;5,0;;;;;;;9;MANUAL\n"
    "1;2026/06/22;14:00:00;;;;;Dual (square part);2,0;2,0;;;;;;8;BOLUS_WIZARD\n"
    "2;2026/06/22;13:01:00;;;;;Dual (normal part);2,0;2,0;;;;;;8;BOLUS_WIZARD\n"
    "3;2026/06/22;13:00:00;;;;;Dual (square part);2,0;;;;;;;8;BOLUS_WIZARD\n"
    "4;2026/06/22;13:00:00;;;;;Dual (normal part);2,0;;;;;;;8;BOLUS_WIZARD\n"
    "5;2026/06/22;12:30:00;;;;;;;;0,7\n"
    "6;2026/06/22;12:02:10;;;;;Normal;6,0;4,5;;;;;;7;BOLUS_WIZARD\n"
    "7;2026/06/22;12:00:00;;;;;Normal;6,0;;;;;;;7;BOLUS_WIZARD\n"
    "8;2026/06/22;12:00:00;;;;;;;;;;6,0;60,00\n"
    "\n-------;MiniMed 780G;Sensor;A;-------\n"
    "Index;Date;Time;Sensor Glucose (mmol/L);ISIG Value\n"
    "9;2026/06/22;12:00:00;5,5;19,24\n"
)
TITLE = "Name:A,Datumsbereich:01.06.2026 - 22.06.2026\n"
GLOOKO = {
    "cgm_data_1.csv": TITLE + "Zeitstempel,CGM-Glukosewert (mg/dl),Seriennummer\n"
    '22.06.2026 12:10,"2001,0",A\n22.06.2026 12:05,"215,0",A\n22.06.2026 12:00,"1,0",A\n',
    "bg_data_1.csv": TITLE + "Zeitstempel,Glukosewert (mg/dl),Manuelle Messung,Seriennummer\n"
    '22.06.2026 12:00,"98,0",M,A\n',
    "alarms_data_1.csv": TITLE + "Zeitstempel,Alarm/Ereignis,Seriennummer\n22.06.2026 12:00,x,A\n",
    "Insulin data/bolus_data_1.csv": TITLE + "Zeitstempel,Insulin-Typ,Blutzuckereingabe (mg/dl),"
    "Kohlenhydrataufnahme (g),Kohlenhydratverhältnis,Abgegebenes Insulin (E),"
    "Anfängliche Abgabe (E),Verzögerte Abgabe (E),Seriennummer\n"
    '22.06.2026 12:00,Normal,"112,0","41,0","7,0","6,0","4,0","2,0",A\n',
    "Insulin data/basal_data_1.csv": TITLE + "Zeitstempel,Insulin-Typ,Dauer (Minuten),"
    'Prozentsatz (%),Rate,Abgegebenes Insulin (E),Seriennummer\n22.06.2026 12:00,x,30,,"0,8",,A\n',
    "Insulin data/insulin_data_1.csv": TITLE + "Zeitstempel,Bolus gesamt (E),Insulin gesamt (E),"
    'Basal gesamt (E),Seriennummer\n22.06.2026 23:59,"6,0","26,0","20,0",A\n',
    "Manual data/food_data_1.csv": TITLE + "Zeitstempel,Name,KH (g),Fett,Eiweiß,Kalorien,"
    "Portionen,Anzahl der Portionen\n22.06.2026 12:00,Brot,41,2,7,210,,1\n",
    "Manual data/manual_insulin_data_1.csv": TITLE + "Zeitstempel,Name,Wert,Insulin-Typ\n"
    "22.06.2026 12:00,Tresiba,14,Langwirkend\n",
}
XDRIP = (
    "DAY;TIME;UDT_CGMS;BG_LEVEL;CH_GR;BOLUS;REMARK\n02.06.2026;12:00;115;;;;\n"
    '02.06.2026;12:05;38;;;;\n02.06.2026;12:01;;110;;;\n02.06.2026;12:02;;;40;4.5;"a; b||c\n'
    "02.06.2026;12:10;34;;;;\n"
)
TIDEPOOL = [
    {"type": "upload", "time": "2026-06-22T12:00:00Z", "uploadId": "a"},
    {"type": "cbg", "time": "2026-06-22T12:00:00Z", "units": "mg/dL", "value": 99},
    {"type": "cbg", "time": "2026-06-22 12:05:00", "units": "mmol/L", "value": 5.5},
    {"type": "bolus", "time": "2026-06-22T12:00:00Z", "normal": 1, "extended": 2.5},
    {"type": "wizard", "time": "2026-06-22T12:00:00Z", "carbInput": 30, "bolus": "id"},
    {"type": "basal", "time": "2026-06-22T12:00:00Z", "rate": 0.9, "duration": 1_800_000},
    {"type": "basal", "time": "2026-06-22T12:00:00Z", "deliveryType": "suspend", "duration": 20}
    | {"localTime": "2026-06-22T14:00:00Z"},
    {"type": "food", "time": "2026-06-22T12:00:00Z", "nutrition": '{"carbohydrate": {"net": 12}}'},
    {"type": "insulin", "time": "2026-06-22T12:00:00Z", "dose": {"total": 14}}
    | {"formulation": {"simple": {"actingType": "long"}}},
]
ENTRIES = [
    {"type": "sgv", "date": NOON * 1000, "sgv": 34},
    {"type": "sgv", "date": NOON * 1000 + 300_000, "sgv": 10},
    {"type": "sgv", "date": {"$numberLong": str(NOON * 1000 + 600_000)}, "sgv": 105},
    {"eventType": "Meal Bolus", "created_at": "2026-06-22T12:00:00Z", "carbs": 30, "insulin": 3},
]


def rate(time, units_per_hour, minutes=None):
    return Dose(at(time), DoseKind.BASAL_RATE, None, units_per_hour, minutes)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "cp1252", "utf-16-le"])
def test_libreview_in_german_gives_readings_and_each_dose_once(encoding):
    file = read(GERMAN_LIBREVIEW.encode(encoding))
    assert readings(file) == [("2026-06-22T12:00:00Z", 99.09), ("2026-06-22T12:15:00Z", 108.1)]
    assert entries(file) == [
        Dose(NOON, DoseKind.BOLUS, 4.5),
        Dose(NOON, DoseKind.LONG_ACTING, 14),
        Meal(NOON, 40),
        Event(NOON, EventKind.NOTE, text="Müsli"),
        Event(NOON, EventKind.KETONES, ketones_mmol_l=0.4),
    ]
    assert sorted(file.left_out.values()) == [1, 1]


@pytest.mark.parametrize(
    "header",
    [
        "Meter,Serial,Meter Timestamp,Record Type,Historic Glucose(mg/dL),Scan Glucose(mg/dL)",
        "Dispositivo,Serie,Sello de tiempo,Tipo de registro,Historial mg/dL,Escaneo mg/dL",
        "Appareil,Série,Horodatage de l'appareil,Type,Historique mg/dL,Numérisation mg/dL",
        "Прибор,Номер,Время,Тип,Глюкоза мг/дл,Скан мг/дл",
        "デバイス,番号,タイムスタンプ,タイプ,グルコース値 mg/dL,スキャン mg/dL",
    ],
)
def test_libreview_is_known_in_any_language_and_the_language_does_not_give_the_date_order(header):
    file = read(f"{header}\nLibre,A,06-22-2026 9:05,0,99,\nLibre,A,06-22-2026 9:20,0,HI,\n")
    assert file.format == "LibreView CSV"
    assert readings(file) == [("2026-06-22T09:05:00Z", 99), ("2026-06-22T09:20:00Z", 500)]


def test_libre_desktop_s_servings_are_not_read_as_grams():
    file = read(
        "A\nID;Hora;Tipo de registro;Histórico glucosa (mg/dL);Glucosa leída (mg/dL);Insulina;"
        "Insulina de acción rápida (unidades);Alimentos;Carbohidratos (raciones);Insulina;"
        "Insulina de acción lenta (unidades);Notas;Glucosa de la tira (mg/dL);Cetonas (mmol/L)\n"
        "1;2026/06/22 12:00;0;99\n2;2026/06/22 12:00;5;;;;;;4,5\n3;2026/06/22 12:00;4;;;;3\n"
    )
    assert (file.format, len(file.times)) == ("FreeStyle Libre desktop text", 1)
    assert entries(file) == [Dose(NOON, DoseKind.BOLUS, 3)]


def test_clarity_in_german_keeps_low_and_high_as_the_sensor_s_limits():
    file = read(
        "Index;Zeitstempel (JJJJ-MM-TTThh:mm:ss);Ereignisart;Unterart;Patient;Gerät;Quelle;"
        "Glukosewert (mmol/L);Insulinwert (E);Kohlenhydrate (Gramm);Dauer;Rate;Senderzeit;Sender\n"
        "1;;Warnung;Niedrig;;;G7;3,9\n"
        "2;2026-06-22T12:00:00;EGV;;;;G7;Niedrig;;;;;300;A\n"
        "3;2026-06-22T12:05:00;EGV;;;;G7;5,5;;;;;600;A\n"
        "4;2026-06-22T12:10:00;EGV;;;;G7;Hoch;;;;;900;A\n"
        "5;2026-06-22T12:00:00;Kalibrierung;;;;G7;6,0\n"
        "6;2026-06-22T12:00:00;Insulin;Schnell wirkend;;;G7;;2,50\n"
        "7;2026-06-22T12:00:00;Insulin;;;;G7;;12\n"
        "8;2026-06-22T12:06:00;Fasting Glucose;;;;G7;5,5\n"
    )
    assert (file.rejected, sum(file.left_out.values())) == ([], 1)
    assert file.mg_dl.tolist() == [40, 99.09, 400]
    assert entries(file) == [
        Event(NOON, EventKind.METER_GLUCOSE, 108.1),
        Dose(NOON, DoseKind.BOLUS, 2.5),
        Dose(NOON, DoseKind.UNKNOWN, 12),
    ]


def test_a_pump_s_bolus_counts_once_as_delivered_and_priming_not_at_all():
    file = read(CARELINK_BOLUSES)
    assert entries(file) == [
        Meal(NOON, 60),
        Dose(NOON, DoseKind.BOLUS, 4.5),
        Dose(NOON + 3600, DoseKind.BOLUS, 4),
    ]
    assert (readings(file), file.rejected) == ([("2026-06-22T12:00:00Z", 99.09)], [])


def test_a_pump_s_basal_follows_temporary_rates_and_suspensions():
    file = read(
        CARELINK + "0;2026/06/22;11:00:00;;;;;;;;;NORMAL_PUMPING\n"
        "1;2026/06/22;10:30:00;;;;;;;;;USER_SUSPEND\n"
        "2;2026/06/22;09:00:00;1,2\n"
        "3;2026/06/22;08:30:00;;50;Percent;1:00:00\n"
        "4;2026/06/22;08:00:00;1,0\n"
    )
    hours = {"08:00": 1, "08:30": 0.5, "09:00": 0.6, "09:30": 1.2, "10:30": 0, "11:00": 1.2}
    assert entries(file) == [rate(f"2026-06-22T{time}", each) for time, each in hours.items()]


def test_automatic_insulin_is_neither_a_midnight_bolus_nor_added_to_the_schedule():
    file = read(
        CARELINK + "0;2026/06/22;08:05:00;;;;;Normal;0,1;0,1;;;;;;3;CLOSED_LOOP_AUTO_BASAL\n"
        "1;2026/06/22;08:00:00;1,0\n"
        "2;2026/06/21;22:00:00;0,7\n"
        "3;2026/06/22;00:00:00;;;;;Normal;20,494;20,494;;;;;;;CLOSED_LOOP_AUTO_INSULIN\n"
    )
    assert entries(file) == [rate("2026-06-21T22:00", 0.7, 120), rate("2026-06-22T08:05", 1.2, 5)]


def test_glooko_s_tables_give_each_meal_and_dose_once():
    files = read_all(zipped(GLOOKO)).files
    assert [value for file in files for value in file.mg_dl.tolist()] == [40, 215, 400]
    assert sum(len(file.times) for file in files) == 3
    assert Counter(entries(*files)) == Counter(
        [
            Event(NOON, EventKind.METER_GLUCOSE, 98),
            Dose(NOON, DoseKind.BOLUS, 6),
            rate("2026-06-22T12:00", 0.8, 30),
            Meal(NOON, 41, 7, 2, "Brot"),
            Dose(NOON, DoseKind.LONG_ACTING, 14, brand="Tresiba"),
        ]
    )


def test_a_rate_that_ran_for_moments_does_not_hide_the_one_that_began_in_its_minute():
    file = read(
        "Timestamp,Insulin Type,Duration (minutes),Percentage (%),Rate,Insulin Delivered (U),S\n"
        "2026-06-22 12:00,Scheduled,1,,0.8,,A\n2026-06-22 12:00,Suspend,90,,0.0,,A\n"
        "2026-06-22 11:59,Scheduled,1,,0.7,,A\n"
    )
    assert entries(file) == [rate("2026-06-22T12:00", 0, 90), rate("2026-06-22T11:59", 0.7, 1)]


def test_carelink_s_readings_past_the_range_are_the_sensor_s_limits_and_not_gaps():
    file = read(
        "Index;Date;Time;Sensor Glucose (mg/dL);Sensor Exception\n0;2026/06/22;12:00:00;44;\n"
        "1;2026/06/22;12:05:00;;SENSOR_READING_LOW\n2;2026/06/22;12:10:00;;SENSOR_ERROR\n"
        "3;2026/06/22;18:00:00;;SENSOR_READING_HIGH\n"
    )
    assert (file.mg_dl.tolist(), file.left_out.total()) == ([44, 40, 400], 1)


def test_one_of_glooko_s_files_settles_the_date_order_of_the_others():
    title = "Name:A,Date Range:01/06/2026 - 02/07/2026\n"
    carbs = title + "Timestamp,Carbs (g)\n02/06/2026 12:00,20\n"
    sensor = (
        title + "Timestamp,CGM Glucose Value (mmol/l),Serial Number\n22/06/2026 12:00,111.1,A\n"
    )
    files = read_all(zipped({"cgm_carbs_data_1.csv": carbs, "cgm_data_1.csv": sensor})).files
    assert entries(*files) == [Meal(at("2026-06-02T12:00"), 20)]
    assert files[1].mg_dl.tolist() == [400]


def test_xdrip_s_remarks_are_unquoted_and_its_38_is_an_error():
    file, time = read(zipped({"export.csv": XDRIP})), at("2026-06-02T12:02")
    assert (file.mg_dl.tolist(), [row for row, _ in file.rejected]) == ([115, 34], [3])
    assert entries(file) == [
        Event(time - 60, EventKind.METER_GLUCOSE, 110),
        Dose(time, DoseKind.UNKNOWN, 4.5),
        Meal(time, 40),
        Event(time, EventKind.NOTE, text='"a; b\nc'),
    ]


def test_xdrip_s_insulin_is_not_called_a_bolus_since_its_long_acting_is_in_that_column_too():
    file = read(XDRIP.partition("\n")[0] + "\n22.06.2026;12:00;;;;24;\n")
    assert entries(file) == [Dose(NOON, DoseKind.UNKNOWN, 24)]
    assert "unknown kind" in file.notes[0]


def test_juggluco_is_timed_by_its_unix_time_and_its_amounts_by_their_labels():
    when = f"1\t{NOON}\t2026-06-22-14:00:00\t2"
    columns = "nr\tUnixTime\tYYYY-mm-dd-HH:MM:SS\tTZ"
    stream = (
        f"Sensorid\t{columns}\tMin\tmmol/L\tRate\tChangeLabel\nA\t{when}\t61\t22.0\t+0\tSTABLE\n"
    )
    assert readings(read(stream, "Asia/Tokyo")) == [("2026-06-22T12:00:00Z", 396.35)]
    amounts = {"Carbohydra": 40, "Ins schnell": 4, "Long Insuli": 14, "Bike": 30}
    amounts |= {"Long walk": 20, "Levemir": 9, "Basinsulin": 8, "Insulin": 3, "Węglowodan": 15}
    rows = "".join(f"0\t{when}\t{value}\t{label}\n" for label, value in amounts.items())
    assert entries(read(f"Source\t{columns}\tValue\tLabel\n{rows}")) == [
        Meal(NOON, 40),
        Dose(NOON, DoseKind.BOLUS, 4),
        *(Dose(NOON, DoseKind.LONG_ACTING, units) for units in (14, 9, 8)),
        Dose(NOON, DoseKind.UNKNOWN, 3),
        Meal(NOON, 15),
    ]


def test_trios_carbs_in_a_csv_all_count_since_an_empty_cell_may_be_an_empty_food_type():
    file = read(
        "created_at,eventType,enteredBy,id,carbs,fat,protein,foodType\n"
        "2026-06-22T12:00:00Z,Carb Correction,Trio,a,40,0,0,\n"
    )
    assert entries(file) == [Meal(NOON, 40)]


def test_tidepool_is_in_utc_and_its_web_export_s_durations_are_minutes():
    file = read(json.dumps(TIDEPOOL), "Asia/Tokyo")
    assert readings(file) == [("2026-06-22T12:00:00Z", 99), ("2026-06-22T12:05:00Z", 99.09)]
    assert entries(file) == [
        Dose(NOON, DoseKind.BOLUS, 3.5),
        Meal(NOON, 30),
        rate("2026-06-22T12:00", 0.9, 30),
        rate("2026-06-22T12:00", 0, 20),
        Meal(NOON, 12),
        Dose(NOON, DoseKind.LONG_ACTING, 14),
    ]


@pytest.mark.parametrize(
    "content",
    [
        json.dumps(ENTRIES, indent=2),
        json.dumps({"status": 200, "result": ENTRIES}),
        "\n".join(map(json.dumps, ENTRIES)),
        "\ufeff" + json.dumps(ENTRIES).replace("}, {", "}" + " " * 900_000 + ",{"),
        "dateString,sgv,created_at,eventType,carbs,insulin\n2026-06-22T12:00:00Z,34\n"
        "2026-06-22T12:05:00Z,10\n2026-06-22T12:10:00Z,105\n,,2026-06-22T12:00:00Z,Meal Bolus,30,3",
    ],
    ids=["list", "v3", "lines", "across reads", "csv"],
)
def test_nightscout_s_error_codes_are_not_glucose_and_a_real_34_is(content):
    file = read(content, "Asia/Tokyo")
    assert readings(file) == [("2026-06-22T12:00:00Z", 34), ("2026-06-22T12:10:00Z", 105)]
    assert entries(file) == [Meal(NOON, 30), Dose(NOON, DoseKind.BOLUS, 3)]
    assert file.rejected_count == 1


@pytest.mark.parametrize("extra", ["1", '"},{"', '[{"a":1},{"b":2}]', "NaN"])
def test_a_long_json_list_loses_nothing_where_it_is_cut_into_reads(extra):
    item = '{"type":"sgv","date":%d,"sgv":%d,"pad":"' + "x" * 900 + '","extra":' + extra + "}"
    items = (item % ((NOON + 60 * n) * 1000, 100 + n % 90) for n in range(4000))
    file = read(f"[{','.join(items)}]")
    assert file.mg_dl.tolist() == [100 + n % 90 for n in range(4000)]
    assert file.rows.tolist() == list(range(1, 4001))


def test_nightscout_s_csv_survives_a_spreadsheet_rounding_its_dates_and_a_bad_first_row():
    file = read("broken,,99,Flat,\n2026-06-22T12:00:00.000Z,1.78213E+12,101,Flat,\n")
    assert (readings(file), file.rejected_count) == ([("2026-06-22T12:00:00Z", 101)], 1)


@pytest.mark.parametrize("cut", [-1, -9])
def test_json_that_is_cut_short_is_refused(cut):
    with pytest.raises(InvalidInputError, match="cut short"):
        read(json.dumps(ENTRIES)[:cut])


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "is empty"),
        (b"%PDF-1.7\n\x00\x81\xff" * 50, "no format that Glycast knows"),
        ("time,heart_rate\n2026-06-22 12:00,70\n", "no format that Glycast knows"),
        (CLARITY, "holds no readings"),
        (LIBREVIEW.replace("Historic", "Other") + "L,A,2026-06-22 12:00,1,,99", "lacks its Hist"),
        ('[{"a":' * 100_000, "not valid JSON"),
        ("time,glucose\n" + "2026-06-22 12:00,99\n" * 20_000 + "x" * 2**21, "at most 1 MiB"),
    ],
    ids=lambda value: value[:20],
)
def test_a_file_that_cannot_be_imported_is_refused_with_the_cause(content, cause):
    with pytest.raises(RefusalError, match=cause):
        read(content)


@pytest.mark.parametrize(
    "sample",
    [
        *(GERMAN_LIBREVIEW, CARELINK_BOLUSES, XDRIP, json.dumps(TIDEPOOL), json.dumps(ENTRIES)),
        *(*GLOOKO.values(), zipped(GLOOKO)),
    ],
    ids=lambda sample: str(len(sample)),
)
def test_a_damaged_file_is_read_or_refused_and_never_crashes(sample):
    chance, data = random.Random(len(sample)), sample if type(sample) is bytes else sample.encode()
    pieces = [b"", b",", b";", b"\n", b'"', b":", b"\0", b"\xff", b"9" * 30, b"1e308", b"-", b"{}"]
    outcomes = set()
    for _ in range(40):
        start = chance.randrange(len(data))
        damaged = data[:start] + chance.choice(pieces) + data[start + chance.choice([0, 1, 9]) :]
        try:
            outcomes.add(sum(len(f.times) + len(f.entries) for f in read_all(damaged).files) > 0)
        except RefusalError as refusal:
            outcomes.add(bool(str(refusal)))
    assert outcomes == {True}
