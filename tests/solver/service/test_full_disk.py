"""A limit on the size of files stands in for a full disk, since it needs no privileges."""

import errno
import os
import shutil
import sys
from contextlib import contextmanager
from pathlib import Path

import httpx
import pytest
from fastapi.testclient import TestClient

import osama
from support import serving, wait_for

resource = pytest.importorskip("resource")

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="only Linux can change another process's limits")
FULL = "the server's disk is full"
COMPARISON = {"strategies": ["greedy"], "games": 100}


def leave_room(size, pid=0):
    resource.prlimit(pid, resource.RLIMIT_FSIZE, (size, resource.RLIM_INFINITY))


@contextmanager
def server_with_room(data, size):
    env = os.environ | {"PYTHONDONTWRITEBYTECODE": "1"}  # or Python could leave half of a compiled module
    with (
        serving(data, env=env, preexec_fn=lambda: leave_room(size)) as (server, address),
        httpx.Client(base_url=address + "v1", trust_env=False, timeout=60) as api,
    ):
        yield server, api


def ended(api, job):
    return wait_for(lambda: (now := api.get(f"/jobs/{job['id']}").json())["state"] not in ("queued", "running") and now)


@pytest.mark.slow
def test_a_job_that_fills_the_disk_fails_and_the_next_one_runs(tmp_path):
    with server_with_room(tmp_path, 20_000) as (_, api):
        jobs = [
            api.post("/jobs/solve", content="ms:1-5000").json(),
            api.post("/jobs/compare", json=COMPARISON).json(),
            api.post("/jobs/solve", content="ms:1").json(),
        ]
        solve, compare, small = (ended(api, job) for job in jobs)
        assert (solve["state"], compare["state"], small["state"]) == ("failed", "failed", "done")
        assert FULL in solve["error"]
        assert solve["error_kind"] == "limit"
        assert FULL in compare["error"]
        assert {path.name for path in (tmp_path / "jobs" / solve["id"]).iterdir()} == {
            "job.json",
            "status.json",
            "upload",
        }
        assert api.post("/jobs/solve", content="ms:1\n" * 5000).status_code == 507
        assert len([*(tmp_path / "jobs").iterdir()]) == 3


@pytest.mark.slow
def test_the_server_starts_with_no_room_at_all_and_recovers(tmp_path):
    with_no_worker = TestClient(osama.create_app(tmp_path / "first"), "http://localhost/v1")
    kept, deleted = (with_no_worker.post("/jobs/solve", content="ms:1").json() for _ in range(2))
    data = shutil.copytree(tmp_path / "first", tmp_path / "data")
    with server_with_room(data, 0) as (server, api):
        assert all(FULL in ended(api, job)["error"] for job in (kept, deleted))
        for refusal in (api.post("/jobs/solve", content="ms:1"), api.post("/jobs/compare", json=COMPARISON)):
            assert refusal.status_code == 507
            assert FULL in refusal.json()["detail"]
        assert [job["state"] for job in api.get("/jobs").json()] == ["failed", "failed"]
        assert api.post("/solve", json={"deal": "ms:1"}).status_code == 200

        leave_room(resource.RLIM_INFINITY, server.pid)
        assert api.delete(f"/jobs/{deleted['id']}").status_code == 204
        assert FULL in (data / "jobs" / kept["id"] / "status.json").read_text()
        assert ended(api, api.post("/jobs/solve", content="ms:1").json())["state"] == "done"


def test_a_job_can_be_cancelled_with_no_room_for_an_empty_file(tmp_path, monkeypatch):
    def no_room(*args, **options):
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    api = TestClient(osama.create_app(tmp_path), "http://localhost/v1")
    job = api.post("/jobs/compare", json=COMPARISON).json()
    monkeypatch.setattr(Path, "touch", no_room)
    monkeypatch.setattr(Path, "mkdir", no_room)
    assert api.post(f"/jobs/{job['id']}/cancel").json()["state"] == "cancelled"
    assert api.post("/jobs/compare", json=COMPARISON).status_code == 507
    assert api.delete(f"/jobs/{job['id']}").status_code == 204
