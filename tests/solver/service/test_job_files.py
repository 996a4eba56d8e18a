import shutil
from urllib.parse import unquote

import httpx
import pytest
from fastapi.testclient import TestClient

import osama
from support import CLEAN, serving, wait_for


@pytest.fixture(scope="module")
def data(tmp_path_factory):
    return tmp_path_factory.mktemp("data")


@pytest.fixture(scope="module")
def api(data):
    with serving(data) as (_, address), httpx.Client(base_url=address + "v1", trust_env=False, timeout=60) as client:
        yield client


def solved(api, text, **options):
    """Upload some deals, and return their job's path once it is done."""
    path = "/jobs/" + api.post("/jobs/solve", params=options, content=text).json()["id"]
    wait_for(lambda: api.get(path).json()["state"] == "done")
    return path


def hardest(api, path):
    deals = api.get(f"{path}/deals", params={"only": "hardest"}).json()["deals"]
    return [(each["index"], each["name"], each["deal"], each["detours"]) for each in deals]


@pytest.mark.slow
@pytest.mark.parametrize("format", ["csv", "jsonl"])
@pytest.mark.parametrize("numbered", ["ms:1-3", "ms:1-200"])
def test_a_graded_job_lists_its_hardest_deals_whichever_release_stored_it(api, data, format, numbered):
    texts = [numbered, CLEAN[1], CLEAN[0][3:]]
    graded = [record for record in osama.solve_records(texts, grade=True) if record.get("winnable")]
    graded.sort(key=lambda record: -record["detours"])
    expected = [(record["index"], record["name"], record["deal"], record["detours"]) for record in graded[:10]]
    path = solved(api, "\n".join(texts), grade=True, format=format)
    assert api.get(path).json()["graded"]
    assert hardest(api, path) == expected
    (data / path.lstrip("/") / "hardest.json").unlink()  # earlier releases stored no such list
    assert hardest(api, path) == expected


@pytest.mark.slow
def test_a_job_that_was_not_graded_has_no_hardest_deals(api):
    path = solved(api, "ms:1")
    answer = api.get(f"{path}/deals", params={"only": "hardest"})
    assert (api.get(path).json()["graded"], answer.status_code) == (False, 404)
    assert "not graded" in answer.json()["detail"]


@pytest.mark.slow
def test_a_download_is_named_for_its_file(api, data, tmp_path):
    names = {
        "monday.txt": "monday-results.csv",
        "week 1.2.CSV.gz": "week 1.2-results.csv",
        "Züge; 100% 牌.xlsx": "Züge; 100% 牌-results.csv",
        "../up/..\\x.txt": "_up_.._x-results.csv",
        'a"\r\nX: y': "a_r_nX_ y-results.csv",
        "牌" * 200: "牌" * 50 + "-results.csv",
        "": "deals-results.csv",
    }
    done = data / solved(api, "ms:1", format="csv").lstrip("/")
    with_no_worker = TestClient(osama.create_app(tmp_path), "http://localhost/v1")
    for name, expected in names.items():
        job = with_no_worker.post("/jobs/solve", params={"name": name, "format": "csv"}, content="ms:1").json()
        for file in ("results.csv", "status.json"):
            shutil.copy(done / file, tmp_path / "jobs" / job["id"])
        header = with_no_worker.get(f"/jobs/{job['id']}/results").headers["Content-Disposition"]
        kind, field = header.split("; ")
        sent = field.removeprefix("filename*=utf-8''").removeprefix("filename=").strip('"')
        assert (kind, unquote(sent)) == ("attachment", expected)
