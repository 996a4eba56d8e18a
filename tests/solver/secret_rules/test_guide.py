"""The card's words, followed to the letter, give the verdicts of the code."""

import io
import json
import random
import re
from collections import Counter
from dataclasses import replace

import pytest

import osama
from osama import Position, RuleCard, Rules, View
from osama.secret_rules.guide import guide_to
from support import DATA, VARIANTS

THREE = [Rules(), Rules(targets=(9, 19, 29)), Rules(jokers=True)]
CARDS = {str(variant): RuleCard.shipped(variant) for variant in VARIANTS}
CARDS["version 1"] = RuleCard.load(DATA / "version-1" / "nines.json")


def ranks_in(words):
    return [{"ace": "A", "ten": "T"}.get(word, word) for word in re.findall(r"\b(ace|ten|\d)s?\b", words)]


class Reader:
    """Has only the card's steps and its table, does what each sentence says, and fails on one that he does not know."""

    def __init__(self, guide):
        self.table = {value: [pair.split() for pair in pairs] for value, pairs in guide.partners}
        self.rules = {rule.heading.split()[1][:-1]: rule for ladder in guide.ladders for rule in ladder.rules}

    def judge(self, left, rule="1", first_stock_is_out=True):
        """The verdict, and the rule that gave it."""
        self.left, self.first_stock_is_out = left, first_stock_is_out
        while (verdict := self.follow(rule, 1)).startswith("go on to rule"):
            rule = verdict.split()[-1]
        return verdict, rule

    def follow(self, rule, step):
        self.tried, self.noted, self.visited = [], [], []
        while True:
            self.visited.append(step)
            sentences = self.rules[rule].steps[step - 1].removesuffix(".").split(". ")
            order = next(filter(None, map(self.read, sentences)), f"go back to step {step + 1}")
            if not order.startswith("go back"):
                return order
            step = int(order.split()[-1])

    def read(self, sentence):
        if found := re.fullmatch(r"If (the first pass is over, or its stock is empty|.*?), (.*)", sentence):
            self.held = self.is_true(found[1])
            return self.do(found[2]) if self.held else None
        if sentence.startswith("Otherwise "):
            return None if self.held else self.do(sentence.removeprefix("Otherwise "))
        return self.do(sentence)

    def is_true(self, claim):
        match claim.split():
            case ["more", "than", number, "cards", "would", "be", "left"]:
                return len(self.left) > int(number)
            case ["there", "are" | "is", "none"] | ["you", "find", "none"]:
                return not self.found
            case ["you", "find", "one"] | ["you", "find", "a", "pair"]:
                return bool(self.found)
            case ["there", "is", "no", value]:
                return ranks_in(value)[0] not in self.listed
            case ["there", "are", "fewer", "than", number]:
                return len(self.found) < int(number)
            case ["any", "triplet", "is", "noted"]:
                return bool(self.noted)
            case ["there", "was", "no", "triplet", "to", "erase"]:
                return not self.noted
            case ["the", "first", "count", "is", "more", "than", *twice, "the", "second"]:
                return self.counts[0] > {(): 1, ("twice",): 2}[tuple(twice)] * self.counts[1]
            case ["that", "ends", "in", *words]:
                return f'"{self.ending}"' == " ".join(words)
        assert claim == "the first pass is over, or its stock is empty"
        return self.first_stock_is_out

    def do(self, order):
        if found := re.fullmatch(
            r"(take it|leave it|go on to rule \w+|go back to step \d+)( instead|, and skip .*)?", order
        ):
            return found[1]
        if found := re.fullmatch(r"(.*?),? and (go back to step \d+|take it or leave it as that says)", order):
            self.do(found[1])
            return found[2] if found[2].startswith("go") else self.ending
        for pattern, action in self.ACTIONS.items():
            if found := re.fullmatch(pattern, order):
                action(self, *found.groups())
                return None
        raise AssertionError(f"the reader does not understand: {order}")

    def look_for(self, kinds="ace 2 3 4 5 6 7 8 9 ten"):
        self.found = [card for card in self.left if card in ranks_in(kinds)]

    def write_list(self):
        self.listed, self.marked = list(self.left), []  # a marked card is covered or crossed out

    def take_off(self, value, if_there):
        if ranks_in(value)[0] in self.listed or not if_there:
            self.listed.remove(ranks_in(value)[0])

    def count(self, *kinds):
        self.counts = [sum(card in ranks_in(kind) for card in self.listed) for kind in kinds]

    def free(self):
        return Counter(self.listed) - Counter(self.marked)

    def pick(self, values):
        self.found = self.card = next((value for value in values if self.free()[value]), None)

    def cover(self, which):
        self.pick(ranks_in(which) or [value for value in self.listed if value not in self.tried])
        self.tried.append(self.card)
        self.marked.append(self.card)

    def choose(self, kinds):
        kinds = [ranks_in(kind) for kind in kinds.split(";")] if kinds else [[card] for card in self.listed]
        self.found = self.kind = next((kind for kind in kinds if kind not in self.tried), None)
        self.tried.append(self.kind)

    def look_along(self, start=0):
        self.found = next((pair for pair in self.table[self.card][start:] if Counter(pair) <= self.free()), None)

    def start(self):
        card, pair = self.noted[-1] if self.noted else (None, None)
        self.look_along(self.table[card].index(pair) if card == self.card else 0)

    def note(self):
        self.marked += self.found
        self.noted.append((self.card, self.found))

    def erase(self):
        self.card, pair = self.noted.pop()
        for card in pair:
            self.marked.remove(card)
        self.look_along(self.table[self.card].index(pair) + 1)

    def start_afresh(self):
        self.marked, self.noted = [], []

    def refer(self, rule, step):
        self.ending = self.follow(rule, int(step))

    ACTIONS = {  # noqa: RUF012
        r"Look for (.*) among the cards that would be left": look_for,
        r"Count the cards that would be left: .*": look_for,
        r"List the cards that would be left": write_list,
        r"[Tt]ake one (\w+) off the list to be Osama(, if there is one)?": take_off,
        r"Count the listed (.*), and then the listed (.*)": count,
        r"Cover one listed (\w+|card of a value that you have not tried yet), since .*": cover,
        r"Look along its row of the table for a pair among the listed cards that are not covered": look_along,
        r"un(?:cover|cross) the card": lambda self: self.marked.remove(self.card),
        r"Start afresh, with no card crossed out and no triplet noted": start_afresh,
        r"Choose (?:a listed value that you have not chosen yet|the next of these kinds: (.*))": choose,
        r".* pick the uncrossed card whose row is nearest the top of the table": lambda self: self.pick(self.table),
        r".* pick an uncrossed card of the chosen kind": lambda self: self.pick(self.kind),
        r".* pick an uncrossed (\w+)": lambda self, value: self.pick(ranks_in(value)),
        r"Cross that card out, and look along its row .*": lambda self: self.marked.append(self.card),
        r"Start at the left, or, if your last noted triplet began with the same value, at that triplet's pair": start,
        r"cross it out, note the card and its pair as a triplet": note,
        r"erase the last one, uncross only its pair, look further along its first card's row for a later pair": erase,
        r"Follow rule (\w+) from its step (\d+)": refer,
    }


def late_offers(variant, games):
    """Offers met by a player who passes over fatal moves, so that each rule has many to stop."""
    rng = random.Random(1)
    for deal in osama.RandomDeals(games, 1, variant):
        position = Position.start(deal.cards, variant)
        for _ in range(3):
            while position.choices:
                if len(position.cards) <= 31:
                    yield from ((position, move) for move in position.moves)
                safe = [move for move in position.moves if position.remove(move).is_safe]
                if not safe and not position.stock:
                    break
                position = position.after(safe[0] if safe else None)
            position = Position.start(rng.sample(position.cards, len(position.cards)), variant)


def ranks_of(cards):
    return [str(osama.Card(card.value)) for card in cards]


@pytest.mark.slow
@pytest.mark.parametrize("name", [*map(str, THREE), "version 1"])
def test_a_literal_reader_agrees_with_the_code_on_late_offers(name):
    card = CARDS[name]
    reader, stopped_by, offers = Reader(guide_to(card)), set(), 0
    for position, move in late_offers(card.variant, 150):
        view, left = View.of(position), ranks_of(position.remove(move).cards)
        verdict, rule = reader.judge(left)
        assert verdict == ("take it" if card.allows(view, move) else "leave it"), left
        if verdict == "leave it":
            stopped_by.add(rule)
        if card.never_counting:
            verdict, _ = reader.judge(left, "A", view.pass_number > 1 or not view.stock_size)
            assert verdict == ("take it" if card.never_counting.allows(view, move) else "leave it"), left
        offers += 1
    assert offers > 1000
    assert stopped_by >= {"1", "2", "3"}


@pytest.mark.parametrize(
    ("left", "verdict"),
    [("2 3 4 6 6 9 T", ("leave it", "2")), ("2 2 6 T", ("take it", "3")), ("T", ("take it", "3"))],
)
def test_a_card_is_not_its_own_partner_and_the_winning_move_is_taken(left, verdict):
    assert Reader(guide_to(RuleCard.shipped())).judge(left.split()) == verdict


@pytest.mark.parametrize("name", CARDS)
def test_each_example_is_stopped_by_its_own_rule_at_the_step_that_it_says(name):
    guide = guide_to(CARDS[name])
    reader = Reader(guide)
    for number, rule in enumerate(guide.ladders[0].rules, 1):
        left = re.search(r"That would leave (.*)\.", rule.example[0])[1].split()
        assert reader.judge(left) == ("leave it", str(number))
        assert re.fullmatch(rf"Step {reader.visited[-1]}: .*leave it\.", rule.example[-1])


def test_a_shortened_card_ends_in_take_it():
    card = RuleCard.shipped()
    assert Reader(guide_to(replace(card, rules=card.rules[:1]))).judge(list("2346T")) == ("take it", "1")


def test_an_example_that_someone_wrote_into_the_file_is_shown_as_it_is():
    fields = RuleCard.shipped().as_json()
    fields["rules"][0]["example"] = "Mind the <b>kings</b>."
    page = osama.card_page(RuleCard.load(io.BytesIO(json.dumps(fields).encode())))
    assert "Example: Mind the &lt;b&gt;kings&lt;/b&gt;." in page
