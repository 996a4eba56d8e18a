import csv
import io
import json

import pytest

import osama
from osama import Rules
from support import CLEAN, DATA, read, values


def written(deals, format, **options):
    stream = io.BytesIO()
    osama.solve_all(deals, stream, format=format, **options)
    return stream.getvalue().decode()


@pytest.mark.parametrize("rules", [Rules(), Rules(jokers=True), Rules.parse("9,19,29")], ids=str)
def test_the_bulk_writer_agrees_with_json_and_csv(rules):
    deals = osama.RandomDeals(1200, 5, rules)
    records = list(osama.solve_records(deals))
    assert {record["winnable"] for record in records} == {True, False}
    assert written(deals, "jsonl") == "".join(json.dumps(record) + "\n" for record in records)
    for row, record in zip(csv.DictReader(io.StringIO(written(deals, "csv"))), records, strict=True):
        spelled = {key: json.dumps(value).strip('"') for key, value in record.items()}
        assert row == spelled | {"name": "", "error": ""}


@pytest.mark.parametrize("odd", ["plain", "=1+1", " -x", 'a,"b"', "José", "two\nlines", "\0\ud800", "NAME", ""])
def test_the_bulk_writer_takes_names_and_bad_deals(odd):
    named = zip(["Ann", odd, None, odd], [*CLEAN, "3C"], strict=True)
    deals = osama.read_deals(texts=[json.dumps([{"name": name, "deal": deck} for name, deck in named])])
    assert written(deals, "jsonl") == "".join(json.dumps(record) + "\n" for record in osama.solve_records(deals))
    bulk, plain = (list(csv.DictReader(io.StringIO(written(deals, "csv", passes=passes)))) for passes in (None, 1))
    assert bulk == [{key: row[key] for key in bulk[0]} for row in plain]


def test_the_bulk_writer_spells_cards_without_suits():
    deals = osama.read_deals(DATA / "decks" / "ranks_only.txt")
    assert [json.loads(line) for line in written(deals, "jsonl").splitlines()] == list(osama.solve_records(deals))


@pytest.mark.parametrize("format", ["jsonl", "csv"])
@pytest.mark.parametrize("passes", [None, 3])
def test_output_is_valid_input_and_verifies(format, passes):
    names = ["=1+1", "plain", 'a,"b"', "bad"]
    source = json.dumps(
        [{"name": name, "deal": deck} for name, deck in zip(names, [*CLEAN, CLEAN[0][3:]], strict=True)]
    )
    text = written(osama.read_deals(texts=[source]), format, passes=passes)
    deals = read(text)
    assert [deal.name for deal in deals] == names
    assert [str(deal) for deal in deals[:3]] == CLEAN
    assert isinstance(deals[3], osama.BadDeal)
    outcomes = [verdict.outcome for verdict in osama.verify_file(io.BytesIO(text.encode()))]
    assert outcomes == ["win", "no win", "win", "unread"]


@pytest.mark.parametrize("format", ["jsonl", "csv", "table", "steps"])
def test_names_stay_text(format):
    names = ["=HYPERLINK(1)", "@SUM(1)", "\x1b[31m[bold]red", "\ud800"]
    deals = osama.read_deals(texts=[json.dumps([{"name": name, "deal": CLEAN[0]} for name in names])])
    text = written(deals, format)
    assert "\x1b" not in text
    assert "[31m[bold]red" in text
    if format == "csv":
        assert [row["name"][:2] for row in csv.DictReader(io.StringIO(text))][:2] == ["'=", "'@"]


def test_whole_games_keep_the_first_pass_fields():
    deals = osama.read_deals(texts=CLEAN)
    games = list(osama.solve_records(deals, passes=3))
    assert all(first.items() <= game.items() for first, game in zip(osama.solve_records(deals), games, strict=True))
    assert [(game["won"], game["passes"]) for game in games] == [(True, 1), (True, 2), (True, 1)]


GOOD = {"deal": CLEAN[0], "winnable": True, "cards_left": 1, "line": "5:LRR 7:RRR 13:LLR"}


@pytest.mark.parametrize(
    ("change", "problem"),
    [
        ({"line": "5:LRR 7:LLL"}, r"step 2 \(7:LLL\)"),
        ({"line": "5:LRR 7-RRR"}, "step 2, '7-RRR'"),
        ({}, "winnable is true, but the replay gives false"),
        ({"winnable": False}, "cards_left is 1, but the replay gives 43"),
        ({"winnable": 1}, "winnable cannot be '1'"),
        ({"deal": CLEAN[0][3:]}, "3C is missing"),
        ({"deal": None}, "deal cannot be"),
    ],
)
def test_verify_names_the_first_thing_wrong(change, problem):
    with pytest.raises(osama.OsamaError, match=problem):
        osama.verify(GOOD | change)


def test_verify_names_a_fatal_step():
    deck = [10] * 15 + [5, 10, 5] + [value for value in values(Rules().deck) if value not in (5, 10)] + [5, 5]
    line = "4:RRR 6:RRR 9:RRR 12:RRR 15:RRR 18:RRR"
    with pytest.raises(osama.IllegalError, match=r"step 6 \(18:RRR\) is fatal"):
        osama.verify({"deal": " ".join(map(str, deck)), "winnable": False, "cards_left": 34, "line": line})


def test_verify_checks_reshuffles():
    (record,) = osama.solve_records(osama.read_deals(texts=[CLEAN[1]]), passes=2)
    record["reshuffles"][0] = "KS " + record["reshuffles"][0]
    with pytest.raises(osama.IllegalError, match="pass 2: its stock is not"):
        osama.verify(record)


@pytest.mark.parametrize("spelling", [int, float, str, "{}.0".format])
def test_verify_takes_numbers_as_spreadsheets_save_them(spelling):
    (record,) = osama.solve_records([CLEAN[1]])
    assert osama.verify(record | {"winnable": "FALSE", "cards_left": spelling(record["cards_left"])}) is False


def cut_short(line, steps):
    return " ".join(line.split()[:-steps])


@pytest.mark.parametrize("steps", [1, 5, 17])
def test_verify_refuses_a_false_loss_and_gives_the_win(steps):
    (record,) = osama.solve_records(["ms:617"])
    false = record | {"winnable": False, "cards_left": 1 + 3 * steps, "line": cut_short(record["line"], steps)}
    with pytest.raises(osama.IllegalError, match=f"another line wins: {record['line']}"):
        osama.verify(false)


def test_verify_refuses_a_loss_that_leaves_more_cards_than_it_must():
    (record,) = osama.solve_records([CLEAN[1]])
    with pytest.raises(osama.IllegalError, match=f"another line leaves {record['cards_left']} safe cards"):
        osama.verify(record | {"cards_left": record["cards_left"] + 3, "line": cut_short(record["line"], 1)})


def test_verify_refuses_a_whole_game_that_passes_over_a_win():
    (record,) = osama.solve_records([CLEAN[1]], passes=2)
    false = record | {"won": False, "game_cards_left": 4, "game_line": cut_short(record["game_line"], 1)}
    with pytest.raises(osama.IllegalError, match="pass 2: another line wins"):
        osama.verify(false)


def test_verify_refuses_a_grade_that_is_too_high():
    deals = osama.RandomDeals(30)
    refused = 0
    for graded, plain in zip(osama.solve_records(deals, grade=True), osama.solve_records(deals), strict=True):
        steps = osama.narrate(osama.Position.start(plain["deal"]), osama.Line.parse(plain["line"]), mark_detours=True)
        detours = sum("Detour" in step for step in steps)
        if plain["winnable"] and detours > graded["detours"]:
            refused += 1
            with pytest.raises(osama.IllegalError, match="fewer detours"):
                osama.verify(plain | {"detours": detours})
    assert refused > 5


@pytest.mark.parametrize("format", ["jsonl", "csv"])
def test_steps_show_a_solution_without_the_rules(format):
    deals = [*CLEAN, *map(str, osama.RandomDeals(10))]
    records = list(osama.solve_records(deals, steps=True, grade=True, passes=3))
    for record in records:
        steps = record["steps"]
        assert " ".join(f"{step['dealt']}:{step['move']}" for step in steps) == record["line"]
        left = set(record["deal"].split()).difference(*(step["cards"].split() for step in steps))
        assert len(left) == record["cards_left"]
        assert sum(len(step.get("passed_over", "").split()) for step in steps) == (record["detours"] or 0)
        assert any(step.get("detour") for step in steps) == bool(record["detours"])
        assert sum(map(len, record["game_steps"])) == 17
    text = written(deals, format, steps=True, grade=True, passes=3)
    assert [str(deal) for deal in read(text)] == deals
    assert [each.problem for each in osama.verify_file(io.BytesIO(text.encode()))] == [None] * len(deals)
    with pytest.raises(osama.IllegalError, match="steps are not"):
        osama.verify(records[0] | {"steps": records[2]["steps"]})


def test_one_deal_is_graded_as_in_a_batch():
    for deal, record in zip(CLEAN, osama.solve_records(CLEAN, grade=True), strict=True):
        solution = osama.solve(deal, grade=True)
        assert (solution.detours, str(solution.line)) == (record["detours"], record["line"])


def test_a_budget_holds_on_any_number_of_workers():
    with pytest.raises(osama.LimitError, match="longer search"):
        list(osama.DealsToOrder(1000, winnable=False, jobs=2, budget=osama.Budget(100_000)))
    assert osama.solve("ms:617", budget=osama.Budget(100_000)).winnable
