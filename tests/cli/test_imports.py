import json

import pytest
from click.testing import CliRunner

from glycast.cli import main
from glycast.domain.time import format_time
from tests.support.deployments import finished_job
from tests.support.in_process import ME
from tests.support.servers import wait_for
from tests.support.vendor_files import at, plain

pytestmark = pytest.mark.slow

EMAIL = "patient@example.org"


@pytest.fixture
def command(tmp_path):
    runner = CliRunner(env={"GLYCAST_DATA_DIR": str(tmp_path / "data")})
    runner.invoke(main, ["user", "add", EMAIL, "--role", "patient"])
    return lambda *arguments: runner.invoke(main, ["import", EMAIL, *map(str, arguments)])


def test_the_command_imports_lists_and_undoes_without_a_server(command, tmp_path):
    path = tmp_path / "a.csv"
    path.write_text(plain("03/04/2026 10:00,5.5", "03/04/2026 10:05,x"))

    refused = command(path)
    assert refused.exit_code == 1
    assert "Add --date-order DMY, MDY or YMD" in refused.output

    shown = command(path, "--date-order", "dmy").output
    assert "readings  1 added, 0 duplicates" in shown
    assert "a.csv, row 3: glucose: 'x' is not a number" in shown

    listed = map(json.loads, command("--list", "--json").output.splitlines())
    ids = {each["status"]: each["id"] for each in listed}
    assert ids.keys() == {"done", "failed"}
    assert json.loads(command("--undo", ids["done"], "--json").output)["removed"] == 1


def test_an_import_cut_off_by_kill_9_finishes_after_a_restart(embedded):
    client, count = embedded.start().add_user(), 400_000
    rows = (f"{format_time(at('2025-01-01') + 60 * n)},{100 + n % 50}" for n in range(count))
    job = client.post(f"{ME}/imports", files={"file": plain(*rows)}).json()["job"]
    wait_for(lambda: client.get(f"{ME}/readings?limit=1").json()["readings"])
    embedded.kill()

    embedded.start()
    assert client.get(f"/v1/jobs/{job}").json()["status"] != "done"
    result = finished_job(client, job)["result"]
    assert (result["accepted"], result["duplicates"], result["rejected"]) == (count, 0, [])
