"""Strategies that try every choice against every card that could come next."""

from typing import Annotated

import osama

Depth = Annotated[int, range(5)]
Exact = Annotated[int, range(8)]

DECAY = 0.75
"""Where the search stops, each card still in play multiplies a position's worth by this."""
CONSOLATION = 0.01
"""What the end of a pass is worth beside a win, before that decay."""


@osama.compiled(cache=True)
def lookahead(view: osama.View, depth: Depth = 2, exact: Exact = 4) -> osama.Move | None:
    """Weigh each safe choice against the cards that could come next.

    `depth` is how many unseen cards deep it looks. `exact` is how few must be unseen for it to look to the end.
    """
    unseen = view.stock_size - len(view.upcoming)
    depth = unseen if unseen <= exact else depth
    best, most = None, worth(view, depth, False)
    for move in view.moves[::-1]:
        if not view.is_fatal(move):
            value = worth(view.after(move), depth, True)
            if value >= most:
                best, most = move, value
    return best


@osama.sees("k")
@osama.compiled(cache=True)
def peek(view: osama.View, k: Annotated[int, range(17)] = 3, depth: Depth = 1, exact: Exact = 4) -> osama.Move | None:
    """Look ahead, with the next few cards face up.

    `k` is how many of the next cards it sees. `depth` is how many unseen cards deep it looks beyond those.
    `exact` is how few must be unseen for it to look to the end.
    """
    return lookahead(view, depth, exact)


@osama.compiled
def worth(view: osama.View, depth: int, may_remove: bool) -> float:
    """What a safe position is worth if we deal on, or, if we may, remove first."""
    if view.cards_left == view.rules.goal:
        return 1.0
    if view.stock_size == 0:
        most = CONSOLATION * DECAY**view.cards_left
    elif len(view.upcoming):
        most = worth(view.dealing(view.upcoming[0]), depth, True)
    elif depth == 0:
        most = DECAY**view.cards_left
    else:
        most = 0.0
        for value, count in enumerate(view.unseen):
            if count:
                most += count * worth(view.dealing(value), depth - 1, True)
        most /= view.stock_size
    if may_remove:
        for move in view.moves:
            after = view.after(move)
            if after.is_safe:
                most = max(most, worth(after, depth, True))
    return most
