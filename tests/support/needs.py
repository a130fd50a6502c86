"""Marks each test with what it needs, so that `--fast` can leave the slow kinds out."""

import os

import pytest

MARKS = {
    "postgres": "needs a PostgreSQL server",
    "process": "starts Glycast or another program as a process of its own",
    "browser": "drives Chromium",
    "training": "trains or loads a network with torch",
    "slow": "takes seconds for some other reason",
}
# Most tests say what they need by their fixtures. The others carry a mark themselves.
_MARK_OF_FIXTURE = {
    "postgres": "postgres",
    "embedded": "process",
    "at_scale": "process",
    "service": "process",
    "site": "process",
    "stack": "process",
    "chromium": "browser",
    "filled": "training",
}


def pytest_addoption(parser):
    parser.addoption("--fast", action="store_true", help="no server, browser or training")


def pytest_configure(config):
    for name, meaning in MARKS.items():
        config.addinivalue_line("markers", f"{name}: {meaning}")


@pytest.hookimpl(optionalhook=True)
def pytest_xdist_auto_num_workers(config):
    """A test with real processes spends much of its time waiting for them."""
    return min(8, os.cpu_count() * (1 if config.getoption("--fast") else 2))


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(config, items):
    for item in items:
        for fixture in _MARK_OF_FIXTURE.keys() & set(item.fixturenames):
            item.add_marker(_MARK_OF_FIXTURE[fixture])
        if hasattr(item, "callspec") and item.callspec.params.get("settings") == "postgresql":
            item.add_marker("postgres")
    # The longest tests must not be the last to start.
    items.sort(key=lambda item: item.path.name != "test_storm.py")
    if config.getoption("--fast"):
        config.hook.pytest_deselected(items=[item for item in items if _is_marked(item)])
        items[:] = [item for item in items if not _is_marked(item)]


def _is_marked(item):
    return any(mark.name in MARKS for mark in item.iter_markers())
