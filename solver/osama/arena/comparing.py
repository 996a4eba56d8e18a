"""Compare strategies on the same deals."""

import re
import warnings
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, closing
from pathlib import Path
from typing import Unpack

from osama.arena.comparison import Comparison
from osama.arena.hosting.hosted import HostedStrategy, StrategyLike, name_of
from osama.arena.task import CompareTask
from osama.arena.terms import Terms, deals_to_play, warn_of_failures
from osama.batch.runner import Output, RunOptions, check_options, run
from osama.deals.batches import Deals
from osama.deals.listed import DealsLike
from osama.errors import MalformedError, StrategyWarning
from osama.game.defaults import GAMES, MARGIN, MAX_PASSES, SEED, SEQUENTIAL_GAMES, TIME_LIMIT
from osama.game.rules import Rules
from osama.game.words import printable


def compare(
    strategies: Sequence[StrategyLike] | Mapping[str, StrategyLike],
    games: int | None = None,
    seed: int = SEED,
    *,
    rules: Rules | None = None,
    deals: DealsLike | None = None,
    max_passes: int = MAX_PASSES,
    time_limit: float = TIME_LIMIT,
    sequential: bool = False,
    margin: float = MARGIN,
    luck: bool = False,
    output: Output = None,
    **options: Unpack[RunOptions],
) -> Comparison:
    """Play every strategy on the same random games, 10,000 by default, or on `deals`.

    Reshuffles depend only on the seed, the game, the pass and the end-state key, so results do not depend
    on the number of workers, unless a game runs over `time_limit` seconds. A strategy that fails in play costs
    only itself, and gives a StrategyWarning; one that cannot be loaded raises StrategyError. `output` takes a
    record of each game (.jsonl or .csv) or just the summary (.json), and makes the run resumable.

    A `sequential` comparison stops once each strategy is shown to be ahead of the next, or within `margin`
    points of it. `games` is then the most, and by default a million.

    With `luck`, each blind strategy's first-pass rate also comes with the luck of the cards taken out, which is
    far steadier, and the ranking uses that. With or without it, a plugin that claims to be blind is tested for peeking.
    """
    check_options(options)
    games = games if games is not None else SEQUENTIAL_GAMES if sequential else GAMES
    deals = deals_to_play(games, seed, rules, deals)
    if not isinstance(strategies, list | tuple | Mapping) or not strategies:
        raise MalformedError("give the strategies as a list, or as a dict by name")
    if sequential and len(strategies) < 2:
        raise MalformedError("a sequential comparison needs at least two strategies")
    terms = Terms.of(deals, seed, max_passes, time_limit, luck)
    with ExitStack() as stack:
        players = [stack.enter_context(closing(player)) for player in _players(strategies, deals.rules)]
        result = compare_hosted(players, deals, terms, output, margin if sequential else None, **options)
    for each in result.standings:
        if each.errors:
            warn_of_failures(each.name, each.errors, str(each.failures[0]))
        if each.peeks:
            warnings.warn(f"{printable(each.name)} is not blind. {each.accusation}", StrategyWarning, stacklevel=2)
    return result


def compare_hosted(
    players: list[HostedStrategy],
    deals: Deals,
    terms: Terms,
    output: Output = None,
    margin: float | None = None,
    **options: Unpack[RunOptions],
) -> Comparison:
    """`compare`, for strategies that are loaded. With a `margin` it is sequential."""
    task = CompareTask(players, deals, terms, margin)
    return task.comparison(run(task, deals, output, **options))


def _players(strategies: Sequence[StrategyLike] | Mapping[str, StrategyLike], rules: Rules) -> Iterator[HostedStrategy]:
    seen: list[tuple[str, StrategyLike]] = []
    for name, strategy in strategies.items() if isinstance(strategies, Mapping) else map(labelled, strategies):
        seen.append((name, strategy))
        namesakes, copies = sum(name == other for other, _ in seen), sum(strategy == other for _, other in seen)
        yield HostedStrategy(strategy, rules, name if namesakes == 1 else f"{name}#{namesakes}", copies)


def labelled(strategy: StrategyLike) -> tuple[str, StrategyLike]:
    """A strategy's name in reports, and the strategy. `new=mine.py:choose` gives it a label."""
    match = re.fullmatch(r"([\w -]+)=(.+)", strategy) if isinstance(strategy, str) else None
    is_label = match and not Path(match[0].partition(":")[0]).is_file()
    return (match[1], match[2]) if match and is_label else (name_of(strategy), strategy)
