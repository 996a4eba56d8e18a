"""What the bulk writer and the quick replay give is what plain Python would."""

import csv
import io
import json

import pytest
from hypothesis import given, settings, strategies as st

import osama
from support import VARIANTS


def written(work, deals, format, **options):
    stream = io.BytesIO()
    work(deals, stream, format=format, **options)
    return stream.getvalue().decode()


@pytest.mark.parametrize("rules", [VARIANTS[0], VARIANTS[1], VARIANTS[11]], ids=str)
def test_steps_and_tables_are_those_of_the_plain_rules(rules):
    deals = osama.RandomDeals(150, 4, rules)
    records = [json.loads(line) for line in written(osama.solve_all, deals, "jsonl", steps=True).splitlines()]
    rows = csv.DictReader(written(osama.solve_all, deals, "csv", steps=True).splitlines())
    table = written(osama.solve_all, deals, "table").splitlines()[1:]
    for index, (deal, record, row, shown) in enumerate(zip(deals, records, rows, table, strict=True), 1):
        solution = osama.solve(deal)
        steps = [
            {"dealt": before.dealt, "move": move.name, "cards": osama.spell(move.split(before.lineup)[0])}
            for before, move, _ in osama.Position.start(deal).walk(solution.line)
        ]
        assert record["steps"] == json.loads(row["steps"]) == steps
        assert (
            shown == f"{index:<18} {'yes' if solution.winnable else 'no':<8}  {solution.cards_left:>4}  {solution.line}"
        )


@pytest.mark.parametrize("rules", [VARIANTS[0], VARIANTS[1], VARIANTS[11]], ids=str)
def test_the_moves_that_a_graded_line_passes_over_are_those_of_the_plain_rules(rules):
    deals, options = osama.RandomDeals(60, 4, rules), {"steps": True, "grade": True}
    rows = csv.DictReader(written(osama.solve_all, deals, "csv", **options).splitlines())
    for deal, record, row in zip(deals, osama.solve_records(deals, **options), rows, strict=True):
        assert record["steps"] == json.loads(row["steps"])
        now = osama.Position.start(deal)
        for step, (before, move, after) in zip(record["steps"], now.walk(record["line"]), strict=True):
            passed = []
            for position in map(now.deal, range(before.dealt - now.dealt + 1)):
                obvious = next((each for each in position.moves if position.remove(each).is_safe), None)
                if obvious is not None and (position, obvious) != (before, move):
                    passed.append(f"{position.dealt}:{obvious.name}")
            expected = (bool(passed), " ".join(passed)) if record["winnable"] else (None, None)
            assert (step.get("detour"), step.get("passed_over")) == expected
            now = after


def test_clocks_records_are_those_of_the_plain_game():
    deals = osama.RandomDeals(2000, 4)
    plain = [json.dumps({"index": index, **osama.clock_record(deal)}) for index, deal in enumerate(deals, 1)]
    assert written(osama.play_clocks, deals, "jsonl").splitlines() == plain


def is_win(record):
    try:
        return osama.verify(record)
    except osama.OsamaError:
        return False


@settings(max_examples=300)
@given(st.sampled_from(VARIANTS[:3]), st.integers(1, 20), st.sampled_from(["deal", "line"]), st.data())
def test_a_file_is_verified_as_each_record_would_be(rules, seed, field, data):
    (record,) = osama.solve_records(osama.RandomDeals(1, seed, rules))
    text = record[field]
    start = data.draw(st.integers(0, len(text)))
    patch = data.draw(st.text("LR: 0123459TKSHé", max_size=2))
    record[field] = text[:start] + patch + text[start + data.draw(st.sampled_from([len(patch), 0, 7, 999])) :]
    (verdict,) = osama.verify_file(io.BytesIO(json.dumps(record).encode()))
    assert (verdict.outcome == "win") == is_win(record)
