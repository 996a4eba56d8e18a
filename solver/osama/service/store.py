"""Jobs on disk. A job's folder is the whole record of it, and outlives the queue and the server.

job.json      what was asked, with the format's version; written once, last
status.json   how far it has got
cancelled     present if it was
upload        the deals, for a solve
results.*     the answer; for a comparison also report.html and plot-N.png
"""

import json
import os
import re
import time
from contextlib import suppress
from pathlib import Path
from typing import Any

from osama.engine.files import write_whole
from osama.service import models

FORMAT_VERSION = 1
ID = r"^[0-9a-f]{32}$"


class JobFolder:
    def __init__(self, path: Path) -> None:
        self.path = path
        self.upload, self.report = path / "upload", path / "report.html"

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
        (self.path / "cancelled").touch()

    def is_accepted(self) -> bool:
        return (self.path / "job.json").exists()

    def job(self) -> models.Job:
        """The job as the API shows it. One whose files are damaged has failed, and can still be deleted."""
        kind, created = "solve" if self.upload.exists() else "compare", (self.path / "job.json").stat().st_mtime
        known = {"id": self.id, "kind": kind, "name": "", "created": created}
        try:
            asked = self.asked()
            known = _failed(known | {key: asked[key] for key in ("kind", "name", "created")}, "").model_dump()
            if asked["version"] != FORMAT_VERSION:
                return _failed(known, "this job was stored by a newer version of osama-solver")
            terms = {key: asked["request"][key] for key in ("targets", "jokers", "seed")}
            return models.Job.model_validate(known | terms | {"error": None} | self._status())
        except (ValueError, KeyError, TypeError):
            return _failed(known, "this job's files are damaged")

    def _status(self) -> dict[str, Any]:
        status = {"state": "queued"}
        with suppress(FileNotFoundError):
            status = json.loads((self.path / "status.json").read_bytes())
        is_stopped = status["state"] in ("queued", "running") and (self.path / "cancelled").exists()
        return status | {"state": "cancelled"} if is_stopped else status

    def is_unfinished(self) -> bool:
        with suppress(FileNotFoundError):
            return self.job().state in ("queued", "running")
        return False

    def _write(self, name: str, content: Any) -> None:
        write_whole(self.path / name, json.dumps(content).encode())


def _failed(known: dict[str, Any], error: str) -> models.Job:
    return models.Job.model_validate(known | {"state": "failed", "error": error})


def folders_in(home: Path) -> list[JobFolder]:
    """Every job's folder, accepted or not."""
    return [JobFolder(path) for path in home.iterdir() if re.match(ID, path.name)]


def bytes_in(home: Path) -> int:
    """The size of all jobs, which may be changing."""
    total = 0
    for folder, _, names in os.walk(home):
        for name in names:
            with suppress(FileNotFoundError):
                total += os.path.getsize(os.path.join(folder, name))
    return total
