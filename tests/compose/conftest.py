import pytest

from tests.compose.stack import Stack
from tests.support.filled import MARKER
from tests.support.notification_mock import notification_mock
from tests.support.requirements import require_program


@pytest.fixture(scope="module")
def stack(tmp_path_factory, food_table):
    require_program("caddy"), require_program("redis-server")
    with notification_mock() as llm:
        llm.status = 401
        variables = {
            "GLYCAST_FOOD_TABLE": str(food_table),
            "GLYCAST_NOTIFY_NETWORKS": "127.0.0.1/32",
            "GLYCAST_LLM_URL": f"http://127.0.0.1:{llm.server_port}/v1",
            "GLYCAST_LLM_API_KEY": MARKER,
            "GLYCAST_TRUSTED_PROXIES": "127.0.0.4",
        }
        with Stack(tmp_path_factory.mktemp("compose"), **variables) as stack:
            yield stack.up()
