"""Strategies that do not look ahead."""

import osama


@osama.compiled(cache=True)
def random(view: osama.View) -> osama.Move | None:
    """Make any legal choice, declining included."""
    pick = view.rng.below(len(view.moves) + 1)
    return view.moves[pick] if pick < len(view.moves) else None


@osama.compiled(cache=True)
def greedy(view: osama.View) -> osama.Move | None:
    """Take the first triplet on offer."""
    return view.moves[0]


@osama.compiled(cache=True)
def safe(view: osama.View) -> osama.Move | None:
    """Take the first triplet that is not fatal."""
    for move in view.moves:
        if not view.is_fatal(move):
            return move
    return None
