"""Look at the next card, and wait for it if it would offer more."""

import osama


@osama.sees(1)
def choose(view):
    safe = [move for move in view.moves if not view.is_fatal(move)]
    if view.upcoming and len(view.dealing(view.upcoming[0]).moves) > len(view.moves):
        return None
    return safe[0] if safe else None
