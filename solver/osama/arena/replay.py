"""One game, turn by turn."""

import os
import sys
from bdb import BdbQuit
from collections.abc import Mapping
from contextlib import redirect_stdout
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from osama.arena.entries.folder import Folders
from osama.arena.failures import positions_met, warn_of_failures
from osama.arena.hosting.here import PrintCatcher, loaded_here
from osama.arena.hosting.loops import InThisProcess, PlainLoop
from osama.arena.hosting.player import hosting
from osama.arena.hosting.scorecard import ERROR, OUTCOMES, FailureKind, Fault, GameChunk, Outcome, Scorecard
from osama.arena.hosting.tracebacks import own_traceback
from osama.arena.plugins.loading import refuse_while_loading
from osama.arena.plugins.plugin import Plugin, Spec, StrategyLike, name_of
from osama.arena.terms import Terms, deals_to_play
from osama.blind.estimates import Estimate
from osama.blind.judge import judge
from osama.deals.batches import Batch
from osama.deals.codes import encode
from osama.deals.deal import Deal
from osama.deals.listed import DealsLike
from osama.deals.reader import DealLike, as_deal
from osama.engine.view import View
from osama.errors import MalformedError
from osama.game.cards import spell
from osama.game.defaults import MAX_PASSES, MEMORY, SEED, TIME_LIMIT
from osama.game.notebook import html
from osama.game.position import Choice, Position
from osama.game.rules import Rules
from osama.game.words import counted, percent
from osama.secret_rules.reasons import why_fatal
from osama.solving.solver import can_win


class Turn(NamedTuple):
    """A question put to the strategy, and its answer."""

    pass_number: int
    position: Position
    choice: Choice
    lost_first_pass: bool  # with the stock face up, the first pass could be won before this and not after
    why_fatal: str | None  # the simplest reason; None if it is not fatal
    estimates: tuple[Estimate, ...]  # the judge's, of each safe choice with the stock face down, best first
    printed: str  # by the strategy, as it chose
    exact: bool = False  # are their chances?

    def chances(self) -> str:
        """The estimates in words."""
        words = ", ".join(f"{name_of_choice(each.move)} {percent(each.chance)}" for each in self.estimates)
        return f"{words} (exact)" if words and self.exact else words


@dataclass(frozen=True, repr=False)
class Replay:
    """A game as a strategy played it."""

    name: str
    sees: int
    deal: Deal
    winnable: bool
    turns: tuple[Turn, ...]
    outcome: Outcome
    passes: int
    end: Position  # where the game stopped
    error: str | None
    printed: str  # by the strategy, after its last whole turn

    def rows(self) -> list[dict[str, Any]]:
        """A flat record for each turn."""
        return [
            {
                "pass": turn.pass_number,
                "dealt": turn.position.dealt,
                "lineup": spell(turn.position.lineup),
                "choice": name_of_choice(turn.choice),
                "estimates": turn.chances(),
                "lost_first_pass": turn.lost_first_pass,
                "why_fatal": turn.why_fatal,
                "printed": turn.printed,
            }
            for turn in self.turns
        ]

    def __repr__(self) -> str:
        return f"<Replay of {self.name}: {self.outcome} in {counted(self.passes, 'pass')}, {len(self.turns)} turns>"

    def _repr_html_(self) -> str:
        rows = self.rows()
        table = [[*rows[0]], *([str(cell or "") for cell in row.values()] for row in rows)] if rows else []
        return html([repr(self)[1:-1], self.error or f"Deck, from the top: {self.deal}"], table)


def replay(
    strategy: StrategyLike,
    game: int = 1,
    seed: int = SEED,
    *,
    rules: Rules | None = None,
    deals: DealsLike | None = None,
    deck: DealLike | None = None,
    max_passes: int = MAX_PASSES,
    time_limit: float = TIME_LIMIT,
    isolated: bool = False,
    trust: bool = False,
    memory: float = MEMORY,
    shared: str | os.PathLike[str] | None = None,
    copy: int = 1,
    settings: Mapping[str, Any] | None = None,
) -> Replay:
    """Play one game of a comparison again, and follow its choices with the plain rules.

    The cards are those of that game among `deals`, by default the seed's own, or else the `deck` given.
    The strategy runs as Python in this process, so `breakpoint()` works. One that may crash or hang can be
    `isolated`, as in a comparison; only then is there a time limit. An entry is always refereed and confined.
    `copy` and `settings` do for a function
    what `#2` and `:k=3` do for a name.
    """
    refuse_while_loading("replay")
    if deck is not None and deals is not None:
        raise MalformedError("give the deck, or the deals that it is among, but not both")
    deals = deals_to_play(game, seed, rules, deals if deck is None else [as_deal(deck, rules)])
    deal = deals.deal_of_game(game if deck is None else 1)
    codes = np.frombuffer(encode(deal.cards), np.uint8)[None]
    terms = Terms.of(deals, seed, max_passes, time_limit)
    chunk = terms.chunk(Batch(codes, deal.rules, first=game))
    if isolated or (isinstance(strategy, str) and Spec.parse(strategy).entry):
        plugin = Plugin.of(strategy, Folders(trust, memory, shared, deals.sources()), copy)
        scorecard, texts = _play_apart(plugin, chunk._replace(plain=not isolated), dict(settings or {}))
    else:
        scorecard, texts = _play_here(strategy, chunk, copy, dict(settings or {}))
    fault = scorecard.faults.get(0)
    choices, error = (fault.choices, fault.message) if fault else (scorecard.choices(0), None)
    positions = positions_met(terms, deal.cards, game, choices)

    winnable = is_open = can_win(Position.start(deal.cards, deal.rules))
    turns, printed = [], iter(texts)
    for choice, (number, position) in zip(choices, positions, strict=False):
        ends_pass = choice is None and not position.stock
        could_win, is_open = is_open, is_open and not ends_pass and can_win(position.after(choice))
        why = None if choice is None else why_fatal(position, choice)
        judged, is_lost = judge(View.of(position)), could_win and not is_open
        turns.append(Turn(number, position, choice, is_lost, why, judged.estimates, next(printed, ""), judged.exact))
    if error:
        warn_of_failures(name_of(strategy), 1, error)
    outcome, passes = scorecard.games[["outcome", "passes"]][0].tolist()
    ending = OUTCOMES[outcome], passes, next(positions)[1], error, "".join(printed)
    return Replay(name_of(strategy), min(scorecard.sees, len(deal.cards)), deal, winnable, tuple(turns), *ending)


def name_of_choice(choice: Choice) -> str:
    return "deal on" if choice is None else choice.name


def _play_apart(plugin: Plugin, chunk: GameChunk, settings: dict[str, Any]) -> tuple[Scorecard, list[str]]:
    with hosting(plugin, chunk.rules, is_quiet=bool(plugin.entry)) as player:
        scorecard = player.with_settings(settings).play(chunk._replace(keeps_prints_by_turn=True))
    first, *rest = *scorecard.printed_by_turn, scorecard.printed
    return scorecard, [scorecard.printed_at_load + first, *rest]


def _play_here(
    strategy: StrategyLike, chunk: GameChunk, copy: int, settings: dict[str, Any]
) -> tuple[Scorecard, list[str]]:
    """The game, and what the strategy printed for each choice and then after the last."""
    scorecard, output, printed = Scorecard.blank(chunk), PrintCatcher(sys.stdout), []
    with redirect_stdout(output), loaded_here(strategy) as (loaded, named_copy):
        loaded, copy = loaded.with_settings(settings), max(copy, named_copy)
        scorecard.sees = loaded.sees
        try:
            loop = PlainLoop(InThisProcess(loaded, chunk.rules), copy, chunk, scorecard)
            loop.play(0, lambda: printed.append(output.take()))
        except BdbQuit:
            raise KeyboardInterrupt from None
        except (Exception, SystemExit) as failure:
            scorecard.games["outcome"][0] = ERROR
            scorecard.faults[0] = Fault(FailureKind.RAISED, own_traceback(failure), scorecard.choices(0))
    return scorecard, [*printed, output.take()]
