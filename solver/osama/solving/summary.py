"""What a batch of solved deals came to."""

from dataclasses import dataclass, field

from osama.batch.stats import Rate
from osama.game.words import WINNABLE, counted, percent

_RARE_GRADE = 6
_LEVELS = {
    "Easy: no detour": range(1),
    "Medium: 1 or 2": range(1, 3),
    "Hard: 3 or 4": range(3, 5),
    "Very hard: 5 or more": range(5, 100),
}


@dataclass(frozen=True)
class Summary:
    """The counts from a batch of deals."""

    winnable: Rate
    unread: int
    cards_left: dict[int, int]  # deals by the fewest safe cards that the first pass can leave
    won_in: dict[int, int]  # whole games by the passes that they took; empty unless asked for
    passes: int | None  # the most that a whole game was allowed
    detours: dict[int, int] = field(default_factory=dict)  # winnable deals by their grades; empty unless asked for

    def grades(self) -> list[list[str]]:
        """Headings, and then a row for each level of difficulty. It is empty unless some deal has a grade."""
        if not self.detours:
            return []
        counts = {level: sum(self.detours.get(grade, 0) for grade in grades) for level, grades in _LEVELS.items()}
        counts["Not winnable"] = self.winnable.trials - self.winnable.hits
        rows = ([level, f"{count:,}", percent(count / self.winnable.trials)] for level, count in counts.items())
        return [["Detours that a win needs", "Deals", "Share"], *rows]

    def sentences(self) -> list[str]:
        """The counts in words."""
        rate, lines = self.winnable, []
        if rate.trials:
            lines.append(f"Winnable: {rate.hits:,} of {counted(rate.trials, 'deal')}, {rate.with_interval()}.")
        if self.detours:
            spread = {str(grade): count for grade, count in self.detours.items() if grade < _RARE_GRADE}
            if rare := sum(self.detours.values()) - sum(spread.values()):
                spread[f"{_RARE_GRADE} or more"] = rare
            grades = (f"{grade}: {count:,} ({percent(count / rate.trials)})" for grade, count in spread.items())
            lines.append(f"Deals by their detours: {', '.join(grades)}. The hardest needs {max(self.detours)}.")
        if self.passes and rate.trials:
            games = [f"{count:,} won in {counted(number, 'pass')}" for number, count in self.won_in.items()]
            if unwon := rate.trials - sum(self.won_in.values()):
                games.append(f"{unwon:,} not won in {counted(self.passes, 'pass')}")
            lines.append(f"Whole games: {', '.join(games)}.")
        if self.unread:
            lines.append(f"{counted(self.unread, 'deal')} could not be read.")
        return [*lines, WINNABLE] if rate.trials else lines
