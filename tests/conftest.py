import os
import shutil
import time
from pathlib import Path

import pytest
from hypothesis import settings as hypothesis_settings

from glycast.services.startup import connect, open_database
from glycast.settings import Settings
from tests.support.deployments import Deployment
from tests.support.filled import MARKER, fill
from tests.support.in_process import Glycast
from tests.support.notification_mock import notification_mock
from tests.support.requirements import unavailable
from tests.support.servers import postgres_server, redis_server

hypothesis_settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
hypothesis_settings.load_profile("seeded")


@pytest.fixture(scope="session", autouse=True)
def _no_settings_from_outside():
    """A developer's own database or LLM must never be reached by a test."""
    for name in Settings.model_fields:
        os.environ.pop(f"GLYCAST_{name.upper()}", None)
    os.environ["GLYCAST_OPEN_FOOD_FACTS_URL"] = "off"


@pytest.fixture(scope="session")
def shared_data():
    """Public data sets, which are not part of the repository."""
    beside_checkout = Path(__file__).parents[2] / "shared" / "data"
    folder = Path(os.environ.get("GLYCAST_TEST_DATA", beside_checkout))
    return folder if folder.is_dir() else unavailable("the data sets (GLYCAST_TEST_DATA)")


@pytest.fixture(scope="session")
def food_table():
    """The book of dishes alone, so that nothing is downloaded from USDA."""
    return Path("book")


@pytest.fixture(scope="session")
def postgres():
    with postgres_server() as server:
        yield server


@pytest.fixture(params=["sqlite", "postgresql"])
def settings(request, tmp_path, food_table):
    on_postgres = request.param == "postgresql"
    server = request.getfixturevalue("postgres") if on_postgres else None
    url = server and server.new_database()
    mocks = {"notify_networks": "127.0.0.1/32", "food_table": food_table}
    yield Settings(data_dir=tmp_path / "data", database_url=url, **mocks)
    # A thousand of them would fill a temporary folder that is in memory.
    if server:
        server.drop_database(url)


@pytest.fixture(scope="session")
def migrated_folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("migrated")
    open_database(Settings(data_dir=folder)).close()
    return folder


@pytest.fixture(scope="session")
def migrated_url(postgres):
    url = postgres.new_database()
    open_database(Settings(database_url=url)).close()
    return url


@pytest.fixture
def db(settings, request):
    """A copy of one that has been migrated, since migrating takes longer than most tests."""
    if settings.database_url:
        urls = request.getfixturevalue("migrated_url"), settings.database_url.get_secret_value()
        request.getfixturevalue("postgres").copy_database(*urls)
    else:
        folder = request.getfixturevalue("migrated_folder")
        shutil.copytree(folder, settings.data_dir, dirs_exist_ok=True)
    database = connect(settings)
    yield database
    database.close()


@pytest.fixture
def glycast(settings, db):
    return Glycast(settings, db)


@pytest.fixture
def patient(glycast):
    return glycast.add_user()


@pytest.fixture
def filled(glycast):
    """A patient who has used everything, with their `.clinician`."""
    patient = glycast.add_user(email=f"{MARKER}@example.org")
    patient.clinician = glycast.add_user("clinician")
    with notification_mock() as phone:
        patient.secrets = fill(patient, patient.clinician, phone, glycast.run_jobs)
    return patient


@pytest.fixture
def set_clock(monkeypatch):
    """Stops this process's clock at an instant."""
    return lambda instant: monkeypatch.setattr(time, "time", lambda: instant)


@pytest.fixture
def embedded(tmp_path, food_table):
    """Not yet started."""
    deployment = Deployment(tmp_path, food_table=food_table)
    yield deployment
    deployment.kill()


@pytest.fixture
def at_scale(tmp_path, food_table, postgres):
    """Not yet started."""
    with redis_server() as redis_url:
        stores = {"database_url": postgres.new_database(), "redis_url": redis_url}
        deployment = Deployment(tmp_path, food_table=food_table, **stores)
        yield deployment
        deployment.kill()


@pytest.fixture(params=["embedded", "at_scale"])
def service(request):
    return request.getfixturevalue(request.param).start()
