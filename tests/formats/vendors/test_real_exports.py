import json
from datetime import UTC, datetime
from zoneinfo import ZoneInfo

import pytest

from glycast.domain.entries import Dose, DoseKind, Meal
from tests.support.vendor_files import entries, read, readings

FILES = [
    "libreview-en-mgdl-mdy-12h.csv",
    "libreview-en-mgdl-patient-report.csv",
    "libreview-libre3-mgdl-dmy.csv",
    "libre-desktop-mmol-ymd.txt",
    "clarity-g6-mgdl-low-high.csv",
    "clarity-g6-mgdl-quoted.csv",
    "clarity-g6-mmol.csv",
    "clarity-g5-mgdl-tabs.txt",
    "carelink-guardian-mgdl-semicolon.csv",
    "medtronic-ipro2-mmol-utf16.csv",
    "nightscout-entries-uuid-ids.json",
    "nightscout-entries-headerless.csv",
    "nightscout-entries-fractional.json",
    "tidepool-mmol.json",
    "tidepool-mmol.csv",
]
HELSINKI = "Europe/Helsinki"


@pytest.fixture
def exports(shared_data):
    return shared_data / "exports"


@pytest.mark.parametrize("name", FILES)
def test_a_real_export_gives_its_readings(exports, name):
    expected = json.loads((exports / "expected.json").read_text())["files"][name]
    file = read((exports / name).read_bytes(), HELSINKI)

    assert len(set(file.times.tolist())) == len(file.times) == expected["cgm_readings"]
    mean = expected.get("mean_mgdl_with_low_40_high_400", expected["mean_mgdl"])
    assert file.mg_dl.mean() == pytest.approx(mean, abs=0.01)
    zone = ZoneInfo(HELSINKI) if expected["clock"].startswith("local") else UTC
    for end, instant in (("first", file.times[0]), ("last", file.times[-1])):
        shown = datetime.fromtimestamp(instant, zone).isoformat()[:19]
        assert shown == expected.get(f"{end}_utc", expected[f"{end}_local"])[:19]
    assert (file.unit, file.rejected) == (expected["unit"], [])


def test_the_two_passes_of_a_real_autumn_night_are_told_apart_with_or_without_the_counter(exports):
    text = (exports / "clarity-g6-mgdl-low-high.csv").read_text("utf-8-sig")
    for content in (text, text.replace("Transmitter Time", "Other")):
        night = dict(readings(read(content, HELSINKI)))
        assert (night["2019-10-27T00:02:18Z"], night["2019-10-27T01:02:18Z"]) == (312, 296)
        assert (night["2019-10-27T00:07:18Z"], night["2019-10-27T01:07:17Z"]) == (307, 295)


def test_a_real_pump_s_and_app_s_treatments_come_too(exports):
    clarity = entries(read((exports / "clarity-g6-mgdl-low-high.csv").read_bytes()))
    assert sum(isinstance(entry, Dose) for entry in clarity) == 73
    assert [entry.carbs_g for entry in clarity if isinstance(entry, Meal)] == [15, 15, 15, 80]

    data = json.loads((exports / "tidepool-mmol.json").read_text())
    delivered = sum(datum.get("normal", 0) + datum.get("extended", 0) for datum in data)
    doses = entries(read((exports / "tidepool-mmol.json").read_bytes()))
    assert {dose.kind for dose in doses} == {DoseKind.BOLUS}
    assert sum(dose.units for dose in doses) == pytest.approx(delivered)
