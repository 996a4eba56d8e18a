import json
import os
import shutil
import signal
import subprocess
import sys
from contextlib import ExitStack
from pathlib import Path

import httpx
import psutil
import pytest
from distributed import Client

import osama
from support import KILL, ROOT, has_ended, holding_up, serving, wait_for

pytestmark = pytest.mark.slow

PLUGIN = """
import os, neighbour

def choose(view):
    if view.lineup[:3] == neighbour.RARE and view.pass_number == 2:
        os._exit(7)
    return view.moves[-1]
"""


class Cluster(ExitStack):
    """A real scheduler and workers on loopback, in a folder that has none of the user's files."""

    def __init__(self, folder):
        super().__init__()
        self.folder = folder
        self.scheduler = self._start("scheduler", "--port", "0", "--no-dashboard", "--scheduler-file", "address.json")
        wait_for(lambda: (folder / "address.json").exists() and (folder / "address.json").read_text().endswith("}"))
        self.address = json.loads((folder / "address.json").read_text())["address"]

    def add_workers(self, count, **env):
        with Client(self.address) as client:
            before = len(client.nthreads())
            options = self.address, "--nthreads", "1", "--no-nanny", "--no-dashboard"
            workers = [self._start("worker", *options, env=os.environ | env) for _ in range(count)]
            client.wait_for_workers(before + count, timeout=60)
        return workers

    def hosts(self):
        """The processes that the workers have started."""
        return [child for worker in self.workers for child in psutil.Process(worker.pid).children(recursive=True)]

    def _start(self, *args, **options):
        command = [
            Path(sys.executable).with_name("dask"),
            *args,
            "--host",
            "127.0.0.1",
            "--dashboard-address",
            "127.0.0.1:0",
        ]
        process = self.enter_context(subprocess.Popen(command, cwd=self.folder, stderr=subprocess.DEVNULL, **options))
        self.callback(process.kill)
        return process


@pytest.fixture
def cluster(tmp_path_factory):
    with Cluster(tmp_path_factory.mktemp("cluster")) as cluster:
        cluster.workers = cluster.add_workers(2)
        yield cluster


def test_a_comparison_is_the_same_with_a_plugin_that_the_workers_lack_and_that_crashes(command, tmp_path, cluster):
    (tmp_path / "mine.py").write_text(PLUGIN)
    (tmp_path / "neighbour.py").write_text("RARE = (10, 9, 8)")
    args, options = (
        ("compare", "mine.py", "greedy", "--games", 3000, "--format", "json"),
        {"status": 1, "traceback": True},
    )
    here = command(*args, "-o", "here.csv", **options).stdout
    assert command(*args, "-o", "there.csv", "--scheduler", cluster.address, **options).stdout == here
    assert (tmp_path / "there.csv").read_bytes() == (tmp_path / "here.csv").read_bytes()
    assert "exit status 7" in json.loads(here)["strategies"][0]["retired"]


def test_a_lost_worker_loses_nothing_and_a_lost_scheduler_can_be_resumed(command, tmp_path, cluster):
    (tmp_path / "deals.txt").write_text(holding_up(20_000) + holding_up(100_000) + "ms:1-100000")
    args, out = ("solve", "deals.txt"), tmp_path / "there.csv"
    with command.start(*args, "-o", out, "--scheduler", cluster.address) as run:
        next(line for line in run.stderr if b"line 2:" in line)
        cluster.workers[0].kill()
        next(line for line in run.stderr if b"line 2003:" in line)
        cluster.scheduler.kill()
        said = run.stderr.read().decode()
    assert (run.returncode, "Traceback" in said) == (1, False), said[-2000:]
    assert "lost the scheduler" in said
    assert command(*args, "-o", out, "--resume", status=1).stdout == command(*args, "-o", "here.csv", status=1).stdout
    assert out.read_bytes() == (tmp_path / "here.csv").read_bytes()


def test_a_worker_with_another_version_is_refused(command, tmp_path):
    shutil.copytree(
        ROOT / "solver" / "osama", tmp_path / "other" / "osama", ignore=shutil.ignore_patterns("__pycache__")
    )
    (tmp_path / "other" / "osama" / "novelty.py").write_text("NEW = True")
    with Cluster(tmp_path) as cluster:
        cluster.add_workers(1, PYTHONPATH=str(tmp_path / "other"))
        assert "another version" in command("solve", "--random", 9, "--scheduler", cluster.address, status=1).stderr


def test_a_server_runs_its_jobs_on_a_cluster(command, tmp_path, cluster):
    assert "no Dask scheduler" in command("serve", "--scheduler", "nonsense://", status=1).stderr
    with serving(tmp_path, "--scheduler", cluster.address) as (_, address), Client(cluster.address) as dask:
        api = httpx.Client(base_url=address + "v1", trust_env=False)
        job = api.post("/jobs/solve", content="ms:1-50").json()["id"]
        wait_for(lambda: api.get(f"/jobs/{job}").json()["state"] == "done")
        assert api.get(f"/jobs/{job}/results").text == command("solve", "--deal", "ms:1-50", "--format", "jsonl").stdout
        assert sum(dask.run(lambda dask_worker: dask_worker.state.executed_count).values()) == 1


def test_tuning_is_the_same_on_a_cluster(command, cluster):
    args = "tune", "peek:depth=0,exact=0", "--trials", 3, "--games", 200, "--format", "json"
    assert command(*args, "--scheduler", cluster.address).stdout == command(*args).stdout


def test_workers_load_a_plugin_once_a_run_and_keep_no_host_after_it(tmp_path, cluster):
    loads, plugin = tmp_path / "loads", tmp_path / "mine.py"
    plugin.write_text(
        f"print('loaded', file=open({str(loads)!r}, 'a'), flush=True)\n"
        "def choose(view, last: bool = False): return view.moves[-last]"
    )
    osama.tune(str(plugin), 200, trials=2, scheduler=cluster.address)
    assert not cluster.hosts()
    assert loads.read_text().count("loaded") <= 1 + len(cluster.workers)
    for sequential in (False, True):
        osama.compare(["safe", "greedy"], 3000, sequential=sequential, scheduler=cluster.address)
        assert not cluster.hosts()


@pytest.mark.parametrize(("name", "ending"), [("compare", signal.SIGINT), ("compare", KILL), ("tune", KILL)])
def test_no_host_outlives_a_run_that_is_stopped_in_mid_game(command, tmp_path, cluster, name, ending):
    playing = tmp_path / "playing"
    (tmp_path / "mine.py").write_text(
        f"import time\ndef choose(view, last: bool = False): open({str(playing)!r}, 'w'); time.sleep(600)"
    )
    with command.start(name, "mine.py", "--time-limit", 600, "--scheduler", cluster.address) as run:
        wait_for(playing.exists)
        hosts = cluster.hosts()
        run.send_signal(ending)
    assert hosts
    wait_for(lambda: all(map(has_ended, hosts)) and not cluster.hosts())
    assert osama.compare(["greedy"], 500, scheduler=cluster.address).standings[0].wins.trials == 500


def test_a_contest_with_luck_and_a_ledger_is_the_same_on_a_cluster(tmp_path, cluster):
    options = {"strategies": [ROOT / "examples" / "class"], "games": 500, "seed": 1, "luck": True, "ledger": tmp_path}
    there, here = osama.compare(**options, scheduler=cluster.address), osama.compare(**options)
    assert there == here == osama.compare(**options | {"ledger": None})
    assert [each.reused for each in here.standings] == [500] * 4
