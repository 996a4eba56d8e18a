"""The options that commands share."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

import osama
from osama.cli.terminal import warn, watching
from osama.errors import ClusterError, OutputError
from osama.game import defaults
from osama.game.words import printable

if TYPE_CHECKING:
    from osama.batch.records import Format


class RecordFormat(StrEnum):
    table = "table"
    jsonl = "jsonl"
    csv = "csv"


class ReportFormat(StrEnum):
    table = "table"
    json = "json"


class ComparisonFormat(StrEnum):
    table = "table"
    json = "json"
    jsonl = "jsonl"
    csv = "csv"


Files = Annotated[
    list[str] | None,
    typer.Argument(metavar="[FILE]...", help="Files of deals; - is standard input.", show_default=False),
]
Texts = Annotated[
    list[str] | None, typer.Option("--deal", metavar="TEXT", help="A deck, a number like ms:617, or a range of them.")
]
Text = Annotated[str, typer.Option("--deal", metavar="TEXT", help="A deck, or a number like ms:617.")]
Random = Annotated[int | None, typer.Option("--random", metavar="N", min=1, max=10**15, help="Use N random deals.")]
Seed = Annotated[
    int, typer.Option("--seed", metavar="S", min=0, max=defaults.MAX_SEED, help="The seed of all that is random.")
]
BottomFirst = Annotated[bool, typer.Option("--bottom-first", help="Decks are listed from the bottom card up.")]
Jokers = Annotated[bool, typer.Option("--jokers", help="Add two jokers worth ten; all 54 cards must go.")]
Targets = Annotated[str, typer.Option("--targets", metavar="A,B,C", help="The totals of a triplet, ten apart.")]
Output = Annotated[
    Path | None,
    typer.Option("--output", "-o", metavar="FILE", help="Write records to a .jsonl or .csv file, or either with .gz."),
]
Records = Annotated[RecordFormat | None, typer.Option("--format", help="The format of standard output.")]
Report = Annotated[ReportFormat, typer.Option("--format", help="The format of standard output.")]
Jobs = Annotated[
    int | None, typer.Option("--jobs", "-j", metavar="N", min=1, max=1024, help="Workers; one a core by default.")
]
Scheduler = Annotated[str | None, typer.Option(metavar="ADDRESS", help="Run on the workers of this Dask scheduler.")]
Force = Annotated[bool, typer.Option("--force", help="Overwrite output files.")]
Resume = Annotated[bool, typer.Option("--resume", help="Finish an output file that was interrupted.")]
Show = Annotated[bool, typer.Option("--show", help="Print every step, for someone holding real cards.")]

DealFiles = Annotated[list[str] | None, typer.Option("--deals", metavar="FILE", help="Play the deals in a file.")]
MaxPasses = Annotated[
    int, typer.Option("--max-passes", metavar="K", min=1, max=10_000, help="A game still going after these is stalled.")
]
TimeLimit = Annotated[
    float,
    typer.Option("--time-limit", metavar="SECONDS", min=0.01, max=86_400, help="The most that one game may take."),
]

STRATEGY_HELP = "An installed name, FILE.py:NAME or MODULE:NAME, with any parameters after it: peek:k=3,depth=2."


def deals_from(
    files: list[str] | None,
    texts: list[str] | None,
    random: int | None,
    seed: int,
    rules: "osama.Rules",
    bottom_first: bool,
    ranks: bool = False,
) -> "osama.Deals":
    """The deals that the options ask for."""
    if bool(files or texts) == bool(random):
        raise typer.BadParameter("give files or --deal TEXT, or else --random N")
    if random:
        return osama.RandomDeals(random, seed, rules)
    return osama.read_deals(*files or [], texts=texts or [], rules=rules, bottom_first=bottom_first, ranks=ranks)


def records_format(output: Path | None, format: RecordFormat | None, show: bool, random: bool) -> "Format | None":
    """What goes to standard output for each deal: nothing if there is a file, or only random deals to count."""
    if show and (output or format not in (None, RecordFormat.table)):
        raise typer.BadParameter("--show prints steps, so it cannot go with -o or --format")
    if output and format and not output.name.lower().removesuffix(".gz").endswith(f".{format}"):
        raise typer.BadParameter("--format is for standard output; the name after -o picks that file's format")
    if output or (random and not format and not show):
        return None
    return "steps" if show else (format or RecordFormat.table).value


@contextmanager
def running(
    noun: str,
    output: Path | None,
    format: "Format | None",
    jobs: int | None,
    force: bool,
    resume: bool,
    scheduler: str | None = None,
) -> Iterator[dict[str, Any]]:
    """The keyword arguments for a batch that writes to a file, or in a format to standard output."""
    if resume and (force or not output):
        raise typer.BadParameter("--resume needs -o FILE, and cannot go with --force")
    try:
        with watching(noun, bar=not (format and sys.stdout.isatty())) as watch:
            target = output or (sys.stdout.buffer if format else None)
            yield {
                "output": target,
                "format": format,
                "jobs": jobs,
                "scheduler": scheduler,
                "force": force,
                "resume": resume,
                "watch": watch,
            }
    except (KeyboardInterrupt, SystemExit, OSError, ClusterError):
        if output and output.is_file() and output.with_name(f"{output.name}.resume").exists():
            warn(f"{output} is unfinished. To finish it, give the same command with --resume in place of any --force.")
        raise


def check_writable(path: Path | None, force: bool, *suffixes: str) -> None:
    """Refuse an output file before the work is done, and not after."""
    if path is None:
        return
    if path.suffix.lower() not in suffixes:
        raise typer.BadParameter(f"{printable(str(path))} should end in {' or '.join(suffixes)}")
    if path.exists() and not force:
        raise OutputError(f"{path}: it already exists; use --force to overwrite it")
    if not path.parent.is_dir():
        raise OutputError(f"{path}: there is no such folder")
