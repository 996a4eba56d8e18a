"""A server that offers a folder of entries."""

import pytest
from fastapi.testclient import TestClient

import osama
from support import wait_for

GREEDY = "def choose(view): return view.moves[0]\n"


@pytest.fixture
def api(tmp_path):
    (tmp_path / "class").mkdir()
    for name, text in {"ann.py": GREEDY, "greedy.py": GREEDY, "typo.py": "def choose(", "essay.pdf": ""}.items():
        (tmp_path / "class" / name).write_text(text)
    with TestClient(osama.create_app(tmp_path / "data", entries=tmp_path / "class"), "http://localhost/v1") as client:
        yield client


def finished(api, **request):
    id = api.post("/jobs/compare", json={"games": 20, **request}).json()["id"]
    job = wait_for(lambda: (job := api.get(f"/jobs/{id}").json())["state"] in ("done", "failed") and job)
    return job["summary"], api.get(f"/jobs/{id}/results").json()


@pytest.mark.slow
def test_entries_are_ranked_and_what_could_not_play_is_listed(api):
    offered = api.get("/entries").json()
    assert (offered["entries"], offered["omitted"][0]["name"]) == (["ann", "greedy", "typo"], "essay.pdf")
    summary, results = finished(api, entries="all", strategies=["safe"])
    assert [row[:2] for row in summary["table"][1:]] == [
        ["ann", "1"],
        ["greedy", "1"],
        ["safe (reference)", "-"],
        ["typo (not loaded)", "-"],
    ]
    said = " ".join(summary["sentences"])
    assert ("typo could not be loaded: SyntaxError" in said, "essay.pdf was not entered" in said) == (True, True)
    assert results["seed"] > 2**20
    assert [each["rank"] for each in finished(api, entries=["ann"], seed=3)[1]["strategies"]] == [1]


def test_no_request_can_name_other_code(api, tmp_path):
    for request in ({"entries": ["../data"]}, {"entries": ["ann:k=1"]}, {"strategies": [str(tmp_path / "class")]}, {}):
        assert api.post("/jobs/compare", json=request).status_code == 422
    with TestClient(osama.create_app(tmp_path / "other"), "http://localhost/v1") as plain:
        assert plain.get("/entries").json() == {"served": False, "entries": [], "omitted": []}
        assert "--entries" in plain.post("/jobs/compare", json={"entries": "all"}).json()["detail"]
