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
_FACE_UP = 16  # added to a card's rank once it is turned up
_NEXT_PILE = RANKS  # in `left`, after each pile's count of face-down cards: the pile to turn from next


@kernel
def play(program: int, seed: int, first: int, memory: Ints, won: Ints) -> None:
    """Fill `won` for the games from number `first` on. ARRAYS and QUEUES play the seed's random deals."""
    deck, table = memory[:CARDS], memory[CARDS:]
    for row in range(len(won)):
        game = first + row
        if program == ARRAYS:
            _deal(deck, stream_for(seed, DEAL, game))
            won[row] = _arrays(deck, table)
        elif program == QUEUES:
            _deal(deck, stream_for(seed, DEAL, game))
            won[row] = _queues(deck, table, CARDS) == CARDS
        elif program == LAZY:
            won[row] = _lazy(deck, table, stream_for(seed, LAZY_CLOCK, game))
        else:
            won[row] = _one_draw(stream_for(seed, LAST_CARD, game))


@kernel
def judge(after: int, seed: int, first: int, memory: Ints, outcomes: Ints) -> None:
    """Play each game twice: as dealt, and with the face-down cards reshuffled once `after` cards are turned.

    A game's outcome is 2 if it was won as dealt, plus 1 if it was won when reshuffled.
    """
    deck, left, loose = memory[:CARDS], memory[CARDS : 2 * CARDS], memory[2 * CARDS :]
    for row in range(len(outcomes)):
        _deal(deck, stream_for(seed, DEAL, first + row))
        as_dealt = _queues(deck, left, CARDS) == CARDS
        turned = _queues(deck, left, after)
        _reshuffle(deck, left, loose, stream_for(seed, RESHUFFLE, first + row))
        reshuffled = turned + _turn(deck, left, CARDS) == CARDS
        outcomes[row] = 2 * as_dealt + reshuffled


@helper
def _reshuffle(deck: Ints, left: Ints, loose: Ints, stream: int) -> None:
    """Gather the face-down cards into `loose`, shuffle them, and put them back in the same places."""
    count = 0
    for place in range(CARDS):
        if _is_face_down(place, left):
            loose[count] = deck[place]
            count += 1
    shuffle(loose[:count], stream)
    for place in range(CARDS):
        if _is_face_down(place, left):
            count -= 1
            deck[place] = loose[count]


@helper
def _is_face_down(place: int, left: Ints) -> bool:
    height, pile = place // RANKS, place % RANKS
    return bool(height < left[pile])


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
    """Leave the cards in the deck, and keep only how many of each pile are face down. Returns the cards turned."""
    for pile in range(RANKS):
        left[pile] = SUITS
    left[_NEXT_PILE] = KING
    return _turn(deck, left, most)


@helper
def _turn(deck: Ints, left: Ints, most: int) -> int:
    """Play on for at most `most` cards, and return how many were turned."""
    pile, turned = left[_NEXT_PILE], 0
    while left[pile] and turned < most:
        left[pile] -= 1
        pile = deck[left[pile] * RANKS + pile]
        turned += 1
    left[_NEXT_PILE] = pile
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
        pile = bag[place]
        bag[place] = bag[unseen]  # the last unseen card fills the gap
    return unseen == 0


@helper
def _one_draw(stream: int) -> bool:
    """The lazy game is won exactly when its last card is a king, so draw only that."""
    return bool(below(stream, 0, CARDS) // SUITS == KING)
