"""What passes between a referee and an entry in Python.

The referee sends pickles, since the entry may trust it. The entry sends lines: a choice, one of the words below, or a
word and some JSON, which `replies.py` checks.
"""

from typing import NamedTuple

from osama.arena.entries.entry import Found
from osama.arena.plugins.spec import Spec
from osama.game.rules import Rules

LONGEST_CELL_NOTE = 100


class Load(NamedTuple):
    """Answered by LOADED or FAILED."""

    spec: Spec
    found: Found
    rules: Rules
    is_confined: bool
    memory: float


# Each other request is a plain tuple, which begins with one of these.
BEGIN_CHUNK = "begin"  # settings; answered by READY
VIEW = "view"  # the stream if a game begins, lineup, moves, unseen, pass, upcoming; answered by a choice or FAILED
VIEWS = "views"  # a stream if a batch begins, positions, passes, upcoming, rng states; answered by ACTIONS or FAILED
END_CHUNK = "end"  # answered by ENDED

LOADED = b"loaded"  # and what it is
FAILED = b"failed"  # and the traceback, as a string
ENDED = b"ended"  # and the exit status of the process that played the chunk, whether it was asked to end or not
READY = b"ready"
ACTIONS = b"actions"  # after this line, a byte for each view, and then eight for how many numbers its rng has given
CELL = b"cell"  # and its number, as each of a notebook's begins
COMPILING, COMPILED = b"compiling", b"compiled"  # at any time
