"""Jobs on disk. A job's folder is the whole record of it, and outlives the queue and the server.

job.json      what was asked, with the format's version; written once, last
status.json   how far it has got
cancelled     an empty file, present if the job was cancelled
upload        the deals, for a solve
results.*     the answer; for a comparison also report.html and plot-N.png
unread.jsonl  the deals that could not be read, with their errors' kinds and places; earlier releases have none
hardest.json  the list of a graded file's hardest deals; earlier releases have none
"""

import errno
import json
import os
import re
import time
from contextlib import suppress
from pathlib import Path
from typing import Any

from osama.engine.files import write_whole
from osama.errors import LimitError, OsamaError
from osama.service import models
from osama.service.problems import Problem, problem_of

FORMAT_VERSION = 1
ID = r"^[0-9a-f]{32}$"

Status = dict[str, Any]


class JobFolder:
    def __init__(self, path: Path, unwritten: dict[str, Status] | None = None) -> None:
        """`unwritten` holds, by id, the last status of each job that ended while the disk was too full to store it."""
        self.path = path
        self._unwritten = {} if unwritten is None else unwritten
        self.upload = path / "upload"
        self.report = path / "report.html"
        self.unread = path / "unread.jsonl"
        self.hardest = path / "hardest.json"

    @property
    def id(self) -> str:
        return self.path.name

    def accept(self, kind: str, name: str, request: dict[str, Any]) -> None:
        """From here on the job will finish, whatever happens to the server."""
        job = {"version": FORMAT_VERSION, "kind": kind, "name": name, "created": time.time(), "request": request}
        self._write("job.json", job)

    def asked(self) -> dict[str, Any]:
        """Raises FileNotFoundError if there is no such job."""
        return json.loads((self.path / "job.json").read_bytes())  # type: ignore[no-any-return]

    def results(self) -> Path:
        return self.path / f"results.{self.asked()['request'].get('format', 'json')}"

    def plot(self, number: int) -> Path:
        return self.path / f"plot-{number}.png"

    def note(self, state: str, **fields: Any) -> None:
        self._write("status.json", {"state": state, **fields})

    def cancel(self) -> None:
        try:
            (self.path / "cancelled").touch()
        except OSError:
            self._unwritten[self.id] = {"state": "cancelled"}

    def fail(self, problem: Problem) -> None:
        """Note why the job failed, and delete its partial results, which no request can fetch."""
        self._unwritten[self.id] = _failure(problem)
        with suppress(OSError):
            for pattern in ("results.*", self.unread.name, self.hardest.name, self.report.name, "plot-*.png"):
                for file in self.path.glob(pattern):
                    file.unlink()
        self.write_ending()

    def write_ending(self) -> None:
        """Try again to store a last status for which the disk had no room."""
        if self.id in self._unwritten:
            with suppress(OSError):
                self._write("status.json", self._status())
                del self._unwritten[self.id]

    def is_accepted(self) -> bool:
        return (self.path / "job.json").exists()

    def job(self) -> models.Job:
        """The job as the API shows it. One whose files are damaged has failed, and can still be deleted."""
        # What the folder alone tells, in case job.json cannot be read.
        kind = "solve" if self.upload.exists() else "compare"
        created = (self.path / "job.json").stat().st_mtime
        known = {"id": self.id, "kind": kind, "name": "", "created": created}
        try:
            asked = self.asked()
            stated = known | {key: asked[key] for key in ("kind", "name", "created")}
            _failed(stated, "")  # raises ValueError unless these are fit to show
            known = stated
            if asked["version"] != FORMAT_VERSION:
                return _failed(known, "this job was stored by a newer version of osama-solver")
            terms = {key: asked["request"][key] for key in ("targets", "jokers", "seed")}
            terms["graded"] = asked["request"].get("grade", False)
            terms |= {key: value for key, value in asked["request"].items() if key in ("games", "sequential", "luck")}
            return models.Job.model_validate(known | terms | self._status())
        except (ValueError, KeyError, TypeError):
            return _failed(known, "this job's files are damaged")

    def _status(self) -> Status:
        # Look here before the file: another thread may be moving the ending from here to there.
        ending = self._unwritten.get(self.id, {})
        status = {"state": "queued"}
        with suppress(FileNotFoundError):
            status = json.loads((self.path / "status.json").read_bytes())
        if status["state"] not in ("queued", "running"):
            return status
        return status | ({"state": "cancelled"} if (self.path / "cancelled").exists() else ending)

    def is_unfinished(self) -> bool:
        with suppress(FileNotFoundError):
            return self.job().state in ("queued", "running")
        return False

    def _write(self, name: str, content: Any) -> None:
        write_whole(self.path / name, json.dumps(content).encode())


def _failed(known: dict[str, Any], error: str) -> models.Job:
    return models.Job.model_validate(known | _failure(problem_of(OsamaError(error))))


def _failure(problem: Problem) -> Status:
    return {
        "state": "failed",
        "error": problem["detail"],
        "error_kind": problem["kind"],
        "error_place": problem["place"],
    }


def ids_in(home: Path) -> list[str]:
    """The id of every job that has a folder, accepted or not."""
    return [path.name for path in home.iterdir() if re.match(ID, path.name)]


def is_disk_full(error: OSError) -> bool:
    """A quota, or a limit on the size of files, is a full disk to us."""
    return error.errno in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)


def as_error(error: OsamaError | OSError) -> OsamaError:
    """An error fit for the server's users, who are not told its paths."""
    if isinstance(error, OsamaError):
        return error
    if is_disk_full(error):
        return LimitError(f"the server's disk is full ({error.strerror}); delete some jobs")
    return OsamaError(error.strerror or str(error))


def bytes_in(home: Path) -> int:
    """The size of all jobs, which may be changing."""
    total = 0
    for folder, _, names in os.walk(home):
        for name in names:
            with suppress(FileNotFoundError):
                total += os.path.getsize(os.path.join(folder, name))
    return total
