"""Why one choice is better than another, as far as a player could see it at the table."""

from typing import NamedTuple

from osama.game.cards import Card, values_of
from osama.game.detours import obvious_choice
from osama.game.position import Choice, Position
from osama.game.rules import Move
from osama.game.words import listed


class Contrast(NamedTuple):
    """The lineup that each of two choices leaves, and sentences on what differs in the better one's favour."""

    leaves: tuple[Card, ...]
    better_leaves: tuple[Card, ...]
    facts: tuple[str, ...]


def contrast(position: Position, choice: Choice, better: Choice, sees_next_card: bool = False) -> Contrast:
    """Dealing on leaves the lineup as it is, since the next card is not known. Only safe triplets count."""
    own, other = (position if each is None else position.remove(each) for each in (choice, better))
    facts = []
    if other.is_won:
        facts.append("The better choice wins the game.")
    elif own.is_safe:  # a fatal move has a reason of its own
        uncovered = _uncovered(other, better)
        if uncovered and not _uncovered(own, choice):
            facts.append(f"Only the better choice uncovers another triplet: {uncovered}.")
        own_cards, other_cards = _cards_that_give_a_triplet(own), _cards_that_give_a_triplet(other)
        if len(other_cards) > len(own_cards) and not sees_next_card:
            of_stock = f"Of the {len(position.stock)} cards in the stock"
            facts.append(
                f"{of_stock}, {_how_many(other_cards)} would give a triplet if dealt next after the better choice,"
                f" and {_how_many(own_cards)} after the other."
            )
    return Contrast(own.lineup, other.lineup, tuple(facts))


def _uncovered(after: Position, choice: Choice) -> str | None:
    """A triplet that is on offer straight after a move."""
    move = None if choice is None else obvious_choice(after)
    return " + ".join(map(str, values_of(move.split(after.lineup)[0]))) if move else None


def _cards_that_give_a_triplet(position: Position) -> list[int]:
    """The values of the stock's cards that would be part of a triplet if they were dealt next."""

    def gives_one(place: int) -> bool:
        stock = position.stock[place:] + position.stock[:place]
        # LLL is the one move that does not take the new card, and it is offered last.
        return obvious_choice(position._replace(stock=stock).deal()) not in (None, Move.LLL)

    return sorted(card.value for place, card in enumerate(position.stock) if gives_one(place))


def _how_many(values: list[int]) -> str:
    """`5 (any 3 or 10)`."""
    names = [{1: "ace", 10: "ten"}.get(value, str(value)) for value in sorted(set(values))]
    return f"{len(values)} (any {listed(names, len(names), 'or')})" if values else "none"
