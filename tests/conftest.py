import os
from pathlib import Path

import pytest
from hypothesis import settings

from tests.requirements import unavailable

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def shared_data():
    """Public data sets, which are not part of the repository."""
    beside_checkout = Path(__file__).parents[2] / "shared" / "data"
    folder = Path(os.environ.get("GLYCAST_TEST_DATA", beside_checkout))
    return folder if folder.is_dir() else unavailable("the data sets (GLYCAST_TEST_DATA)")
