"""The endpoints for work that takes time."""

import re
from collections.abc import Iterator
from pathlib import Path as FilePath
from typing import Annotated, Any, Literal

import anyio
from fastapi import APIRouter, Depends, HTTPException, Path, Query, Request
from fastapi.concurrency import run_in_threadpool
from fastapi.responses import FileResponse

import osama
from osama.arena.plugins.parameters import literal
from osama.arena.plugins.plugin import Spec
from osama.game.words import printable, quoted
from osama.service import answers, models
from osama.service.check_upload import check_upload
from osama.service.entries import offered
from osama.service.listing import Kind, hardest, listed
from osama.service.queue import Queue
from osama.service.store import ID, JobFolder

router = APIRouter(prefix="/jobs")


def _queue(request: Request) -> Queue:
    return request.app.state.queue  # type: ignore[no-any-return]


TheQueue = Annotated[Queue, Depends(_queue)]


def _folder(id: Annotated[str, Path(pattern=ID)], queue: TheQueue) -> Iterator[JobFolder]:
    try:
        queue.folder(id).job()
        yield queue.folder(id)
    except FileNotFoundError:  # it may also be deleted while we answer
        raise HTTPException(404, "there is no such job") from None


TheJob = Annotated[JobFolder, Depends(_folder, scope="function")]


def _done(folder: TheJob) -> JobFolder:
    if (state := folder.job().state) != "done":
        raise HTTPException(409, f"the job is {state}, not done")
    return folder


DoneJob = Annotated[JobFolder, Depends(_done)]

_MEDIA = {".jsonl": "application/x-ndjson", ".csv": "text/csv", ".json": "application/json"}
_EXTENSION = re.compile(r"(\.[a-z]{1,5})?(\.gz)?$", re.IGNORECASE)
_UNFIT_FOR_A_FILE_NAME = re.compile(r'[\\/:*?"<>|]+')
_LONGEST_STEM = 50  # characters of up to four bytes each, where a file's name may have 255 bytes
_FILE = {"content": {"application/octet-stream": {"schema": {"type": "string", "format": "binary"}}}, "required": True}


def _problems(described: dict[int, str]) -> dict[int | str, dict[str, Any]]:
    """For the OpenAPI description: what each of some statuses means."""
    return {status: {"model": models.Problem, "description": text} for status, text in described.items()}


def _download(*media: str) -> dict[str, Any]:
    problems = _problems({404: "No such job, or no such file in it", 409: "The job is not done"})
    return {"response_class": FileResponse, "responses": {200: {"content": {kind: {} for kind in media}}, **problems}}


_FULL = _problems({429: "The queue is full", 507: "The disk is full"})
_MISSING = _problems({404: "No such job"})


@router.post("/solve", status_code=202, responses=_FULL, openapi_extra={"requestBody": _FILE})
async def solve_file(request: Request, options: Annotated[models.Upload, Query()], queue: TheQueue) -> models.Job:
    """Solve a file of deals, sent as the body, in any notation and layout."""
    with queue.new_job() as folder:
        room = await run_in_threadpool(queue.room)
        async with await anyio.open_file(folder.upload, "wb") as upload:
            async for block in request.stream():
                room -= len(block)
                if room < 0:
                    raise queue.no_room()
                await upload.write(block)
        async with request.app.state.upload_checks:
            await run_in_threadpool(check_upload, folder.upload, options, queue.limits)
        folder.accept("solve", printable(options.name), options.model_dump())
    return folder.job()


@router.post("/compare", status_code=202, responses=_FULL)
def compare(request: models.CompareRequest, queue: TheQueue) -> models.Job:
    """Compare strategies that are installed on the server, and entries from its folder."""
    if request.games > queue.limits.games_per_job:
        raise osama.LimitError(f"a job may have at most {queue.limits.games_per_job:,} games")
    checked = request.model_copy(update={"strategies": [_installed(text) for text in request.strategies]})
    osama.Rules.parse(request.targets, request.jokers)
    if request.entries:
        offered(queue.entries).choose(request.entries)
    names = ["all the entries"] if request.entries == "all" else list(map(printable, request.entries))
    if not (names := names + checked.strategies):
        raise osama.MalformedError("strategies: name at least one, or some entries")
    if request.sequential and len(names) < 2 and request.entries != "all":
        raise osama.MalformedError("a comparison that stops when sure needs at least two strategies")
    with queue.new_job() as folder:
        folder.accept("compare", ", ".join(names), checked.model_dump())
    return folder.job()


@router.get("")
def jobs(queue: TheQueue) -> list[models.Job]:
    """All stored jobs, newest first."""
    return queue.jobs()


@router.get("/{id}", responses=_MISSING)
def job(folder: TheJob) -> models.Job:
    """A job's progress, and when it is done its summary."""
    return folder.job()


@router.post("/{id}/cancel", responses=_MISSING)
def cancel(folder: TheJob, queue: TheQueue) -> models.Job:
    """Stop a job. One that has finished stays as it is."""
    queue.cancel(folder.id)
    return folder.job()


@router.delete("/{id}", status_code=204, responses=_MISSING)
def delete(folder: TheJob, queue: TheQueue) -> None:
    """Stop a job and remove all its files."""
    queue.delete(folder.id)


@router.get("/{id}/results", **_download(*_MEDIA.values()))
def results(folder: DoneJob) -> FileResponse:
    """What `osama solve -o` or `osama compare --format json` would write."""
    return _file(folder, folder.results(), _MEDIA[folder.results().suffix])


@router.get("/{id}/deals", responses=_problems({404: "No such job, or no such list in it", 409: "It is not done"}))
def deals(
    folder: DoneJob, only: Literal[Kind, "hardest"], start: Annotated[int, Query(ge=0, le=2**53)] = 0
) -> models.Listing:
    """A file's unwinnable deals or those that could not be read, fifty at a time; or its ten hardest, if graded."""
    if folder.job().kind != "solve":
        raise HTTPException(404, "a comparison lists no deals")
    if only == "hardest":
        return _hardest(folder)
    if only == "errors" and folder.unread.exists():
        return listed(folder.unread, only, start)
    return listed(folder.results(), only, start)


@router.get("/{id}/report", **_download("text/html"))
def report(folder: DoneJob) -> FileResponse:
    """A comparison's self-contained report."""
    return _file(folder, folder.report, "text/html")


@router.get("/{id}/plots/{number}", **_download("image/png"))
def plot(folder: DoneJob, number: Annotated[int, Path(ge=0, le=99)]) -> FileResponse:
    """One of a comparison's plots."""
    return _file(folder, folder.plot(number), "image/png")


def _hardest(folder: JobFolder) -> models.Listing:
    if not folder.job().graded:
        raise HTTPException(404, "this job's deals were not graded; send the file again with grade=true")
    if folder.hardest.exists():
        return models.Listing.model_validate_json(folder.hardest.read_bytes())
    return hardest(folder.results())  # an earlier release ran the job


def _file(folder: JobFolder, path: FilePath, media: str) -> FileResponse:
    if not path.exists():
        raise HTTPException(404, "this job has no such file")
    return FileResponse(path, media_type=media, filename=f"{_stem(folder.job().name)}-{path.name}")


def _stem(job_name: str) -> str:
    """How the names of a job's downloads begin: `monday.txt` gives `monday`. FileResponse escapes it for the header."""
    stem = _UNFIT_FOR_A_FILE_NAME.sub("_", _EXTENSION.sub("", job_name))
    return stem[:_LONGEST_STEM].strip(". ") or "deals"


def _installed(text: str) -> str:
    """A strategy's name and settings, rebuilt from the server's own list so that nothing else can be named."""
    spec = Spec.parse(text)
    strategy = next((each for each in answers.strategies() if each.name == spec.target), None)
    if strategy is None:
        raise osama.StrategyError(f"{quoted(text)} is not installed on this server; see /v1/strategies")
    values = {name: literal(text) for name, text in spec.settings.items()}
    for name, value in values.items():
        bounds = strategy.parameters.get(name)
        if bounds is None:
            raise osama.StrategyError(f"{strategy.name} has no parameter {quoted(name)} that can be set here")
        types = (int, bool) if bounds.flag else (int,)
        if type(value) not in types or not bounds.lowest <= value <= bounds.highest:
            kind = "true or false" if bounds.flag else f"a whole number from {bounds.lowest} to {bounds.highest}"
            raise osama.StrategyError(f"{name} is {kind}")
    settings = ",".join(f"{name}={str(value).lower()}" for name, value in values.items())
    return f"{strategy.name}:{settings}" if settings else strategy.name
