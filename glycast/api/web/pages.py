"""The app's page and the API reference, with the files that they load."""

from pathlib import Path
from typing import Any

from fastapi import APIRouter, FastAPI, Response
from fastapi.responses import FileResponse
from fastapi.staticfiles import StaticFiles

from glycast.api.web import password_link, qr_codes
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


@_router.get("/docs")
async def api_reference() -> Response:
    return FileResponse(_HERE / "templates/reference.html", headers=REFERENCE_HEADERS)


def install(app: FastAPI) -> None:
    for router in (_router, password_link.router, qr_codes.router):
        app.include_router(router)
    app.mount("/static", _Files(directory=_HERE / "static"))
    app.mount("/docs/static", _Files(packages=[("fastapi_offline", "static")]))
