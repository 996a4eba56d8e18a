"""The exact search of one pass with the stock face up. docs/search.md has an example, and argues each shortcut.

Cards are numbered from 1 in dealing order. With the deal 7D AD 5C 3S 5S 8C ..., after the line 6:LRR:

    cards    the cards in play, dealt or not, as a set of bits    ...1111_1001_1100: all but 1, 5 and 6
    dealt    how many cards have left the stock                   6
    state    both of those in one word, just after a removal      cards | 6 << DEALT_SHIFT
    depth    the removals made so far                             1
    step     a removal and its time, as 4 * dealt + move          25, for 6:LRR
    offers   for each move, the times at which it would be legal  RRR has bit 7, for 7:RRR
    window   the times at which a round lets a removal be made    bits 6 to 52, in the full round
    key      the composition of the cards in play, as a number    see engine/compositions.py
    opening  the cards in the lineup when the search begins       4

A deal gets up to three rounds. Two quick ones look for a win among the lines that keep the lineup short, and
most deals end there. The full round then tries every line.
"""

from osama.engine.kernels import Bytes, Ints, helper, inlined, kernel
from osama.solving.full_round import NO_LINE, longest_line
from osama.solving.offers import AGE, index_cards
from osama.solving.quick_round import finds_win
from osama.solving.workspace import ROUND_AGE, Workspace

# In a quick round, the lineup that a removal leaves is limited to 7 cards, plus a little for each removal to come.
# With the three cards taken, that must never come to more than the 32 that a quick round holds.
_QUICK_LINEUP = 7
_QUICK_TENTHS = 5, 12  # that little, in tenths of a card: 0.5 in the first round, and 1.2 in the second


@kernel
def search(work: Workspace, decks: Bytes, opening: int, excluded_keys: Ints, lines: Bytes, lengths: Ints) -> None:
    """Find for each row of values the longest line that leaves a safe composition not in `excluded_keys`.

    The first `opening` cards are the lineup. Steps go to `lines`, and their number to `lengths`: NO_LINE if
    nothing that can be left will do. A row of zeros is passed over. The answers mean nothing once the budget
    is spent.
    """
    size = decks.shape[1]
    for row in range(len(decks)):
        lengths[row] = NO_LINE
        if size == 0 or decks[row, 0]:
            index_cards(work.card_index, decks[row])
            lengths[row] = _search_one(work, size, opening, excluded_keys, lines[row])


@helper
def _search_one(work: Workspace, size: int, opening: int, excluded_keys: Ints, line: Bytes) -> int:
    for tenths in _QUICK_TENTHS:
        _begin_round(work, size, _QUICK_LINEUP, tenths)
        if finds_win(work, size, opening, excluded_keys, line):
            return size // 3
    _begin_round(work, size, size, 0)
    return longest_line(work, size, opening, excluded_keys, line)


@inlined
def _begin_round(work: Workspace, size: int, longest_lineup: int, tenths: int) -> None:
    """Let the memo's entries expire, and set the window of each removal."""
    work.counters[AGE] += ROUND_AGE
    for depth in range(size // 3 + 1):
        removals_to_come = size // 3 - 1 - depth
        soonest = 3 * depth + 3  # before this the lineup has fewer than three cards
        latest = min(size, soonest + longest_lineup + tenths * removals_to_come // 10)
        work.path[depth].window = ((2 << latest) - 1) & -(1 << soonest)
