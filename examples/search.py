"""A small search on the champion's network: the place to start if you mean to beat it.

Try: osama compare examples/search.py lookahead champion --luck --games 2000
"""

from typing import Annotated

import osama


@osama.compiled(cache=True)
def choose(
    view: osama.View, depth: Annotated[int, range(1, 3)] = 1, exact: Annotated[int, range(10)] = 8
) -> osama.Move | None:
    """Make the safe choice with the best chance of winning this pass. A tie goes to a removal.

    `depth` is how many cards ahead it averages over. `exact` is how few must be unseen for an exact answer.
    """
    depth += view.stock_size <= 20  # the network is least sure near the end of the stock
    best, most = None, after_dealing(view, depth, exact)
    for move in view.moves[::-1]:
        if not view.is_fatal(move):
            chance = with_best_play(view.after(move), depth, exact)
            if chance >= most - 1e-9:
                best, most = move, chance
    return best


@osama.compiled
def with_best_play(view: osama.View, depth: int, exact: int) -> float:
    """The chance where the player chooses: the best of dealing on and of each removal."""
    if not view.is_safe:
        return 0.0
    if view.stock_size <= exact:
        return float(osama.exact_chance(view))
    if depth <= 0:
        return osama.network_chance(view)
    most = after_dealing(view, depth, exact)
    for move in view.moves:
        most = max(most, with_best_play(view.after(move), depth, exact))
    return most


@osama.compiled
def after_dealing(view: osama.View, depth: int, exact: int) -> float:
    """The chance where the cards choose: the average over all that could come next."""
    total = 0.0
    for value, count in enumerate(view.unseen):
        if count:
            total += count * with_best_play(view.dealing(value), depth - 1, exact)
    return total / max(view.stock_size, 1)
