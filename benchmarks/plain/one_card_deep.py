"""A plugin in plain Python that averages over the next card."""


def choose(view):
    best, most = None, worth(view, 1, False)
    for move in view.moves:
        if not view.is_fatal(move) and (value := worth(view.after(move), 1, True)) >= most:
            best, most = move, value
    return best


def worth(view, depth, may_remove):
    if depth and view.stock_size:
        cards = [(value, count) for value, count in enumerate(view.unseen) if count]
        most = sum(count * worth(view.dealing(value), depth - 1, True) for value, count in cards) / view.stock_size
    else:
        most = 0.75**view.cards_left
    for move in view.moves if may_remove else ():
        if not view.is_fatal(move):
            most = max(most, worth(view.after(move), depth, True))
    return most
