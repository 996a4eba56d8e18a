"""What macOS and Windows do differently, simulated."""

import os
import signal
import subprocess
import sys

import pytest

import osama
from support import posix_only

ALL_RUNNING = "psutil.Process.status = lambda self: psutil.STATUS_RUNNING"
UNDERCOUNTED = """
real = psutil.Process.cpu_times
psutil.Process.cpu_times = lambda self: tuple(seconds / 42 for seconds in real(self))
"""


@pytest.mark.slow
@pytest.mark.parametrize(
    ("system", "stuck"),
    [
        (ALL_RUNNING, "time.sleep(1000)"),
        (ALL_RUNNING, "while True: time.sleep(0.002)"),
        (UNDERCOUNTED, "while time.process_time() < 10: pass"),
    ],
    ids=["asleep", "polling", "under Rosetta"],
)
def test_a_strategy_that_is_stuck_is_ended(tmp_path, system, stuck):
    (tmp_path / "stuck.py").write_text(f"import time\ndef choose(view):\n    {stuck}\n")
    run = f"import psutil, osama\n{system}\nprint(osama.compare(['stuck.py'], 1, time_limit=2).standings[0].retired)"
    said = subprocess.run([sys.executable, "-c", run], cwd=tmp_path, capture_output=True, text=True, timeout=200)
    assert "took more than 2 seconds" in said.stdout


@pytest.mark.parametrize("where", [["mine.py"], ["mine.py", "--logs", "logs"], ["./", "--logs", "logs", "--trust"]])
@pytest.mark.lengthy
def test_a_strategy_may_print_what_the_systems_encoding_lacks(command, tmp_path, where):
    (tmp_path / "mine.py").write_text("def choose(view):\n    print('\\u2660 \\xe9')\n")
    windows = {"env": os.environ | {"PYTHONIOENCODING": "cp1252"}, "encoding": "cp1252"}
    said = command("compare", *where, "--games", 1, "--max-passes", 1, **windows)
    assert "\\u2660 é" in said.stderr
    assert [log.read_text("utf-8")[:3] for log in tmp_path.glob("logs/*")] == ["♠ é"] * ("--logs" in where)


@posix_only
def test_a_host_has_no_other_thread_when_it_forks(tmp_path):
    (tmp_path / "mine.py").write_text(
        "import os, threading\nthreads = []\n"
        "os.register_at_fork(before=lambda: threads.append(threading.active_count()))\n"
        "def choose(view):\n    assert set(threads) == {1}\n"
    )
    assert osama.compare([str(tmp_path / "mine.py")], 1500, max_passes=1, jobs=4).is_clean


@posix_only
def test_ctrl_c_is_kept_from_our_processes_on_windows_too(monkeypatch, contest):
    flags = []

    class OnWindows(subprocess.Popen):
        def __init__(self, command, *args, creationflags=0, **options):
            flags.extend([creationflags] * (command[0] == sys.executable))
            super().__init__(command, *args, **options)

    monkeypatch.setattr(subprocess, "CREATE_NEW_PROCESS_GROUP", 512, raising=False)
    monkeypatch.setattr(subprocess, "Popen", OnWindows)
    contest({"ann.py": "def choose(view): return view.moves[0]"})
    osama.compare(["class", "class/ann.py"], 1, trust=True, jobs=1)
    assert flags == [512] * 3  # what reads the submissions, a host and a referee


@pytest.mark.slow
@pytest.mark.parametrize("module", ["typer", "numpy._core", "llvmlite.binding"])
def test_ctrl_c_while_starting_prints_no_traceback(module):
    interrupt = f"lambda kind, args: kind == 'import' and args[0] == {module!r} and signal.raise_signal(signal.SIGINT)"
    run = f"import signal, sys; sys.addaudithook({interrupt}); from osama.__main__ import main; main()"
    said = subprocess.run([sys.executable, "-c", run, "solve", "--deal", "ms:1"], capture_output=True, text=True)
    assert (said.returncode in (130, -signal.SIGINT), "Traceback" in said.stderr) == (True, False), said.stderr
