"""The app's page and the API reference, with the files that they load."""

import json
from functools import cache
from hashlib import sha256
from pathlib import Path
from typing import Any

from fastapi import APIRouter, FastAPI, Response
from fastapi.responses import FileResponse
from fastapi.staticfiles import StaticFiles

from glycast.api.web import acknowledge_link, password_link, qr_codes
from glycast.api.web.policy import PAGE_HEADERS, REFERENCE_HEADERS

_HERE = Path(__file__).parent
_router = APIRouter(include_in_schema=False)


class _Files(StaticFiles):
    def file_response(self, *arguments: Any, **options: Any) -> Response:
        response = super().file_response(*arguments, **options)
        # Kept, but checked on each use, so that an upgrade never mixes old modules with new.
        response.headers["Cache-Control"] = "no-cache"
        return response


@_router.api_route("/", methods=["GET", "HEAD"])
async def app_page() -> Response:
    return FileResponse(_HERE / "templates/app.html", headers=PAGE_HEADERS)


@_router.get("/service-worker.js")
def service_worker() -> Response:
    """It is served from the root, because a worker controls only the folder that it comes from."""
    return Response(_worker_script(), media_type="text/javascript", headers=PAGE_HEADERS)


@cache
def _worker_script() -> str:
    """With the files that it keeps, and a digest that makes an upgrade fetch them anew."""
    files = sorted(path for path in (_HERE / "static").rglob("*") if path.is_file())
    kept = ["/", *(f"/{path.relative_to(_HERE).as_posix()}" for path in files)]
    digest = sha256(b"".join(map(Path.read_bytes, [*files, _HERE / "templates/app.html"])))
    release = {"version": digest.hexdigest()[:16], "files": kept}
    script = (_HERE / "templates/service-worker.js").read_text()
    return f"self.release = {json.dumps(release)};\n{script}"


@_router.get("/docs")
async def api_reference() -> Response:
    return FileResponse(_HERE / "templates/reference.html", headers=REFERENCE_HEADERS)


def install(app: FastAPI) -> None:
    for router in (_router, password_link.router, acknowledge_link.router, qr_codes.router):
        app.include_router(router)
    app.mount("/static", _Files(directory=_HERE / "static"))
    app.mount("/docs/static", _Files(packages=[("fastapi_offline", "static")]))
