"""One real service and one Chromium for all the tests here; each test has people of its own."""

from functools import partial

import pytest
from playwright.sync_api import expect, sync_playwright

from glycast.services.startup import open_database
from glycast.settings import Settings
from tests.api.web.visitors import Person, Visits
from tests.support.deployments import Deployment
from tests.support.mail_server import mail_server
from tests.support.requirements import require_program
from tests.support.vendor_mock import vendor_mock

_FLAGS = [
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--use-fake-device-for-media-stream",
]

expect.set_options(timeout=30_000)


@pytest.fixture(scope="package")
def microphone(tmp_path_factory):
    """The WAV file that the browser hears when it next records."""
    return tmp_path_factory.mktemp("microphone") / "speech.wav"


@pytest.fixture(scope="package")
def chromium(microphone):
    program = require_program("chromium")
    flags = [*_FLAGS, f"--use-file-for-fake-audio-capture={microphone}%noloop"]
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program, args=flags)


@pytest.fixture(scope="package")
def inbox():
    with mail_server() as received:
        yield received


@pytest.fixture(scope="package")
def vendors():
    with vendor_mock() as mock:
        yield mock


@pytest.fixture(scope="package")
def website(chromium, tmp_path_factory, food_table, inbox, vendors):
    settings = {"food_table": food_table, "notify_networks": "127.0.0.1/32", "mail_url": inbox.url}
    deployment = Deployment(tmp_path_factory.mktemp("website"), **settings)
    deployment.env["GLYCAST_VENDOR_URL"] = vendors.url
    deployment.env["GLYCAST_PUBLIC_URL"] = deployment.url
    yield deployment.start()
    deployment.kill()


@pytest.fixture(scope="package")
def add_person(website):
    db = open_database(Settings(data_dir=website.settings["data_dir"]))
    yield partial(Person, website.url, db)
    db.close()


@pytest.fixture
def wearer(add_person):
    return add_person()


@pytest.fixture
def visit(chromium, website):
    visits = Visits(chromium, website.url)
    yield visits
    for context in visits.contexts:
        context.close()
    assert visits.faults == []
