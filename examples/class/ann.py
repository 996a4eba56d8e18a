"""Take the first triplet on offer, but never the last ten."""


def choose(view):
    for move in view.moves:
        if view.after(move).composition[10] > 0:
            return move
    return None
