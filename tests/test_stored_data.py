"""What a released version stored still opens, and what it began can be finished."""

import csv
import gzip
import io
import json
import tarfile
import zlib
from contextlib import nullcontext
from pathlib import Path

import numpy as np
import pytest
from fastapi.testclient import TestClient

import osama
from support import CLEAN, DATA, wait_for

pytestmark = pytest.mark.lengthy

STRATEGIES = ["mine.py:choose:place=-1", "safe", "secret-rules:file=card.json"]
CONTEST = ["class", "safe"]

only_version_1 = pytest.mark.parametrize("version", [1], indirect=True)
only_version_3 = pytest.mark.parametrize("version", [3], indirect=True)
since_version_2 = pytest.mark.parametrize("version", [2, 3, 4], indirect=True)
since_version_3 = pytest.mark.parametrize("version", [3, 4], indirect=True)
since_version_4 = pytest.mark.parametrize("version", [4], indirect=True)


@pytest.fixture(autouse=True, params=[1, 2, 3, 4])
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
    ranking = summary["ranking"]
    if "contest" in name:  # where a built-in once had a rank, and now comes after the entries
        ranking.sort(key="safe".__eq__)
    return summary["games"], ranking, [[each[key] for key in keys] for each in summary["strategies"]]


def seed_and_counts(text):
    """Of a contest's summary, whatever its ranks and its order."""
    summary = json.loads(text)
    keys = "wins", "won_in_passes", "converted", "lost"
    counts = {each["name"]: [each[key] for key in keys] for each in summary["strategies"]}
    return summary["seed"], summary["games"], counts, [each["name"] for each in summary["not_loaded"]]


def finish(name, strategies, *args, **options):
    """Resume a comparison, which starts again and must end as its unbroken twin did."""
    result = osama.compare(strategies, *args, **options, output=name, resume=True)
    read = counts_in if name.endswith(".json") else content
    assert read(name) == read(name.replace(".", "-whole."))
    assert not Path(f"{name}.resume").exists()
    return result


@pytest.mark.parametrize("name", ["results.jsonl", "results.csv"])
def test_results_verify_and_are_read_as_deals(name):
    assert [each.outcome for each in osama.verify_file(name)] == ["win", "no win", "win", "win", "unread", "win"]
    assert [(str(deal), deal.name) for deal in osama.read_deals(name)][:3] == [
        (deck, f"game {number}") for number, deck in enumerate(CLEAN, 1)
    ]


@pytest.mark.quick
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
@pytest.mark.parametrize(
    ("version", "ending"),
    [(1, "jsonl"), (2, "jsonl"), (2, "csv.gz"), (3, "jsonl"), (3, "csv.gz"), (4, "jsonl"), (4, "csv.gz")],
    indirect=["version"],
)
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


@pytest.mark.quick
@since_version_3
@pytest.mark.parametrize("is_as_noted", [True, False])
def test_a_solve_is_finished_though_its_release_wrote_other_lines_unless_the_file_was_changed(is_as_noted):
    text, note = content("solve.jsonl").replace(b":RRR", b":LLL", 1), json.loads(content("solve.jsonl.resume"))
    Path("solve.jsonl").write_bytes(text)
    if is_as_noted:
        note["progress"]["crc"] = zlib.crc32(text[: note["progress"]["size"]])
        Path("solve.jsonl.resume").write_text(json.dumps(note))
    with nullcontext() if is_as_noted else pytest.raises(osama.OutputError, match="not this run's output"):
        osama.solve_all(osama.read_deals("bad_typo.txt", "same.txt", "named.csv"), "solve.jsonl", resume=True)
    assert content("solve.jsonl") == (content("solve-whole.jsonl") if is_as_noted else text)


def test_an_interrupted_comparison_is_finished():
    osama.compare(STRATEGIES, 750, 3, output="compare.csv", resume=True)
    assert content("compare.csv") == content("compare-whole.csv")
    with pytest.raises(osama.OutputError, match="seed"):
        osama.compare(STRATEGIES, 750, 4, output="compare.json", resume=True)
    osama.compare(STRATEGIES, 750, 3, output="compare.json", resume=True)
    assert counts_in("compare.json") == counts_in("compare-whole.json")


@since_version_2
def test_an_interrupted_sequential_comparison_is_finished():
    for name in ("sequential.csv", "sequential.json"):
        osama.compare(["mine.py:choose:place=-1", "greedy"], 750, 3, sequential=True, output=name, resume=True)
    assert content("sequential.csv") == content("sequential-whole.csv")
    assert counts_in("sequential.json") == counts_in("sequential-whole.json")


@since_version_3
@pytest.mark.parametrize("ending", ["csv", "json"])
def test_a_comparison_ends_as_its_twin_did(ending):
    finish(f"compare.{ending}", STRATEGIES, 750, 3)
    finish(f"sequential.{ending}", ["mine.py:choose:place=-1", "greedy"], 750, 3, sequential=True)


@since_version_3
@pytest.mark.parametrize("ending", ["csv", "json"])
def test_an_interrupted_comparison_keeps_its_failures(ending):
    result = finish(f"failures.{ending}", ["flaky.py:choose", "safe"], 500, 3)
    flaky, whole = result.as_json()["strategies"][0], json.loads(content("failures-whole.json"))["strategies"][0]
    assert flaky["errors"] == whole["errors"] == 10
    assert [each["game"] for each in flaky["failures"]] == [44, 94, 119]  # all before the interruption
    for failure, stored in zip(flaky["failures"], whole["failures"], strict=True):
        assert (failure["kind"], failure["position"]) == (stored["kind"], stored["position"])
        assert "ValueError: too many cards" in failure["message"]


@since_version_3
@pytest.mark.parametrize("ending", ["csv", "json"])
def test_an_interrupted_comparison_keeps_its_luck(ending):
    result = finish(f"luck.{ending}", ["mine.py:choose:place=-1", "safe"], 500, 3, luck=True)
    whole = json.loads(content("luck-whole.json"))
    for own, stored in zip(result.as_json()["strategies"], whole["strategies"], strict=True):
        assert own["first_pass_adjusted"] == pytest.approx(float(stored["first_pass_adjusted"]))


@since_version_3
@pytest.mark.parametrize("ending", ["csv", "json"])
def test_an_interrupted_contest_is_finished(ending):
    summary = finish(f"contest.{ending}", CONTEST, 500, 3).as_json()
    assert [each["name"] for each in summary["strategies"]] == ["ann", "cara", "safe"]
    assert [each["name"] for each in summary["not_loaded"]] == ["bob"]


@only_version_3
def test_a_contest_begun_with_no_seed_is_finished_with_none():
    finish("unseeded.csv", CONTEST, 500)


@since_version_4
@pytest.mark.parametrize("name", ["unseeded.csv", "unseeded.json"])
def test_a_contest_is_finished_with_the_secret_seed_that_it_drew(name):
    drawn = json.loads(content(f"{name}.resume"))["run"]["seed"]
    assert osama.compare(CONTEST, 500, output=name, resume=True).seed == drawn
    read = seed_and_counts if name.endswith(".json") else bytes
    assert read(content(name)) == read(content(name.replace(".", "-whole.")))
    assert not Path(f"{name}.resume").exists()


@since_version_4
def test_a_ledger_keeps_its_secret_seed_and_every_line():
    stored = {path: path.read_bytes() for path in Path("secret-ledger").iterdir()}
    assert len(stored) == 4
    first = seed_and_counts(content("secret-ledger.json"))
    osama.compare(CONTEST, 500, ledger="secret-ledger", output="again.json")
    assert seed_and_counts(content("again.json")) == first
    osama.compare(CONTEST, 750, ledger="secret-ledger", output="kept.csv")  # more games than it has
    osama.compare(CONTEST, 750, first[0], output="fresh.csv")
    assert content("kept.csv") == content("fresh.csv")
    for path, lines in stored.items():
        assert path.read_bytes().startswith(lines)


@since_version_3
def test_a_ledger_changes_no_result_and_loses_no_file():
    stored = {path: path.read_bytes() for path in Path("ledger").rglob("*") if path.is_file()}
    assert len(stored) == 3
    osama.compare(CONTEST, 500, 3, ledger="ledger", output="kept.csv")
    osama.compare(CONTEST, 500, 3, ledger="ledger", output="kept.json")
    osama.compare(CONTEST, 500, 3, output="fresh.csv")
    osama.compare(CONTEST, 500, 3, output="fresh.json")
    assert content("kept.csv") == content("fresh.csv")
    assert counts_in("kept.json") == counts_in("fresh.json")
    assert {path: path.read_bytes() for path in stored} == stored


@since_version_3
def test_positions_load_whole():
    positions = osama.Positions.load("positions.npz")
    assert (len(positions), positions.views.rules) == (179, osama.Rules())
    with np.load("positions.npz") as stored:
        for name in ("lineup", "unseen", "upcoming", "stock_size", "pass_number", "action_mask"):
            np.testing.assert_array_equal(getattr(positions.views, name), stored[name], name)
        for name in ("action", "chances", "game", "left_at_end", "won"):
            np.testing.assert_array_equal(getattr(positions, name), stored[name], name)


@since_version_2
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
    assert indexes == list(range(1, {1: 9001, 2: 12_001, 3: 12_001, 4: 12_001}[version] + 1))
    assert "running line 1" in jobs["running"]["summary"]["sentences"][-1]


@since_version_4
@pytest.mark.parametrize("entries_moved", [False, True])
def test_a_stored_contest_opens_and_an_unfinished_one_finishes(entries_moved):
    if not entries_moved:  # a job's note names its entries by their full paths
        (note,) = Path("contest-data").rglob("*.resume")
        here = json.dumps(str(Path("class").absolute())).strip('"')
        note.write_text(note.read_text().replace("/tmp/osama-0.4.0/class", here))
    (finished,) = [path.read_bytes() for path in Path("contest-data").rglob("results.json") if path.stat().st_size]
    with TestClient(osama.create_app(Path("contest-data"), entries="class"), "http://localhost/v1") as api:
        wait_for(lambda: all(job["state"] not in ("queued", "running") for job in api.get("/jobs").json()))
        jobs = api.get("/jobs").json()
        assert [(job["name"], job["state"]) for job in jobs] == [
            ("all the entries, safe", "done"),
            ("ann, cara", "done"),
        ]
        resumed, opened = (api.get(f"/jobs/{job['id']}/results").content for job in jobs)
    assert seed_and_counts(resumed) == seed_and_counts(content("contest-job-whole.json"))
    assert opened == finished
    assert [row[0] for row in jobs[1]["summary"]["table"][1:]] == ["ann", "cara"]


def test_a_job_that_stored_no_kinds_lists_its_errors_from_its_results():
    with TestClient(osama.create_app(Path("data")), "http://localhost/v1") as api:
        (id,) = [job["id"] for job in api.get("/jobs").json() if job["name"] == "running"]
        summary = wait_for(lambda: api.get(f"/jobs/{id}").json()["summary"])
        Path("data", "jobs", id, "unread.jsonl").unlink()  # earlier releases wrote none
        (unread,) = api.get(f"/jobs/{id}/deals?only=errors").json()["deals"]
    assert (unread["error"], unread["error_kind"]) == (summary["sentences"][-1], None)
