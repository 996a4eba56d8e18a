import io
import json
import os
import re
import subprocess
import sys
from pathlib import Path

import httpx
import psutil
import pytest
from fastapi.testclient import TestClient

import osama
from support import CLEAN, DATA, has_ended, serving, wait_for

TOKEN = "a token for the tests"


@pytest.fixture
def api(address):
    with httpx.Client(base_url=address + "v1", trust_env=False, timeout=60) as client:
        yield client


def ended(api, job):
    return wait_for(lambda: (now := api.get(f"/jobs/{job['id']}").json())["state"] not in ("queued", "running") and now)


def states_to_solve(deal):
    osama.solve(deal, budget=(budget := osama.Budget()))
    return budget.spent


@pytest.mark.lengthy
def test_answers_are_the_commands(api, command):
    asked = {"deal": CLEAN[1], "targets": "9,19,29", "passes": 3, "seed": 4, "bottom_first": True}
    options = "--targets", "9,19,29", "--passes", 3, "--seed", 4, "--bottom-first"
    record = api.post("/solve", json=asked).json()
    assert [record] == command.records("solve", "--deal", CLEAN[1], *options)
    assert [api.post("/clock", json={"deal": "ms:617"}).json()] == command.records("clock", "play", "--deal", "ms:617")
    hint = command("hint", "--lineup", "3 7 9 7 9 K", "--discarded", "5 K 5", "--format", "json").stdout
    assert api.post("/hint", json={"lineup": "3 7 9 7 9 K", "discarded": "5 K 5"}).json() == json.loads(hint)
    assert api.post("/verify", json=record).json()["ok"]
    assert "step 1" in api.post("/verify", json=record | {"line": "3:RRR"}).json()["problem"]
    false_loss = {"deal": str(osama.parse_deal("ms:617")), "winnable": False, "cards_left": 52, "line": ""}
    assert api.post("/verify", json=false_loss).json()["problem"].startswith("another line wins: 6:LRR")
    assert api.get("/rules", params={"targets": "9,19,29"}).json()["last_card"] == 7


@pytest.mark.lengthy
def test_quick_and_slow_deals_get_the_commands_answers(api, command):
    """Some of these are answered at once, and the rest are begun again on a thread."""
    deals = osama.RandomDeals(10_000)
    is_slow = [states_to_solve(deal) > 50_000 for deal in deals]
    chosen = [str(deal) for number, deal in enumerate(deals) if number < 10 or is_slow[number]]
    assert any(is_slow)
    for deal in chosen:
        assert [api.post("/solve", json={"deal": deal}).json()] == command.records("solve", "--deal", deal)


def test_play_follows_a_whole_game(api):
    record = api.post("/solve", json={"deal": CLEAN[1], "passes": 3}).json()
    table = api.post("/play", json={"deal": CLEAN[1], "line": record["game_line"]}).json()
    assert (table["state"], table["pass_number"], len(table["discarded"])) == ("won", 2, 51)


@pytest.mark.parametrize(
    ("path", "body", "status", "detail"),
    [
        ("/solve", {"deal": CLEAN[0][3:]}, 422, "51 cards, not 52: 3C is missing"),
        ("/solve", {"deal": "ms:1-99"}, 422, "more than one deal"),
        ("/solve", {"deal": "ms:1", "joker": True}, 422, "joker"),
        ("/solve", {"deal": "\ud800"}, 422, "deal"),
        ("/solve", {"deal": "x" * 200_000}, 413, "100,000 bytes"),
        ("/hint", {"lineup": "K K K K K"}, 422, "only 4 of K"),
        ("/clock", {"deal": "1 2 3 4 5 6 7 8 9 10 10 10 10 " * 4}, 422, "values from 1 to 10"),
        ("/play", {"deal": "ms:1", "line": "4:RRR"}, 422, "step 1"),
        ("/review", {"deal": "ms:1", "pass_number": 2}, 422, "has not come to pass 2"),
        ("/jobs/compare", {"strategies": ["safe"], "sequential": True}, 422, "at least two"),
        ("/jobs/compare", {"strategies": ["secret-rules:counts=2"]}, 422, "true or false"),
        ("/jobs/compare", {"strategies": ["mine.py:choose"]}, 422, "not installed"),
        ("/jobs/compare", {"strategies": ["os:getcwd"]}, 422, "not installed"),
        ("/jobs/compare", {"strategies": ["secret-rules:file=card.json"]}, 422, "no parameter 'file'"),
        ("/jobs/compare", {"strategies": ["peek:k=99"]}, 422, "from 0 to 16"),
        ("/jobs/compare", {"strategies": ["greedy"], "games": 10**7}, 413, "1,000,000 games"),
    ],
    ids=range(16),
)
def test_refusals(api, path, body, status, detail):
    answer = api.post(path, content=json.dumps(body), headers={"Content-Type": "application/json"})
    assert answer.status_code == status
    assert detail in answer.json()["detail"]


@pytest.mark.parametrize(
    ("content", "status", "detail"),
    [
        (b"", 422, "deals: there are no deals"),
        (b"\x89PNG\r\n\x1a\n\0\0", 422, "not text"),
        (b"ms:1-99999999", 413, "deals"),
    ],
)
def test_uploads_that_are_refused_leave_no_job(api, content, status, detail):
    before = len(api.get("/jobs").json())
    answer = api.post("/jobs/solve", content=content)
    assert (answer.status_code, len(api.get("/jobs").json())) == (status, before)
    assert detail in answer.json()["detail"]


@pytest.mark.parametrize(
    "headers",
    [{"Host": "example.com"}, {"Origin": "http://example.com"}, {"Origin": "null"}, {"Sec-Fetch-Site": "cross-site"}],
)
def test_other_websites_are_refused(api, headers):
    assert api.get("/jobs", headers=headers).status_code == 403
    assert api.post("/jobs/solve", content=CLEAN[0], headers=headers).status_code == 403


@pytest.mark.parametrize("format", ["csv", "jsonl"])
@pytest.mark.lengthy
def test_a_job_lists_its_unwinnable_and_unread_deals_by_its_own_name(api, format):
    texts = ["ms:1-4000", CLEAN[0][3:], CLEAN[1]]
    options = {"name": "mine, é.txt", "format": format, "passes": 2}
    job = ended(api, api.post("/jobs/solve", params=options, content="\n".join(texts)).json())

    def listed(only, start=0):
        page = api.get(f"/jobs/{job['id']}/deals", params={"only": only, "start": start}).json()
        return page["deals"] + (listed(only, page["next"]) if page["next"] else [])

    lost = [(r["index"], r["deal"]) for r in osama.solve_records(texts) if r.get("winnable") is False]
    assert [(each["index"], each["deal"]) for each in listed("unwinnable")] == lost
    assert [each["error"] for each in listed("errors")] == ["mine, é.txt line 2: 51 cards, not 52: 3C is missing"]
    (unread,) = listed("errors")
    assert (unread["index"], unread["error_kind"], unread["error_place"]["line"]) == (4001, "not_a_deck", 2)
    assert job["summary"]["errors_quoted"] == 1
    assert (job["total"], job["summary"]["unwinnable"], job["summary"]["unread"]) == (4002, len(lost), 1)
    assert len(lost) > 50
    assert listed("unwinnable", 2**53) == []
    api.delete(f"/jobs/{job['id']}")


def test_refusals_have_a_kind_and_any_place(api):
    def refused(answer):
        problem = answer.json()
        return problem["kind"], problem["place"] and problem["place"]["text"]

    assert refused(api.post("/solve", json={"deal": f"{CLEAN[0]} JK JK"})) == ("unexpected_joker", "line 1, card 53")
    assert refused(api.post("/solve", json={"deal": "ms:1", "jokers": True})) == ("jokers_unavailable", "line 1")
    assert refused(api.post("/solve", json={})) == ("malformed", None)
    assert refused(api.post("/solve", json={"deal": "x" * 200_000})) == ("limit", None)
    assert refused(api.post("/jobs/solve?name=mine", content=b"")) == ("no_deal", "mine")
    assert refused(api.get(f"/jobs/{'0' * 32}")) == ("other", None)


def test_every_parameter_that_can_be_set_is_explained(api):
    parameters = {(s["name"], n): p for s in api.get("/strategies").json() for n, p in s["parameters"].items()}
    assert all(each["about"].startswith(f"`{name}` ") for (_, name), each in parameters.items())
    assert [key for key, each in parameters.items() if each["flag"]] == [("secret-rules", "counts")]


def test_a_file_is_solved_downloaded_and_deleted(api):
    content = (DATA / "decks" / "windows_utf16.txt").read_bytes()
    job = ended(api, api.post("/jobs/solve", params={"name": 'a"\r\nX: y', "format": "csv"}, content=content).json())
    expected = io.BytesIO()
    osama.solve_all(osama.read_deals(texts=CLEAN), expected, format="csv")
    answer = api.get(f"/jobs/{job['id']}/results")
    assert (job["done"], answer.content) == (3, expected.getvalue())
    assert "x" not in answer.headers
    assert api.delete(f"/jobs/{job['id']}").status_code == 204
    assert api.get(f"/jobs/{job['id']}").status_code == 404


@pytest.mark.slow
def test_a_job_can_be_cancelled_and_the_next_one_runs(api):
    slow = api.post("/jobs/compare", json={"strategies": ["lookahead"], "games": 1_000_000}).json()
    quick = api.post("/jobs/compare", json={"strategies": ["greedy", "safe"], "games": 500, "seed": 3}).json()
    wait_for(lambda: api.get(f"/jobs/{slow['id']}").json()["state"] == "running")
    assert api.post(f"/jobs/{slow['id']}/cancel").json()["state"] == "cancelled"
    assert api.get(f"/jobs/{slow['id']}/results").status_code == 409
    assert ended(api, quick)["state"] == "done"
    expected = json.dumps(osama.compare(["greedy", "safe"], 500, 3).as_json())
    assert api.get(f"/jobs/{quick['id']}/results").text.strip() == expected
    assert api.get(f"/jobs/{quick['id']}/plots/0").content.startswith(b"\x89PNG")


@pytest.mark.slow
def test_an_accepted_job_survives_kill_9(tmp_path):
    deals, expected = io.BytesIO(), io.BytesIO()
    osama.write_deals(osama.RandomDeals(320_000), deals)
    osama.solve_all(osama.RandomDeals(320_000), expected)
    with_no_worker = TestClient(osama.create_app(tmp_path / "first"), "http://localhost/v1")
    jobs = [with_no_worker.post("/jobs/solve", content=content).json() for content in (deals.getvalue(), "ms:1")]
    folder = (tmp_path / "first" / "jobs").rename(tmp_path / "jobs") / jobs[0]["id"]
    (folder / "upload").rename(folder / "whole")
    os.mkfifo(folder / "upload")  # the job cannot end while we hold this open
    with serving(tmp_path) as (server, address):

        def has(field):
            return httpx.get(f"{address}v1/jobs/{jobs[0]['id']}", trust_env=False).json()[field]

        (folder / "upload").write_bytes(deals.getvalue())  # it reads them once to count them
        wait_for(lambda: has("total"))
        with (folder / "upload").open("wb") as upload:
            upload.write(deals.getvalue())
            wait_for(lambda: has("done"))
            (job,) = psutil.Process(server.pid).children()
            server.kill()
            wait_for(lambda: has_ended(job))
    assert json.loads((folder / "status.json").read_text())["state"] == "running"
    (folder / "whole").rename(folder / "upload")
    with serving(tmp_path) as (_, address), httpx.Client(base_url=address + "v1", trust_env=False) as api:
        assert [ended(api, job)["state"] for job in jobs] == ["done", "done"]
        assert api.get(f"/jobs/{jobs[0]['id']}/results").content == expected.getvalue()


def test_a_token_is_required_beyond_loopback_and_then_checked(command, tmp_path):
    assert "token" in command("serve", "--host", "0.0.0.0", status=2).stderr
    client = TestClient(osama.create_app(tmp_path, TOKEN))
    tries = [{}, {"Authorization": "Bearer wrong"}, {"Authorization": f"Bearer {TOKEN}"}]
    assert [client.get("/v1/jobs", headers=headers).status_code for headers in tries] == [401, 401, 200]
    with pytest.raises(osama.OutputError, match="another server"):
        osama.create_app(tmp_path)


def test_the_limits_on_uploads_the_queue_and_storage(tmp_path):
    limits = osama.Limits(upload_bytes=5000, unfinished_jobs=2, stored_bytes=4000)
    client = TestClient(osama.create_app(tmp_path, limits=limits), "http://localhost")  # with no worker running

    def upload(content):
        answer = client.post("/v1/jobs/solve", content=content)
        return answer.status_code, answer.json().get("detail", "").partition(" at most ")[2][:5]

    assert upload(b"ms:1\n" * 1001) == upload(iter([b"ms:1\n" * 1001])) == (413, "5,000")
    assert upload(b"ms:1\n" * 900) == (413, "4,000")
    assert [upload(b"ms:1")[0] for _ in range(3)] == [202, 202, 429]


@pytest.mark.slow
def test_the_description_is_true(tmp_path):
    # A request may fit the schema and still be no deck, so valid data need not be accepted.
    checks = "--checks", "all", "--exclude-checks", "positive_data_acceptance"
    options = "--seed", "1", "--max-examples", "8", "--phases", "examples,fuzzing", "--generation-database", "none"
    with serving(tmp_path / "data") as (_, address):
        schemathesis = Path(sys.executable).with_name("schemathesis")
        done = subprocess.run(
            [schemathesis, "run", address + "openapi.json", *checks, *options],
            cwd=tmp_path,
            capture_output=True,
            text=True,
        )
    assert done.returncode == 0, done.stdout


@pytest.mark.lengthy
def test_grades_deals_to_order_and_unseen_cards_are_the_commands(api, command):
    ordered = api.post("/deal", json={"count": 3, "seed": 7, "detours": "2-4"}).json()
    assert ordered == command.records("deal", "--count", 3, "--seed", 7, "--detours", "2-4")
    graded = command.records("solve", "--deal", name := ordered[0]["name"], "--grade")
    assert [api.post("/solve", json={"deal": name, "grade": True}).json()] == graded
    job = ended(api, api.post("/jobs/solve", params={"grade": True}, content=name).json())
    assert [api.get(f"/jobs/{job['id']}/results").json()] == graded
    options = api.post("/hint", json={"lineup": "K 4 8 2", "unseen": "A 2 3 4 6 Q"}).json()["options"]
    assert max(option["chance"] for option in options) == 19 / 30


def test_no_two_screens_share_an_id(api, address):
    ids = re.findall(r' id="([^"]+)"', api.get(address).text)
    assert len(ids) == len(set(ids)) > 50
