"""What a released version stored still opens, and what it began can be finished."""

import csv
import gzip
import io
import json
import tarfile
from pathlib import Path

import pytest
from fastapi.testclient import TestClient

import osama
from support import CLEAN, DATA, wait_for

STRATEGIES = ["mine.py:choose:place=-1", "safe", "secret-rules:file=card.json"]

only_version_1 = pytest.mark.parametrize("version", [1], indirect=True)
only_version_2 = pytest.mark.parametrize("version", [2], indirect=True)


@pytest.fixture(autouse=True, params=[1, 2])
def version(request, tmp_path, monkeypatch):
    """Work in a copy of the files that a release wrote."""
    with tarfile.open(DATA / f"version-{request.param}" / "files.tar.xz") as files:
        files.extractall(tmp_path, filter="data")
    monkeypatch.chdir(tmp_path)
    return request.param


def content(name):
    data = Path(name).read_bytes()
    return gzip.decompress(data) if name.endswith(".gz") else data


def counts_in(name):
    """What a comparison's summary counted. Its intervals and verdicts may improve from release to release."""
    summary = json.loads(content(name))
    keys = "wins", "won_in_passes", "converted", "lost"
    return summary["games"], summary["ranking"], [[each[key] for key in keys] for each in summary["strategies"]]


@pytest.mark.parametrize("name", ["results.jsonl", "results.csv"])
def test_results_verify_and_are_read_as_deals(name):
    assert [each.outcome for each in osama.verify_file(name)] == ["win", "no win", "win", "win", "unread", "win"]
    assert [(str(deal), deal.name) for deal in osama.read_deals(name)][:3] == [
        (deck, f"game {number}") for number, deck in enumerate(CLEAN, 1)
    ]


def test_a_rule_card_loads_whole():
    assert json.loads(json.dumps(osama.RuleCard.load("card.json").as_json())) == json.loads(content("card.json"))


@only_version_1
def test_a_rule_card_plays_as_it_did():
    path = DATA / "version-1" / "nines.json"
    card = osama.RuleCard.load(path)
    assert {"RATIO", "PAIR"} <= {rule.checks[0].form.name for rule in card.rules}
    players = [f"secret-rules:rules={count},file={path}" for count in (3, 4)]
    result = osama.compare(players, 1000, rules=card.variant)
    assert [each.wins for each in result.standings] == [card.rules[2].wins, card.rules[3].wins]


@pytest.mark.parametrize("keep_note", [True, False])
@pytest.mark.parametrize(("version", "ending"), [(1, "jsonl"), (2, "jsonl"), (2, "csv.gz")], indirect=["version"])
def test_an_interrupted_solve_is_finished(version, ending, keep_note):
    if not keep_note:
        Path(f"solve.{ending}.resume").unlink()
    if version == 1:
        deals = osama.read_deals("bad_typo.txt", "clean.txt", "named.csv", texts=["ms:1-300"])
    else:
        deals = osama.read_deals("bad_typo.txt", "same.txt", "named.csv")
    assert content(f"solve.{ending}") != content(f"solve-whole.{ending}")
    summary = osama.solve_all(deals, f"solve.{ending}", resume=True)
    assert content(f"solve.{ending}") == content(f"solve-whole.{ending}")
    assert summary == osama.solve_all(deals)


def test_an_interrupted_comparison_is_finished():
    osama.compare(STRATEGIES, 750, 3, output="compare.csv", resume=True)
    assert content("compare.csv") == content("compare-whole.csv")
    with pytest.raises(osama.OutputError, match="seed"):
        osama.compare(STRATEGIES, 750, 4, output="compare.json", resume=True)
    osama.compare(STRATEGIES, 750, 3, output="compare.json", resume=True)
    assert counts_in("compare.json") == counts_in("compare-whole.json")


@only_version_2
def test_an_interrupted_sequential_comparison_is_finished():
    for name in ("sequential.csv", "sequential.json"):
        osama.compare(["mine.py:choose:place=-1", "greedy"], 750, 3, sequential=True, output=name, resume=True)
    assert content("sequential.csv") == content("sequential-whole.csv")
    assert counts_in("sequential.json") == counts_in("sequential-whole.json")


@only_version_2
def test_an_interrupted_search_ends_as_a_new_one_does():
    osama.tune("tunable.py:choose", 160, 3, trials=6, output="tune.json", resume=True)
    osama.tune("tunable.py:choose", 160, 3, trials=6, output="new.json")
    assert content("tune.json") == content("new.json")
    assert not Path("tune.json.resume").exists()


def test_stored_jobs_open_and_the_unfinished_ones_finish(version):
    with TestClient(osama.create_app(Path("data")), "http://localhost/v1") as api:
        wait_for(lambda: sorted(job["state"] for job in api.get("/jobs").json()) == ["cancelled"] + ["done"] * 4)
        jobs = {job["name"]: job for job in api.get("/jobs").json()}
        results = {name: api.get(f"/jobs/{job['id']}/results").text for name, job in jobs.items()}
        assert api.get(f"/jobs/{jobs['greedy']['id']}/plots/0").content.startswith(b"\x89PNG")
    assert [json.loads(results[name])["games"] for name in ("greedy", "safe, greedy")] == [300, 500]
    assert len(results["done"].splitlines()) == 3
    indexes = [int(row["index"]) for row in csv.DictReader(io.StringIO(results["running"]))]
    assert indexes == list(range(1, {1: 9001, 2: 12_001}[version] + 1))
    assert "running line 1" in jobs["running"]["summary"]["sentences"][-1]


def test_a_job_that_stored_no_kinds_lists_its_errors_from_its_results():
    with TestClient(osama.create_app(Path("data")), "http://localhost/v1") as api:
        (id,) = [job["id"] for job in api.get("/jobs").json() if job["name"] == "running"]
        summary = wait_for(lambda: api.get(f"/jobs/{id}").json()["summary"])
        Path("data", "jobs", id, "unread.jsonl").unlink()  # earlier releases wrote none
        (unread,) = api.get(f"/jobs/{id}/deals?only=errors").json()["deals"]
    assert (unread["error"], unread["error_kind"]) == (summary["sentences"][-1], None)
