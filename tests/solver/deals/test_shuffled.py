from collections import Counter

import pytest
from scipy.stats import chisquare

import osama


def splitmix(stream, counter):
    bits = (stream + (counter + 1) * 0x9E3779B97F4A7C15) % 2**64
    bits = (bits ^ bits >> 30) * 0xBF58476D1CE4E5B9 % 2**64
    bits = (bits ^ bits >> 27) * 0x94D049BB133111EB % 2**64
    return bits ^ bits >> 31


@pytest.mark.parametrize(("seed", "number"), [(1, 1), (0, 7), (2**63 - 1, 10**12)])
def test_deals_follow_the_documented_recipe(seed, number):
    stream = splitmix(splitmix(splitmix(seed, 0), 0), number)
    cards = list(osama.Rules().deck)
    for last in range(51, 0, -1):
        other = splitmix(stream, last) * (last + 1) >> 64
        cards[last], cards[other] = cards[other], cards[last]
    assert [deal.cards for deal in osama.RandomDeals(1, seed, first=number)] == [tuple(cards)]


def test_a_deal_does_not_depend_on_those_before_it(command):
    decks = command("deal", "--count", 5000, "--seed", 7, "-j", 2).stdout.splitlines()
    assert decks == [str(deal) for deal in osama.RandomDeals(5000, 7)]
    assert command("deal", "--first", 4321, "--seed", 7).stdout == decks[4320] + "\n"


def test_every_card_is_as_likely_in_every_place():
    seen = Counter(pair for deal in osama.RandomDeals(20_000) for pair in enumerate(deal.cards))
    assert len(seen) == 52 * 52
    assert chisquare(list(seen.values())).pvalue > 0.01


def test_seeds_out_of_range_are_refused():
    with pytest.raises(osama.MalformedError, match="seed"):
        osama.RandomDeals(1, seed=-1)
