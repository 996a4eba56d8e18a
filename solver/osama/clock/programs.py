"""Four programs for Clock, each simpler than the last, and the judge who reshuffles.

Ranks here run from 0, and the highest is the king. Each program plays one game on a stream and says
whether it won.
"""

from osama.engine.kernels import Ints, helper, kernel
from osama.engine.seeds import DEAL, LAST_CARD, LAZY_CLOCK, RESHUFFLE, below, shuffle, stream_for

RANKS, SUITS = 13, 4
CARDS, KING = RANKS * SUITS, RANKS - 1
ARRAYS, QUEUES, LAZY, ONE_DRAW = range(4)
MEMORY = 4 * CARDS
_FACE_UP = 16


@kernel
def play(program: int, seed: int, first: int, memory: Ints, won: Ints) -> None:
    """Fill `won` for the games from number `first` on. The programs that deal use that seed's numbered deals."""
    deck, table = memory[:CARDS], memory[CARDS:]
    for row in range(len(won)):
        if program in (ARRAYS, QUEUES):
            _deal(deck, stream_for(seed, DEAL, first + row))
            won[row] = _arrays(deck, table) if program == ARRAYS else _queues(deck, table, CARDS) == CARDS
        else:
            stream = stream_for(seed, LAZY_CLOCK if program == LAZY else LAST_CARD, first + row)
            won[row] = _lazy(deck, table, stream) if program == LAZY else _one_draw(stream)


@kernel
def judge(after: int, seed: int, first: int, memory: Ints, outcomes: Ints) -> None:
    """Play each game as dealt, and with the face-down cards reshuffled after some turns: 2 * dealt won + that won."""
    deck, left, loose = memory[:CARDS], memory[CARDS : 2 * CARDS], memory[2 * CARDS :]
    for row in range(len(outcomes)):
        _deal(deck, stream_for(seed, DEAL, first + row))
        as_dealt = _queues(deck, left, CARDS) == CARDS
        turned = _queues(deck, left, after)
        count = 0
        for place in range(CARDS):
            if place // RANKS < left[place % RANKS]:
                loose[count], count = deck[place], count + 1
        shuffle(loose[:count], stream_for(seed, RESHUFFLE, first + row))
        for place in range(CARDS):
            if place // RANKS < left[place % RANKS]:
                count -= 1
                deck[place] = loose[count]
        outcomes[row] = 2 * as_dealt + (turned + _turn(deck, left, CARDS) == CARDS)


@helper
def _deal(deck: Ints, stream: int) -> None:
    for place in range(CARDS):
        deck[place] = place // SUITS
    shuffle(deck, stream)


@helper
def _arrays(deck: Ints, table: Ints) -> bool:
    """As on the table: thirteen piles, top card first, with each card turned up put under its own pile."""
    room = SUITS + 1
    sizes = table[RANKS * room :]
    for pile in range(RANKS):
        sizes[pile] = SUITS
        for depth in range(SUITS):
            table[pile * room + depth] = deck[(SUITS - 1 - depth) * RANKS + pile]
    pile = KING
    while table[pile * room] < _FACE_UP:
        card = table[pile * room]
        sizes[pile] -= 1
        for depth in range(sizes[pile]):
            table[pile * room + depth] = table[pile * room + depth + 1]
        pile = card
        table[pile * room + sizes[pile]] = card + _FACE_UP
        sizes[pile] += 1
    for pile in range(RANKS):  # noqa: SIM110 (kernels have no generators)
        if table[pile * room] < _FACE_UP:
            return False
    return True


@helper
def _queues(deck: Ints, left: Ints, most: int) -> int:
    """Forget played cards: a pile is a queue, its place in the deck and a count. Returns the cards turned."""
    for pile in range(RANKS):
        left[pile] = SUITS
    left[RANKS] = KING  # the pile to turn from next
    return _turn(deck, left, most)


@helper
def _turn(deck: Ints, left: Ints, most: int) -> int:
    pile, turned = left[RANKS], 0
    while left[pile] and turned < most:
        left[pile] -= 1
        pile, turned = deck[left[pile] * RANKS + pile], turned + 1
    left[RANKS] = pile
    return turned


@helper
def _lazy(bag: Ints, left: Ints, stream: int) -> bool:
    """Deal no card until it is turned up: a pile is only a counter."""
    for place in range(CARDS):
        bag[place] = place // SUITS
    for pile in range(RANKS):
        left[pile] = SUITS
    pile, unseen = KING, CARDS
    while left[pile]:
        left[pile] -= 1
        place = below(stream, unseen, unseen)
        unseen -= 1
        pile, bag[place] = bag[place], bag[unseen]
    return unseen == 0


@helper
def _one_draw(stream: int) -> bool:
    """The lazy game is won exactly when its last card is a king, so draw only that."""
    return bool(below(stream, 0, CARDS) // SUITS == KING)
