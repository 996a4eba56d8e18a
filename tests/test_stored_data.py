"""What a released version stored still opens, and what it began can be finished."""

import csv
import io
import json
import tarfile
from pathlib import Path

import pytest
from fastapi.testclient import TestClient

import osama
from support import CLEAN, DATA, wait_for

STRATEGIES = ["mine.py:choose:place=-1", "safe", "secret-rules:file=card.json"]


@pytest.fixture(autouse=True)
def version_1(tmp_path, monkeypatch):
    with tarfile.open(DATA / "version-1" / "files.tar.xz") as files:
        files.extractall(tmp_path, filter="data")
    monkeypatch.chdir(tmp_path)


@pytest.mark.parametrize("name", ["results.jsonl", "results.csv"])
def test_results_verify_and_are_read_as_deals(name):
    assert [each.outcome for each in osama.verify_file(name)] == ["win", "no win", "win", "win", "unread", "win"]
    assert [(str(deal), deal.name) for deal in osama.read_deals(name)][:3] == [
        (deck, f"game {number}") for number, deck in enumerate(CLEAN, 1)
    ]


def test_a_rule_card_loads_whole():
    assert json.loads(json.dumps(osama.RuleCard.load("card.json").as_json())) == json.loads(
        Path("card.json").read_text()
    )


def test_a_rule_card_plays_as_it_did():
    path = DATA / "version-1" / "nines.json"
    card = osama.RuleCard.load(path)
    assert {"RATIO", "PAIR"} <= {rule.checks[0].form.name for rule in card.rules}
    players = [f"secret-rules:rules={count},file={path}" for count in (3, 4)]
    result = osama.compare(players, 1000, rules=card.variant)
    assert [each.wins for each in result.standings] == [card.rules[2].wins, card.rules[3].wins]


@pytest.mark.parametrize("keep_note", [True, False])
def test_an_interrupted_solve_is_finished(keep_note):
    if not keep_note:
        Path("solve.jsonl.resume").unlink()
    deals = osama.read_deals("bad_typo.txt", "clean.txt", "named.csv", texts=["ms:1-300"])
    summary = osama.solve_all(deals, "solve.jsonl", resume=True)
    assert Path("solve.jsonl").read_bytes() == Path("solve-whole.jsonl").read_bytes()
    assert summary == osama.solve_all(deals)


def test_an_interrupted_comparison_is_finished():
    osama.compare(STRATEGIES, 750, 3, output="compare.csv", resume=True)
    assert Path("compare.csv").read_bytes() == Path("compare-whole.csv").read_bytes()
    with pytest.raises(osama.OutputError, match="seed"):
        osama.compare(STRATEGIES, 750, 4, output="compare.json", resume=True)
    osama.compare(STRATEGIES, 750, 3, output="compare.json", resume=True)
    ours, theirs = (json.loads(Path(name).read_text()) for name in ("compare.json", "compare-whole.json"))
    for key in ("games", "ranking"):
        assert ours[key] == theirs[key]
    for key in ("wins", "won_in_passes", "converted", "lost"):
        assert [each[key] for each in ours["strategies"]] == [each[key] for each in theirs["strategies"]]


def test_stored_jobs_open_and_the_unfinished_ones_finish():
    with TestClient(osama.create_app(Path("data")), "http://localhost/v1") as api:
        wait_for(lambda: sorted(job["state"] for job in api.get("/jobs").json()) == ["cancelled"] + ["done"] * 4)
        jobs = {job["name"]: job for job in api.get("/jobs").json()}
        results = {name: api.get(f"/jobs/{job['id']}/results").text for name, job in jobs.items()}
        assert api.get(f"/jobs/{jobs['greedy']['id']}/plots/0").content.startswith(b"\x89PNG")
    assert [json.loads(results[name])["games"] for name in ("greedy", "safe, greedy")] == [300, 500]
    assert len(results["done"].splitlines()) == 3
    assert [int(row["index"]) for row in csv.DictReader(io.StringIO(results["running"]))] == list(range(1, 9002))
    assert "running line 1" in jobs["running"]["summary"]["sentences"][-1]
