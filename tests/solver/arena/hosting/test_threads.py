"""Plugins whose threads a fork would lose, and hosts that do not fork."""

import os
import subprocess
import sys
from pathlib import Path

import psutil
import pytest

import osama
import osama.gym
from support import has_ended, wait_for

GAMES = 500  # two chunks

# Each of these defines `zero`, which needs a pool of threads.
BOOSTING = """
import numpy as np, threadpoolctl
from sklearn.ensemble import HistGradientBoostingRegressor
rows = np.arange(400.0).reshape(-1, 2)
model = HistGradientBoostingRegressor(max_iter=2).fit(rows, np.zeros(200))
def zero():
    return int(model.predict(rows).sum())
"""
NUMBA = """
import numba
@numba.njit(parallel=True)
def zero():
    total = 0
    for number in numba.prange(101):
        total += number - 50
    return total
"""
EXECUTOR = """
from concurrent.futures import ThreadPoolExecutor
pool = ThreadPoolExecutor(1)
def zero():
    return pool.submit(int).result()
"""
PROCESSES = """
import multiprocessing
pool = multiprocessing.get_context("fork").Pool(1)
def zero():
    return pool.apply(int)
"""
IDLE_THREAD = """
import threading
thread = threading.Thread(target=threading.Event().wait, daemon=True)
thread.start()
zero = int
"""
# Its state shows whether each chunk starts as it was loaded.
STRATEGY = """
import os, time
print("loaded", file=open("loads", "a"), flush=True)
zero()
calls = []
def choose(view):
    calls.append(zero() if len(calls) % 1000 == 0 else 0)
    {misdeed}
    return view.moves[(len(calls) + calls[-1]) % len(view.moves)]
"""


@pytest.fixture(autouse=True)
def _shell_that_asks_for_threads(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for library in ("OMP", "MKL", "OPENBLAS"):
        monkeypatch.setenv(f"{library}_NUM_THREADS", "8")


def plugin(head, misdeed=""):
    Path("mine.py").write_text(head + STRATEGY.format(misdeed=misdeed))
    return "mine.py"


def outcome(strategy, **options):
    (standing,) = osama.compare([strategy], GAMES, **options).standings
    return standing.wins, standing.won_in, standing.errors, standing.retired


def loads():
    return Path("loads").read_text().count("loaded")


@pytest.fixture
def without_threads():
    expected = outcome(plugin("zero = int"))
    Path("loads").unlink()
    return expected


@pytest.mark.slow
@pytest.mark.parametrize(
    "head",
    [BOOSTING, NUMBA, NUMBA + "numba.set_num_threads(numba.config.NUMBA_NUM_THREADS)", IDLE_THREAD],
    ids=["boosting", "numba", "numba asks", "idle thread"],
)
def test_a_plugin_that_needs_no_threads_of_its_own_is_loaded_once(without_threads, head):
    assert outcome(plugin(head)) == without_threads
    assert loads() == 1


@pytest.mark.slow
@pytest.mark.parametrize(
    ("head", "jobs"),
    [
        (BOOSTING + "threadpoolctl.threadpool_limits(2)", 1),
        (EXECUTOR, 1),
        (EXECUTOR, 2),
        (IDLE_THREAD + "def zero(): return [thread.is_alive()].index(True)", 2),
        (PROCESSES, 2),
        (NUMBA + "numba.config.THREADING_LAYER = 'default'; numba.set_num_threads(1)", 2),
    ],
    ids=["boosting asks", "executor", "executor on two", "raises", "processes", "numba picks a pool"],
)
def test_a_plugin_that_needs_its_threads_gets_them(without_threads, head, jobs):
    assert outcome(plugin(head), jobs=jobs) == without_threads


@pytest.mark.slow
def test_a_function_that_holds_a_fitted_model(without_threads):
    script = "import mine, osama; mine.calls.clear(); print(osama.compare([mine.choose], 500).standings[0].won_in)"
    plugin(BOOSTING + "class Warm:\n    def __reduce__(self): return model.predict, (rows,)\nwarm = Warm()", "warm")
    said = subprocess.run([sys.executable, "-c", script], stdout=subprocess.PIPE, text=True, check=True).stdout
    assert said == f"{without_threads[1]}\n"


@pytest.mark.slow
@pytest.mark.parametrize("head", [EXECUTOR, PROCESSES], ids=["executor", "processes"])
def test_a_plugin_with_threads_that_really_hangs_is_retired_at_its_own_limit(head):
    *_, retired = outcome(plugin(head, "time.sleep(600)"), time_limit=2.5)
    assert retired == "at game 1: it took more than 2.5 seconds"


@pytest.mark.slow
@pytest.mark.parametrize("misdeed", ["", "assert len(calls) != 99", "if len(calls) == 99: os._exit(7)"])
def test_results_are_the_same_where_there_is_no_fork(monkeypatch, misdeed):
    name = plugin("zero = int", misdeed)
    with_fork = outcome(name)
    assert loads() == 1
    monkeypatch.delattr(os, "fork")
    monkeypatch.delattr(os, "killpg")
    Path("sitecustomize.py").write_text("import os; del os.fork, os.killpg, os.register_at_fork")  # for the hosts
    monkeypatch.setenv("PYTHONPATH", os.getcwd())
    assert outcome(name, jobs=1) == outcome(name, jobs=2) == with_fork
    assert loads() >= 5  # once for each of the three comparisons, and again for each chunk


@pytest.mark.slow
def test_a_failure_to_load_in_mid_run_is_that_players_result():
    name = plugin(IDLE_THREAD + "import os; os.mkdir('once')", "1 / 0")  # a failure in a fork has it loaded again
    result = osama.compare([name, "greedy"], GAMES, jobs=1)
    assert ("FileExistsError" in result.absentees[0].reason, result["greedy"].wins.trials) == (True, GAMES)


@pytest.mark.slow
def test_hosts_that_do_not_fork_end_with_a_comparison_that_is_killed(command):
    name = plugin(EXECUTOR, "open('playing', 'w'); time.sleep(600)")
    with command.start("compare", name, "--time-limit", 600) as run:
        wait_for(Path("playing").exists)
        hosts = psutil.Process(run.pid).children(recursive=True)
        run.kill()
    assert len(hosts) > 1
    wait_for(lambda: all(map(has_ended, hosts)))


@pytest.mark.slow
def test_a_failure_that_is_not_the_forks_fault_costs_one_more_load():
    first = osama.gym.OsamaEnv().reset(seed=1)[0]["lineup"]
    in_game_1 = f"assert view.lineup != {tuple(first[first > 0].tolist())}"
    *_, errors, retired = outcome(plugin(IDLE_THREAD, in_game_1), jobs=1)
    assert (errors, retired, loads()) == (1, None, 2)
