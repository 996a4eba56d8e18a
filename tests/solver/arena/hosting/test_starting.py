"""A command's hosts are forks of a starter, and a chunk finds loaded what it calls. Only the time may differ."""

import json
import os
import time
from pathlib import Path

import psutil
import pytest

import osama
from support import VARIANTS, has_ended, wait_for

pytestmark = [pytest.mark.lengthy, pytest.mark.usefixtures("contest")]

CHOOSE = "\ndef choose(view): return view.moves[0]\n"
LOOKS_ROUND = """
import builtins, json, os, signal, subprocess, sys
found = {
    "files": len(os.listdir("/dev/fd")),
    "input": sys.stdin.read(),
    "signals": [str(signal.getsignal(number)) for number in signal.valid_signals()],
    "leads its group": os.getpgid(0) == os.getpid(),
    "a child's status": subprocess.run(["false"]).returncode,
    "traces of others": hasattr(builtins, "was_here"),
    "path": sorted(set(map(os.path.abspath, sys.path)) & {os.getcwd()}),
}
builtins.was_here = True
with open("found.jsonl", "a") as file:
    print(json.dumps(found), file=file)
"""
LATE_TO_LEAD = "import os, time; os.setsid = lambda: (os.mkdir('forked'), time.sleep(60), os._exit(0))"


def test_a_commands_hosts_begin_as_new_processes_do(command):
    Path("mine.py").write_text(LOOKS_ROUND + CHOOSE)
    osama.compare(["mine.py"], 1)
    command("compare", "mine.py", "mine.py", "--games", 1, "-j", 1)
    new, *forked = map(json.loads, Path("found.jsonl").read_text().splitlines())
    assert forked == [new, new]


@pytest.mark.parametrize(
    ("misdeed", "cause"), [("os._exit(3)", "exit status 3"), ("ctypes.string_at(0)", "Segmentation fault")]
)
def test_a_command_learns_how_its_host_ended(command, misdeed, cause):
    Path("mine.py").write_text(f"import ctypes, os\n{misdeed}{CHOOSE}")
    assert f"crashed its process ({cause})" in command("compare", "mine.py", status=1, traceback=True).stderr


@pytest.mark.parametrize("generations", [1, 2], ids=["keeper", "starter"])
def test_a_command_outlives_the_processes_that_start_its_hosts(command, generations):
    ending = f"import psutil\npsutil.Process().parents()[{generations - 1}].kill()"
    Path("mine.py").write_text(
        f"import os\nif not os.path.exists('done'):\n  open('done', 'w')\n  exec({ending!r}){CHOOSE}"
    )
    said = command("compare", "mine.py", "greedy", "--games", 300, "-j", 1, "--format", "json").stdout
    mine, greedy = json.loads(said)["strategies"]
    assert (mine["errors"], mine["wins"]) == (0, greedy["wins"])


def test_a_host_is_ended_even_before_it_leads_its_group(command, monkeypatch):
    Path("late").mkdir()
    Path("late/sitecustomize.py").write_text(LATE_TO_LEAD)
    monkeypatch.setenv("PYTHONPATH", str(Path("late").absolute()))
    Path("mine.py").write_text(CHOOSE)
    with command.start("compare", "mine.py", "--games", 1, "-j", 1) as run:
        wait_for(Path("forked").exists)
        started = psutil.Process(run.pid).children(recursive=True)
        time.sleep(1)  # for the command to be waiting on its host
        run.terminate()
        run.communicate(timeout=30)
    wait_for(lambda: all(map(has_ended, started)))


def test_a_command_leaves_no_process_behind(command):
    waits = "import os, time\nopen('loading', 'w')\nwhile not os.path.exists('go'): time.sleep(0.01)"
    Path("mine.py").write_text(waits + CHOOSE)
    with command.start("compare", "mine.py", "--games", 1) as run:
        wait_for(Path("loading").exists)
        started = psutil.Process(run.pid).children(recursive=True)
        Path("go").touch()
        run.communicate()
    assert (run.returncode, bool(started)) == (0, True)
    wait_for(lambda: all(map(has_ended, started)))


@pytest.mark.parametrize("closed", [0, 1, 2])
def test_a_command_runs_with_a_standard_stream_closed(command, closed):
    Path("mine.py").write_text("print('loading')" + CHOOSE)
    command("compare", "mine.py", "--games", 5, "-o", "o.json", preexec_fn=lambda: os.close(closed))
    assert json.loads(Path("o.json").read_text())["games"] == 5


LOADS_NOTHING = """
import sys
from numba.core import event
import osama

def choose(view):
    modules = set(sys.modules)
    with event.install_recorder("numba:compiler_lock") as loads:
        if view.stock_size <= 5:
            {call}
    assert not loads.buffer and set(sys.modules) == modules
    return view.moves[0]
"""
CALLS = [
    "osama.network_chance(view)",
    "osama.estimate(view)",
    "osama.exact_chance(view)",
    "osama.chance_after(view, None)",
    "osama.best_line(view.sample())",
    "osama.RuleCard.shipped(view.rules).allows(view, view.moves[0])",
]


@pytest.mark.parametrize("call", CALLS)
def test_a_chunk_need_not_load_what_the_strategy_calls(call):
    Path("mine.py").write_text(LOADS_NOTHING.format(call=call))
    assert osama.compare(["mine.py"], 20).is_clean


@pytest.mark.slow
@pytest.mark.parametrize("rules", VARIANTS, ids=str)
def test_that_holds_for_an_entry_and_for_every_variant(contest, rules):
    contest({"ann.py": LOADS_NOTHING.format(call="; ".join(CALLS))})
    assert osama.compare(["class/ann.py", "class"], 20, 1, rules=rules).is_clean
