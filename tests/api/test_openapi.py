"""The document that clients are generated from."""

import pytest
import schemathesis
from hypothesis import HealthCheck, Phase, given
from hypothesis import settings as hypothesis_settings
from schemathesis.checks import not_a_server_error
from schemathesis.specs.openapi.checks import response_schema_conformance

from tests.support.in_process import ME
from tests.support.uploads import ending_now, upload

pytestmark = pytest.mark.slow

# Streams never end, the next two end the caller's login, and the last would look up any host.
NOT_FUZZED = {"stream", "stream_followed", "log_out", "revoke_token", "add_channel"}


def operations(glycast):
    return [one for path in glycast.app.openapi()["paths"].values() for one in path.values()]


def test_operations_have_distinct_ids_and_say_what_errors_look_like(glycast):
    ids = [operation["operationId"] for operation in operations(glycast)]
    assert len(ids) == len(set(ids))
    assert not [one["operationId"] for one in operations(glycast) if "4XX" not in one["responses"]]
    # FastAPI names two models that share a name after their modules, which makes ugly clients.
    assert not [name for name in glycast.app.openapi()["components"]["schemas"] if "__" in name]


def test_no_generated_request_gets_a_500_or_an_undocumented_shape(glycast, patient):
    upload(patient, ending_now([120] * 30))
    callers = {"users": glycast.add_user("admin"), "teams": glycast.add_user("clinician")}
    schema = schemathesis.openapi.from_dict(glycast.app.openapi())
    for found in schema.get_all_operations():
        operation = found.ok()
        if operation.definition.raw["operationId"] not in NOT_FUZZED:
            fuzz(operation, callers.get(operation.path.split("/")[-1], patient))
    assert patient.get(ME).status_code == 200


def fuzz(operation, client):
    modes = schemathesis.GenerationMode
    cases = operation.as_strategy(modes.POSITIVE) | operation.as_strategy(modes.NEGATIVE)

    @hypothesis_settings(
        max_examples=12, suppress_health_check=list(HealthCheck), phases=[Phase.generate]
    )
    @given(cases)
    def check(case):
        if "patient_id" in (case.path_parameters or {}):
            case.path_parameters["patient_id"] = client.user.id
        headers = {"Authorization": client.headers["Authorization"]}
        response = case.call(app=client.app, headers=headers)
        case.validate_response(response, checks=[not_a_server_error, response_schema_conformance])

    check()
