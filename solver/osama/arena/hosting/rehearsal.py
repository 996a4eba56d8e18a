"""Our functions load what they need when first called. In a fork, each chunk would pay for that again.

So before it forks, a plain strategy's process calls those that the strategy's code mentions. A wrong guess costs only
time: none of the strategy's own code is run, and no answer depends on an earlier call.
"""

import re
from collections.abc import Callable

import osama
from osama.arena.hosting.loaded import Loaded
from osama.engine.view import View
from osama.game.cards import Card
from osama.game.position import Position
from osama.game.rules import Rules

_CALLS: dict[bytes, Callable[[View], object]] = {
    b"network_chance": lambda view: osama.network_chance(view),
    b"estimate": lambda view: osama.estimate(view),
    b"exact_chance": lambda view: osama.exact_chance(view),
    b"chance_after": lambda view: osama.chance_after(view, None),
    b"best_line": lambda view: osama.best_line(view.sample()),
    b"RuleCard": lambda view: osama.RuleCard.shipped(view.rules).objection(view.composition),
}


def rehearse(loaded: Loaded, code: bytes, rules: Rules) -> None:
    if loaded.is_compiled or loaded.is_batched:
        return
    lineup, stock = rules.triplets[0], (*rules.triplets[-1], *filter(None, [rules.osama]))
    view = View.of(Position(tuple(map(Card, lineup)), tuple(map(Card, stock)), len(rules.deck) - len(stock), rules))
    for name, call in _CALLS.items():
        if re.search(rb"osama\b.*\b%s\b" % name, code):  # as in a call, an import, or a pickle of either
            call(view)
