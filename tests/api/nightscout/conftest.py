import pytest

from tests.api.nightscout.apps import NOW, new_app


@pytest.fixture
def app(glycast, patient, set_clock):
    set_clock(NOW)
    return new_app(glycast, patient)
