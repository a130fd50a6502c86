from glycast.domain.time import DAY, now, parse_time
from glycast.services.jobs import schedule
from glycast.storage.engine.catalogue import all_metadata
from glycast.storage.privacy import rules
from glycast.storage.privacy.patient_rows import owner_column
from glycast.storage.privacy.retention import aged_by
from tests.support.contents import contents
from tests.support.in_process import ME


def night(glycast, set_clock, time, retention_days):
    set_clock(time)
    glycast.settings = glycast.settings.model_copy(update={"retention_days": retention_days})
    schedule.queue_due_work(glycast.db, retention_days)
    glycast.run_jobs()


def test_every_table_of_users_rows_has_rules_that_name_its_own_columns():
    tables = {n: t for n, t in all_metadata().tables.items() if owner_column(t) is not None}
    assert tables.keys() == rules.by_table().keys()
    for name, (aged, secrets, _) in rules.by_table().items():
        assert {aged, *secrets} - {None} <= set(tables[name].c.keys()), name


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
