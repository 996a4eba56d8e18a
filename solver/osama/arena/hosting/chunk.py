"""What a player is asked to play."""

from typing import Any, NamedTuple

from osama.engine.kernels import Bytes, Ints
from osama.game.rules import Rules


class Chunk(NamedTuple):
    """Some games, and how they are to be played. The strategy begins them in the state that loading left it in."""

    decks: Bytes  # a row of values for each
    numbers: Ints  # each game's number, which with the seed names its reshuffles and the strategy's stream
    rules: Rules
    seed: int
    max_passes: int
    time_limit: float
    plain: bool = False  # call it from Python, one view at a time, even if it is compiled or batched
    settings: dict[str, Any] | None = None  # in place of those that it was loaded with
    keeps_choices: bool = False  # of every game, and not only the latest
    keeps_prints_by_turn: bool = False  # if it is an entry
    alone_from: int | None = None  # the row from which a batched strategy gets its games one at a time
