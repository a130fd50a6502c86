import gzip
import json
import subprocess
import sys
from hashlib import sha256
from types import ModuleType

import numpy as np
import pytest

from examples import phone_client
from glycast.domain.forecast import NoForecastError
from glycast.domain.time import format_time
from glycast.models.forecast.forecaster import Forecaster, general_model
from glycast.models.forecast.manifest import as_api_lists
from tests.migrations.keep_release import RELEASES
from tests.models.forecast.records import START, untidy
from tests.support.in_process import ME

MODEL = general_model()


def test_the_worked_example_follows_from_the_manifests_rules():
    example = MODEL.manifest["example"]
    given = [example[key] for key in ("readings", "meals", "doses", "timezone", "at")]
    _, inputs = phone_client.build_inputs(MODEL.manifest, *given)
    for name, [row] in example["inputs"].items():
        np.testing.assert_allclose(inputs[name], row, atol=example["tolerance"])
    points = phone_client.forecast(MODEL.manifest, MODEL.tflite, *given)["points"]
    for name in ("value", "lower", "upper"):
        [row] = example["outputs"][name]
        assert [point[name] for point in points] == pytest.approx(row, abs=example["tolerance"])


def released_client():
    client = ModuleType("phone_client")
    exec(gzip.decompress((RELEASES / "0.1.0/phone_client.py.gz").read_bytes()), vars(client))
    return client


@pytest.mark.slow
@pytest.mark.parametrize(
    ("phone_client", "seed", "zone"),
    [(phone_client, 0, "Asia/Kathmandu"), (released_client(), 1, "America/New_York")],
    ids=["today's", "0.1.0"],
)
def test_a_phone_gets_the_servers_forecast_and_the_servers_refusals(phone_client, seed, zone):
    phone_client.check_model(
        MODEL.manifest | {"sha256": sha256(MODEL.tflite).hexdigest()}, MODEL.tflite
    )
    record, server = untidy(seed, zone), Forecaster(MODEL)
    lists, outcomes = as_api_lists(record), set()
    for at in range(START, int(record.reading_times[-1]), 1650):
        asked = (MODEL.manifest, MODEL.tflite, *lists.values(), zone, format_time(at))
        try:
            expected = server.forecast(record, at)
        except NoForecastError:
            outcomes.add("refused")
            with pytest.raises(phone_client.NoForecastError):
                phone_client.forecast(*asked)
            continue
        outcomes.add("answered")
        got = phone_client.forecast(*asked)
        for name in ("value", "lower", "upper"):
            series = [point[name] for point in got["points"]]
            assert series == pytest.approx(getattr(expected, name), abs=0.01)
        assert got["low_probability"] == pytest.approx(expected.low_probability, abs=1e-4)
        assert got["based_on"] == format_time(expected.based_on)
        assert got["low_warning"] == expected.low_warning
    assert outcomes == {"refused", "answered"}


def test_the_script_fetches_all_it_needs_from_a_running_server(embedded):
    service = embedded.start()
    client = service.add_user()
    client.patch(ME, json={"timezone": "Asia/Kathmandu"}).raise_for_status()
    example = MODEL.manifest["example"]
    for kind in ("readings", "meals", "doses"):
        batch = {kind: example[kind]} | ({"unit": "mg/dL"} if kind == "readings" else {})
        assert not client.post(f"{ME}/{kind}", json=batch).json()["rejected"]
    token = client.headers["Authorization"].removeprefix("Bearer ")
    command = [sys.executable, phone_client.__file__, str(client.base_url), token, example["at"]]
    on_phone = json.loads(subprocess.check_output(command))
    on_server = client.get(f"{ME}/forecast", params={"at": example["at"]}).json()
    for ours, theirs in zip(on_phone["points"], on_server["points"], strict=True):
        assert ours == pytest.approx(theirs, abs=0.01)
