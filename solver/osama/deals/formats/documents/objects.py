"""Which fields of an object hold its deals.

    {"name": "Monday", "cards": [...], "values": [...]}     a record, which is one deal as a table's row is
    {"Monday": [...], "Tuesday": [...]}                     a deal in each field, named by its key
    {"deck1": [...], "deck2": [...]}                        the same, without names

An object is a record if it has a field like `deal`. So is one that has a name or a place in a list, unless it holds
three different decks. `fields` picks a record's cards by the rule that it has for a row's.
"""

from typing import Any

from osama.deals.formats.boards import board_error, names_pile
from osama.deals.formats.documents import items
from osama.deals.formats.headings import DEAL, LIST, says
from osama.deals.formats.rows.fields import Field, equally_best, independent
from osama.errors import NOWHERE, Place
from osama.game.cards import DECK

_HALF_A_DECK = len(DECK) // 2
_MOST_DECKS_IN_A_RECORD = 2


class DealKeys:
    """The keys of an object whose values are meant as deals. Raises MalformedError on a board laid out in piles."""

    def __init__(self, record: dict[str, Any], place: Place) -> None:
        self._record, self._place = record, place
        held = [key for key, value in record.items() if items.holds_deal(value)]
        self.headed = _headed(record, held)
        """Those like `deal`."""
        self._single = {key for key in {*held, *self.headed} if items.is_one_deal(record[key])}
        """Those that hold at most one deck."""
        if lists := [key for key in held if says(key, LIST) and key not in self._single]:
            # Beside a list of deals, a field like `deck` is a legend of the cards.
            held, self.headed = [key for key in held if key not in self.headed or key in lists], []
        if self.headed:
            self.all = self.headed + [key for key in held if key not in self.headed and key in self._single]
        else:
            _refuse_board(record, held, place)
            self.all = [] if any(record[key] for key in record if key.lower() == "error") else held

    def choose(self, fields: dict[str, Field]) -> tuple[list[str], list[str]]:
        """Given each key's first deck: the equally good sources of a record's cards, and the keys to read besides."""
        meant = {key for key in fields if fields[key].detail or key in self.headed or key in self._single}
        meant -= self._retold(fields)
        kept = independent({key: field for key, field in fields.items() if key in meant})
        is_numbered = [key[-1].isdigit() for key in self.headed]
        if not (all(is_numbered) or kept.keys().isdisjoint(self.headed)):
            kept = {key: field for key, field in kept.items() if key in self.headed}
        decks = {key: field for key, field in kept.items() if key in self._single}
        if any(is_numbered) or not self._is_record(decks):
            return [], list(kept or fields)
        return equally_best(decks), [key for key in kept or fields if key not in decks]

    def _retold(self, fields: dict[str, Field]) -> set[str]:
        """The keys that only the scan can read and that repeat another's deck, as a list of its pictures does."""
        printed = {key for key in fields if items.is_printed(self._record[key])}
        spelled = {field.tokens for key, field in fields.items() if key not in printed}
        return {key for key in printed if fields[key].tokens in spelled}

    def _is_record(self, decks: dict[str, Field]) -> bool:
        is_one_thing = self._place != NOWHERE or any(key.lower() in ("name", "id") for key in self._record)
        different = {field.tokens for field in decks.values()}
        return bool(self.headed) or (is_one_thing and len(different) <= _MOST_DECKS_IN_A_RECORD)


def _headed(record: dict[str, Any], held: list[str]) -> list[str]:
    """If none of them holds a deal they still count, to be reported; but not a mere word beside a deal."""
    headed = [key for key in record if says(key, DEAL) and isinstance(record[key], str | list | tuple | dict)]
    return [key for key in headed if key in held] or [key for key in headed if not (held and _is_word(record[key]))]


def _refuse_board(record: dict[str, Any], held: list[str], place: Place) -> None:
    piles = {key: items.count_cards(value) for key, value in record.items() if names_pile(key) or _is_piles(value)}
    is_a_deck = any(key in held and count >= len(DECK) for key, count in piles.items())
    if _HALF_A_DECK < sum(piles.values()) <= len(DECK) + 2 and not is_a_deck:
        raise board_error(place)


def _is_piles(value: Any) -> bool:
    """Is this a list of several short lists of cards, whatever it is called?"""
    is_lists = isinstance(value, list) and 3 < len(value) < _HALF_A_DECK and all(type(pile) is list for pile in value)
    return is_lists and items.count_cards(value) > _HALF_A_DECK and any(str in map(type, pile) for pile in value)


def _is_word(value: Any) -> bool:
    return isinstance(value, str) and 0 < len(value) < _HALF_A_DECK
