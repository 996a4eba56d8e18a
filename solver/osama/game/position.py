"""A moment in a pass, and how dealing and removing change it."""

import re
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any, NamedTuple, cast

from osama.errors import IllegalError, MalformedError
from osama.game.cards import Card, spell, values_of
from osama.game.lines import LineLike, as_line
from osama.game.notebook import html, html_cards
from osama.game.rules import OPENING, STANDARD, Move, Rules
from osama.game.words import counted, quoted

if TYPE_CHECKING:
    from osama.deals.reader import DealLike

Choice = Move | None
"""A move, or None to deal on."""

_TEXT = re.compile(
    r"(?P<lineup>[^/]*)/(?P<stock>[^/]*)/\s*(?P<dealt>[0-9]{1,3})"
    r"(\s*/\s*(?P<targets>[0-9]+,[0-9]+,[0-9]+)?\s*(?P<jokers>jokers)?)?"
)


class Position(NamedTuple):
    """The lineup from left to right, the stock with its next card first, and the cards dealt in this pass.

    Its text, which `parse` reads back, has those three parts and then any variant: `7D AD 5C / 8C 2D / 50`.
    """

    lineup: tuple[Card, ...]
    stock: tuple[Card, ...]
    dealt: int
    rules: Rules = STANDARD

    @classmethod
    def start(cls, stock: "DealLike", rules: Rules | None = None) -> "Position":
        """The start of a pass, with its opening cards dealt.

        The stock is a Deal, a deal's text, or any cards that one deck has. Other cards raise IllegalError.
        """
        if isinstance(stock, str) or not all(isinstance(card, Card) for card in stock):
            from osama.deals.reader import as_deal

            stock, rules, _ = as_deal(stock, rules)
        cards = cast(tuple[Card, ...], tuple(stock))
        rules = rules or STANDARD
        rules.check_values(values_of(cards))
        return cls((), cards, 0, rules).deal(min(OPENING, len(cards)))

    @classmethod
    def parse(cls, text: str, rules: Rules | None = None) -> "Position":
        """Read what `str` gives. An empty pile is `-`, and a variant is written like `9,19,29` or `5,15,25 jokers`.

        Raises MalformedError if it is not of that form, and IllegalError if one deck lacks the cards.
        """
        from osama.deals.notation import parse_cards

        if not (match := _TEXT.fullmatch(text.strip())):
            raise MalformedError(f"{quoted(text)} is not a position like '7D AD 5C / 8C 2D / 50': lineup, stock, dealt")
        lineup, stock = (
            () if pile.strip() in ("", "-") else parse_cards(pile) for pile in match.group("lineup", "stock")
        )
        rules = rules or Rules.parse(match["targets"] or STANDARD.totals, bool(match["jokers"]))
        rules.check_values(values_of(lineup + stock))
        dealt = int(match["dealt"])
        if dealt not in range(len(lineup), len(rules.deck) - len(stock) + 1, 3):
            raise IllegalError(
                f"dealing {dealt} cards cannot leave {len(lineup)} in the lineup and {len(stock)} to come"
            )
        return cls(lineup, stock, dealt, rules)

    @classmethod
    def of(cls, given: "PositionLike") -> "Position":
        """A position from itself or its text, or else the start of a deal."""
        if isinstance(given, Position):
            return given
        if hasattr(given, "unseen"):
            raise MalformedError("this needs the stock's order, which a view lacks; view.sample() guesses one")
        return cls.parse(given) if is_position_text(given) else cls.start(given)

    @property
    def cards(self) -> tuple[Card, ...]:
        """The cards not yet discarded."""
        return self.lineup + self.stock

    @property
    def moves(self) -> tuple[Move, ...]:
        """The legal removals."""
        return self.rules.moves(values_of(self.lineup))

    @property
    def choices(self) -> tuple[Choice, ...]:
        """The legal removals, then None if a card can be dealt."""
        return (*self.moves, None) if self.stock else self.moves

    @property
    def is_won(self) -> bool:
        """Is only Osama left, dealt or not?"""
        return len(self.lineup) + len(self.stock) == self.rules.goal

    @property
    def is_safe(self) -> bool:
        """Could the cards left still be played out, given reshuffles?"""
        return self.rules.is_safe(values_of(self.cards))

    def rows(self) -> list[dict[str, Any]]:
        """A flat record for each card in play."""
        piles = {"lineup": self.lineup, "stock": self.stock}.items()
        return [
            {"pile": p, "place": n, "card": str(c), "value": c.value}
            for p, cards in piles
            for n, c in enumerate(cards, 1)
        ]

    def __str__(self) -> str:
        parts = [spell(self.lineup) or "-", spell(self.stock) or "-", str(self.dealt)]
        if self.rules != STANDARD:
            parts.append(self.rules.totals + (" jokers" if self.rules.jokers else ""))
        return " / ".join(parts)

    def __repr__(self) -> str:
        return f"<Position {spell(self.lineup) or 'empty'}, {len(self.stock)} in the stock>"

    def _repr_html_(self) -> str:
        offers = ", ".join(map(str, self.moves)) or "nothing"
        return html_cards(self.lineup) + html([f"{len(self.stock)} in the stock. On offer: {offers}."])

    def deal(self, count: int = 1) -> "Position":
        """Deal cards onto the right end. Raises IllegalError if the stock has too few."""
        if not 0 <= count <= len(self.stock):
            raise IllegalError(
                f"cannot deal to card {self.dealt + count}: {self.dealt} cards are dealt"
                f" and the stock has {len(self.stock)}"
            )
        return Position(self.lineup + self.stock[:count], self.stock[count:], self.dealt + count, self.rules)

    def remove(self, move: Move | str) -> "Position":
        """Discard a triplet. Raises IllegalError, saying why, if the move is not legal."""
        move = Move.parse(move) if isinstance(move, str) else move
        if len(self.lineup) < 3:
            raise IllegalError(f"the lineup has only {counted(len(self.lineup), 'card')}")
        if len(self.lineup) == 3 and move != Move.RRR:
            raise IllegalError("a lineup of three offers only RRR")
        taken, rest = move.split(self.lineup)
        if (total := sum(values_of(taken))) not in self.rules.targets:
            raise IllegalError(f"{spell(taken)} total {total}, not one of {self.rules.totals}")
        return Position(rest, self.stock, self.dealt, self.rules)

    def after(self, choice: Choice) -> "Position":
        """Make a move, or deal one card."""
        return self.deal() if choice is None else self.remove(choice)

    def walk(self, line: LineLike) -> Iterator[tuple["Position", Move, "Position"]]:
        """Each move of a line with the positions round it. Raises IllegalError naming the first bad step."""
        after = self
        for number, step in enumerate(as_line(line), 1):
            try:
                before = after.deal(step.dealt - after.dealt)
                after = before.remove(step.move)
            except IllegalError as error:
                raise IllegalError(f"step {number} ({step}): {error}") from None
            yield before, step.move, after

    def turns(self, line: LineLike) -> Iterator[tuple["Position", Choice]]:
        """Each position of a pass that is played as this line, and what is done next. The last ends the pass."""
        now = self
        for before, move, after in self.walk(line):
            yield from ((now.deal(count), None) for count in range(before.dealt - now.dealt))
            yield before, move
            now = after
        yield from ((now.deal(count), None) for count in range(len(now.stock) + 1))

    def play(self, line: LineLike) -> "Position":
        """The position after a line."""
        return [self, *(after for _, _, after in self.walk(line))][-1]


PositionLike = Position | str
"""A Position, its text, or a deal's text, which stands for the start of that deal."""


def is_position_text(given: object) -> bool:
    """A deck or a lineup may have slashes too, between its cards, so only the spaced ones of `str` count."""
    return isinstance(given, str) and given.count(" / ") in (2, 3) and bool(_TEXT.fullmatch(given.strip()))
