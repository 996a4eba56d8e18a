"""What the model is told about a position in which the player is about to deal on."""

import numpy as np

import osama

MOVES = range(4)
NEAR = 4  # the cards at each end that are looked at


def features(views: osama.Views) -> np.ndarray:
    """A row of numbers for each view."""
    columns = [views.stock_size, views.lineup_length, views.cards_left, views.unseen[:, 10]]
    return np.column_stack([*columns, *outs(views), *waiting_triplets(views), *prospects(views)]).astype(np.float32)


def outs(views):
    """For each pair near the ends, the share of the stock that would complete it."""
    left, right, rows = views.lineup, views.lineup_reversed, np.arange(len(views))
    pairs = [(end[:, place], end[:, place + 1]) for end in (left, right) for place in range(NEAR)]
    pairs += [(left[:, one], right[:, other]) for one in range(3) for other in range(3)]
    for first, second in pairs:
        needed = (views.rules.target - first - second - 1) % 10 + 1
        yield (first > 0) * (second > 0) * views.unseen[rows, needed] / np.maximum(views.stock_size, 1)


def waiting_triplets(views):
    """Triplets that could be taken once some cards have left each end."""
    left, right = views.lineup, views.lineup_reversed
    for one in range(NEAR):
        for other in range(NEAR):
            two_left = left[:, one] + left[:, one + 1] + right[:, other]
            two_right = left[:, one] + right[:, other] + right[:, other + 1]
            is_target = np.isin(two_left, views.rules.targets) | np.isin(two_right, views.rules.targets)
            yield is_target & (one + other + 3 <= views.lineup_length)


def prospects(views):
    """The share of next cards that set off at least one, two, three and four safe removals."""
    dealt = osama.Views.concatenate([views.dealing(value) for value in range(1, 11)])
    shares = views.unseen[:, 1:].T.ravel() / np.tile(np.maximum(views.stock_size, 1), 10)
    rows = np.tile(np.arange(len(views)), 10)
    for _ in range(4):
        safe = safe_moves(dealt)
        goes_on = safe.any(axis=1) & (shares > 0)
        dealt, shares, rows = dealt.after(safe.argmax(axis=1))[goes_on], shares[goes_on], rows[goes_on]
        yield np.bincount(rows, shares, len(views))


def safe_moves(views):
    """For each view, which of the four moves are on offer and not fatal."""
    return np.column_stack([views.moves[:, move] & ~views.is_fatal(move) for move in MOVES])
