"""Compare strategies on the same deals."""

import logging
import os
import secrets
import warnings
from collections.abc import Callable, Iterable
from contextlib import ExitStack, closing
from pathlib import Path
from typing import Unpack

from osama.arena.compare.comparison import Comparison
from osama.arena.compare.field import Field, Strategies
from osama.arena.compare.ledger import LEDGER_SUFFIX, Ledger, kept_seed
from osama.arena.compare.schedule import Waiting
from osama.arena.compare.task import CompareTask
from osama.arena.entries.folder import Folders, with_its_files
from osama.arena.failures import warn_of_failures
from osama.arena.hosting.prints import LOG_SUFFIX
from osama.arena.plugins.loading import refuse_while_loading
from osama.arena.terms import Terms, deals_to_play
from osama.batch.output import read_note
from osama.batch.runner import Output, RunOptions, check_options, run
from osama.deals.listed import DealsLike, as_deals
from osama.errors import MalformedError, StrategyWarning
from osama.game.defaults import GAMES, MARGIN, MAX_PASSES, MEMORY, SEED, SEQUENTIAL_GAMES, TIME_LIMIT
from osama.game.rules import STANDARD, Rules

_SECRET_BITS = 53  # as many as a browser or a script can read back from JSON


def compare(
    strategies: Strategies,
    games: int | None = None,
    seed: int | None = None,
    *,
    rules: Rules | None = None,
    deals: DealsLike | None = None,
    max_passes: int = MAX_PASSES,
    time_limit: float = TIME_LIMIT,
    sequential: bool = False,
    margin: float = MARGIN,
    luck: bool = False,
    sees: int = 0,
    ledger: str | os.PathLike[str] | None = None,
    logs: str | os.PathLike[str] | None = None,
    trust: bool = False,
    memory: float = MEMORY,
    shared: str | os.PathLike[str] | None = None,
    leave_out: Iterable[str | os.PathLike[str]] = (),
    output: Output = None,
    waiting: Callable[[Waiting], None] | None = None,
    **options: Unpack[RunOptions],
) -> Comparison:
    """Play every strategy on the same random games, 10,000 by default, or on `deals`.

    Reshuffles depend only on the seed, the game, the pass and the end-state key, so results do not depend
    on the number of workers, unless a game runs over `time_limit` seconds. A strategy that fails in play costs
    only itself, and gives a StrategyWarning; one that cannot be loaded raises StrategyError. `output` takes a
    record of each game (.jsonl or .csv) or just the summary (.json), and makes the run resumable.
    `waiting` is called whenever the run begins to wait for some games of one strategy.

    A `sequential` comparison stops once each strategy is shown to be ahead of the next, or within `margin`
    points of it. `games` is then the most, and by default a million.

    With `luck`, each blind strategy's first-pass rate also comes with the luck of the cards taken out, which is
    far steadier, and the ranking uses that. Either way, a plugin that claims to be blind is tested for
    peeking.

    A folder or a zip stands for its entries, and makes the comparison a contest. An entry that cannot be loaded is
    left out, and those that see up to `sees` cards are ranked by score. A student's submission in a later folder
    replaces theirs in an earlier one. `logs` is a folder for what each strategy prints.
    `ledger` is a folder that keeps the games of entries and built-ins, so that only those that it lacks are played.

    Entries are confined, with `memory` GB each, unless you `trust` them. Each gets its own files, and those in the
    folder `shared`. Paths to `leave_out`, such as marks that you will write among the submissions, are no part of any.
    The `seed` is 1 by default, but a contest draws a secret one, which its ledger and its resume note keep.
    """
    refuse_while_loading("compare")
    check_options(options)
    if sees < 0:
        raise MalformedError("sees is a number of cards")
    games = games if games is not None else SEQUENTIAL_GAMES if sequential else GAMES
    given = None if deals is None else as_deals(deals, rules)
    own_files = [*leave_out, output, f"{output}.resume" if output else None, *(given.sources() if given else ())]
    own_files += [*with_its_files(ledger, LEDGER_SUFFIX), *with_its_files(logs, LOG_SUFFIX)]
    with ExitStack() as stack:
        variant = given.rules if given else rules or STANDARD
        with closing(Folders(trust, memory, shared, own_files)) as folders:
            field = Field.of(strategies, variant, None if logs is None else Path(logs), folders, stack)
        is_seed_secret = seed is None and field.is_contest
        if seed is None:
            seed = _secret_seed(ledger, output if options.get("resume") else None) if is_seed_secret else SEED
        deals = deals_to_play(games, seed, rules, given)
        terms = Terms.of(deals, seed, max_passes, time_limit, luck)
        if sequential and len(field.players) < 2:
            raise MalformedError("a sequential comparison needs at least two strategies")
        kept = None if ledger is None else Ledger(Path(ledger), field.players, terms)
        field.check(options.get("jobs"))
        task = CompareTask(field, deals, terms, margin if sequential else None, kept, sees, waiting)
        result = task.comparison(run(task, deals, output, **options))
    if is_seed_secret and seed != SEED:
        logging.getLogger("osama").info("The seed %d was drawn in secret. Keep it from the entries' authors.", seed)
    for each in result.standings:
        if each.errors:
            warn_of_failures(each.name, each.errors, str(each.failures[0]))
    for trouble in [*result.absences(), *result.accusations()]:
        warnings.warn(trouble, StrategyWarning, stacklevel=2)
    return result


def _secret_seed(ledger: str | os.PathLike[str] | None, resumed: Output) -> int:
    """The one that this contest has had so far, or else a new one. A small seed's deals could be looked up."""
    note = read_note(Path(resumed)) if isinstance(resumed, str | os.PathLike) else None
    if note and isinstance(seed := note.run.get("seed"), int):
        return seed
    drawn = secrets.randbits(_SECRET_BITS)
    return drawn if ledger is None else kept_seed(Path(ledger), drawn)
