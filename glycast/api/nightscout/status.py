"""What a client asks before anything else: who the server is, and what its credential allows."""

from typing import Any

from starlette.responses import HTMLResponse, Response

from glycast.api.http.threads import in_thread
from glycast.api.nightscout.calls import Call, answer
from glycast.domain.errors import UnauthenticatedError
from glycast.domain.glucose import LOW_MG_DL, URGENT_LOW_MG_DL, Unit
from glycast.domain.nightscout import Collection
from glycast.formats.nightscout.times import iso
from glycast.services.nightscout import properties, uploaders
from glycast.storage.timeline.change_sequence import now_ms

# Clients switch features by these, so they name the Nightscout whose API this is.
_VERSIONS = {"version": "15.0.7", "apiVersion": "3.0.3-alpha"}
_VERSION_NUMBER = 150007
_THRESHOLDS_MG_DL = {
    "bgHigh": 250,
    "bgTargetTop": 180,
    "bgTargetBottom": LOW_MG_DL,
    "bgLow": URGENT_LOW_MG_DL,
}


async def v1_status(call: Call) -> Response:
    if call.extension == "txt":
        return Response("STATUS OK", media_type="text/plain")
    if call.extension != "json" and "json" not in call.headers.get("accept", ""):
        return HTMLResponse("<h1>STATUS OK</h1>")
    time_ms, token = now_ms(), dict(call.parameters).get("token")
    settings = {
        "units": "mmol" if call.access.patient.unit is Unit.MMOL_L else "mg/dl",
        "timeFormat": 24,
        "customTitle": "Glycast",
        "thresholds": _THRESHOLDS_MG_DL,
        "enable": ["careportal", "devicestatus", "profile", "cors", *sorted(properties.NAMES)],
    }
    is_exchanged = token and token == call.credential and "." not in token
    return answer(
        {
            "status": "ok",
            "name": "Glycast",
            "version": _VERSIONS["version"],
            "versionNum": _VERSION_NUMBER,
            "serverTime": iso(time_ms),
            "serverTimeEpoch": time_ms,
            "apiEnabled": True,
            "careportalEnabled": True,
            "boluscalcEnabled": False,
            "settings": settings,
            "extendedSettings": {"devicestatus": {"advanced": True, "days": 1}},
            "authorized": await _authorized(call, call.credential) if is_exchanged else None,
            "runtimeState": "loaded",
        }
    )


async def write_check(call: Call) -> Response:
    """Loop's test of its secret, which must fail for one that cannot upload."""
    call.require_write()
    return answer({"status": "ok"})


async def verify(call: Call) -> Response:
    try:
        await call.authenticate()
        can_read, can_write = True, not call.access.uploader.read_only
    except UnauthenticatedError:
        can_read = can_write = False
    message = {
        "canRead": can_read,
        "canWrite": can_write,
        "isAdmin": can_write,
        "message": "OK" if can_read else "UNAUTHORIZED",
        "rolefound": "FOUND" if can_read else "NOTFOUND",
        "permissions": "ROLE" if can_read else "DEFAULT",
    }
    return answer({"status": 200, "message": message})


async def exchange_token(call: Call) -> Response:
    return answer(await _authorized(call, call.path_params["token"]))


async def v3_version(call: Call) -> Response:
    return answer({"status": 200, "result": _version()})


async def v3_status(call: Call) -> Response:
    allowed = "r" if call.access.uploader.read_only else "crud"
    permissions = {collection.value: allowed for collection in Collection}
    return answer({"status": 200, "result": _version() | {"apiPermissions": permissions}})


def _version() -> dict[str, Any]:
    return {**_VERSIONS, "srvDate": now_ms(), "storage": {"storage": "glycast", "version": "1"}}


async def _authorized(call: Call, secret: str) -> dict[str, Any]:
    issued = await in_thread(uploaders.issue_jwt, call.db, secret)
    uploader = issued.access.uploader
    return {
        "token": issued.token,
        "sub": uploader.name,
        "permissionGroups": [["*:*:read" if uploader.read_only else "*"], []],
        "iat": issued.issued_at,
        "exp": issued.issued_at + uploaders.JWT_SECONDS,
    }
