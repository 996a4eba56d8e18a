"""Many views at once, as NumPy arrays with a row for each."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cached_property
from typing import Any, overload

import numpy as np
from numpy.typing import ArrayLike

from osama.engine import packed_rows
from osama.engine.compiled_game import DEAL_ON
from osama.engine.compositions import safe_table
from osama.engine.kernels import Flags, Ints
from osama.engine.packed import totals_of
from osama.engine.packed_rows import LENGTH, STOCK_SIZE, WORDS, Small
from osama.engine.seeds import draw
from osama.engine.view import FRACTION, Rng, View
from osama.errors import IllegalError, MalformedError
from osama.game.cards import TEN
from osama.game.position import Choice
from osama.game.rules import STANDARD, Move, Rules

ACTIONS = DEAL_ON + 1
_ROWS_AT_ONCE = 100_000


def _new_streams(streams: Any, rows: Any, count: int) -> Any:
    """For some of `count` rows. The count is mixed in so that Views which are later joined do not share streams."""
    return draw(draw(streams, np.full_like(rows, count)), rows)


class Rngs:
    """The random numbers of many games. Each game gets the very numbers that its `view.rng` would."""

    def __init__(self, states: Ints, games: Ints) -> None:
        self._states, self._games = states, games

    @classmethod
    def apart(cls, states: Ints) -> "Rngs":
        """A stream for each row of states. One that repeats an earlier row's stream gets a new one, made from it."""
        rows = np.arange(len(states))
        is_repeat = np.ones(len(states), np.bool_)
        is_repeat[np.unique(states[:, 0], return_index=True)[1]] = False
        states = states.copy()
        states[is_repeat, 0] = _new_streams(states[is_repeat, 0], rows[is_repeat], len(states))
        return cls(states, rows)

    @classmethod
    def unseeded(cls, count: int) -> "Rngs":
        """A stream for each of so many views that are from no game."""
        rows, states = np.arange(count), np.zeros((count, 2), np.int64)
        for start in range(1, count, _ROWS_AT_ONCE):  # as `apart` would give, in far less memory
            part = rows[start : start + _ROWS_AT_ONCE]
            states[part, 0] = _new_streams(states[part, 0], part, count)
        return cls(states, rows)

    def below(self, bound: ArrayLike) -> Ints:
        """For each view, an integer from 0 to bound - 1."""
        bounds, numbers = _for_each(bound, len(self._games)), np.empty(len(self._games), np.int64)
        if (bounds < 1).any():
            raise ValueError("the bound must be at least 1")
        packed_rows.draw_below(self._states, self._games, bounds, numbers)
        return numbers

    def random(self) -> Small:
        """For each view, a number from 0 up to 1."""
        return self.below(FRACTION) / FRACTION


class Views:
    """What `View` has, for many positions. Arrays are read-only, and zeros fill out a row that is short.

    Actions 0 to 3 are the moves RRR, LRR, LLR and LLL, and 4 deals on. A helper takes one action or value for all
    the views, or an array with one for each. It leaves a view as it is where that is not on offer, and raises
    IllegalError for what is no action or value at all.

    `views[3]` is a View, and `views[mask]` or `views[10:20]` are Views.
    """

    def __init__(self, rows: Ints, pass_number: Small, upcoming: Small, rules: Rules, rng: Rngs) -> None:
        """Games make these. To make your own, use `of` or `from_arrays`."""
        self._rows, self.rules, self.rng = rows, rules, rng
        self.pass_number, self.upcoming = _frozen(pass_number), _frozen(upcoming)

    @classmethod
    def of(cls, views: Iterable[View], sees: int = 0) -> "Views":
        """Some views, which must have the same rules. `upcoming` gets at least `sees` columns."""
        views = list(views)
        if len({view.rules for view in views}) > 1:
            raise MalformedError("these views do not all have the same rules")
        made = cls.from_arrays(
            _padded([view.lineup for view in views]),
            np.reshape([view.unseen for view in views], (len(views), TEN + 1)),
            np.array([view.pass_number for view in views], np.int64),
            _padded([view.upcoming for view in views], sees),
            views[0].rules if views else None,
        )
        states = np.array([(view.rng._stream, view.rng._drawn) for view in views], np.int64)
        made.rng = Rngs.apart(states.reshape(-1, 2))
        return made

    @classmethod
    def from_arrays(
        cls,
        lineup: ArrayLike,
        unseen: ArrayLike,
        pass_number: ArrayLike = 1,
        upcoming: ArrayLike | None = None,
        rules: Rules | None = None,
    ) -> "Views":
        """From arrays such as Views have. Raises IllegalError if one deck lacks the cards of any row."""
        lineups, counts, rules = np.asarray(lineup), np.asarray(unseen), rules or STANDARD
        ahead = np.zeros((len(lineups), 0)) if upcoming is None else np.asarray(upcoming)
        _check(lineups, counts, ahead, rules)
        rows, lengths = np.empty((len(lineups), WORDS), np.int64), np.count_nonzero(lineups, axis=1).astype(np.int64)
        packed_rows.pack(np.array(lineups, np.uint8, order="C"), lengths, np.array(counts, np.uint8, order="C"), rows)
        return cls(rows, _for_each(pass_number, len(rows)), ahead.astype(np.int16), rules, Rngs.unseeded(len(rows)))

    @classmethod
    def concatenate(cls, parts: Sequence["Views"]) -> "Views":
        """Several Views as one, so that a model can rate them all in one call. They must have the same rules."""
        if len({part.rules for part in parts}) != 1:
            raise MalformedError("give at least one Views, and all with the same rules")
        rows, upcoming = np.concatenate([part._rows for part in parts]), stacked([part.upcoming for part in parts])
        states = parts[0].rng._states
        if all(part.rng._states is states for part in parts):
            rng = Rngs(states, np.concatenate([part.rng._games for part in parts]))
        else:
            rng = Rngs.apart(np.concatenate([part.rng._states[part.rng._games] for part in parts]))
        pass_number = np.concatenate([part.pass_number for part in parts])
        return cls(rows, pass_number, upcoming, parts[0].rules, rng)

    @cached_property
    def lineup(self) -> Small:
        """Values from left to right, with a column for each card of the deck."""
        return self._written(packed_rows.write_lineups, False, len(self.rules.deck), np.int16)

    @cached_property
    def lineup_reversed(self) -> Small:
        """The same from right to left, so that column 0 is the card last dealt."""
        return self._written(packed_rows.write_lineups, True, len(self.rules.deck), np.int16)

    @property
    def lineup_length(self) -> Ints:
        return _frozen(self._rows[:, LENGTH])

    @cached_property
    def unseen(self) -> Small:
        """The stock's counts: column v counts its cards that are worth v."""
        return self._written(packed_rows.write_unseen, False, TEN + 1, np.int16)

    @cached_property
    def composition(self) -> Small:
        """The counts, by value, of the cards not yet discarded."""
        return self._written(packed_rows.write_unseen, True, TEN + 1, np.int16)

    @cached_property
    def action_mask(self) -> Flags:
        """Which of the five actions are legal. Dealing on always is."""
        return self._written(packed_rows.write_masks, totals_of(self.rules.target), ACTIONS, np.bool_)

    @property
    def moves(self) -> Flags:
        """Which of the four moves are on offer."""
        return self.action_mask[:, :DEAL_ON]

    @property
    def stock_size(self) -> Ints:
        return _frozen(self._rows[:, STOCK_SIZE])

    @property
    def cards_left(self) -> Ints:
        return self.lineup_length + self.stock_size

    @cached_property
    def is_safe(self) -> Flags:
        """Can the cards left still be played out?"""
        flags = np.empty(len(self), np.bool_)
        packed_rows.write_safety(self._rows, safe_table(self.rules), flags)
        return _frozen(flags)

    def triplet(self, action: ArrayLike) -> Small:
        """The three values that a move takes, from left to right."""
        return self._moved(action)[1]

    def is_fatal(self, action: ArrayLike) -> Flags:
        """Does a move turn a safe composition into a dead one?"""
        return self.is_safe & ~self.after(action).is_safe

    def after(self, action: ArrayLike) -> "Views":
        """The views after a move."""
        return Views(self._moved(action)[0], self.pass_number, self.upcoming, self.rules, self.rng)

    def dealing(self, value: ArrayLike) -> "Views":
        """The views if the next card dealt has this value. The 0 that fills out a row deals nothing."""
        rows, upcoming = self._rows.copy(), self.upcoming
        values = _for_each(_whole_numbers(value, TEN, "a value"), len(self))
        packed_rows.deal_values(rows, values)
        if upcoming.size:
            is_dealt = rows[:, STOCK_SIZE] < self.stock_size
            below = np.pad(upcoming[:, 1:], [(0, 0), (0, 1)])
            below[(below == values[:, None]).sum(axis=1) >= self.unseen[np.arange(len(self)), values]] = 0  # as in View
            upcoming = np.where(is_dealt[:, None], below, upcoming)
        return Views(rows, self.pass_number, upcoming, self.rules, self.rng)

    def __len__(self) -> int:
        return len(self._rows)

    def __iter__(self) -> Iterator[View]:
        return (self[row] for row in range(len(self)))

    @overload
    def __getitem__(self, which: int) -> View: ...
    @overload
    def __getitem__(self, which: slice | Small | list[int]) -> "Views": ...
    def __getitem__(self, which: Any) -> "View | Views":
        if isinstance(which, int | np.integer):
            return self._view(int(which))
        rng = Rngs(self.rng._states, np.ascontiguousarray(self.rng._games[which]))
        if rng._games.ndim != 1:
            raise IndexError("Views take an integer, a slice, or a row of indexes or flags")
        rows = np.ascontiguousarray(self._rows[which])
        return Views(rows, self.pass_number[which], self.upcoming[which], self.rules, rng)

    def __repr__(self) -> str:
        return f"<Views of {len(self):,} positions>"

    def _view(self, row: int) -> View:
        lineup, upcoming = (tuple(filter(None, each[row].tolist())) for each in (self.lineup, self.upcoming))
        moves = tuple(move for move in Move if self.action_mask[row, move])
        rng = _RngOfGame(self.rng._states[self.rng._games[row]])
        return View(
            lineup, moves, tuple(self.unseen[row].tolist()), int(self.pass_number[row]), self.rules, rng, upcoming
        )

    def _moved(self, action: ArrayLike) -> tuple[Ints, Small]:
        rows, triplets = self._rows.copy(), np.zeros((len(self), 3), np.int16)
        actions = _for_each(check_actions(action), len(self))
        packed_rows.make_moves(rows, totals_of(self.rules.target), actions, triplets)
        return rows, triplets

    def _written(self, write: Any, option: int, columns: int, kind: type) -> Small:
        array: Small = np.zeros((len(self), columns), kind)
        write(self._rows, option, array)
        return _frozen(array)


class _RngOfGame(Rng):
    """One game's numbers, which move on in its Views too."""

    __slots__ = ("_state",)

    def __init__(self, state: Ints) -> None:
        super().__init__(int(state[0]))
        self._state, self._drawn = state, int(state[1])

    def below(self, bound: int) -> int:
        self._drawn = int(self._state[1])
        number = super().below(bound)
        self._state[1] = self._drawn
        return number


def check_actions(actions: ArrayLike) -> Ints:
    """Actions as integers. Raises IllegalError unless each is one of the five, whether on offer or not."""
    return _whole_numbers(actions, DEAL_ON, "an action")


def actions_in(answer: Any, count: int) -> Ints:
    """What a batched strategy returned for so many views. Raises IllegalError unless it is an integer for each."""
    actions = np.asarray(answer)
    if actions.shape != (count,) or actions.dtype.kind not in "iu":
        raise IllegalError(
            f"a batched strategy returns an integer for each view, but for {count} it returned"
            f" {actions.dtype} of shape {actions.shape}"
        )
    return actions.astype(np.int64)


def choice_of_one(choose: Callable[[Views], Any], view: View, sees: int) -> Choice:
    """Ask a batched strategy about a single view."""
    views = Views.of([view], min(sees, len(view.rules.deck)))
    (action,) = actions_in(choose(views), 1).tolist()
    view.rng._drawn = int(views.rng._states[0, 1])
    if action != DEAL_ON and action not in view.moves:
        allowed = [*map(int, view.moves), DEAL_ON]
        raise IllegalError(f"the strategy returned the action {action}, but may return only one of {allowed}")
    return None if action == DEAL_ON else Move(action)


def _whole_numbers(given: ArrayLike, most: int, what: str) -> Ints:
    numbers = np.asarray(given)
    if numbers.dtype.kind in "iu":
        wrong = numbers[(numbers < 0) | (numbers > most)]
    elif numbers.dtype.kind == "f":
        wrong = numbers[~np.isin(numbers, range(most + 1))]
    else:
        wrong = numbers
    if wrong.size:
        raise IllegalError(f"{what} is a whole number from 0 to {most}, not {wrong.item(0)!r:.60}")
    return numbers.astype(np.int64)


def _for_each(numbers: ArrayLike, count: int) -> Ints:
    """One whole number for each view, from one for all or from an array."""
    if np.shape(numbers) not in ((), (1,), (count,)):
        raise MalformedError(f"give one number, or one for each of the {count} views, not shape {np.shape(numbers)}")
    each = np.empty(count, np.int64)
    np.copyto(each, numbers, casting="same_kind")
    return each


def _frozen(array: Small) -> Small:
    array = array.view()
    array.flags.writeable = False
    return array


def stacked(parts: Sequence[Small]) -> Small:
    """Tables one below another, with zeros to fill out those that are narrower."""
    widest = max(part.shape[1] for part in parts)
    return np.concatenate([np.pad(part, [(0, 0), (0, widest - part.shape[1])]) for part in parts])


def _padded(rows: Sequence[Sequence[int]], width: int = 0) -> Small:
    array = np.zeros((len(rows), max([width, *map(len, rows)])), np.int64)
    for place, row in enumerate(rows):
        array[place, : len(row)] = row
    return array


def _check(lineups: Small, unseen: Small, upcoming: Small, rules: Rules) -> None:
    """Kernels rely on every row's cards being from one deck."""
    if (
        lineups.ndim != 2
        or upcoming.ndim != 2
        or unseen.shape != (len(lineups), TEN + 1)
        or len(upcoming) != len(unseen)
    ):
        raise MalformedError(f"each view needs a row of values for its lineup, and {TEN + 1} counts for its stock")
    for values in (lineups, upcoming):
        has_gap = ((values[:, :-1] == 0) & (values[:, 1:] != 0)).any()
        if has_gap or not ((values >= 0) & (values <= TEN) & (values % 1 == 0)).all():
            raise IllegalError("cards are worth 1 to 10, and zeros come only after them")
    in_lineup = np.stack([(lineups == value).sum(axis=1) * bool(value) for value in range(TEN + 1)], axis=1)
    if not ((unseen >= 0) & (unseen + in_lineup <= rules.composition)).all():
        raise IllegalError("a view has cards that one deck lacks")
