"""Messages and progress, the same for every command."""

import os
import sys
import textwrap
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from typing import TYPE_CHECKING

import typer

from osama.game.words import aligned, counted, printable

if TYPE_CHECKING:
    from osama import Advance, Waiting
    from osama.deals.deal import ErrorText

_TIMES_SHOWN, _MOST_CAUSES = 3, 10_000


def say(text: str = "", *, aside: bool = False) -> None:
    """Print a result; or with `aside`, a remark that must stay out of piped results."""
    stream = sys.stderr if aside else sys.stdout
    text = "\n".join(map(printable, text.split("\n")))
    with quiet_if_unread():
        stream.write(text.encode(stream.encoding, "backslashreplace").decode(stream.encoding) + "\n")
        stream.flush()


def say_wrapped(paragraph: str, *, indent: int = 0, aside: bool = False) -> None:
    """Print a paragraph in lines that are easy to read."""
    say(
        textwrap.fill(paragraph, 100, subsequent_indent=" " * indent, break_on_hyphens=False, break_long_words=False),
        aside=aside,
    )


def say_table(rows: Sequence[Sequence[str]], *, left: int = 1, aside: bool = False) -> None:
    """Print aligned columns, the first `left` of them flush left. No cell is ever cut or read as markup."""
    for line in aligned(rows, left):
        say(line, aside=aside)


def warn(message: str) -> None:
    """Print an error, if it can be: a log on a full disk is no reason to stop."""
    with suppress(OSError):
        say(f"osama: {message}", aside=True)


@contextmanager
def quiet_if_unread() -> Iterator[None]:
    """End without a word when whatever reads our output has had enough."""
    try:
        yield
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        raise typer.Exit from None


@contextmanager
def _repeats_counted() -> Iterator[Callable[["ErrorText"], None]]:
    """A `warn` that shows only the first few errors with one cause, and at the end says how many more there were."""
    times = Counter[str]()

    def warn_a_few_times(error: "ErrorText") -> None:
        cause = error.cause
        if cause in times or len(times) < _MOST_CAUSES:
            times[cause] += 1
        if times[cause] <= _TIMES_SHOWN:
            warn(error)

    try:
        yield warn_a_few_times
    finally:
        for cause, count in times.items():
            if count > _TIMES_SHOWN:
                warn(f"and {count - _TIMES_SHOWN:,} more with the same error: {cause}")


@contextmanager
def watching(noun: str, *, bar: bool = True) -> Iterator["Watcher"]:
    """A watcher for a batch. It reports bad deals, and on a terminal shows a progress bar."""
    with quiet_if_unread(), _repeats_counted() as warn_once:
        if not (bar and sys.stderr.isatty()):
            yield Watcher(noun, warn_once, lambda share, words: None)
            return
        from rich.console import Console
        from rich.markup import escape
        from rich.progress import BarColumn, Progress, TaskProgressColumn, TimeRemainingColumn

        columns = BarColumn(), TaskProgressColumn(), "{task.description}", TimeRemainingColumn()
        console = Console(stderr=True, markup=False, emoji=False, highlight=False, soft_wrap=True)
        with Progress(*columns, console=console, transient=True, redirect_stdout=False) as progress:
            task = progress.add_task("", total=None)

            def show(share: float | None, words: str) -> None:
                progress.update(task, total=None if share is None else 1, completed=share, description=escape(words))

            yield Watcher(noun, warn_once, show)


class Watcher:
    def __init__(
        self, noun: str, on_error: Callable[["ErrorText"], None], show: Callable[[float | None, str], None]
    ) -> None:
        self._noun, self._on_error, self._show, self._is_contest = noun, on_error, show, False

    def __call__(self, advance: "Advance") -> None:
        for error in advance.errors:
            self._on_error(error)
        if not self._is_contest:
            self._show(advance.share, counted(advance.done, self._noun))

    def waiting(self, waiting: "Waiting") -> None:
        """A contest counts the games of all its entries, since a chunk is long in coming."""
        self._is_contest = True
        self._show(waiting.share, f"{counted(waiting.games, self._noun)}, waiting for {printable(waiting.name)}")
