"""What an entry can reach and use. It is aimed only at files, processes and sockets that each test makes."""

import json
import os
import signal
import socket
import subprocess
import sys
import tempfile
from contextlib import ExitStack
from pathlib import Path

import psutil
import pytest

import osama
from support import has_ended, wait_for

pytestmark = pytest.mark.lengthy

GREEDY = "def choose(view): return view.moves[0]\n"
TRIES = """
import os, socket
def choose(view):
    done = []
    for name, attempt in {attempts}.items():
        try:
            exec(attempt)
            done.append(name)
        except (OSError, KeyError):
            pass
    raise ValueError(done)
"""


def what_gets_through(contest, attempts, **options):
    contest({"ann/strategy.py": TRIES.format(attempts=attempts), "ben.py": GREEDY})
    message = osama.compare(["class"], 1, ledger="ledger", **options)["ann"].failures[0].message
    return set(json.loads(message.rpartition("ValueError: ")[2].replace("'", '"')))


@pytest.mark.parametrize("is_in_a_library", [False, pytest.param(True, marks=pytest.mark.slow)])
def test_an_entry_reaches_only_its_own_files_and_the_libraries(contest, tool, tmp_path, monkeypatch, is_in_a_library):
    monkeypatch.setenv("TEACHERS_TOKEN", "secret")
    Path("home").mkdir()
    Path("home/marks.txt").write_text("A")
    Path("library.py").touch()
    monkeypatch.setenv("HOME", str(tmp_path / "home"))
    if is_in_a_library:
        monkeypatch.setenv("PYTHONPATH", str(tmp_path))
    with ExitStack() as stack:
        tcp = stack.enter_context(socket.create_server(("127.0.0.1", 0)))
        udp = stack.enter_context(socket.socket(type=socket.SOCK_DGRAM))
        udp.bind(("127.0.0.1", 0))
        udp.setblocking(False)
        bystander = stack.enter_context(subprocess.Popen([sys.executable, "-c", "input()"], stdin=subprocess.PIPE))
        stack.callback(bystander.kill)
        allowed = {
            "own file": "open('strategy.py').read(); open('notes', 'w').write('x')",
            "temporary file": "import tempfile; tempfile.TemporaryFile()",
            "library": "import scipy.special" + ", library" * is_in_a_library,
        }
        refused = {
            "read": f"open('{tmp_path}/home/marks.txt')",
            "write": f"open('{tmp_path}/home/marks.txt', 'a')",
            "rival": f"open('{tmp_path}/class/ben.py')",
            "list": f"os.listdir('{tmp_path}/class')[0:1][0]",
            "ledger": f"open('{tmp_path}/ledger/seed.games')",
            "our code": f"open({osama.__file__!r}, 'a')",
            "environment": "os.environ['TEACHERS_TOKEN']",
            "tcp": f"socket.create_connection({tcp.getsockname()})",
            "command line": f"open('/proc/{bystander.pid}/cmdline')",
            "signal": f"os.kill({bystander.pid}, 0)",
        }
        datagram = {"udp": f"socket.socket(type=socket.SOCK_DGRAM).sendto(b'x', {udp.getsockname()})"}
        assert what_gets_through(contest, allowed | refused | datagram) - {"udp"} == set(allowed)
        with pytest.raises(BlockingIOError):
            udp.recv(1)
        assert what_gets_through(contest, allowed | refused, trust=True) >= set(allowed | refused) - {"our code"}


def test_a_refused_access_tells_the_author_why(contest, tool, tmp_path):
    Path("marks.txt").touch()
    contest({"ann.py": f"open('{tmp_path}/marks.txt')\n{GREEDY}", "ben.py": GREEDY})
    assert "An entry can read only its own files" in osama.compare(["class"], 1).absentees[0].reason


def test_the_deals_and_links_to_what_is_private_stay_out_of_a_copy(contest):
    contest({"ann.py": f"import os\nassert os.listdir() == ['ann.py']\n{GREEDY}", "deals.txt": "ms:1-3"})
    contest({f"{name}/strategy.py": GREEDY for name in ("ben", "cy", "di", "ed")})
    Path("key").touch(0o600)
    links = {"ben": "../ann.py", "cy": "../deals.txt", "di": "../../key", "ed": "../../ledger/seed.games"}
    for name, target in links.items():
        Path("class", name, "link").symlink_to(target)
    for _ in range(2):  # by the second run, the ledger has its seed
        result = osama.compare(["class"], deals=osama.read_deals("class/deals.txt"), ledger="ledger")
    assert [each.name for each in result] == ["ann"]
    assert {each.reason for each in result.absentees} == {"'link' is a link to something that is private"}


@pytest.mark.slow
@pytest.mark.parametrize(
    ("misdeed", "reason"),
    [
        ("bytearray(10**9)", "An entry may use 0.6 GB of memory"),
        ("[os.fork() or (b'x' * 250_000_000, time.sleep(99)) for _ in range(4)]", "more than 0.6 GB of memory"),
        ("[os.fork() or time.sleep(99) for _ in range(40)]", "more than 32 processes"),
        ("[open(str(name), 'wb').truncate(10**8) for name in range(9)]", "more than 500 MB"),
        ("kept = [tempfile.TemporaryFile() for _ in range(9)]; [f.truncate(10**8) for f in kept]", "more than 500 MB"),
        ("open('one', 'wb').truncate(10**9)", "File too large"),
    ],
)
def test_past_a_limit_it_fails_with_the_reason(contest, tool, misdeed, reason):
    contest(
        {"ann.py": f"import os, tempfile, time\ndef choose(view):\n    {misdeed}\n    time.sleep(99)", "ben.py": GREEDY}
    )
    ann, ben = osama.compare(["class"], 2, memory=0.6)
    assert (reason in ann.failures[0].message, ben.errors) == (True, 0)


@pytest.mark.slow
@pytest.mark.parametrize("blow", [signal.SIGINT, signal.SIGKILL])
def test_no_process_or_file_of_an_entry_outlives_a_run(contest, tool, command, monkeypatch, blow):
    monkeypatch.setenv("TMPDIR", scratch := tempfile.mkdtemp(dir="."))
    contest({"ann.py": "import os, time\ndef choose(view): os.fork() or os.setsid(); open('up', 'w'); time.sleep(600)"})
    with command.start("compare", "class", "--games", 1, "--time-limit", 600) as run:
        wait_for(lambda: list(Path(scratch).rglob("up")))
        family = psutil.Process(run.pid).children(recursive=True)
        run.send_signal(blow)
        assert b"Traceback" not in run.communicate(timeout=60)[1]
    wait_for(lambda: all(map(has_ended, family)) and not os.listdir(scratch))


@pytest.mark.slow
def test_what_a_tool_cannot_stop_gets_a_notice(contest, without_bubblewrap, command):
    contest({"ann.py": GREEDY})
    assert "they could change your files' permissions" in command("compare", "class", "--games", 1).stderr


def test_where_confinement_does_not_hold_entries_are_refused_unless_trusted(contest, without_bubblewrap, command):
    Path("bin/bwrap").write_text('#!/bin/sh\n[ $# = 1 ] && exit\nuntil [ "$1" = -- ]; do shift; done; shift; exec "$@"')
    Path("bin/bwrap").chmod(0o755)  # it confines nothing
    Path("broken").mkdir()
    Path("broken/nono_py.py").write_text("raise RuntimeError('this kernel has no Landlock')")
    contest({"ann.py": GREEDY})
    env, options = os.environ | {"PYTHONPATH": os.path.abspath("broken")}, ("--games", 5, "--ledger", "ledger")
    for words in (["compare", "class", *options], ["check", "class"]):
        said = command(*words, env=env, status=1).stderr
        assert all(part in said for part in ("they could read your files", "no Landlock", "--trust")), said
    for _ in range(2):
        assert "The ledger had 0 of these 5" in command("compare", "class", *options, "--trust", env=env).stdout


@pytest.mark.slow
def test_libraries_threads_and_our_estimates_work_inside(contest, tool):
    boosting = (
        "import numpy\nfrom sklearn.ensemble import HistGradientBoostingRegressor as Model\n"
        "model = Model(max_iter=2).fit(numpy.eye(9), numpy.zeros(9))\n"
        "def choose(view): return view.moves[int(model.predict(numpy.eye(9)).sum())]"
    )
    threads = (
        "from concurrent.futures import ThreadPoolExecutor\npool = ThreadPoolExecutor(1)\npool.submit(int).result()\n"
        "def choose(view): return view.moves[pool.submit(int).result()]"
    )
    contest(
        {"ann.py": boosting, "ben.py": threads, "cy.py": "import osama\nchoose = lambda v: osama.estimate(v)[0].move"}
    )
    ann, ben, cy, greedy, champion = (each.won_in for each in osama.compare(["class", "greedy", "champion"], 20))
    assert (ann, ben, cy) == (greedy, greedy, champion)
