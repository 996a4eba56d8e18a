"""Lines: the removals of a pass, written `4:LRR 10:RRR 10:LLR`."""

import re
from collections.abc import Iterable
from typing import NamedTuple, Self

from osama.errors import MalformedError
from osama.game.rules import Move
from osama.game.words import quoted

_STEP = re.compile(r"([0-9]{1,3}):(RRR|LRR|LLR|LLL)")


class Step(NamedTuple):
    """A move, made when this many cards of the pass have been dealt."""

    dealt: int
    move: Move

    def __str__(self) -> str:
        return f"{self.dealt}:{self.move}"


class Line(tuple[Step, ...]):
    """The steps of one pass, in order."""

    @classmethod
    def parse(cls, text: str) -> Self:
        """Read a line. This checks its form; `Position.play` checks that it is legal."""
        steps = []
        for number, word in enumerate(text.split(), 1):
            if not (match := _STEP.fullmatch(word)):
                raise MalformedError(f"step {number}, {quoted(word)}, is not of the form 10:LRR")
            steps.append(Step(int(match[1]), Move[match[2]]))
        return cls(steps)

    def __str__(self) -> str:
        return " ".join(map(str, self))

    def __repr__(self) -> str:
        return f"Line.parse('{self}')"


LineLike = Iterable[Step] | str
"""A line's steps, or its text."""


def as_line(line: LineLike) -> Line:
    return Line.parse(line) if isinstance(line, str) else Line(line)
