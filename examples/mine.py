"""Strategies to copy from. Try: osama compare examples/mine.py:choose examples/mine.py:thrifty safe"""

import osama


def choose(view: osama.View) -> osama.Move | None:
    """Take the first triplet on offer."""
    return view.moves[0]


@osama.compiled
def thrifty(view: osama.View) -> osama.Move | None:
    """Take the safe triplet with the fewest tens, since tens are the easiest cards to be left with."""
    best, fewest = None, 4
    for move in view.moves:
        tens = sum([value == 10 for value in view.triplet(move)])
        if tens < fewest and not view.is_fatal(move):
            best, fewest = move, tens
    return best
