"""The site that is copied is another patient's, on the same server."""

from contextlib import closing
from datetime import datetime, timedelta, timezone

import pytest
from click.testing import CliRunner

from glycast.cli import main
from glycast.domain.errors import InvalidInputError
from glycast.domain.nightscout import Collection
from glycast.domain.time import DAY, format_time
from glycast.services.nightscout import migration, sites
from tests.api.nightscout.apps import (
    V1,
    T,
    history,
    new_app,
    on_timeline,
    post,
    served,
    sgv,
    treatment,
)
from tests.support.served import served_on_loopback

pytestmark = pytest.mark.slow

_ALL = "count=999&find[created_at][$gt]=2000"


@pytest.fixture
def old_site(glycast, app, monkeypatch):
    monkeypatch.setattr(sites, "_PAGE_SIZES", {Collection.ENTRIES: 10, Collection.TREATMENTS: 3})
    site = new_app(glycast, glycast.add_user())
    post(site, "entries", *(sgv(T - 40 * DAY * n, 100 + n) for n in range(45)))
    # More at one time than a page holds.
    post(site, "treatments", *(treatment(T - DAY, carbs=10 + n) for n in range(8)))
    post(
        site, "treatments", treatment(T - 900 * DAY, "Correction Bolus", insulin=2, identifier="v3")
    )
    for collection in ("profile", "devicestatus", "food", "activity"):
        post(
            site,
            collection,
            {"created_at": "2021-01-01T00:00:00Z", "name": collection, "app": "AAPS"},
        )
    with served_on_loopback(glycast.app) as site.url:
        yield site


def copy(db, patient, site, **options):
    with closing(sites.Site(f"{site.url}/?token={site.issued['secret']}", None)) as opened:
        tallies = migration.migrate(db, patient.user, opened, **options)
    return {str(name): tally.copied for name, tally in tallies.items() if tally.copied}


def test_an_interrupted_copy_goes_on_and_ends_whole(db, patient, app, old_site):
    def stop_halfway(collection, tally, _before_ms):
        if collection is Collection.ENTRIES and tally.copied > 15:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        copy(db, patient, old_site, on_page=stop_halfway)
    first_part, places = len(on_timeline(patient, "readings", "id")), []
    rest = copy(db, patient, old_site, on_page=lambda *page: places.append(page[2]))
    assert rest == {
        "entries": 45 - first_part,
        "treatments": 9,
        "food": 1,
        "activity": 1,
        "devicestatus": 1,
    }
    assert max(places[:2]) < (T - 40 * DAY * first_part) * 1000
    for collection in ("entries", "treatments", "profile", "devicestatus"):
        for field in ("_id", "sgv", "carbs", "name"):
            own, theirs = (served(site, collection, field, _ALL) for site in (app, old_site))
            assert sorted(map(str, own)) == sorted(map(str, theirs))
    assert sum(on_timeline(patient, "meals", "carbs_g")) == 108
    assert served(app, "treatments", "insulin", "find[identifier]=v3") == [2]


def test_copying_again_brings_only_what_is_new_and_undoes_no_deletion(db, patient, app, old_site):
    copy(db, patient, old_site)
    app.delete(f"{V1}/treatments?find[carbs][$gt]=10")
    post(old_site, "entries", sgv(T + 300, 99))
    assert copy(db, patient, old_site) == {"entries": 1}
    assert on_timeline(patient, "meals", "carbs_g") == [10]


def test_copied_history_is_no_news_to_a_phone_that_follows_changes(db, patient, app, old_site):
    post(app, "profile", {"startDate": format_time(T), "name": "today's", "app": "AAPS"})
    [_], cursor = history(app, "profile")
    copy(db, patient, old_site)
    for collection in ("profile", "entries", "treatments", "devicestatus"):
        assert history(app, collection, cursor)[0] == []
    assert [one["name"] for one in history(app, "profile")[0]] == ["profile", "today's"]
    assert len(history(app, "entries")[0]) == 45


def test_a_page_of_history_does_not_end_among_documents_of_one_time(db, patient, app, old_site):
    copy(db, patient, old_site)
    first, cursor = history(app, "treatments", limit=8)
    assert (len(first), len(history(app, "treatments", cursor, limit=8)[0])) == (1, 8)


@pytest.mark.parametrize("hours", [-8, 0, 5.5])
@pytest.mark.parametrize("sorts_in_utc", [True, False], ids=["DE_NORMALIZE_DATES", "old documents"])
def test_no_page_is_lost_to_an_offset_in_its_times(monkeypatch, hours, sorts_in_utc):
    zone = timezone(timedelta(hours=hours))
    shown = [datetime.fromtimestamp(T - 1800 * n, zone).isoformat() for n in range(200)]
    keys = [format_time(T - 1800 * n) for n in range(200)] if sorts_in_utc else shown

    def answer(_site, _collection, query):
        found = (
            s for s, key in zip(shown, keys, strict=True) if key < query["find[created_at][$lt]"]
        )
        return [{"created_at": text} for text in found][: query["count"]]

    monkeypatch.setattr(sites.Site, "_get", answer)
    monkeypatch.setattr(sites, "_PAGE_SIZES", {Collection.TREATMENTS: 7})
    with closing(sites.Site("127.0.0.1", None)) as site:
        pages = site.pages(Collection.TREATMENTS, sites.START_MS)
        assert {item["created_at"] for page, _ in pages for item in page} == set(shown)


def test_the_command_copies_a_site_and_names_a_wrong_secret(settings, patient, old_site):
    def run(secret):
        url = settings.database_url
        environment = {
            "GLYCAST_DATA_DIR": str(settings.data_dir),
            "GLYCAST_DATABASE_URL": url and url.get_secret_value(),
            "NIGHTSCOUT_SECRET": secret,
        }
        arguments = ["nightscout", "migrate", patient.user.email, f"{old_site.url}/api/v1/"]
        return CliRunner().invoke(main, arguments, env=environment)

    refused = run("wrong")
    assert (refused.exit_code, "Give its secret" in refused.output) == (1, True)
    assert "entries       45 copied, 0 duplicates" in run(old_site.issued["secret"]).output


def test_a_wrong_address_is_named_at_once(db, patient, old_site):
    address = old_site.url.replace("http:", "https:")
    with (
        closing(sites.Site(address, None)) as site,
        pytest.raises(InvalidInputError, match=f"{address} cannot be reached"),
    ):
        migration.migrate(db, patient.user, site)
