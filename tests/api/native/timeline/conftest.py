import pytest

from tests.api.nightscout.apps import NOW
from tests.support.diary_routes import Routes


@pytest.fixture
def routes(glycast, set_clock):
    set_clock(NOW)
    return Routes(glycast, glycast.add_user())
