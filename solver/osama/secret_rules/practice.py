"""Offers from real games for a player to judge, each with the rule and the step that decide it."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from random import Random

from osama.deals.codes import values_in
from osama.deals.shuffled import RandomDeals
from osama.engine.plain_game import PlainGame
from osama.engine.view import View
from osama.game.cards import VALUES, Card, Composition
from osama.game.defaults import MAX_PASSES
from osama.game.rules import Move
from osama.secret_rules.card import RuleCard
from osama.secret_rules.examples import steps_taken
from osama.secret_rules.forms import PASSES, Checker, Partners, table_of
from osama.secret_rules.guide import onward_from
from osama.secret_rules.reasons import why_fatal

_MOST_GAMES = 3000  # in which to find an offer for every rule


@dataclass(frozen=True)
class Working:
    """What happens in one rule."""

    rule: int  # counted from 1
    text: str
    steps: list[str]


@dataclass(frozen=True)
class Question:
    """Is this offer safe? The last step of the last working gives the answer."""

    lineup: list[str]
    places: tuple[int, ...]  # of the three cards on offer
    in_play: Composition
    is_fatal: bool
    workings: list[Working]
    why_fatal: str | None  # as a hint words it
    leaves: list[str]  # the cards that would be left in play


def questions(card: RuleCard, seed: int) -> list[Question]:
    """For each rule, a fatal offer that it is the first to catch, and a safe one that leaves as many cards."""
    partners = table_of(card.variant.triplets, card.order)
    checkers = [Checker(rule.checks, partners) for rule in card.rules]
    fatal: dict[int, tuple[View, Move]] = {}
    safe: dict[int, list[tuple[View, Move]]] = defaultdict(list)  # by the cards in play
    for view, move in _offers(card, seed):
        if not view.is_fatal(move):
            safe[view.cards_left].append((view, move))
            continue
        left = view.after(move).composition
        rule = next((place for place, each in enumerate(checkers) if each.first_failed(left) != PASSES), None)
        if rule is not None and len(safe[view.cards_left]) >= len(checkers):
            fatal.setdefault(rule, (view, move))
        if len(fatal) == len(checkers):
            break
    rng = Random(seed)
    found = [_question(card, partners, *offer, rule) for rule, offer in fatal.items()]
    for view, _ in fatal.values():
        alike = safe[view.cards_left]
        found.append(_question(card, partners, *alike.pop(rng.randrange(len(alike))), len(checkers) - 1))
    return rng.sample(found, len(found))


def _offers(card: RuleCard, seed: int) -> Iterator[tuple[View, Move]]:
    """Those that a player meets who takes the first that is not fatal."""
    for number, deck in enumerate(values_in(RandomDeals(_MOST_GAMES, seed, card.variant).load().decks), 1):
        game = PlainGame(deck.tolist(), card.variant, seed, number, MAX_PASSES)
        while view := game.view:
            yield from ((view, move) for move in view.moves)
            game.choose(next((move for move in view.moves if not view.is_fatal(move)), None))


def _question(card: RuleCard, partners: Partners, view: View, move: Move, last_rule: int) -> Question:
    left = view.after(move).composition
    names = [str(number) for number in range(1, len(card.rules) + 1)]
    workings = [
        Working(place + 1, rule.text, steps_taken(rule, partners, onward_from(place, names), left))
        for place, rule in enumerate(card.rules[: last_rule + 1])
    ]
    places = move.split(tuple(range(len(view.lineup))))[0]
    lineup = [str(Card(value)) for value in view.lineup]
    leaves = [str(Card(value)) for value in VALUES for _ in range(left[value])]
    return Question(lineup, places, view.composition, view.is_fatal(move), workings, why_fatal(view, move), leaves)
