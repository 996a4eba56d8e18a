"""A program that takes every kernel through ordinary and extreme cases. The tests run it with bounds checks on."""

import io
from itertools import product

import gymnasium

import osama
from osama import Position, Rules, View
from osama.blind.training.fitting import Learner
from osama.blind.training.self_play import self_play
from osama.deals.tokenizer import tokenize
from support import CLEAN, DATA, VARIANTS

SOME_VARIANTS = [Rules(), Rules(jokers=True), Rules.parse("1,11,21"), Rules.parse("5,15,25", jokers=True)]


def positions(rules, deals):
    """Each position of some first passes, taking safe moves, and positions with very long lineups."""
    for deal in osama.RandomDeals(deals, 4, rules):
        start = position = Position.start(deal.cards, rules)
        yield start.deal(len(start.stock) - 1)
        yield start.deal(len(start.stock))
        while position.choices:
            yield position
            move = next((move for move in position.moves if position.remove(move).is_safe), None)
            if move is None and not position.stock:
                break
            position = position.after(move)
        yield position


def solve():
    for rules in VARIANTS:
        for format in ("jsonl", "csv"):
            osama.solve_all(osama.RandomDeals(1000, 1, rules), io.BytesIO(), format=format)
        osama.solve_all(osama.RandomDeals(100, 2, rules), io.BytesIO(), grade=True, passes=3, steps=True)
        for format in ("jsonl", "csv"):
            osama.solve_all(osama.RandomDeals(100, 3, rules), io.BytesIO(), format=format, steps=True)
            results = io.BytesIO()
            osama.solve_all(osama.RandomDeals(100, 3, rules), results, format=format)
            list(osama.verify_file(io.BytesIO(results.getvalue())))
        for position in positions(rules, 3):
            osama.best_line(position)
            if len(position.stock) < 6:
                list(osama.end_states(position))


def read():
    files = [path.read_bytes() for path in sorted((DATA / "decks").rglob("*")) if path.is_file()]
    deck = CLEAN[0].encode()
    files += [deck[:size] for size in range(len(deck))]
    files += [deck * 3, b"A" * 5000, b"1 " * 5000, b"\n" * 5000 + deck, "\N{BLACK SPADE SUIT}A".encode() * 99]
    files += [b"ms:1-50\npysol:40000\n" + b"n" * 3000 + b": " + deck]
    files += [b"\n".join((deck.split() * 5)[:60] + (deck.split() * 5)[61:])]
    for content in files:
        for rules in (Rules(), Rules(jokers=True)):
            try:
                osama.solve_all(osama.read_deals(io.BytesIO(content), rules=rules), io.BytesIO(), format="csv")
            except osama.OsamaError:
                continue


def tokenize_short_lines():
    """Every short row of atoms is the whole text, so that a look ahead or behind meets its ends."""
    ranks = ["A", "0", "1", "10", "13", "1.0"]
    others = ["", " ", "S", "TD", "of", "JK", "joker", "red", ")", "/", "?", "♠", "🂡"]
    for line in product(ranks + others, repeat=4):
        tokenize("".join(line).encode() + b"\n")


def advise():
    for rules in SOME_VARIANTS:
        for position in positions(rules, 3):
            if position.moves and position.is_safe:
                for sees in (0, 3, osama.WHOLE_STOCK):
                    osama.estimate(View.of(position, sees=sees))
            if len(position.stock) < 7:
                osama.exact_chance(position)


def play():
    strategies = ["random", "secret-rules", "peek", "champion"]
    for standing in osama.compare(strategies, 50, rules=Rules(jokers=True), luck=True).standings:
        assert not standing.errors, standing.failures


def learn():
    for rules in SOME_VARIANTS[:2]:
        views = osama.Views.of(View.of(position, sees=2) for position in positions(rules, 2))
        _ = views.lineup, views.lineup_reversed, views.composition, views.is_fatal(1), views.dealing(10).triplet(3)
        views.rng.below(5)
        osama.network_chance(views[len(views) // 2])
        osama.positions("greedy", 20, rules=rules)
        strategy = osama.sees(osama.WHOLE_STOCK)(osama.batched(lambda views: views.action_mask.argmax(axis=1)))
        assert not osama.compare([strategy], 20, rules=rules).standings[0].errors
        gymnasium.make_vec("osama.gym:Osama-v0", 3, rules=rules, sees=3).reset(seed=1)


def discover():
    osama.discover(games=2000)


def train():
    learner = Learner(seed=1)
    lessons, _ = self_play(learner.network, osama.RandomDeals(20))
    learner.study(lessons, generation=1, rate=0.001)


def clock():
    osama.play_clocks(osama.RandomDeals(500), io.BytesIO())
    osama.simulate_clock(2000)
    for after in (0, 1, 26, 51):
        osama.judge_clock(after, 2000)


if __name__ == "__main__":
    for part in (solve, read, tokenize_short_lines, advise, play, learn, discover, train, clock):
        part()
