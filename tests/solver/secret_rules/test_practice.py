import pytest

import osama
from osama.secret_rules.practice import questions
from support import VARIANTS


@pytest.mark.parametrize("variant", VARIANTS, ids=str)
def test_each_rule_decides_a_real_offer_and_the_last_step_is_right(variant):
    card = osama.RuleCard.shipped(variant)
    asked = questions(card, seed=3)
    assert sorted(each.workings[-1].rule for each in asked if each.is_fatal) == [*range(1, len(card.rules) + 1)]
    assert len(asked) == 2 * len(card.rules)
    for each in asked:
        left = [value for value, count in enumerate(each.in_play) for _ in range(count)]
        triplet = [card.value for card in osama.parse_cards(" ".join(each.lineup[place] for place in each.places))]
        for value in triplet:
            left.remove(value)
        assert (sum(triplet) in variant.targets, each.is_fatal) == (True, not variant.is_safe(left))
        *earlier, last = (working.steps[-1] for working in each.workings)
        assert last.endswith("leave it." if each.is_fatal else "take it.")
        assert all("go on to rule" in step for step in earlier)
