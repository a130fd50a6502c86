"""What a mobile team would do: generate a client from the OpenAPI document, and ship on it."""

import importlib
import subprocess
from datetime import UTC, datetime
from importlib.resources import files
from pathlib import Path

import httpx
import pytest

from examples import phone_client
from glycast.domain.time import now
from tests.nlp.speech.voices import speak
from tests.support.deployments import Deployment
from tests.support.requirements import require_program, unavailable
from tests.support.servers import wait_for
from tests.support.uploads import simulated_days

pytestmark = [pytest.mark.process, pytest.mark.training]

PASSWORD = "quartz heron ladder violet"
# It also holds Jackson, which the Java client needs.
GENERATOR = str(files("openapi_generator_cli") / "openapi-generator.jar")
DEBIANS_JARS = ("httpmime", "httpcore", "geronimo-annotation-1.3-spec")
# A generated class of the same name hides the language's own.
TYPES_OF_KOTLIN_AND_SWIFT = """
Any Array Boolean Collection Data Date Dictionary Double Duration Error Exception Int List Map
Nothing Number Object Optional Pair Range Result Sequence Set String Task Type Unit
"""


@pytest.fixture(scope="module")
def service(tmp_path_factory, food_table):
    service = Deployment(tmp_path_factory.mktemp("service"), food_table=food_table)
    yield service.start()
    service.kill()


@pytest.fixture(scope="module")
def document(service):
    return httpx.get(f"{service.url}/openapi.json", timeout=60)


def generate(document, folder, *options):
    (folder / "openapi.json").write_bytes(document.content)
    only_code = "apis,models,supportingFiles,apiDocs=false,modelDocs=false"
    command = [require_program("java"), "-XX:TieredStopAtLevel=1", "-jar", GENERATOR, "generate"]
    command += ["--input-spec", "openapi.json", "--global-property", only_code, *options]
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout[-3000:] + done.stderr[-3000:]


def test_no_schema_hides_a_type_of_a_phones_language(document):
    schemas = document.json()["components"]["schemas"]
    assert schemas.keys() & set(TYPES_OF_KOTLIN_AND_SWIFT.split()) == set()
    # Two classes of one name are told apart by their modules' paths.
    assert [name for name in schemas if "__" in name] == []


def test_a_java_client_compiles(document, tmp_path):
    jars = [Path(f"/usr/share/java/{name}.jar") for name in DEBIANS_JARS]
    if not all(jar.exists() for jar in jars):
        unavailable(f"the Java libraries {', '.join(DEBIANS_JARS)}")
    generate(document, tmp_path, "-g", "java", "--library=native", "-p", "openApiNullable=false")
    classes = ["-d", tmp_path / "classes", "-classpath", ":".join(map(str, [GENERATOR, *jars]))]
    sources = (tmp_path / "src/main").rglob("*.java")
    command = [require_program("javac"), "-proc:none", "-nowarn", *classes, *sources]
    done = subprocess.run(command, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr[:3000]
    assert any((tmp_path / "classes").rglob("MealLogsApi.class"))


def test_a_python_client_runs_the_main_job(service, document, tmp_path, monkeypatch):
    generate(document, tmp_path, "-g", "python", "--package-name", "generated")
    monkeypatch.syspath_prepend(tmp_path)
    sdk = importlib.import_module("generated")
    invited = service.add_user()
    invited.post(invited.link, json={"password": PASSWORD}).raise_for_status()
    client = sdk.ApiClient(sdk.Configuration(host=service.url))

    login = sdk.Login(email="patient@example.org", password=PASSWORD, device="phone")
    client.configuration.access_token = sdk.AccountsApi(client).log_in(login).token

    def finished(job_id):
        def if_finished():
            job = sdk.JobsApi(client).get_job(job_id)
            return job if job.status in ("done", "failed") else None

        job = wait_for(if_finished, seconds=300)
        assert job.status == "done", job.error
        return job.result

    record = simulated_days(21, now())
    readings = [sdk.NewReading(time=datetime.fromtimestamp(t, UTC), value=v) for t, v in record]
    batch = sdk.ReadingBatch(unit="mg/dL", readings=readings)
    assert sdk.ReadingsApi(client).add_readings("me", batch).accepted == len(record)

    logs = sdk.MealLogsApi(client)
    audio = speak("two slices of toast and four units of insulin", container="m4a")
    receipt = logs.upload_log("me", audio=("meal.m4a", audio))
    finished(receipt.job)
    draft = logs.get_log(log_id=receipt.id, patient_id="me")
    assert [dose.units for dose in draft.doses] == [4]
    logs.confirm_log(log_id=receipt.id, patient_id="me", corrections=sdk.Corrections())

    synced, cursor = {}, None
    while (page := sdk.ChangesApi(client).list_changes("me", cursor=cursor)).changes:
        for change in page.changes:
            synced.setdefault(change.type, []).append(change.to_dict()["item"])
        cursor = page.next
    assert len(synced["readings"]) == len(record)
    assert [meal["carbs_g"] for meal in synced["meals"]] == [draft.meal.carbs_g]
    assert [dose["units"] for dose in synced["doses"]] == [4]

    models = sdk.ModelsApi(client)
    assert finished(models.start_training("me").job)["promoted"]
    manifest, file = models.get_manifest("me"), models.download_model("me")
    assert manifest.kind == "personal"
    # Only the typed fields survive this, so the manifest is typed whole if it still serves.
    phone_client.check_model(client.sanitize_for_serialization(manifest), bytes(file))
    assert len(sdk.ForecastsApi(client).get_forecast("me").points) == 24
