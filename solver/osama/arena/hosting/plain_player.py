"""Play games with a strategy that runs as ordinary Python."""

import gc
import io
import os
import random
import traceback
from collections.abc import Callable
from contextlib import suppress
from numbers import Integral
from pathlib import Path
from typing import Any

import numpy as np

from osama.arena.hosting import rounds
from osama.arena.hosting.loading import Strategy
from osama.engine import views
from osama.engine.compiled_game import DEAL_ON
from osama.engine.plain_game import PlainGame
from osama.engine.view import View
from osama.errors import IllegalError
from osama.game.cards import values_of
from osama.game.rules import Move, Rules
from osama.solving.offers import step_of


def prepare(rules: Rules) -> None:
    """Load now what every game will need."""
    game = PlainGame(values_of(rules.deck), rules, seed=0, number=0, max_passes=2)
    while game.view:
        game.view.rng.random()
        game.choose(None)


def play_plainly(
    strategy: Strategy,
    copy: int,
    round: rounds.Round,
    paper: rounds.Paper,
    row: int,
    on_choice: Callable[[], None] | None = None,
) -> None:
    """Play one game of a round, and write it to its row of the sheet. Whatever the strategy raises is passed on."""
    deck, number = round.decks[row].tolist(), int(round.numbers[row])
    game = PlainGame(deck, round.rules, round.seed, number, round.max_passes, strategy.sees, copy)
    random.seed(game.stream)  # so that a strategy which uses Python's or NumPy's generator can be replayed too
    np.random.seed(game.stream % 2**32)
    # Memoryviews are quicker to index than arrays.
    score, line, choices = paper.sheet[row].data, paper.lines[row].data, paper.log[row % len(paper.log)].data
    score[rounds.CHOICES] = count = trace = removals = 0
    choose = strategy.for_one_game()
    while view := game.view:
        score[rounds.PASSES] = view.pass_number
        move = choose(view)
        if move is not None and not (type(move) is Move and move in view.moves):
            move = _as_move(move, view.moves)
        choices[count] = code = DEAL_ON if move is None else int(move)
        score[rounds.CHOICES] = count = count + 1
        trace = rounds.traced(trace, code)
        if move is not None and view.pass_number == 1:
            line[removals] = step_of(len(view.lineup) + 3 * removals, code)
            removals += 1
        game.choose(move)
        if on_choice:
            on_choice()
    score[rounds.PASSES], score[rounds.FIRST_LEFT], score[rounds.TRACE] = game.pass_number, game.first_left, trace
    score[rounds.DEAD_KEY], score[rounds.OUTCOME] = game.dead_key, game.outcome


def _as_move(answer: Any, moves: tuple[Move, ...]) -> Move:
    if isinstance(answer, Integral) and not isinstance(answer, bool) and int(answer) in moves:
        return Move(int(answer))
    raise IllegalError(f"the strategy returned {answer!r:.60}, but may return only None or one of {moves}")


def own_traceback(error: BaseException) -> str:
    """The error with the strategy's own frames, and not the arena's above them."""
    report = traceback.TracebackException.from_exception(error)
    ours = (str(Path(__file__).parents[1]) + os.sep, views.__file__, "<frozen ")
    report.stack[:] = [frame for frame in report.stack if not frame.filename.startswith(ours)]
    text = "".join(report.format()).rstrip()
    if isinstance(error, AttributeError) and isinstance(error.obj, View) and hasattr(views.Views, error.name or ""):
        return f"{text} (Views have it: is @osama.batched missing?)"
    return text


def open_files() -> list[io.IOBase]:
    return [each for each in gc.get_objects() if type(each) in (io.TextIOWrapper, io.BufferedWriter, io.BufferedRandom)]


def flush(files: list[Any]) -> None:
    for file in files:
        with suppress(ValueError, OSError):
            file.flush()
