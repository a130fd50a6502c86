from glycast.domain.time import DAY, now, parse_time
from glycast.services.jobs import schedule
from glycast.storage.engine.catalogue import all_metadata
from glycast.storage.privacy import rules
from glycast.storage.privacy.retention import aged_by
from tests.support.contents import contents
from tests.support.in_process import ME

# Settings, grants and the record of access; or gone within days in any case.
DOES_NOT_AGE = {"audit", "invitations", "reviews", "saved_foods", "shares", "uploaders", "watches"}
DOES_NOT_AGE |= {"import_files", "jobs", "nightscout_copies", "stamps", "weeks"}
DOES_NOT_AGE |= {"motion_models", "motion_uploads", "reading_devices"}


def night(glycast, set_clock, time, retention_days):
    set_clock(time)
    glycast.settings = glycast.settings.model_copy(update={"retention_days": retention_days})
    schedule.queue_due_work(glycast.db, retention_days)
    glycast.run_jobs()


def test_every_table_of_patients_data_has_been_given_a_rule():
    tables = {name for name, table in all_metadata().tables.items() if "patient_key" in table.c}
    assert tables - {*aged_by(), *rules.declared(), *DOES_NOT_AGE} == set()


def test_data_is_kept_for_ever_unless_a_retention_is_set(glycast, filled, set_clock):
    def reading_times():
        return [parse_time(r["time"]) for r in filled.get(f"{ME}/readings").json()["readings"]]

    start, before = now(), reading_times()
    night(glycast, set_clock, start + DAY, None)
    assert reading_times() == before
    night(glycast, set_clock, start + 2 * DAY, 10)
    assert reading_times() == [time for time in before if time >= start - 8 * DAY]
    night(glycast, set_clock, start + 20 * DAY, 10)
    left = {
        name: len(rows) for name, rows in contents(glycast.db).items() if name in aged_by() and rows
    }
    assert left == {"model_versions": 1}
    assert filled.get(f"{ME}/model").json()["kind"] == "personal"
