"""What this server can do, which anyone may ask."""

from importlib.metadata import version

from fastapi import APIRouter, Request

from glycast.api.fhir import observations, patients
from glycast.api.fhir.answers import ANSWERS, PREFIX, FhirResponse, base_url
from glycast.api.fhir.codes import GUIDE, Json, Kind, profile_url
from glycast.domain.time import format_time, now

router = APIRouter(
    prefix=PREFIX, tags=["fhir"], default_response_class=FhirResponse, responses=ANSWERS
)


@router.get("/metadata")
def get_fhir_capabilities(request: Request) -> FhirResponse:
    submit = f"{GUIDE}/OperationDefinition/submit-cgm-bundle"
    server = {
        "mode": "server",
        "security": {"description": "A Glycast token, sent as 'Authorization: Bearer TOKEN'."},
        "resource": [
            _resource("Patient", patients.PARAMETERS),
            _resource("Observation", observations.PARAMETERS)
            | {"supportedProfile": [kind.profile for kind in Kind]}
            | {"searchInclude": [observations.HAS_MEMBER]},
            _resource("DiagnosticReport", observations.PARAMETERS)
            | {"supportedProfile": [profile_url("summary-pdf")]},
        ],
        "operation": [{"name": "submit-cgm-bundle", "definition": submit}],
    }
    return FhirResponse(
        {
            "resourceType": "CapabilityStatement",
            "status": "active",
            "date": format_time(now()),
            "kind": "instance",
            "instantiates": [f"{GUIDE}/CapabilityStatement/cgm-data-receiver"],
            "software": {"name": "Glycast", "version": version("glycast")},
            "implementation": {"description": "Glycast", "url": base_url(request)},
            "fhirVersion": "4.0.1",
            "format": ["json"],
            "implementationGuide": [f"{GUIDE}/ImplementationGuide/hl7.fhir.uv.cgm"],
            "rest": [server],
        }
    )


def _resource(resource_type: str, parameters: dict[str, str]) -> Json:
    return {
        "type": resource_type,
        "interaction": [{"code": "read"}, {"code": "search-type"}],
        "searchParam": [{"name": name, "type": kind} for name, kind in parameters.items()],
    }
