"""What 0.1.0 merged wrongly comes back.

0.1.0 itself wrote this backup, from the entries that the comments below name.
"""

import gzip
from pathlib import Path

import pytest

from glycast.domain.time import HOUR
from glycast.services.accounts import logins, users
from glycast.services.privacy import backup
from tests.api.nightscout.apps import NOW, T, new_app, on_timeline, post, treatment
from tests.api.nightscout.pump_apps import Aaps
from tests.support.diary_routes import Routes

BACKUP = Path(__file__).with_name("merged_by_0.1.0.gz")


@pytest.mark.slow
def test_entries_are_judged_again_and_corrections_hold(glycast, tmp_path, set_clock):
    set_clock(NOW)
    with gzip.open(BACKUP) as file:
        backup.restore(glycast.db, file, False, tmp_path)
    patient = glycast.anonymous()
    patient.user = users.with_email(glycast.db, "merged@example.org")
    token = logins.issue_token(glycast.db, patient.user, "phone")[1]
    patient.headers["Authorization"] = f"Bearer {token}"
    routes = Routes(glycast, patient)

    # 3 U spoken and in a file; Loop's 7 U corrected to 2; 6 U spoken and from Loop; Loop's 5 U and
    # "another 5 units by pen"; 4 U spoken and 4 U by number. 0.1.0 listed 3, 2, 6, 5 and 4.
    doses = [3, 2, 6, 5, 5, 4, 4]
    assert routes.amounts("doses") == doses
    assert routes.listed("doses")[0].items() >= {"kind": "bolus", "brand": "Humalog"}.items()
    # Loop's 70 g; glucose tablets spoken, and juice by number.
    assert routes.amounts("meals") == [70, 15, 15]
    assert routes.states() == ["possible_copy"] * 3 + ["linked"] * 2
    assert on_timeline(patient, "events", "kind") == ["site_change", "temporary_target"]

    edited = treatment(T - 6 * HOUR, "Meal Bolus", insulin=7, carbs=75, syncIdentifier="c")
    post(routes.app, "treatments", edited | {"enteredBy": "loop://iPhone"})
    routes.by_file([routes.treatment("doses", T - 6 * HOUR, 7)])
    assert (routes.amounts("doses"), routes.amounts("meals")) == (doses, [75, 15, 15])
    aaps = Aaps(new_app(glycast, patient, share_treatments=True)).sync()
    assert [units for _, units in aaps.holds("doses")] == [3, 7, 6, 5, 5, 4, 4]
