import pytest

from tests.faults.site import Site


@pytest.fixture(params=["embedded", "at_scale"])
def site(request, tmp_path, food_table):
    with Site(tmp_path, is_embedded=request.param == "embedded") as site:
        yield site.start(food_table)
