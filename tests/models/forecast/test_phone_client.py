import json
import subprocess
import sys

import numpy as np
import pytest

from examples import phone_client
from glycast.domain.forecast import NoForecastError
from glycast.domain.time import format_time
from glycast.models.forecast.forecaster import Forecaster, general_model
from glycast.models.forecast.manifest import as_api_lists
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


@pytest.mark.parametrize(("seed", "zone"), [(0, "Asia/Kathmandu"), (1, "America/New_York")])
def test_a_phone_gets_the_servers_forecast_and_the_servers_refusals(seed, zone):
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
