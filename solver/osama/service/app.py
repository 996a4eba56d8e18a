"""The application: the API under /v1, and the page."""

import os
from collections import defaultdict
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from functools import partial
from importlib.metadata import version
from pathlib import Path
from typing import Any

import anyio
import jinja2
from fastapi import FastAPI, Request, Security
from fastapi.exceptions import RequestValidationError
from fastapi.responses import HTMLResponse, Response
from fastapi.security import HTTPBearer
from fastapi.staticfiles import StaticFiles
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect

from osama.batch.workers import cores
from osama.errors import LimitError, MalformedError, OsamaError
from osama.game.defaults import MEMORY
from osama.service import answers, jobs, table
from osama.service.entries import ServedEntries
from osama.service.guard import Guard
from osama.service.limits import Limits
from osama.service.models import Json, Problem
from osama.service.problems import http_problem, problem_of
from osama.service.queue import Queue

_PAGE = Path(__file__).with_name("page")
_PAGE_TYPES = {".html": "text/html", ".css": "text/css", ".js": "text/javascript"}
_MOST_FAULTS = 5
_PROBLEMS = {
    400: "The body cannot be read",
    401: "The server's token is missing or wrong",
    403: "The request came from another website, or to another host",
    408: "The body stopped coming",
    413: "Past one of the server's limits",
    422: "Bad input; the detail says what to fix",
}


class _PageFiles(StaticFiles):
    """The page's files, with our own media types. Some systems list scripts as plain text, which browsers won't run."""

    def file_response(self, full_path: str | os.PathLike[str], *args: Any, **kwargs: Any) -> Response:
        response = super().file_response(full_path, *args, **kwargs)
        response.headers["Content-Type"] = f"{_PAGE_TYPES.get(Path(full_path).suffix, 'text/plain')}; charset=utf-8"
        return response


def create_app(
    data: Path,
    token: str | None = None,
    limits: Limits | None = None,
    scheduler: str | None = None,
    *,
    entries: str | os.PathLike[str] | None = None,
    trust: bool = False,
    memory: float = MEMORY,
    shared: str | os.PathLike[str] | None = None,
) -> FastAPI:
    """The service as an ASGI application that keeps its jobs in `data`.

    Without a token it serves only loopback. With the address of a Dask `scheduler`, its jobs run on that cluster.
    It offers the `entries` in a folder or a zip, confined and with `shared` files as in `compare`.
    """
    limits = limits or Limits()
    served = None
    if entries is not None:
        shared = None if shared is None else os.path.abspath(shared)
        served = ServedEntries(os.path.abspath(entries), trust, memory, shared, os.path.abspath(data))
        served.open().warn_of_files_beside()  # which also refuses a wrong name now, and not job by job
    queue = Queue(data, limits, scheduler, served)

    @asynccontextmanager
    async def lifespan(app: FastAPI) -> AsyncIterator[None]:
        answers.warm_up()
        table.warm_up()
        with queue.working():
            yield

    # The interactive documentation is left out because it loads its scripts from the network.
    app = FastAPI(
        title="osama-solver", version=version("osama-solver"), lifespan=lifespan, docs_url=None, redoc_url=None
    )
    app.state.queue = queue
    app.state.searches = defaultdict(partial(anyio.Semaphore, cores()))  # each endpoint runs one search a core
    app.state.upload_checks = anyio.Semaphore(max(2, cores()))  # so that one slow file holds up no other
    app.add_middleware(Guard, token=token, limits=limits)
    problems: dict[int | str, Any] = {code: {"model": Problem, "description": text} for code, text in _PROBLEMS.items()}
    security = [Security(HTTPBearer(auto_error=False))] if token else []
    for router in (answers.router, table.router, jobs.router):
        app.include_router(router, prefix="/v1", responses=problems, dependencies=security)
    app.mount("/page", _PageFiles(directory=_PAGE))

    # Each screen's markup has a file of its own.
    whole_page = jinja2.Environment(loader=jinja2.FileSystemLoader(_PAGE)).get_template("index.html").render()

    @app.get("/", include_in_schema=False)
    async def page() -> HTMLResponse:
        return HTMLResponse(whole_page)

    @app.get("/healthz", responses={403: problems[403]})
    async def healthz() -> dict[str, str]:
        """Answers as long as the server is up."""
        return {"status": "ok"}

    @app.exception_handler(OsamaError)
    async def refused(request: Request, error: OsamaError) -> Json:
        return Json(problem_of(error), 413 if isinstance(error, LimitError) else 422)

    @app.exception_handler(HTTPException)
    async def not_served(request: Request, error: HTTPException) -> Json:
        return Json(http_problem(error.status_code, error.detail), error.status_code, error.headers)

    @app.exception_handler(RequestValidationError)
    async def invalid(request: Request, error: RequestValidationError) -> Json:
        detail = "; ".join(map(_in_words, error.errors()[:_MOST_FAULTS]))
        return Json(problem_of(MalformedError(detail)), 422)

    @app.exception_handler(ClientDisconnect)
    async def cut_off(request: Request, error: ClientDisconnect) -> Json:
        return Json(http_problem(400, "the upload was cut off"), 400)

    return app


def _in_words(fault: dict[str, Any]) -> str:
    """One of pydantic's complaints, after the field that it is about, or else the part of the request."""
    part, *field = map(str, fault["loc"])
    return f"{'.'.join(field) if field else part}: {fault['msg']}"
