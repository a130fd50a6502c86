"""Every FHIR route, in the order in which they are matched."""

from glycast.api.fhir import bundles, capability, observations, patients
from glycast.api.fhir.answers import fhir_router
from glycast.domain.errors import NotFoundError

_others = fhir_router()


@_others.api_route(
    "/{_path:path}", methods=["GET", "POST", "PUT", "PATCH", "DELETE"], include_in_schema=False
)
async def refuse_other_fhir_requests(_path: str) -> None:
    raise NotFoundError("This server does not offer that; /fhir/metadata says what it does.")


ROUTERS = (capability.router, patients.router, observations.router, bundles.router, _others)
