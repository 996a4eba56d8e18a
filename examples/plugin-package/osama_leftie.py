"""Once installed, this strategy is listed by `osama strategies` and known by its name."""

import osama


def leftie(view: osama.View) -> osama.Move | None:
    """Take the safe triplet with the most cards from the left."""
    return next((move for move in reversed(view.moves) if not view.is_fatal(move)), None)
