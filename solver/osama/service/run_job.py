"""One job, as a process that can be killed at any moment and started again."""

import os
import sys
import threading
import time
from pathlib import Path

import osama
from osama.arena import tables
from osama.service import models
from osama.service.store import JobFolder, bytes_in

_SECONDS_BETWEEN_NOTES = 0.25
_ERRORS_SHOWN = 5


class _Run:
    def __init__(self, folder: JobFolder, most_deals: int, most_bytes: int) -> None:
        self._folder, self._most_deals, self._most_bytes = folder, most_deals, most_bytes
        self._done, self._noted_at = 0, 0.0
        self._errors: list[str] = []

    def finish(self) -> None:
        asked = self._folder.asked()
        self._folder.note("running")
        try:
            if asked["kind"] == "solve":
                summary = self._solve(models.Upload(**asked["request"]))
            else:
                summary = self._compare(models.CompareRequest(**asked["request"]))
        except (osama.OsamaError, OSError) as error:
            self._folder.note("failed", done=self._done, error=getattr(error, "strerror", None) or str(error))
        else:
            self._folder.note("done", done=self._done, share=1, summary=summary.model_dump())

    def _solve(self, request: models.Upload) -> models.Summary:
        deals = osama.read_deals(self._folder.upload.name, rules=request.rules, bottom_first=request.bottom_first)
        found = osama.solve_all(
            deals, self._folder.results(), passes=request.passes, seed=request.seed, resume=True, watch=self._watch
        )
        self._done = found.winnable.trials + found.unread
        return models.Summary(sentences=found.sentences() + self._errors)

    def _compare(self, request: models.CompareRequest) -> models.Summary:
        result = osama.compare(
            *(request.strategies, request.games, request.seed),
            rules=request.rules,
            output=self._folder.results(),
            resume=True,
            watch=self._watch,
        )
        self._done = result.games
        self._folder.report.write_text(osama.comparison_page(result), encoding="utf-8")
        plots = osama.comparison_plots(result)
        for number, figure in enumerate(plots.values()):
            figure.savefig(self._folder.plot(number), dpi=150)
        return models.Summary(
            sentences=[*result.verdicts, tables.NOTES], table=tables.standings_table(result), plots=[*plots]
        )

    def _watch(self, advance: osama.Advance) -> None:
        self._done, self._errors = advance.done, [*self._errors, *advance.errors][:_ERRORS_SHOWN]
        if advance.done > self._most_deals:
            raise osama.LimitError(f"a job may have at most {self._most_deals:,} deals")
        if time.monotonic() > self._noted_at + _SECONDS_BETWEEN_NOTES:
            if bytes_in(self._folder.path.parent) > self._most_bytes:
                raise osama.LimitError(f"the server may store at most {self._most_bytes:,} bytes; delete some jobs")
            self._folder.note("running", done=advance.done, share=advance.share)
            self._noted_at = time.monotonic()


def _end_with_the_server() -> None:
    os.read(sys.stdin.fileno(), 1)  # the server holds the other end, and writes nothing
    os._exit(1)


if __name__ == "__main__":
    threading.Thread(target=_end_with_the_server, daemon=True).start()
    if hasattr(os, "nice"):
        os.nice(15)  # requests come first
    _Run(JobFolder(Path.cwd()), *map(int, sys.argv[1:])).finish()
