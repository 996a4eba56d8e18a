import gzip
import mimetypes
import re
import threading
from concurrent.futures import ThreadPoolExecutor

import anyio
import httpx
import pytest
from fastapi import FastAPI
from fastapi.testclient import TestClient

import osama
from support import CLEAN, ROOT, wait_for
from workbooks import cell, row, shared, workbook

TOKEN = "a token for the tests"
BEARER = {"Authorization": f"Bearer {TOKEN}"}


@pytest.fixture(params=["alone", "behind a proxy", "mounted"])
def client(request, tmp_path):
    """The service with a token, and with its address as the base."""
    app = osama.create_app(tmp_path, TOKEN)
    if request.param == "mounted":
        outer = FastAPI()
        outer.mount("/page", app)  # a prefix that looks like an open path
        return TestClient(outer, "http://localhost/page")
    prefix = "/osama" if request.param == "behind a proxy" else ""
    return TestClient(app, f"http://localhost{prefix}", root_path=prefix)


def test_every_route_but_the_page_and_health_needs_the_token_and_our_own_origin(client):
    paths = client.get("/openapi.json", headers=BEARER).json()["paths"]
    routes = [
        (method, re.sub("{.*?}", "0" * 32, path)) for path in paths if path != "/healthz" for method in paths[path]
    ]
    assert len(routes) >= 16
    for route in [*routes, ("get", "/openapi.json"), ("get", "/not-yet")]:
        assert client.request(*route).status_code == 401
        assert client.request(*route, headers=BEARER | {"Origin": "http://example.com"}).status_code == 403
    assert [client.get(path).status_code for path in ("/", "/healthz", "/page/main.js")] == [200] * 3


@pytest.mark.lengthy
def test_only_an_upload_may_be_large(client):
    content = b"ms:1\n" * 30_000
    statuses = [
        client.post(path, content=content, headers=BEARER).status_code for path in ("/v1/jobs/solve", "/v1/solve")
    ]
    assert statuses == [202, 413]


def test_a_small_upload_that_unpacks_past_the_limit_is_refused(tmp_path):
    client = TestClient(osama.create_app(tmp_path, limits=osama.Limits(upload_bytes=5000)), "http://localhost")
    assert client.post("/v1/jobs/solve", content=gzip.compress(b"ms:1\n" * 900)).status_code == 202
    assert client.post("/v1/jobs/solve", content=gzip.compress(b"ms:1\n" * 9000)).status_code == 413


@pytest.mark.parametrize("pause", [60, 0.1], ids=["stalled", "trickling"])
def test_a_stalled_upload_gives_up_its_place(tmp_path, pause):
    app = osama.create_app(tmp_path, limits=osama.Limits(unfinished_jobs=1, stall_seconds=0.5))

    async def slowly():
        while True:
            yield b"ms:1\n"
            await anyio.sleep(pause)

    async def upload():
        async with httpx.AsyncClient(transport=httpx.ASGITransport(app), base_url="http://localhost") as api:
            return [(await api.post("/v1/jobs/solve", content=content)).status_code for content in (slowly(), "ms:1")]

    assert anyio.run(upload) == [408, 202]


def test_a_crowd_of_long_hints_holds_up_nothing_else(tmp_path, monkeypatch):
    gate, begun, hint = threading.Event(), [], osama.hint
    with TestClient(osama.create_app(tmp_path), "http://localhost") as client, ThreadPoolExecutor(50) as crowd:
        monkeypatch.setattr(
            osama, "hint", lambda *args, **more: (begun.append(1), gate.wait(60), hint(*args, **more))[-1]
        )
        hints = [crowd.submit(client.post, "/v1/hint", json={"lineup": "2 3 4 5"}) for _ in range(50)]
        wait_for(lambda: begun and client.app.state.searches["hint"].statistics().tasks_waiting + len(begun) == 50)
        assert client.post("/v1/solve", json={"deal": "ms:1"}).status_code == client.get("/v1/jobs").status_code == 200
        assert not any(each.done() for each in hints)
        gate.set()
        assert {each.result().status_code for each in hints} == {200}


@pytest.mark.lengthy
def test_a_damaged_job_fails_alone_and_one_that_cannot_go_on_starts_again(tmp_path):
    with_no_worker = TestClient(osama.create_app(tmp_path / "a"), "http://localhost")
    ids = [with_no_worker.post("/v1/jobs/solve", content="ms:0\nms:1").json()["id"] for _ in range(5)]
    (tmp_path / "b").mkdir()
    jobs = (tmp_path / "a" / "jobs").rename(tmp_path / "b" / "jobs")
    damage = [("status.json", ""), ("job.json", ""), ("job.json", "[]"), ("status.json", '{"state": 7}')]
    for id, (name, text) in zip(ids, [*damage, ("results.jsonl", "of another run\n")], strict=True):
        (jobs / id / name).write_text(text)
    (tmp_path / "b" / "queue.db").write_text("damaged")
    with TestClient(osama.create_app(tmp_path / "b"), "http://localhost") as client:
        summary = wait_for(lambda: client.get(f"/v1/jobs/{ids[-1]}").json()["summary"])
        assert "deals line 1" in summary["sentences"][-1]
        assert sorted(job["state"] for job in client.get("/v1/jobs").json()) == ["done"] + ["failed"] * 4
        assert [client.get(f"/v1/jobs/{id}/results").status_code for id in ids] == [409] * 4 + [200]
        assert [client.delete(f"/v1/jobs/{id}").status_code for id in ids] == [204] * 5


def test_a_whole_game_past_the_budget_is_refused(tmp_path, monkeypatch):
    monkeypatch.setattr("osama.service.answers.MOST_STATES", 1000)
    client = TestClient(osama.create_app(tmp_path), "http://localhost")
    assert client.post("/v1/solve", json={"deal": CLEAN[1], "passes": 3}).status_code == 413


@pytest.mark.slow
def test_the_server_answers_an_upload_without_parsing_it(tmp_path, monkeypatch):
    for reader in ("formats.workbooks.visible_sheets", "sources._blocks", "reader.parts_in"):
        monkeypatch.delattr(f"osama.deals.{reader}")
    client = TestClient(osama.create_app(tmp_path), "http://localhost")
    uploads = [
        workbook(row(cell(CLEAN[0]))),
        CLEAN[0],
        workbook(row(shared(0)) * 200_000, texts=["x" * 30_000]),
        workbook(row(cell("Some notes"))),
    ]
    answers = [client.post("/v1/jobs/solve", params={"name": "mine"}, content=content) for content in uploads]
    assert [answer.status_code for answer in answers] == [202, 202, 413, 422]
    assert answers[2].json()["detail"].startswith("mine: a workbook of this size may hold")
    assert answers[3].json()["detail"].startswith("mine: there are no deals")
    assert len(client.get("/v1/jobs").json()) == 2


@pytest.mark.parametrize(
    ("fault", "status", "detail"),
    [("os._exit(9)", 422, "the reader ended with status 9"), ("time.sleep(60)", 413, "at most 0.5 seconds")],
    ids=["crash", "hang"],
)
def test_an_upload_that_stops_its_reader_is_refused(tmp_path, monkeypatch, fault, status, detail):
    (tmp_path / "sitecustomize.py").write_text(f"import os, time; {fault}")
    monkeypatch.setenv("PYTHONPATH", str(tmp_path))
    limits = osama.Limits(check_seconds=0.5) if status == 413 else None
    client = TestClient(osama.create_app(tmp_path, limits=limits), "http://localhost")
    answer = client.post("/v1/jobs/solve", content=CLEAN[0])
    assert (answer.status_code, client.get("/v1/jobs").json()) == (status, [])
    assert detail in answer.json()["detail"]


def test_the_pages_files_have_their_types_whatever_the_system_says(tmp_path, monkeypatch):
    types = {".html": "text/html", ".css": "text/css", ".js": "text/javascript"}
    mimetypes.init()
    for suffix in types:
        monkeypatch.setitem(mimetypes.types_map, suffix, "text/plain")
    assert mimetypes.guess_type("main.js")[0] == "text/plain"
    client = TestClient(osama.create_app(tmp_path), "http://localhost")
    files = {f"/page/{file.name}": file.suffix for file in (ROOT / "solver/osama/service/page").iterdir()}
    for path, suffix in (files | {"/": ".html"}).items():
        assert client.get(path).headers["Content-Type"] == f"{types[suffix]}; charset=utf-8"
