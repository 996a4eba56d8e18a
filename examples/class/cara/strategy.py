"""Take the safe triplet whose cards I like least, by the weights in my own folder."""

import json

with open("weights.json") as file:
    LIKING = json.load(file)


def choose(view):
    safe = [move for move in view.moves if not view.is_fatal(move)]
    return min(safe, key=lambda move: sum(LIKING[value - 1] for value in view.triplet(move)), default=None)
