"""A folder of entries, as a teacher would judge it."""

import json
import os
import shlex
import shutil
import signal
import time
from pathlib import Path

import psutil
import pytest

import osama
from support import ROOT, wait_for

GREEDY = "def choose(view): return view.moves[0]\n"
SAFE = "def choose(view): return next((move for move in view.moves if not view.is_fatal(move)), None)\n"


@pytest.fixture(autouse=True)
def in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def write(files):
    for name, text in files.items():
        Path("class", name).parent.mkdir(parents=True, exist_ok=True)
        Path("class", name).write_text(text)


def test_a_folder_stands_for_its_entries_and_a_broken_one_is_listed(command):
    write({"ann.py": GREEDY, "ben/strategy.py": SAFE, "cy.py": "from ann import choose", "helpers.py": "X = 1"})
    write({"typo.py": "def choose(view) return", "raises/strategy.py": "import nonesuch", "empty/notes.txt": ""})
    done = command("compare", "class", "safe", "--games", 300, "--format", "json", status=1, traceback=True)
    found = json.loads(done.stdout)
    assert {each["name"]: each["rank"] for each in found["strategies"]} == {"ann": 3, "ben": 1, "cy": 3, "safe": 1}
    assert all(each["seconds_per_game"] > 0 for each in found["strategies"])
    reasons = {each["name"]: each["reason"].splitlines()[-1] for each in found["not_loaded"]}
    assert reasons == {"raises": "ModuleNotFoundError: No module named 'nonesuch'", "typo": "SyntaxError: expected ':'"}
    assert found["passed_over"] == ["class/empty", "class/helpers.py"]


def test_a_folder_with_nothing_that_can_play_is_refused():
    write({"notes.py": ""})
    with pytest.raises(osama.StrategyError, match="it has no entries"):
        osama.compare(["class"])
    write({"ann.py": "choose = 3"})
    with pytest.raises(osama.StrategyError, match=r"no entry could be loaded.\nann: a strategy is a function"):
        osama.compare([Path("class")])


def test_each_entry_runs_in_its_own_folder_with_its_own_modules(command):
    source = "import helper\ndef choose(view): raise ValueError(helper.NAME + open('weights.json').read())"
    for name in ("ann", "ben"):
        write({f"{name}/strategy.py": source, f"{name}/helper.py": f"NAME = {name!r}", f"{name}/weights.json": name})
    write({"cy/strategy.py": source})
    Path("helper.py").write_text("NAME = 'the teacher'")
    result = osama.compare(["class"], 1)
    assert [each.failures[0].message[-6:] for each in result.standings] == ["annann", "benben"]
    assert "No module named 'helper'" in result.absentees[0].reason
    again = command(*shlex.split(result["ben"].failures[0].replay)[1:], status=1, traceback=True)
    assert "benben" in again.stderr
    assert osama.replay("class/ann").error.endswith("annann")


def test_entries_are_ranked_only_among_those_that_see_as_many_cards():
    write({"ann.py": GREEDY, "ben.py": SAFE, "cy.py": "import osama\n@osama.sees(5)\n" + GREEDY})
    result = osama.compare(["class", "peek:k=5"], 300)
    assert [(each.name, result.ranks[each.name]) for each in result.ranking] == [
        ("ben", 1),
        ("ann", 2),
        ("peek:k=5", 1),
        ("cy", 2),
    ]
    assert [verdict.split(" in ")[0] for verdict in result.verdicts] == ["ben beats ann", "peek:k=5 beats cy"]


def test_prints_are_labelled_and_cut_short_and_kept_in_the_logs(command):
    write({"ann.py": "print('\\x1b[31mloading')\ndef choose(view): print(view.stock_size)", "ben.py": GREEDY})
    said = command("compare", "class", "--games", 20, "--max-passes", 1, "--logs", "logs").stderr.splitlines()
    log = Path("logs/ann.log").read_text().splitlines()
    assert [line for line in said if "Compiling" not in line] == [
        "[ann] \\x1b[31mloading",
        f"[ann] {log[1]}",
        f"[ann] {log[2]}",
        f"[ann] ... and {len(log) - 3} more lines; see logs/ann.log.",
    ]
    assert (len(log) > 200, Path("logs/ben.log").read_text()) == (True, "")


@pytest.mark.slow
def test_a_large_field_gets_a_short_summary_a_full_report_and_few_hosts_at_a_time(command):
    write({f"entry {number}.py": GREEDY if number else SAFE for number in range(20)})
    write({"<i>.py": "def choose(view): return view.moves[0 // (view.lineup[0] != 1)]"})
    hosts = 0
    with command.start("compare", "class", "--games", 500, "--report", "r.html", "-j", 2, text=True) as run:
        while run.poll() is None:
            hosts = max(hosts, len(psutil.Process(run.pid).children()))
            time.sleep(0.05)
        said, troubles = run.communicate()
    assert (run.returncode, hosts <= 14, len(said.splitlines()) < 21 + 14, "Traceback" in troubles) == (
        1,
        True,
        True,
        False,
    )
    assert "Among those that see no cards, entry 0 is first." in said
    page = Path("r.html").read_text()
    assert (page.count("<section"), "<i>" in page, "ZeroDivisionError" in page) == (21, False, True)
    assert "osama replay &#39;class/:entry 7.py&#39; --seed 1 --game" in page


DEAF = """
import signal, time
signal.signal(signal.SIGPROF, signal.SIG_IGN)
def choose(view): time.sleep(99)
"""
WAITING = """
import os
def choose(view):
    open("pid", "w").write(str(os.getpid()))
    while not os.path.exists("go"): pass
"""


def test_time_spent_asleep_counts_against_the_limit():
    write({"ann.py": "import time\ndef choose(view):\n  while True: time.sleep(0.001)", "ben.py": DEAF})
    for each in osama.compare(["class"], 5, time_limit=0.3).standings:
        assert (each.retired, each.failures[0].kind) == ("at game 1: it took more than 0.3 seconds", "timed out")


def test_time_spent_waiting_for_the_machine_does_not(command):
    write({"ann.py": WAITING})
    with command.start("compare", "class", "--games", 1, "--max-passes", 1, "--time-limit", 1.5) as run:
        player = int(wait_for(lambda: Path("class/pid").exists() and Path("class/pid").read_text()))
        os.kill(player, signal.SIGSTOP)
        time.sleep(3)
        Path("class/go").touch()
        os.kill(player, signal.SIGCONT)
    assert run.returncode == 0


def test_check_goes_through_a_folder(command):
    shutil.copytree(ROOT / "examples" / "class" / "cara", "class/cara")
    write({"typo.py": "def choose(view) return"})
    found = json.loads(command("check", "class", "--format", "json", status=1).stdout)["entries"]
    assert [(each["name"], [one["check"] for one in each["findings"] if not one["passed"]]) for each in found] == [
        ("cara", []),
        ("typo", ["loads"]),
    ]
