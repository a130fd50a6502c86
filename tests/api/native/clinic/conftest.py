import pytest

from glycast.domain.time import DAY
from tests.support.in_process import ME
from tests.support.traces import MARCH, day_with, share, spaced
from tests.support.uploads import upload

# The last minute of the fortnight's last day.
NOW = MARCH + 14 * DAY - 60
STEADY = day_with() * 14


@pytest.fixture
def clinician(glycast, set_clock):
    set_clock(NOW)
    return glycast.add_user("clinician")


@pytest.fixture
def enrol(glycast, clinician):
    def add(name, values=STEADY, **profile):
        patient = glycast.add_user()
        patient.patch(ME, json={"name": name, **profile})
        upload(patient, spaced(values, minutes=15))
        patient.path = share(patient, clinician)
        return patient

    return add


def listed(clinician, **query):
    answer = clinician.get("/v1/patients", params=query)
    assert answer.status_code == 200, answer.text
    return {row["name"]: row for row in answer.json()["patients"]}
