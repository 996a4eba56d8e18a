"""What an entry can reach and use. It is aimed only at files, processes and sockets that each test makes."""

import ctypes
import json
import os
import shutil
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
from support import KILL, ROOT, has_ended, wait_for

pytestmark = pytest.mark.lengthy

GREEDY = "def choose(view): return view.moves[0]\n"
TRIES = """
import ctypes, os, resource, socket
def choose(view):
    done = []
    for name, attempt in {attempts}.items():
        try:
            exec(attempt)
            done.append(name)
        except (OSError, KeyError, ImportError, AssertionError):
            pass
    raise ValueError(done)
"""


def what_gets_through(contest, attempts, **options):
    contest({"ann/strategy.py": TRIES.format(attempts=attempts), "ben.py": GREEDY})
    message = osama.compare(["class"], 1, ledger="ledger", **options)["ann"].failures[0].message
    return set(json.loads(message.rpartition("ValueError: ")[2].replace("'", '"')))


@pytest.mark.quick
@pytest.mark.usefixtures("confined")
def test_an_entry_reaches_only_its_own_files_and_the_libraries(contest, tmp_path, monkeypatch):
    monkeypatch.setenv("TEACHERS_TOKEN", "secret")
    Path("home").mkdir()
    Path("home/marks.txt").write_text("A")
    Path("library.py").touch()
    monkeypatch.setenv("HOME", str(tmp_path / "home"))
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
            "library": "import scipy.special, osama_strategies.simple",
        }
        refused = {
            "read": f"open('{tmp_path}/home/marks.txt')",
            "write": f"open('{tmp_path}/home/marks.txt', 'a')",
            "rival": f"open('{tmp_path}/class/ben.py')",
            "list": f"os.listdir('{tmp_path}/class')[0]",
            "ledger": f"open('{tmp_path}/ledger/seed.games')",
            "our code": f"open({osama.__file__!r}, 'a')",
            "environment": "os.environ['TEACHERS_TOKEN']",
            "tcp": f"socket.create_connection({tcp.getsockname()})",
            "command line": f"open('/proc/{bystander.pid}/cmdline')",
            "signal": f"os.kill({bystander.pid}, 0)",
            "limits": f"resource.prlimit({bystander.pid}, resource.RLIMIT_CORE, (0, 0))",
            "mode": f"os.chmod('{tmp_path}/home/marks.txt', 0o600)",
            "times": f"os.utime('{tmp_path}/home/marks.txt')",
            "PYTHONPATH": "import library",
            "beside our code": f"open('{ROOT}/pyproject.toml')",
        }
        datagram = {"udp": f"socket.socket(type=socket.SOCK_DGRAM).sendto(b'x', {udp.getsockname()})"}
        assert what_gets_through(contest, allowed | refused | datagram) - {"udp"} == set(allowed)
        with pytest.raises(BlockingIOError):
            udp.recv(1)
        assert what_gets_through(contest, allowed | refused, trust=True) >= set(allowed | refused) - {"our code"}


def test_a_refused_access_tells_the_author_why(contest, tmp_path):
    Path("marks.txt").touch()
    contest({"ann.py": f"open('{tmp_path}/marks.txt')\n{GREEDY}", "ben.py": GREEDY})
    assert "An entry can read only its own files" in osama.compare(["class"], 1).absentees[0].reason


def test_an_entry_can_store_nothing_for_a_later_run(contest):
    libc, key = ctypes.CDLL(None), 0x05A3A000 + os.getpid()
    add_key = ctypes.CDLL("libseccomp.so.2").seccomp_syscall_resolve_name(b"add_key")
    attempts = {
        "memory": f"assert ctypes.CDLL(None).shmget({key}, 1, 0o1600) >= 0",
        "keyring": f"assert ctypes.CDLL(None).syscall({add_key}, b'user', b'deals', b'?', 1, ctypes.c_long(-2)) > 0",
    }
    assert what_gets_through(contest, attempts) == {"memory"}
    assert libc.shmget(key, 1, 0) == -1  # it went with the sandbox


@pytest.mark.skipif(not os.access("/opt", os.W_OK), reason="/opt cannot be written")
def test_a_course_under_opt_is_as_private_as_any(contest):
    with tempfile.TemporaryDirectory(dir="/opt") as course:
        Path(course, "marks.txt").touch()
        assert what_gets_through(contest, {"read": f"open('{course}/marks.txt')"}) == set()


def test_a_contest_that_lies_among_the_libraries_is_refused():
    with tempfile.TemporaryDirectory(dir=Path(sys.prefix, "lib")) as course:
        Path(course, "ann.py").write_text(GREEDY)
        with pytest.raises(osama.StrategyError, match="which every entry can read"):
            osama.compare([course], 1)


def test_a_cache_of_machine_code_is_readable_only_where_it_is_ours(contest, monkeypatch, tmp_path):
    Path("cache/course").mkdir(parents=True)
    Path("cache/course/model.nbc").touch()
    if ours := os.environ.get("NUMBA_CACHE_DIR"):
        shutil.copytree(ours, "cache", dirs_exist_ok=True)
    contest({"ann/strategy.sh": f"read -r view; cat {tmp_path}/cache/course/model.nbc"})
    monkeypatch.setenv("NUMBA_CACHE_DIR", str(tmp_path / "cache"))
    assert "No such file" in osama.check("class/ann")[0].detail


@pytest.mark.slow
def test_a_venv_whose_python_is_reached_through_several_links_works(contest, tmp_path):
    for folder in ("one", "two"):
        Path(folder).mkdir()
    Path("one/python").symlink_to(os.path.realpath(sys.executable))
    Path("alias").symlink_to("one")
    Path("two/python").symlink_to("../alias/python")
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", "env"], check=True)
    Path("env/bin/python").unlink()
    Path("env/bin/python").symlink_to(tmp_path / "two/python")
    (ours,) = Path(sys.prefix).glob("lib/*/site-packages")
    (next(Path("env").glob("lib/*/site-packages")) / "ours.pth").write_text(f"import site; site.addsitedir('{ours}')")
    contest({"ann.py": GREEDY})
    done = subprocess.run(["env/bin/python", "-m", "osama", "compare", "class", "--games", "5"], capture_output=True)
    assert done.returncode == 0, done.stderr


@pytest.mark.parametrize(
    "files",
    [
        {"ann/strategy.sh": "no-such-compiler main.x"},
        {"ann/strategy.sh": "#!/opt/no-such-shell\necho deal"},
        {"ann.py": f"import subprocess\nsubprocess.run(['no-such-compiler'])\n{GREEDY}"},
    ],
)
def test_a_program_that_cannot_be_found_is_told_where_we_looked(contest, files):
    contest(files | {"ben.py": GREEDY})
    reason = osama.compare(["class"], 1).absentees[0].reason
    assert ("no-such-" in reason, "/usr/local/bin, /usr/bin and /bin" in reason) == (True, True)


JAVA = """
public class Player {
    public static void main(String[] words) {
        for (var lines = new java.util.Scanner(System.in); lines.hasNextLine(); lines.nextLine()) {
            System.out.println("deal");
        }
    }
}"""


@pytest.mark.slow
@pytest.mark.skipif(not os.path.exists("/usr/bin/javac"), reason="Java is not installed")
def test_java_starts_on_a_machine_with_much_memory(contest, caplog):
    contest({"ann/Player.java": JAVA, "ann/strategy.sh": "exec java -XX:MaxRAM=128g Player.java"})
    (ann,) = osama.compare(["class"], 2, max_passes=1)
    assert (ann.stalled, "JAVA_TOOL_OPTIONS" in caplog.text) == (2, False)


ON_A_SMALL_DISK = 'mount -t tmpfs -o size={size} none small && TMPDIR=$PWD/small exec "$@"'


@pytest.mark.slow
@pytest.mark.parametrize(
    ("size", "files"),
    [
        ("1m", {"ann/strategy.py": GREEDY, "ann/weights": os.urandom(1_500_000).hex()}),
        ("2m", {"ann/strategy.py": GREEDY, "ann/weights": "0" * 3_000_000}),
        ("2m", {"ann/strategy.sh": "exit", "ann/weights": "0" * 3_000_000}),
        ("8m", {"ann.py": "def choose(view): open('notes', 'wb').write(bytes(9_000_000))"}),
    ],
    ids=["packing", "copying", "copying a program", "playing"],
)
def test_a_full_temporary_folder_stops_the_run_and_is_no_mark(contest, size, files):
    contest(files | {"ben.py": GREEDY})
    Path("small").mkdir()
    disk = "unshare", "--map-root-user", "--mount", "sh", "-c", ON_A_SMALL_DISK.format(size=size), "sh"
    words = sys.executable, "-m", "osama", "compare", "class", "--games", "5", "--marks", "marks.csv"
    done = subprocess.run([*disk, *words], capture_output=True, text=True)
    assert (done.returncode, "small has no room" in done.stderr, "Traceback" in done.stderr) == (1, True, False)
    assert not Path("marks.csv").exists()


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
def test_past_a_limit_it_fails_with_the_reason(contest, misdeed, reason):
    contest(
        {"ann.py": f"import os, tempfile, time\ndef choose(view):\n    {misdeed}\n    time.sleep(99)", "ben.py": GREEDY}
    )
    ann, ben = osama.compare(["class"], 2, memory=0.6)
    assert (reason in ann.failures[0].message, ben.errors) == (True, 0)


@pytest.mark.slow
@pytest.mark.parametrize("blow", [signal.SIGINT, KILL])
def test_no_process_or_file_of_an_entry_outlives_a_run(contest, command, monkeypatch, blow):
    monkeypatch.setenv("TMPDIR", scratch := tempfile.mkdtemp(dir="."))
    contest({"ann.py": "import os, time\ndef choose(view): os.fork() or os.setsid(); open('up', 'w'); time.sleep(600)"})
    with command.start("compare", "class", "--games", 1, "--time-limit", 600) as run:
        wait_for(lambda: any("up" in files for _, _, files in os.walk(scratch)))  # folders come and go meanwhile
        family = psutil.Process(run.pid).children(recursive=True)
        run.send_signal(blow)
        assert b"Traceback" not in run.communicate(timeout=60)[1]
    wait_for(lambda: all(map(has_ended, family)) and not os.listdir(scratch))


CONFINES_NOTHING = """#!/bin/sh
[ $# = 1 ] && exit
until [ "$1" = -- ]; do shift; done; shift; exec "$@"
"""
GAPS = "read your files", "modes", "times", "limits", "local services", "network", "shared memory", "keyring"


@pytest.mark.parametrize(
    ("bwrap", "told"),
    [
        (None, ["not installed", "apt install bubblewrap"]),
        ("#!/bin/sh\necho 'bwrap: setting up uid map: Permission denied' >&2", ["uid map", "bwrap-userns-restrict"]),
        (CONFINES_NOTHING, GAPS),
    ],
    ids=["missing", "not allowed", "leaky"],
)
def test_where_confinement_does_not_hold_entries_are_refused_unless_trusted(
    contest, without_bubblewrap, command, bwrap, told
):
    if bwrap:
        Path("bin/bwrap").write_text(bwrap)
        Path("bin/bwrap").chmod(0o755)
    contest({"ann.py": GREEDY, "ben/strategy.sh": "while read -r view; do echo deal; done"})
    options = "--games", 5, "--max-passes", 1, "--ledger", "ledger"
    for words in (["compare", "class", *options], ["check", "class"], ["replay", "class/:ben"]):
        said = command(*words, status=1).stderr
        assert [part for part in (*told, "--trust") if part not in said] == []
    for _ in range(2):
        assert "The ledger had 0 of these 10" in command("compare", "class", *options, "--trust").stdout


@pytest.mark.slow
def test_libraries_threads_and_our_estimates_work_inside(contest):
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
