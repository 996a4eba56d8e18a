"""One job, as a process that can be killed at any moment and started again.

If it fails it tells the server why on standard output, since the disk may have no room for that.
"""

import json
import os
import sys
import time
from dataclasses import replace
from pathlib import Path
from typing import Any

import osama
from osama.batch.output import read_note
from osama.batch.processes import end_with_parent, keep_pipes_apart
from osama.deals.reader import ReadDeals
from osama.deals.sources import Renamed
from osama.game.words import printable
from osama.service import models
from osama.service.entries import ServedEntries, offered
from osama.service.listing import hardest, listed
from osama.service.problems import place_fields, problem_of
from osama.service.store import JobFolder, as_error, bytes_in

_SECONDS_BETWEEN_NOTES = 0.25


class _Run:
    def __init__(
        self, folder: JobFolder, most_deals: int, most_bytes: int, scheduler: str, entries: ServedEntries | None
    ) -> None:
        self._entries = entries
        self._folder, self._most_deals, self._most_bytes = folder, most_deals, most_bytes
        self._options: dict[str, Any] = {"watch": self._watch, "scheduler": scheduler or None}
        self._done = self._total = 0
        self._noted_at = 0.0
        self._waiting_for: str | None = None

    def finish(self) -> None:
        asked, began = self._folder.asked(), time.monotonic()
        self._folder.note("running")
        try:
            summary = self._run(asked, resume=True)
        except osama.OutputError:  # what an earlier run left cannot be continued
            if asked["kind"] == "compare" and (note := read_note(self._folder.results())):
                asked["request"]["seed"] = note.run.get("seed")  # which may have been drawn in secret
            self._folder.results().unlink(missing_ok=True)
            summary = self._run(asked)
        counts = {"done": self._done, "total": self._total, "share": 1, "seconds": round(time.monotonic() - began, 1)}
        self._folder.note("done", **counts, summary=summary.model_dump())

    def _run(self, asked: dict[str, Any], **how: Any) -> models.Summary:
        if asked["kind"] == "solve":
            return self._solve(models.Upload(**asked["request"]), how)
        return self._compare(models.CompareRequest(**asked["request"]), how)

    def _solve(self, request: models.Upload, how: dict[str, Any]) -> models.Summary:
        upload = Renamed(self._folder.upload, request.name)
        deals = osama.read_deals(upload, rules=request.rules, bottom_first=request.bottom_first)
        self._total = deals.total()
        if self._total > self._most_deals:
            raise osama.LimitError(f"a job may have at most {self._most_deals:,} deals")
        self._folder.note("running", total=self._total)
        found = osama.solve_all(
            deals,
            self._folder.results(),
            passes=request.passes,
            seed=request.seed,
            grade=request.grade,
            steps=request.steps,
            **self._options,
            **how,
        )
        self._done = found.winnable.trials + found.unread
        if request.grade:  # now, because it takes a reading of all the results
            self._folder.hardest.write_text(hardest(self._folder.results()).model_dump_json(), encoding="utf-8")
        errors = []
        if found.unread:
            self._list_unread(deals)
            errors = listed(self._folder.unread, "errors").deals[: models.ERRORS_QUOTED]
        return models.Summary(
            sentences=[*replace(found, detours={}).sentences(), *(each.error or "" for each in errors)],
            table=found.grades(),
            unwinnable=found.winnable.trials - found.winnable.hits,
            unread=found.unread,
        )

    def _list_unread(self, deals: ReadDeals) -> None:
        """A record has only its error's message, so the kinds and places get a file of their own.

        They come from a second reading, since a job that was resumed has not met them all.
        """
        with self._folder.unread.open("w", encoding="ascii", newline="") as file:
            for index, deal in deals.bad_deals():
                error = {"error": deal.error, "error_kind": deal.kind, "error_place": place_fields(deal.place)}
                print(json.dumps({"index": index, "name": deal.name, **error}), file=file)
                self._note_progress()

    def _compare(self, request: models.CompareRequest, how: dict[str, Any]) -> models.Summary:
        from osama.batch.plot_style import as_png  # Matplotlib is slow to load, and other jobs have no plots

        self._total = request.games
        contest = [offered(self._entries).choose(request.entries)] if request.entries else []
        if contest:
            self._options |= {"watch": None, "waiting": self._wait}
        result = osama.compare(
            [*contest, *request.strategies],
            request.games,
            request.seed,
            rules=request.rules,
            sequential=request.sequential,
            luck=request.luck,
            output=self._folder.results(),
            **(self._entries.keywords() if self._entries else {}),
            **self._options,
            **how,
        )
        self._done, self._total = result.games, request.games
        self._folder.report.write_text(osama.comparison_page(result), encoding="utf-8", errors="backslashreplace")
        plots = osama.comparison_plots(result)
        for number, figure in enumerate(plots.values()):
            self._folder.plot(number).write_bytes(as_png(figure))
        return models.Summary(
            sentences=[printable(sentence) for sentence in _sentences(result)],
            table=result.table(),
            plots=[*plots],
        )

    def _watch(self, advance: osama.Advance) -> None:
        self._done = advance.done
        self._note_progress()

    def _wait(self, waiting: osama.Waiting) -> None:
        self._done, self._total = waiting.games, waiting.total or self._total
        is_news, self._waiting_for = self._waiting_for != printable(waiting.name), printable(waiting.name)
        self._note_progress(is_news)

    def _note_progress(self, is_news: bool = False) -> None:
        """Now and then, store how far the job has got, and stop it if the server stores too much."""
        if is_news or time.monotonic() > self._noted_at + _SECONDS_BETWEEN_NOTES:
            if bytes_in(self._folder.path.parent) > self._most_bytes:
                raise osama.LimitError(f"the server may store at most {self._most_bytes:,} bytes; delete some jobs")
            counts = {"done": self._done, "total": self._total, "share": self._done / self._total}
            self._folder.note("running", **counts, waiting_for=self._waiting_for)
            self._noted_at = time.monotonic()


def _sentences(result: osama.Comparison) -> list[str]:
    order, columns = result.legend()
    if not result.is_contest:
        return [order, *result.remarks(), *result.verdicts, *result.accusations(), columns]
    troubles = [line.partition("\n")[0] for line in result.brief_troubles()]
    troubles += [f"{each.name} was not entered: {each.reason}." for each in result.not_entered]
    troubles += result.notes()
    seed = f"The seed was {result.seed}."
    return [order, *result.headlines(), *result.remarks(), *troubles, seed, columns]


def _main(most_deals: str, most_bytes: str, scheduler: str, entries: str) -> None:
    # Wait on a copy of standard input: on Windows, SciPy hangs while loading if a thread is reading the original.
    from_server, to_server = keep_pipes_apart()
    end_with_parent(lambda: os.read(from_server, 1))  # the server writes nothing
    if hasattr(os, "nice"):
        os.nice(15)  # requests come first
    try:
        served = (fields := json.loads(entries)) and ServedEntries(*fields)
        _Run(JobFolder(Path.cwd()), int(most_deals), int(most_bytes), scheduler, served).finish()
    except (osama.OsamaError, OSError) as error:
        os.write(to_server, json.dumps(problem_of(as_error(error))).encode())


if __name__ == "__main__":
    _main(*sys.argv[1:])
