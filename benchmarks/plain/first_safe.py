"""A plugin in plain Python that plays as `safe` does."""


def choose(view):
    for move in view.moves:
        if not view.is_fatal(move):
            return move
    return None
