"""The options, and groups of them, that commands share."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated, Any, Literal, NamedTuple

import typer

import osama
from osama.cli.terminal import warn, watching
from osama.errors import ClusterError, OutputError, StrategyError
from osama.game import defaults
from osama.game.words import printable

STRATEGY_HELP = "An installed name, FILE.py:NAME or MODULE:NAME, with any parameters after it: peek:k=3,depth=2."


def count(help: str, *names: str, most: int = 10**15, metavar: str = "N") -> Any:
    return typer.Option(*names, metavar=metavar, min=1, max=most, help=help)


def text(help: str, *names: str) -> Any:
    return typer.Option(*names, metavar="TEXT", help=help)


def file(help: str, *names: str) -> Any:
    return typer.Option(*names, metavar="FILE", help=help)


def folder(help: str) -> Any:
    return typer.Option(metavar="DIR", help=help)


def seed(help: str) -> Any:
    return typer.Option(metavar="S", min=0, max=defaults.MAX_SEED, help=help)


Texts = Annotated[list[str] | None, text("A deck, a number like ms:617, or a range of them.", "--deal")]
Seed = Annotated[int, seed("The seed of all that is random.")]
BottomFirst = Annotated[bool, typer.Option("--bottom-first", help="Decks are listed from the bottom card up.")]
Report = Annotated[Literal["table", "json"], typer.Option(help="The format of standard output.")]
Jobs = Annotated[int | None, count("Workers; one a core by default.", "--jobs", "-j", most=1024)]
Scheduler = Annotated[str | None, typer.Option(metavar="ADDRESS", help="Run on the workers of this Dask scheduler.")]
Force = Annotated[bool, typer.Option("--force", help="Overwrite output files.")]
Show = Annotated[bool, typer.Option("--show", help="Print every step, for someone holding real cards.")]
Luck = Annotated[bool, typer.Option("--luck", help="Take the luck of the cards out of first-pass rates.")]
MaxPasses = Annotated[int, count("A game still going after these is stalled.", most=10_000, metavar="K")]
TimeLimit = Annotated[float, typer.Option(metavar="SECONDS", min=0.01, max=86_400, help="The most a game may take.")]


def _variant(
    jokers: Annotated[bool, typer.Option("--jokers", help="Add two jokers worth ten; all 54 cards must go.")] = False,
    targets: Annotated[str, typer.Option(metavar="A,B,C", help="A triplet's totals, ten apart.")] = defaults.TARGETS,
) -> "osama.Rules":
    return osama.Rules.parse(targets, jokers)


Variant = Annotated["osama.Rules", _variant]


class Input(NamedTuple):
    """Where the deals come from."""

    files: Annotated[list[str] | None, typer.Argument(metavar="[FILE]...", help="Files; - is standard input.")] = None
    texts: Texts = None
    random: Annotated[int | None, count("Use N random deals.")] = None
    seed: Seed = defaults.SEED
    bottom_first: BottomFirst = False

    def deals(self, rules: "osama.Rules", ranks: bool = False) -> "osama.Deals":
        if bool(self.files or self.texts) == bool(self.random):
            raise typer.BadParameter("give files or --deal TEXT, or else --random N")
        if self.random:
            return osama.RandomDeals(self.random, self.seed, rules)
        files, texts = self.files or [], self.texts or []
        return osama.read_deals(*files, texts=texts, rules=rules, bottom_first=self.bottom_first, ranks=ranks)


class Confining(NamedTuple):
    """How the entries of a folder are run."""

    trust: Annotated[bool, typer.Option("--trust", help="Run entries unconfined, as your own code.")] = False
    memory: Annotated[float, typer.Option(metavar="GB", help="The most memory that an entry may use.")] = (
        defaults.MEMORY
    )
    shared: Annotated[Path | None, folder("Give every entry the files in this folder too.")] = None


class Games(NamedTuple):
    """What a strategy is given to play, and in what time."""

    rules: Variant
    confining: Confining
    seed: Seed = defaults.SEED
    files: Annotated[list[str] | None, file("Play the deals in a file.", "--deals")] = None
    texts: Texts = None
    bottom_first: BottomFirst = False
    time_limit: TimeLimit = defaults.TIME_LIMIT

    def keywords(self, games: int | None = None) -> dict[str, Any]:
        """For the library. `games` is how many random ones were asked for."""
        if games and (self.files or self.texts):
            raise typer.BadParameter("--games is for random deals; all the deals that you give are played")
        keywords = {"seed": self.seed, "rules": self.rules, "time_limit": self.time_limit, **self.confining._asdict()}
        if not (self.files or self.texts):
            return keywords | {"deals": None}
        return keywords | {"deals": Input(self.files, self.texts, bottom_first=self.bottom_first).deals(self.rules)}


class Writing(NamedTuple):
    """Where a batch's records go."""

    output: Annotated[
        Path | None, file("Write records to a .jsonl or .csv file; add .gz to pack it.", "--output", "-o")
    ] = None
    format: Annotated[Literal["table", "jsonl", "csv"] | None, typer.Option(help="The format of standard output.")] = (
        None
    )
    force: Force = False
    resume: Annotated[bool, typer.Option("--resume", help="Finish an output file that was interrupted.")] = False
    jobs: Jobs = None

    def printed(self, show: bool = False, quiet: bool = False) -> str | None:
        """What goes to standard output for each deal: nothing if there is a file, or if `quiet` and none is asked."""
        if show and (self.output or self.format not in (None, "table")):
            raise typer.BadParameter("--show prints steps, so it cannot go with -o or --format")
        if self.output and self.format and not self.output.name.lower().removesuffix(".gz").endswith(f".{self.format}"):
            raise typer.BadParameter("--format is for standard output; the name after -o picks that file's format")
        return None if self.output else "steps" if show else self.format or (None if quiet else "table")

    def check_report(self, report: Path | None, strategies: list[str], deals: "osama.Deals | None" = None) -> None:
        """Refuse a report that would overwrite something, before the work is done."""
        from osama.arena.plugins.plugin import Spec
        from osama.batch.output import refuse_if_input

        check_writable(report, self._may_overwrite, ".html", ".htm")
        named = [Path(value) for text in strategies for value in Spec.parse(text).settings.values()]
        if report:
            refuse_if_input(report, deals, named)

    def check_marks(self, marks: Path | None, feedback: Path | None, deals: "osama.Deals | None") -> None:
        """The same for a contest's marks, and its folder of feedback."""
        from osama.batch.output import refuse_if_input

        check_writable(marks, self._may_overwrite, ".csv")
        if marks:
            refuse_if_input(marks, deals, [])
        if marks and self.output and marks.resolve() == self.output.resolve():
            raise typer.BadParameter("--marks and -o need a file each")
        if feedback and feedback.exists() and not feedback.is_dir():
            raise OutputError(f"{feedback}: feedback goes in a folder, and this is a file")
        if feedback and any(feedback.glob("*.html")) and not self._may_overwrite:
            raise OutputError(f"{feedback}: it has pages already; use --force to overwrite them")

    @property
    def _may_overwrite(self) -> bool:
        return self.force or bool(self.resume and self.output and self.output.exists())

    @contextmanager
    def running(self, noun: str, printed: str | None) -> Iterator[dict[str, Any]]:
        """The keyword arguments for a batch that writes to a file, or in a format to standard output."""
        if self.resume and (self.force or not self.output):
            raise typer.BadParameter("--resume needs -o FILE, and cannot go with --force")
        try:
            with watching(noun, bar=not (printed and sys.stdout.isatty())) as watch:
                output = self.output or (sys.stdout.buffer if printed else None)
                yield self._asdict() | {"output": output, "format": printed, "watch": watch}
        except (KeyboardInterrupt, SystemExit, OSError, ClusterError, StrategyError):
            if self.output and Path(f"{self.output}.resume").exists():
                warn(
                    f"{self.output} is unfinished. To finish it, run this again with --resume in place of any --force."
                )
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
