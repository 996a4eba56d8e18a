"""An offer worked through a rule's steps, one line for each thing that the player does."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import groupby

from osama.game.cards import Composition
from osama.secret_rules.forms import ALWAYS, Check, Checks, Form, Partners
from osama.secret_rules.rule import SecretRule
from osama.secret_rules.steps import steps_of
from osama.secret_rules.wording import name_of, offer_in, one_of, plurals_of, spell_values

Cards = Counter[int]
Line = tuple[str, str]
"""The name of a step, and what happens in it."""


def worked_example(rule: SecretRule, partners: Partners, onward: str) -> list[str]:
    """The offer that discovery found for this rule, and then its way through the steps."""
    if rule.checks[0].form == Form.WAIT:
        floor = rule.checks[0].number
        opening = f"Example: {floor} cards are in play, and a triplet is on offer."
        lines = [
            ("stock", "The first stock still has cards."),
            ("count", f"{floor - 3} cards would be left."),
            ("verdict", f"That is fewer than {floor}, so leave it."),
        ]
    elif offer := offer_in(rule.example):
        before, triplet = offer
        left = Counter(before) - Counter(triplet)
        opening = (
            f"Example: {spell_values(before)} are in play, and {spell_values(triplet)} is on offer."
            f" That would leave {_spelled(left)}."
        )
        lines = list(_Walk(rule.checks, partners, onward).through(left))
    else:
        return [f"Example: {rule.example}"]  # someone has written their own into the card's file

    return [opening, *_numbered(lines, rule, onward)]


def steps_taken(rule: SecretRule, partners: Partners, onward: str, left: Composition) -> list[str]:
    """A line for each step that a player takes in this rule, over an offer that would leave these cards."""
    return _numbered(list(_Walk(rule.checks, partners, onward).through(+Counter(dict(enumerate(left))))), rule, onward)


def _numbered(lines: list[Line], rule: SecretRule, onward: str) -> list[str]:
    numbers = {name: number for number, name in enumerate(steps_of(rule.checks, onward), 1)}
    by_step = groupby(lines, key=lambda line: numbers[line[0]])
    return [f"Step {number}: {' '.join(text for _, text in some)}" for number, some in by_step]


@dataclass(frozen=True)
class _Walk:
    checks: Checks
    partners: Partners
    onward: str

    def through(self, left: Cards) -> Iterator[Line]:
        check = self.checks[0]
        if left.total() > check.from_cards:
            yield "size", f"That is more than {check.from_cards} cards, so {self.onward}."
            return
        if check.from_cards != ALWAYS:
            yield "size", f"The count is {left.total()}, which is not more than {check.from_cards}."
        if check.form == Form.MINIMUM:
            yield from self._minimums(left)
            return
        if check.keeps and not left[check.keeps] and check.form == Form.LAYOUT:
            yield "list", f"There is no {name_of(check.keeps)}, so leave it."
            return

        if check.keeps and left[check.keeps]:
            left = left - Counter([check.keeps])
            yield "list", f"Without {one_of(check.keeps)}, the list is {_spelled(left)}."
        else:
            yield "list", f"The list is {_spelled(left)}."
        yield from {Form.RATIO: self._ratios, Form.ORPHAN: self._orphans}.get(check.form, self._fitting)(left)

    def _minimums(self, left: Cards) -> Iterator[Line]:
        for place, check in enumerate(self.checks):
            count = sum(left[value] for value in check.values)
            yield f"look {place}", f"Look for {plurals_of(check.values)} in {_spelled(left)}."
            if count < check.number:
                yield f"verdict {place}", f"There are {'too few' if count else 'none'}, so leave it."
                return
        yield f"verdict {len(self.checks) - 1}", f"There are enough, so {self.onward}."

    def _ratios(self, listed: Cards) -> Iterator[Line]:
        for place, check in enumerate(self.checks):
            first, second = (sum(listed[value] for value in values) for values in (check.values, check.others))
            if first > check.number * second:
                yield f"count {place}", f"The counts are {first} and {second}, so leave it."
                return
            yield f"count {place}", f"The counts are {first} and {second}, which will do."
        yield "verdict", f"Every count will do, so {self.onward}."

    def _orphans(self, listed: Cards) -> Iterator[Line]:
        for value in (check.values[0] for check in self.checks if listed[check.values[0]]):
            uncovered = listed - Counter([value])
            yield "cover", f"Cover {one_of(value)}."
            if not (pairs := [pair for pair in self.partners[value] if Counter(pair) <= uncovered]):
                yield "look", f"Look for a pair of its row among {_spelled(uncovered)}."
                yield "verdict", "There is none, so leave it."
                return
            yield "look", f"{spell_values(pairs[0])} is there."
        yield "cover", f"No card lacks partners, so {self.onward}."

    def _fitting(self, listed: Cards) -> Iterator[Line]:
        has_choice = len(self.checks) > 1
        for check in self.checks:
            if not any(listed[value] for value in check.values):
                continue
            if has_choice:
                yield "choose", f"Choose the {plurals_of(check.values)}."
            lines: list[Line] = []
            fits = self._fit(check, listed, (), lines)
            yield from lines
            if not fits:
                yield "verdict", "No triplet is left to erase, so leave it."
                return
        yield "choose" if has_choice else "pick", f"They all fit, so {self.onward}."

    def _fit(self, check: Check, uncrossed: Cards, last: tuple[int, ...], lines: list[Line]) -> bool:
        """Can this check's cards all go into triplets, after the one noted `last`? Adds what happens to `lines`."""
        value = next((value for value in self.partners if value in check.values and uncrossed[value]), None)
        if value is None:
            return True
        row, others = self.partners[value], uncrossed - Counter([value])
        start = row.index(last[1:]) if last and last[0] == value else 0
        pairs = [pair for pair in row[start:] if Counter(pair) <= others]
        lines.append(("pick", f"Pick {one_of(value)}."))
        if pairs:
            lines.append(("look", f"Find {spell_values(pairs[0])}."))
        else:
            further = f" from {spell_values(row[start])} on" if start else ""
            lines.append(("look", f"It has no pair{further} among {_spelled(others)}."))
        for pair in pairs:
            triplet = (value, *pair)
            lines.append(("found", f"Note {spell_values(triplet)}."))
            if self._fit(check, others - Counter(pair), triplet, lines):
                return True
            later = "no later pair" if pair == pairs[-1] else "a later pair"
            lines.append(("stuck", f"Erase {spell_values(triplet)}; the {name_of(value)} has {later}."))
        return False


def _spelled(cards: Cards) -> str:
    return spell_values(sorted(cards.elements())) or "no cards"
