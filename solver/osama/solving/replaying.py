"""Replay many plain wins at once, which is nearly all that a file of results holds.

This uses none of the search's code or encodings. It only ever confirms a win that is written just as we write one.
Whatever it declines goes to the plain rules, which accept it or say what is wrong.
"""

from collections.abc import Sequence
from functools import lru_cache
from typing import Any

import numpy as np

from osama.engine.kernels import Bytes, Flags, Ints, helper, kernel
from osama.errors import OsamaError
from osama.game.cards import DECK, RANKS, SUITS, TEN
from osama.game.rules import OPENING, Rules

_PLAIN_FIELDS = {"index", "deal", "winnable", "cards_left", "line", "targets", "jokers", "name", "file"}
_SIZE = len(DECK)
_RANK = np.array([RANKS.find(chr(byte)) for byte in range(256)])  # from 0, or -1 for any other byte
_SUIT = np.array([SUITS.find(chr(byte)) for byte in range(256)])
_SPACE, _COLON, _ZERO, _NINE, _L, _R = b" :09LR"
_DEAL_BYTES = 3 * _SIZE  # with a space after each card
_DECLINED = 0


def are_plain_wins(records: Sequence[Any], rules: Rules) -> list[bool]:
    """For each, is it the record of a win with nothing more to check, whose line is legal and wins?"""
    targets = [_target_of(record, rules) for record in records]
    texts = [f"{each['deal']} {each['line']} " if target else "" for each, target in zip(records, targets, strict=True)]
    text = np.frombuffer("".join(texts).encode("ascii", "replace"), np.uint8)
    ends, confirmed = np.cumsum([0, *map(len, texts)]), np.zeros(len(records), bool)
    _replay(text, ends, np.array(targets), np.zeros((2, _SIZE), np.int64), confirmed)
    return confirmed.tolist()


def _target_of(record: Any, rules: Rules) -> int:
    """The lowest total of its rules, or _DECLINED. JSON holds a value that CSV spells."""
    if type(record) is not dict or not record.keys() <= _PLAIN_FIELDS:
        return _DECLINED
    deal, won = record.get("deal"), record.get("winnable")
    if not (type(deal) is str and len(deal) == _DEAL_BYTES - 1 and type(record.get("line")) is str):
        return _DECLINED
    if not ((won is True or won == "true") and str(record.get("cards_left")) == "1"):
        return _DECLINED
    if "targets" not in record:
        return _DECLINED if rules.jokers else rules.target
    is_plain = type(record["targets"]) is str and str(record.get("jokers")) in ("False", "false")
    return _lowest_of(record["targets"]) if is_plain else _DECLINED


@lru_cache(maxsize=16)
def _lowest_of(totals: str) -> int:
    try:
        return Rules.parse(totals, False).target
    except OsamaError:
        return _DECLINED


@kernel
def _replay(text: Bytes, ends: Ints, targets: Ints, memory: Ints, confirmed: Flags) -> None:
    for row in range(len(targets)):
        own = text[ends[row] : ends[row + 1]]
        if targets[row] != _DECLINED and _read_deal(own, memory[0]):
            confirmed[row] = _wins(own[_DEAL_BYTES:], memory[0], memory[1], targets[row])


@helper
def _read_deal(text: Bytes, values: Ints) -> bool:
    """Is it every card once, as in `TD 9H AS `?"""
    seen = 0
    for place in range(_SIZE):
        rank, suit = _RANK[text[3 * place]], _SUIT[text[3 * place + 1]]
        if rank < 0 or suit < 0 or text[3 * place + 2] != _SPACE:
            return False
        values[place] = min(rank + 1, TEN)
        seen |= 1 << (len(SUITS) * rank + suit)
    return seen == (1 << _SIZE) - 1


@helper
def _wins(line: Bytes, stock: Ints, lineup: Ints, target: int) -> bool:
    """Is each step of `8:RRR 10:LRR ` legal, and is one card left? The lineup runs from `left` to before `right`."""
    at = dealt = left = right = 0
    while at < len(line):
        time, start = 0, at
        while _ZERO <= line[at] <= _NINE and at < start + 2:  # the line ends in a space, which stops this
            time, at = 10 * time + line[at] - _ZERO, at + 1
        if at + 5 > len(line) or line[at] != _COLON or line[at + 4] != _SPACE:
            return False
        from_left = (line[at + 1] == _L) + (line[at + 2] == _L) + (line[at + 3] == _L)
        for place in range(3):
            if line[at + 1 + place] != (_L if place < from_left else _R):
                return False
        if not max(dealt, OPENING) <= time <= _SIZE:
            return False
        while dealt < time:
            lineup[right], right, dealt = stock[dealt], right + 1, dealt + 1
        if right - left < (4 if from_left else 3):  # a lineup of three offers only RRR
            return False
        total = 0
        for place in range(3):
            total += lineup[left + place if place < from_left else right - 3 + place]
        if total - target not in (0, 10, 20):
            return False
        at, left, right = at + 5, left + from_left, right - 3 + from_left
    return right - left + _SIZE - dealt == 1
