"""All that a player reads on a card. The Rules screen, the printed page and `discover` only lay this out."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from math import sqrt
from string import ascii_uppercase

from osama.batch.stats import Rate
from osama.game.cards import TEN, VALUES
from osama.game.rules import Rules
from osama.game.words import counted
from osama.secret_rules.card import RuleCard
from osama.secret_rules.examples import worked_example
from osama.secret_rules.forms import ALWAYS, Checks, table_of
from osama.secret_rules.rule import SecretRule
from osama.secret_rules.steps import size_step, steps_of
from osama.secret_rules.wording import rule_reason

_SHEET = 715_000  # the letters of Times that fit on both A4 and Letter paper, times their points squared
_LETTERS_A_LINE, _LARGEST_POINTS = 70, 11
_NEARLY_ALL = 0.985  # from which the games lost say more than those won


@dataclass(frozen=True)
class GuideRule:
    """One rule. Its steps are to be numbered from 1. Its example is an offer, and then a line for each step taken."""

    heading: str
    why: str
    steps: list[str]
    example: list[str]
    worth: str


@dataclass(frozen=True)
class Section:
    """Some paragraphs under a heading, and any rules that follow them."""

    heading: str
    paragraphs: list[str]
    rules: list[GuideRule] = field(default_factory=list)


@dataclass(frozen=True)
class Guide:
    """A card's parts, in the order in which they are read."""

    opening: list[Section]
    table: Section
    partners: list[tuple[str, list[str]]]  # the table's rows, from the top
    ladders: list[Section]  # the rules, and then those for a player who never counts, if the card has them
    figures: Section
    title: str  # it names the variant
    points: float  # the size of type at which the card fills one sheet


def guide_to(card: RuleCard) -> Guide:
    """The card in full. Its steps come from its checks, so a card that an earlier release saved gets them too."""
    counting = _Ladder(card, [str(number) for number in range(1, len(card.rules) + 1)])
    ladders = [Section("The rules", [], [counting.rule(place) for place in range(len(card.rules))])]
    if card.never_counting:
        ladders.append(_never_counting(card.never_counting, counting))
    opening = [_the_game(card.variant), _using_the_card(card.variant)]
    low, middle, high = card.variant.targets
    title = f"The secret rules for totals {low}, {middle} or {high}{', with jokers' if card.variant.jokers else ''}"
    figures = _figures(card)
    points = _points_to_fill_a_sheet([*opening, _TABLE, *ladders, figures])
    return Guide(opening, _TABLE, list(card.partners.items()), ladders, figures, title, points)


def _points_to_fill_a_sheet(sections: Sequence[Section]) -> float:
    """Text takes room as the square of its size. A paragraph's last line is half empty, on average."""
    texts = [text for section in sections for text in (section.heading, *section.paragraphs)]
    for rule in (rule for section in sections for rule in section.rules):
        texts += [rule.heading, *rule.steps, " ".join(rule.example), rule.worth]
    letters = sum(len(text) + _LETTERS_A_LINE / 2 for text in texts) + len(VALUES) * _LETTERS_A_LINE
    return round(min(_LARGEST_POINTS, sqrt(_SHEET / letters)), 1)


def _the_game(variant: Rules) -> Section:
    low, middle, high = variant.targets
    deck = "52 cards and two jokers" if variant.jokers else "52 cards"
    tens = "Court cards (J, Q, K) and jokers" if variant.jokers else "Court cards (J, Q, K)"
    goal = "no card is left" if variant.jokers else "just one card, called Osama, is left"
    cards = f"Play with {deck}. An ace (A) is 1. {tens} are tens, and T stands for any ten. Suits do not matter."
    play = (
        "Shuffle the cards into a face-down pile, the stock. Deal four face up in a line, the lineup, and then deal"
        f" one at a time onto its right end. Three cards that total {low}, {middle} or {high} are a triplet, which you"
        " may discard if they come from the ends of the lineup. When the stock is empty and you take no more, that"
        f" pass is over: shuffle the lineup into a new stock and begin another. You win when {goal}."
    )
    return Section("How to play", [cards, play])


def _using_the_card(variant: Rules) -> Section:
    offers = (
        "After a pass's first four cards, and after each later card or discard, look for a triplet in this order:"
        " the three at the right end; one from the left and two from the right; two from the left and one from the"
        " right; the three at the left end. Each triplet that you find is an offer. Start at the first rule, and follow"
        ' the steps until one says "take it" (discard the triplet) or "leave it" (try the next offer; if there is none,'
        " deal a card or end the pass)."
    )
    tally = (
        "The cards in play are the lineup and the stock together. To know them, keep a tally: start with four each of"
        f" A to 9 and {variant.composition[TEN]} tens, and strike off every card that you discard. The stock holds"
        " whatever is in your tally and not in the lineup. The cards that would be left are all the cards in play,"
        " less the three on offer. Each rule starts again from all of those."
    )
    return Section("How to use this card", [offers, tally])


_TABLE = Section(
    "Table of partners",
    [
        "A card makes a triplet with any one pair in its row. A pair is among some cards only if both of its cards"
        " are, so a pair such as 4 4 needs two 4s."
    ],
)


def onward_from(place: int, names: Sequence[str]) -> str:
    """What to do with an offer that passes one of the rules with these names."""
    return "take it" if place == len(names) - 1 else f"go on to rule {names[place + 1]}"


@dataclass(frozen=True)
class _Ladder:
    """A card's rules, with the numbers or letters that they go by."""

    card: RuleCard
    names: Sequence[str]

    def onward(self, place: int) -> str:
        return onward_from(place, self.names)

    def rule(self, place: int, above: "_Ladder | None" = None) -> GuideRule:
        """If a rule `above` has the same method, this one refers to it, which keeps the card to one page."""
        rule, onward = self.card.rules[place], self.onward(place)
        twin = above.place_of(rule.checks) if above else None
        if above and twin is not None:
            steps = [*size_step(rule.checks[0], onward).values(), above.reference(twin, onward)]
            example = [f"Example: see rule {above.names[twin]}."]
        else:
            steps = list(steps_of(rule.checks, onward).values())
            example = worked_example(rule, table_of(self.card.variant.triplets, self.card.order), onward)
        why = rule_reason(rule.checks[0], self.card.variant)
        return GuideRule(f"Rule {self.names[place]}. {rule.text}", why, steps, example, _worth(rule))

    def place_of(self, checks: Checks) -> int | None:
        """Which rule makes these checks, from whatever number of cards."""
        methods = [_method_of(rule.checks) for rule in self.card.rules]
        return methods.index(_method_of(checks)) if _method_of(checks) in methods else None

    def reference(self, place: int, onward: str) -> str:
        """A step that sends the player through this rule's method, and then `onward`."""
        first = 1 if self.card.rules[place].from_cards is None else 2
        follow = f"Follow rule {self.names[place]} from its step {first}"
        if onward == self.onward(place):
            return f"{follow}, and take it or leave it as that says."
        return f'{follow}. If that ends in "{self.onward(place)}", {onward} instead. Otherwise leave it.'


def _method_of(checks: Checks) -> Checks:
    return tuple(check._replace(from_cards=ALWAYS) for check in checks)


def _never_counting(card: RuleCard, counting: _Ladder) -> Section:
    ladder = _Ladder(card, [ascii_uppercase[place % 26] * (1 + place // 26) for place in range(len(card.rules))])
    advice = (
        "If you keep no tally, start from rule A instead. Games then take more passes. Once the first stock is empty,"
        " the lineup shows every card in play: write them down, and strike off what you discard from then on."
    )
    rules = [ladder.rule(place, counting) for place in range(len(card.rules))]
    return Section("If you never count cards", [advice], rules)


def _worth(rule: SecretRule) -> str:
    return f"With the rules up to this one, you {_fare(rule.wins)}."


def _figures(card: RuleCard) -> Section:
    figures = (
        f"If you take every first offer, you {_fare(card.plain_wins)}. If you take the first that leaves cards which"
        f" can still be played out, you {_fare(card.exact_wins)}. No numbered rule ever tells you to leave such an"
        f" offer. These figures are from {counted(card.plain_wins.trials, 'game')}."
    )
    is_exact = not card.rules or card.rules[-1].wins.hits == card.rules[-1].wins.trials
    return Section("The figures", [figures] if is_exact else ["The numbered rules miss a few fatal offers.", figures])


def _fare(wins: Rate) -> str:
    """`win about 93 games in 100`, or `lose about 3 games in 10,000`."""
    if wins.hits == wins.trials:
        return "lose none of the games that we tried"
    if wins.value < _NEARLY_ALL:
        return f"win about {counted(round(100 * wins.value), 'game')} in 100"
    among = next(games for games in (1000, 10_000, 100_000, wins.trials) if games * (1 - wins.value) >= 0.95)
    return f"lose about {counted(round(among * (1 - wins.value)), 'game')} in {among:,}"
