"""Greedy play as anyone would first write it in Python: the baseline for the arena's speed."""

import random
from functools import cache
from itertools import combinations

DECK = [min(rank, 10) for rank in range(1, 14)] * 4


@cache
def is_safe(cards: tuple[int, ...]) -> bool:
    """Do these sorted values split into triplets and one card?"""
    return len(cards) == 1 or any(
        is_safe(cards[1:i] + cards[i + 1 : j] + cards[j + 1 :])
        for i, j in combinations(range(1, len(cards)), 2)
        if (cards[0] + cards[i] + cards[j]) % 10 == 0
    )


def remove_one(lineup: list[int]) -> list[int] | None:
    """The lineup after the first move on offer, if there is one."""
    if len(lineup) >= 3:
        for left in range(4):
            end = len(lineup) - 3 + left
            if sum(lineup[:left] + lineup[end:]) % 10 == 0:
                return lineup[left:end]
    return None


def wins(rng: random.Random) -> bool:
    """Play one game."""
    cards = DECK[:]
    while len(cards) > 1 and is_safe(tuple(sorted(cards))):
        rng.shuffle(cards)
        lineup = cards[:3]
        for card in cards[3:]:
            lineup.append(card)
            while (shorter := remove_one(lineup)) is not None:
                lineup = shorter
        cards = lineup
    return len(cards) == 1
