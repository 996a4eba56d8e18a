import csv
import io
import json
from functools import cache

import pytest
from hypothesis import given, settings, strategies as st

import osama
from osama import DealsToOrder, Rules
from support import BY_VARIANT, CLEAN, DATA, REFERENCE, VARIANTS, read


@pytest.mark.parametrize("rules", VARIANTS, ids=str)
def test_the_known_detours_of_every_variant_with_lines_that_need_no_more(rules):
    rows = [row for row in BY_VARIANT if Rules.parse(row["targets"], row["jokers"] == "true") == rules]
    records = list(osama.solve_records(osama.read_deals(texts=[row["deal"] for row in rows], rules=rules), grade=True))
    assert [record["detours"] for record in records] == [
        int(row["detours"]) if row["detours"] else None for row in rows
    ]
    assert [osama.verify(record) for record in records] == [record["winnable"] for record in records]
    with pytest.raises(osama.IllegalError, match="detours"):
        osama.verify(next(record | {"detours": 0} for record in records if record["detours"]))


def test_no_detours_means_that_safe_wins_the_first_pass():
    summary = osama.solve_all(osama.RandomDeals(3000), grade=True)
    assert summary.detours[0] == osama.compare(["safe"], 3000)["safe"].first_pass_wins.hits
    assert sum(summary.detours.values()) == summary.winnable.hits


@pytest.mark.slow
def test_the_hard_deals_and_the_odd_wins_are_graded():
    rows = [row for row in REFERENCE if row["kind"] not in ("random", "unwinnable")]
    records = osama.solve_records([row["deal"] for row in rows], grade=True)
    assert [osama.verify(record) for record in records] == [row["winnable"] == "true" for row in rows]


def test_show_marks_each_detour(command):
    (deal,) = DealsToOrder(1, detours=3)
    said = command("solve", "--deal", deal.name, "--grade", "--show").stdout
    assert (said.count("Detour: do not take"), "with 3 detours" in said) == (3, True)


@cache
def graded():
    return list(osama.solve_records(osama.read_deals(texts=["seed:7:1-1500"]), grade=True))


@pytest.mark.parametrize(
    ("options", "grades"),
    [("--unwinnable", [None]), ("--winnable", range(99)), ("--detours 4", [4]), ("--detours 2-4", [2, 3, 4])],
)
@pytest.mark.lengthy
def test_deals_to_order_are_the_first_that_fit_on_any_workers(command, options, grades):
    expected = [(record["name"], record["deal"]) for record in graded() if record["detours"] in grades][:12]
    for jobs in (1, 3):
        records = command.records("deal", "--seed", 7, "--count", 12, "-j", jobs, *options.split())
        assert [(record["name"], record["deal"]) for record in records] == expected


def test_a_request_that_is_too_rare_or_makes_no_sense_ends_with_a_message(monkeypatch):
    monkeypatch.setattr("osama.solving.ordering.MOST_IN_VAIN", 1000)
    with pytest.raises(osama.LimitError, match="too rare"):
        list(DealsToOrder(1, detours=40))
    for options in ({"winnable": False, "detours": 2}, {"detours": range(4, 2)}):
        with pytest.raises(osama.MalformedError, match="detours"):
            DealsToOrder(1, **options)


@given(st.integers(0, 2**63 - 1), st.integers(1, 10**15), st.sampled_from([VARIANTS[0], VARIANTS[10]]))
@settings(max_examples=20)
@pytest.mark.lengthy
def test_a_seeds_deal_can_be_named_wherever_a_number_can(seed, number, rules):
    name = f"seed:{seed}:{number}"
    expected = [osama.RandomDeals(1, seed, rules, number).deal(1).cards]
    for text in (name, f"{name}-{number}  # one", f"note,deal\nx,{name}", json.dumps([{"deal": name}])):
        assert [deal.cards for deal in read(text, rules=rules)] == expected
    assert read(name, rules=rules)[0].name == name
    assert read(f"seed:{seed}: {CLEAN[0]}")[0].name == f"seed:{seed}"  # without a number, it is only a label


@pytest.mark.parametrize("format", ["jsonl", "csv", "table"])
@pytest.mark.parametrize(("only", "indexes"), [("winnable", "1346"), ("unwinnable", "2"), ("errors", "5")])
def test_only_some_records_are_written_and_each_names_its_file(tmp_path, format, only, indexes):
    (odd := tmp_path / "DEAL,111111.txt").write_text("\n".join(CLEAN))
    deals, out = osama.read_deals(odd, DATA / "decks" / "bad_typo.txt"), io.BytesIO()
    options = {"grade": True, "passes": 3}
    assert osama.solve_all(deals, out, format=format, only=only, **options) == osama.solve_all(deals, **options)
    lines, records = out.getvalue().decode().splitlines(), list(osama.solve_records(deals, **options))
    assert [record["file"] == str(odd) for record in records] == [True] * 3 + [False] * 3
    wanted = [records[int(index) - 1] for index in indexes]
    if format == "jsonl":
        assert list(map(json.loads, lines)) == wanted
    elif format == "csv":
        assert [(int(row["index"]), row["file"]) for row in csv.DictReader(lines)] == [
            (record["index"], record["file"]) for record in wanted
        ]
    else:
        assert "".join(line[0] for line in lines[1:]) == indexes


def test_a_proof_confirms_a_loss_and_exposes_a_false_one(command, tmp_path):
    won, lost = osama.solve_records(CLEAN[:2])

    def cut_short(record):
        line = " ".join(record["line"].split()[:-1])
        return record | {"line": line, "winnable": False, "cards_left": record["cards_left"] + 3}

    (tmp_path / "out.jsonl").write_text("\n".join(map(json.dumps, [won, lost, cut_short(lost)])))
    found = json.loads(command("verify", "out.jsonl", "--format", "json", status=1).stdout)
    assert (found["no_wins"], found["losses_proved"], found["wrong"]) == (1, 0, 1)
    found = json.loads(command("verify", "out.jsonl", "--prove", "--format", "json", status=1).stdout)
    assert (found["wins"], found["losses_proved"], found["wrong"]) == (1, 1, 1)
    assert found["problems"] == [
        {"place": "out.jsonl line 3", "problem": "another line leaves fewer than 10 safe cards"}
    ]
