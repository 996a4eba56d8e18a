"""What is wrong with dead cards, in the simplest words that are true."""

from collections import Counter
from functools import cache
from itertools import combinations

from osama.engine.kernels import Ints
from osama.engine.view import View, position_of
from osama.game.cards import VALUES, composition, values_of
from osama.game.position import PositionLike
from osama.game.rules import Move, Rules
from osama.secret_rules.forms import Check, Checker, Form, table_of
from osama.secret_rules.wording import breach


def why_fatal(position: PositionLike | View, move: Move | str) -> str | None:
    """The simplest reason why a move is fatal, as in "that leaves a 5 with no partners". None if it is not fatal."""
    position = position_of(position)
    position.rules.check_values(values_of(position.cards))
    after = position.remove(move)
    if after.is_safe or not position.is_safe:
        return None
    rules, values = position.rules, values_of(after.cards)
    checker, reasons = _reasons(rules, None if rules.jokers else rules.last_value(values))
    return f"that leaves {reasons[checker.first_failed(composition(values))]}"


def count_reasons(dead: Ints, rules: Rules) -> Counter[str]:
    """How often each thing is wrong with some dead compositions, one a row."""
    checker, reasons = _reasons(rules, rules.osama)
    return Counter(reasons[failed] for failed in checker.make(dead)[0].tolist())


@cache
def _reasons(rules: Rules, last: int | None) -> tuple[Checker, list[str]]:
    """Some checks, simplest first, and the words for failing each.

    One more reason ends the list, where the index PASSES (-1) finds it. It is true of any dead cards.
    """
    checks = [
        *([Check(Form.MINIMUM, (last,))] if last else []),
        *(Check(Form.ORPHAN, (value,)) for value in VALUES if value != last),
        *(Check(form, (value,), keeps=last) for form in (Form.ORPHAN, Form.SHARING) for value in VALUES),
        *(Check(Form.PAIR, pair, keeps=last) for pair in combinations(VALUES, 2)),
    ]
    layout = Check(Form.LAYOUT, tuple(VALUES), keeps=last)
    return Checker(checks, table_of(rules.triplets)), [*map(breach, [*checks, layout])]
