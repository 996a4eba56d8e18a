"""The `osama` command: a thin layer over the public functions of `osama`."""

import gc
import logging
import os
import signal
import sys
import warnings
from collections.abc import Sequence
from contextlib import suppress
from importlib import import_module
from typing import Annotated, NoReturn

import typer

from osama.cli.groups import in_sections, with_groups
from osama.cli.terminal import say, warn
from osama.errors import OsamaError
from osama.game.words import WINNABLE

_MODULES = {
    **{name: name for name in ("solve", "deal", "verify", "graph", "hint", "compare")},
    **dict.fromkeys(("strategies", "check", "replay"), "strategy"),
    **dict.fromkeys(("review", "tune"), "improve"),
    **{name: name for name in ("positions", "discover", "serve", "clock")},
}
"""Where each command is, in the order of the help."""


def app_for(words: Sequence[str]) -> typer.Typer:
    """With only the command that the words begin with, if they do. Loading them all would slow every run."""
    app = typer.Typer(
        callback=_options,
        help=f"Osama: take triplets totalling 10, 20 or 30 from the ends of a line of cards.\n\n{WINNABLE}",
        epilog="Example: osama solve --deal ms:617 --show",
        no_args_is_help=True,
        pretty_exceptions_enable=False,
        rich_markup_mode=None,
        context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
    )
    for name in words[:1] if words and words[0] in _MODULES else _MODULES:
        module = import_module(f"osama.cli.{_MODULES[name]}")
        if name == "clock":
            app.add_typer(module.app, name=name)
        else:
            kind = in_sections(module.SECTIONS) if name == "compare" else None
            app.command(cls=kind)(with_groups(getattr(module, name)))
    return app


class _Notices(logging.Handler):
    """Prints on whatever standard error is at that moment, which keeps clear of a progress bar."""

    def emit(self, record: logging.LogRecord) -> None:
        with suppress(OSError, typer.Exit):
            say(record.getMessage(), aside=True)


def _print_version(wanted: bool) -> None:
    if wanted:
        from importlib.metadata import version

        say(f"osama-solver {version('osama-solver')}")
        raise typer.Exit


def _options(
    version: Annotated[bool, typer.Option("--version", callback=_print_version, help="Print the version.")] = False,
) -> None:
    notices = logging.getLogger("osama")
    notices.setLevel(logging.INFO)
    notices.addHandler(_Notices())
    warnings.showwarning = lambda message, *_: warn(str(message))


def main() -> None:
    """Run the command line, turning what users can put right into a message and an exit status."""
    _stand_in_for_closed_streams()
    gc.set_threshold(100_000)  # importing Numba makes many objects and no garbage
    for name in ("SIGTERM", "SIGHUP"):
        if hasattr(signal, name) and signal.getsignal(number := getattr(signal, name)) == signal.SIG_DFL:
            signal.signal(number, _interrupt)
    try:
        app_for(sys.argv[1:])(prog_name="osama")
    except OsamaError as error:
        _fail(str(error))
    except OSError as error:
        _fail(f"{error.filename}: {error.strerror}" if error.filename else error.strerror or str(error))
    except Exception as error:  # inside Numba or a library's import, an interruption becomes another error
        cause: BaseException | None = error
        while cause and not isinstance(cause, KeyboardInterrupt | SystemExit):
            cause = cause.__cause__ or cause.__context__
        if cause is None:
            raise
        sys.exit(getattr(cause, "code", 130))
    finally:
        gc.freeze()  # spares the interpreter a last, long collection


def _stand_in_for_closed_streams() -> None:
    """After `2>&-` Python has no such stream, and the next file to be opened would take its number."""
    for name, mode in ("stdin", "r"), ("stdout", "w"), ("stderr", "w"):
        if getattr(sys, name) is None:
            nowhere = open(os.devnull, mode, encoding="utf-8")  # noqa: SIM115 (it stays open)
            os.set_inheritable(nowhere.fileno(), True)
            setattr(sys, name, nowhere)


def _interrupt(number: int, frame: object) -> NoReturn:
    """End as Ctrl-C does, with the shell's status for this signal."""
    sys.exit(128 + number)


def _fail(message: str) -> NoReturn:
    warn(message)
    os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())  # what could not be written is not tried again
    sys.exit(1)
