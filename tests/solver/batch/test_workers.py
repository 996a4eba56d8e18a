import multiprocessing
import os
import signal
import subprocess
import sys

import psutil
import pytest

import osama
from support import has_ended, wait_for

UNGUARDED = """
import multiprocessing, sys
import osama

multiprocessing.set_start_method(sys.argv[1])
print("started")
print(len(list(osama.verify_file("out.jsonl", prove=True, jobs=2))))
"""

WAITING = """
import signal, sys, time
import osama

signal.signal(signal.SIGINT, signal.default_int_handler)
try:
    for verdict in osama.verify_file("out.jsonl", prove=True, jobs=2):
        print("at work", flush=True)
        time.sleep(100)
except KeyboardInterrupt:
    sys.exit(130)
"""


@pytest.fixture(autouse=True)
def records(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    osama.solve_all(osama.DealsToOrder(600), "out.jsonl")  # wins are quick to prove, and proofs always go to workers


@pytest.mark.parametrize("method", multiprocessing.get_all_start_methods())
@pytest.mark.lengthy
def test_a_script_needs_no_main_guard(tmp_path, method):
    (tmp_path / "script.py").write_text(UNGUARDED)
    done = subprocess.run([sys.executable, "script.py", method], capture_output=True, text=True, timeout=100)
    assert (done.stdout, done.stderr) == ("started\n600\n", "")


def test_workers_import_nothing_from_the_current_folder(command, tmp_path):
    (tmp_path / "random.py").write_text("raise SystemExit('the wrong random.py was imported')")
    done = command("verify", "out.jsonl", "--prove", "-j", 2)
    assert "600 records: 0 wrong" in done.stdout
    assert "wrong random.py" not in done.stderr


def workers_of(parent):
    return [child for child in psutil.Process(parent.pid).children() if "--process-name" in child.cmdline()]


@pytest.fixture
def parent():
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with subprocess.Popen([sys.executable, "-c", WAITING], start_new_session=True, text=True, **pipes) as process:
        yield process
        process.kill()


def test_workers_end_with_a_parent_that_is_killed(parent):
    assert parent.stdout.readline() == "at work\n"
    workers = workers_of(parent)
    assert len(workers) == 2
    parent.kill()
    wait_for(lambda: all(map(has_ended, workers)), seconds=30)


@pytest.mark.parametrize("moment", ["starting", "at work"])
@pytest.mark.lengthy
def test_ctrl_c_is_left_to_the_parent(parent, moment):
    if moment == "at work":
        parent.stdout.readline()
    wait_for(lambda: len(workers_of(parent)) == 2)
    workers = workers_of(parent)
    os.killpg(parent.pid, signal.SIGINT)
    assert (parent.communicate(timeout=60)[1], parent.returncode) == ("", 130)
    assert all(map(has_ended, workers))
