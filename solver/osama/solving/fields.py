"""The fields of a solved deal's record, declared once. docs/solving.md explains each."""

from dataclasses import dataclass
from typing import Any, NotRequired, TypedDict

from osama.batch.records import Record, variant_fields
from osama.game.cards import spell
from osama.game.detours import detours_in, obvious_choice
from osama.game.lines import Line, Step
from osama.game.position import Position
from osama.game.rules import Rules
from osama.solving.passes import Game


class StepRecord(TypedDict):
    """One move of a line, with all that is needed to show it."""

    dealt: int
    move: str
    cards: str  # the three that it takes
    detour: NotRequired[bool]  # if the deal was graded: did it take any since the step before?
    passed_over: NotRequired[str]  # the obvious moves that it let go by, one for each detour, written as a line


class SolveRecord(TypedDict, total=False):
    """What `solve` writes of a deal. One that could not be read has an `error` in place of the findings."""

    index: int
    deal: str
    winnable: bool
    cards_left: int
    line: str
    detours: int | None
    steps: list[StepRecord]
    targets: str
    jokers: bool
    won: bool
    passes: int
    game_cards_left: int
    game_line: str
    reshuffles: list[str]
    game_steps: list[list[StepRecord]]
    name: str
    error: str
    file: str


@dataclass(frozen=True)
class Asked:
    """The options that decide which fields a run's records have."""

    rules: Rules
    passes: int | None = None
    grade: bool = False
    steps: bool = False
    names_files: bool = False

    @property
    def columns(self) -> list[str]:
        """The fields that these options give, in order."""
        wanted = {*self.first_pass("", True, 0, "", 0), "index", "name", "error"}
        if self.steps:
            wanted |= {"steps", "game_steps"} if self.passes else {"steps"}
        if self.names_files:
            wanted.add("file")
        return [field for field in SolveRecord.__annotations__ if field in wanted]

    def first_pass(self, deal: Any, winnable: bool, cards_left: Any, line: Any, detours: Any) -> Record:
        """The findings, as they are if the game ends with the first pass. The bulk writer gives blanks for values."""
        fields = {"deal": deal, "winnable": winnable, "cards_left": cards_left, "line": line}
        if self.grade:
            fields["detours"] = detours if winnable else None
        fields |= variant_fields(self.rules)
        if self.passes:
            fields |= {"won": True, "passes": 1, "game_cards_left": cards_left, "game_line": line, "reshuffles": []}
        return fields

    def whole_game(self, game: Game) -> Record:
        """What takes the place of those findings when the game goes on."""
        return {
            "won": game.won,
            "passes": len(game.lines),
            "game_cards_left": len(game.left),
            "game_line": " | ".join(map(str, game.lines)),
            "reshuffles": [spell(stock) for stock in game.stocks[1:]],
        }


def steps_of(start: Position, line: Line, *, mark_detours: bool = False) -> list[StepRecord]:
    """Each move of a line, with the cards that it takes."""
    steps = [
        StepRecord(dealt=before.dealt, move=move.name, cards=spell(move.split(before.lineup)[0]))
        for before, move, _ in start.walk(line)
    ]
    for step, positions in zip(steps, detours_in(start, line) if mark_detours else (), strict=False):
        obvious = Line(Step(each.dealt, move) for each in positions if (move := obvious_choice(each)))
        step["detour"], step["passed_over"] = bool(obvious), str(obvious)
    return steps
