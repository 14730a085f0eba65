"""The library in a browser, and a JSON API under /api. For one user, on loopback."""

from pathlib import Path

from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.staticfiles import StaticFiles
from starlette.exceptions import HTTPException
from starlette.formparsers import MultiPartParser

from sightword import __version__
from sightword.errors import SightwordError, UsageError
from sightword.library import Library
from sightword.web import api, pages
from sightword.web.guard import Guard
from sightword.web.service import MAX_UPLOAD, Service, as_json

# FastAPI would export traces wherever the environment says.
_NO_TELEMETRY = {"tracing": False, "metrics": False, "logs": False, "auto_configure": False}


def create_app(library: Library, model: Path | None = None) -> FastAPI:
    """`model` tags what is uploaded. By default it is the library's own."""
    app = FastAPI(
        title="sightword",
        version=__version__,
        docs_url=None,  # those pages load their scripts from other sites
        redoc_url=None,
        telemetry=_NO_TELEMETRY,  # type: ignore[arg-type]
        max_body_size=MAX_UPLOAD,
    )
    MultiPartParser.spool_max_size = MAX_UPLOAD  # or an upload would pass through the disk
    app.state.service = Service(library, model)
    app.include_router(api.router)
    app.include_router(pages.router)
    app.mount("/static", StaticFiles(directory=Path(__file__).with_name("static")))
    for kind in (SightwordError, HTTPException, RequestValidationError):
        app.add_exception_handler(kind, _explained)
    app.add_middleware(Guard)
    return app


def _explained(request: Request, error: Exception) -> Response:
    status, message = 400 if isinstance(error, UsageError) else 503, str(error)
    if isinstance(error, HTTPException):
        status, message = error.status_code, error.detail
    elif isinstance(error, RequestValidationError):
        causes = (f"{fault['loc'][-1]}: {fault['msg']}" for fault in error.errors())
        status, message = 422, "; ".join(causes)
    if status == 413:
        message = f"the upload is over the limit of {MAX_UPLOAD // 10**6} MB"
    if request.url.path.startswith("/api"):
        return as_json({"detail": message}, status)
    return pages.page("error", status, message=message)
