"""Take the last triplet on offer that is not fatal."""


def choose(view):
    for move in reversed(view.moves):
        if not view.is_fatal(move):
            return move
    return None
