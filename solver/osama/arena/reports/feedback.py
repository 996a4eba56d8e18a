"""A page for each submission, fit to send to its author: it names no other student, no path of ours, and no seed.

Its review is of other games than the contest's, with a seed that anyone may know, so that its commands work at home.
"""

import logging
import os
import re
import sys
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import closing
from functools import partial
from pathlib import Path
from statistics import median
from typing import Any, NamedTuple

from osama.arena.compare.comparison import Comparison
from osama.arena.compare.run import compare
from osama.arena.compare.standings import Standing
from osama.arena.compare.wording import fatal_moves_table, score_in_words
from osama.arena.entries.entry import MachineError
from osama.arena.failures import gist, variant_options
from osama.arena.hosting.player import hosting
from osama.arena.hosting.referee import Referees
from osama.arena.hosting.tracebacks import ADVICE
from osama.arena.reports.marks import Mark, marks_of, refuse_to_overwrite
from osama.arena.reports.templates import rendered
from osama.arena.review import Review, Slip, review_of
from osama.arena.terms import Terms
from osama.batch.workers import in_order
from osama.deals.shuffled import RandomDeals
from osama.engine.files import write_whole
from osama.errors import MalformedError, StrategyError
from osama.game.cards import Card
from osama.game.defaults import MAX_PASSES, SEED
from osama.game.position import Position
from osama.game.rules import Move
from osama.game.words import counted, listed, printable

_YARDSTICKS = "greedy", "safe", "champion"
_YARDSTICK_GAMES_AN_ENTRY, _FEWEST_YARDSTICK_GAMES = 80, 400
_FEWEST_GAMES_REVIEWED, _MOST_GAMES_REVIEWED, _SECONDS_OF_PLAY = 2, 50, 0.5
_PIPS = {"C": "♣", "D": "♦", "H": "♥", "S": "♠"}
_MOST_REPEATED = 200  # characters of an entry's own words
_LONGEST_FILE_NAME = 60  # characters of up to four bytes each
_UNFIT_FOR_A_FILE_NAME = re.compile(r"[^\w .,()'-]")


class _Spread(NamedTuple):
    """Of the ranked entries' scores."""

    own: float
    scores: list[float]  # in order

    @property
    def middle(self) -> float:
        return median(self.scores)

    def place(self, score: float) -> float:
        """How far along its line a score is, from 0 to 100."""
        low, high = min(self.own, self.scores[0]), max(self.own, self.scores[-1])
        return round(100 * (score - low) / (high - low), 1) if high > low else 50


class _Drawn(NamedTuple):
    """A choice, on the cards that it was made on."""

    words: str
    cards: list[tuple[Card, bool]]  # and whether it takes each

    @classmethod
    def of(cls, choice: str, lineup: tuple[Card, ...]) -> "_Drawn":
        if choice not in Move.__members__:
            return cls("deal on", [(card, False) for card in lineup])
        taken, _ = Move[choice].split(tuple(range(len(lineup))))
        return cls(f"take {choice}", [(card, place in taken) for place, card in enumerate(lineup)])


def write_feedback(contest: Comparison, folder: str | os.PathLike[str], *, force: bool = False) -> list[Path]:
    """Write a page for every submission, entered or not, and return their paths.

    Each entry plays a few more games for it, as do the built-ins that its score is set beside.
    Raises OutputError, before it writes any, if one of them exists, unless you `force` it.
    """
    marks = marks_of(contest)
    paths = [Path(folder, f"{name}.html") for name in _file_names(marks)]
    for path in paths:
        refuse_to_overwrite(path, force)
    Path(folder).mkdir(parents=True, exist_ok=True)
    yardsticks = _yardsticks(contest)
    with closing(Referees()) as referees:
        reviews = in_order(partial(_review, contest, referees), [mark.standing for mark in marks])
        for mark, path, review in zip(marks, paths, reviews, strict=True):
            write_whole(path, _page(contest, mark, yardsticks, review).encode(errors="backslashreplace"))
    if stale := sorted(printable(path.name) for path in set(Path(folder).glob("*.html")) - set(paths)):
        pages, where = counted(len(stale), "page"), printable(os.fspath(folder))
        logging.getLogger("osama").warning(
            "%s also has %s that this run did not write: %s.", where, pages, listed(stale)
        )
    return paths


def _yardsticks(contest: Comparison) -> dict[str, Standing]:
    """The built-ins that played in the contest, and the usual ones if they did not.

    The champion is slow, so those may play fewer games than the entries did. Taking the luck out then makes up for it.
    """
    played = {contest.built_ins[each.name]: each for each in contest.standings if each.name in contest.built_ins}
    if missing := [name for name in _YARDSTICKS if name not in played]:
        games = max(_YARDSTICK_GAMES_AN_ENTRY * len(contest.entries), _FEWEST_YARDSTICK_GAMES)
        games, luck = max(1, min(games, contest.games)), contest.luck or games < contest.games
        terms: dict[str, Any] = {"rules": contest.rules, "max_passes": contest.max_passes, "luck": luck}
        played |= {each.name: each for each in compare({name: name for name in missing}, games, contest.seed, **terms)}
    return played


def _review(contest: Comparison, referees: Referees, standing: Standing | None) -> Review | None:
    """Of as many games as it plays in a moment. None if it has no score, or cannot be reviewed."""
    if standing is None or standing.score is None:
        return None
    games = int(_SECONDS_OF_PLAY / max(standing.seconds_per_game, _SECONDS_OF_PLAY / _MOST_GAMES_REVIEWED))
    seed = SEED + (contest.seed == SEED)
    deals = RandomDeals(max(games, _FEWEST_GAMES_REVIEWED), seed, contest.rules)
    try:
        with hosting(contest.entries[standing.name], contest.rules, is_quiet=True, referees=referees) as player:
            return review_of(player, deals, Terms.of(deals, seed, MAX_PASSES, contest.time_limit), jobs=1)
    except MachineError:
        raise
    except (StrategyError, MalformedError):
        return None


def _page(contest: Comparison, mark: Mark, yardsticks: dict[str, Standing], review: Review | None) -> str:
    facts = {"contest": contest, "mark": mark, "name": printable(mark.name), "excerpt": _excerpt}
    facts["notes"] = [*map(_without_paths, mark.notes)]
    if not (standing := mark.standing):
        return rendered("feedback.html", **facts)
    scores = sorted(contest[name].score or 0 for name in contest.ranks)
    beside = sorted({"yours": standing, **yardsticks}.items(), key=lambda each: -(each[1].score or 0))
    worst = review.worst[0] if review and review.worst and review.worst[0].points > 0 else None
    return rendered(
        "feedback.html",
        **facts,
        why_not_ranked=contest.why_not_ranked(standing),
        close_ranks=contest.close_ranks(standing.name),
        score=score_in_words(standing),
        beside=[
            ["Strategy", "Score", "Games"],
            *([name, score_in_words(e), f"{e.wins.trials:,}"] for name, e in beside),
        ],
        spread=_Spread(standing.score, scores) if standing.score is not None and len(scores) > 1 else None,
        how_it_lost=[row[1:] for row in fatal_moves_table([standing])],
        positions=[_with_stock_sorted(each.position, standing.sees) for each in standing.failures],
        review=review,
        worst=worst,
        face=_face,
        choices=worst and _choices(worst),
        options="".join(f" {word}" for word in _options(contest, standing, review)),
    )


def _choices(slip: Slip) -> list[_Drawn]:
    lineup = Position.parse(slip.position).lineup
    return [_Drawn.of(slip.choice, lineup), _Drawn.of(slip.better, lineup)]


def _face(card: Card) -> str:
    """`10♥`, or `JK`."""
    return str(card)[0].replace("T", "10") + _PIPS[card.suit] if card.suit else str(card)


def _options(contest: Comparison, standing: Standing, review: Review | None) -> list[str]:
    """What a command needs, to play at home the games that were reviewed."""
    entry = contest.entries[standing.name].entry
    shared = ["--shared", "shared"] if entry and entry.confinement.shared else []
    return [*(["--seed", str(review.seed)] if review else []), *variant_options(contest.rules), *shared]


def _with_stock_sorted(text: str, sees: int) -> str:
    """The author sees what the entry saw, and learns no more of a deal that a late entry may meet."""
    position = Position.parse(text)
    return str(position._replace(stock=(*position.stock[:sees], *sorted(position.stock[sees:], key=str))))


def _excerpt(message: str) -> str:
    """Where and how an entry failed. It has seen the deals, so a page repeats too little of its words to carry them."""
    advice = [sentence for sentence in ADVICE if sentence in message]
    for sentence in advice:
        message = message.replace(sentence, "")
    message = _without_paths(re.sub(r" \( ?\)$", "", message, flags=re.MULTILINE))
    what = gist(message)[:_MOST_REPEATED]
    frames = re.findall(r'^  (File ".*)$', message, re.MULTILINE)
    where = [frame for frame in frames[-1:] if len(frame + what) <= _MOST_REPEATED]
    return "\n".join([*where, what, *advice])


def _without_paths(message: str) -> str:
    folders = {*sys.path, sys.prefix, sys.base_prefix, os.getcwd(), str(Path.home()), tempfile.gettempdir()}
    for folder in sorted({*folders, *map(os.path.realpath, folders)}, key=len, reverse=True):
        if os.path.isabs(folder) and Path(folder).name:
            message = message.replace(os.path.join(folder, ""), "").replace(folder, "...")
    return "\n".join(map(printable, message.splitlines()))


def _file_names(marks: Sequence[Mark]) -> Iterator[str]:
    taken: set[str] = set()
    for mark in marks:
        name = _UNFIT_FOR_A_FILE_NAME.sub("_", mark.name)[:_LONGEST_FILE_NAME].strip(". ") or "_"
        name += f"_{mark.number}" if mark.number else ""
        while name.casefold() in taken:
            name += "_"
        taken.add(name.casefold())
        yield name
