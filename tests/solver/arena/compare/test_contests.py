"""A folder of entries, as a teacher would judge it."""

import json
import os
import shlex
import shutil
import signal
import time
from dataclasses import replace
from pathlib import Path

import psutil
import pytest

import osama
from support import ROOT, wait_for

pytestmark = [pytest.mark.lengthy, pytest.mark.usefixtures("contest")]

GREEDY = "def choose(view): return view.moves[0]\n"
SAFE = "def choose(view): return next((move for move in view.moves if not view.is_fatal(move)), None)\n"


def test_a_folder_stands_for_its_entries_and_a_broken_one_is_listed(contest, command):
    contest({"ann.py": GREEDY, "ben/strategy.py": SAFE, "cy.py": "from helpers import first as choose"})
    contest({"helpers.py": "", "common/helpers.py": "def first(view): return view.moves[0]"})
    contest({"typo.py": "def choose(view) return", "raises/strategy.py": "import nonesuch", "empty/notes.txt": ""})
    options = "--games", 300, "--seed", 1, "--shared", "class/common", "--format", "json"
    done = command("compare", "class", "safe", *options, status=1, traceback=True)
    found = json.loads(done.stdout)
    assert {each["name"]: each["rank"] for each in found["strategies"]} == {"ann": 2, "ben": 1, "cy": 2, "safe": None}
    assert all(each["seconds_per_game"] > 0 for each in found["strategies"])
    reasons = {each["name"]: each["reason"].splitlines()[-1] for each in found["not_loaded"]}
    assert reasons == {"raises": "ModuleNotFoundError: No module named 'nonesuch'", "typo": "SyntaxError: expected ':'"}
    assert [each["path"] for each in found["not_entered"]] == ["class/empty", "class/helpers.py"]


def test_a_folder_with_nothing_that_can_play_is_refused(contest):
    contest({"notes.py": ""})
    with pytest.raises(osama.StrategyError, match="it has no entries"):
        osama.compare(["class"])
    contest({"ann.py": "choose = 3"})
    with pytest.raises(osama.StrategyError, match=r"no entry could be loaded.\nann: a strategy is a function"):
        osama.compare([Path("class")])


def test_each_entry_runs_in_its_own_folder_with_its_own_modules(contest, command):
    source = "import helper\ndef choose(view): raise ValueError(helper.NAME + open('weights.json').read())"
    for name in ("ann", "ben"):
        contest({f"{name}/strategy.py": source, f"{name}/helper.py": f"NAME = {name!r}", f"{name}/weights.json": name})
    contest({"cy/strategy.py": source})
    Path("helper.py").write_text("NAME = 'the teacher'")
    result = osama.compare(["class"], 1, 1)
    assert [each.failures[0].message[-6:] for each in result.standings] == ["annann", "benben"]
    assert "No module named 'helper'" in result.absentees[0].reason
    again = command(*shlex.split(result["ben"].failures[0].replay)[1:], status=1, traceback=True)
    assert "benben" in again.stderr
    assert osama.replay("class/ann").error.endswith("annann")


@pytest.mark.parametrize(("sees", "ranks"), [(0, {"ben": 1, "ann": 2}), (5, {"ben": 1, "ann": 2, "cy": 2})])
def test_entries_are_ranked_if_they_see_no_more_cards_than_allowed(contest, sees, ranks):
    contest({"ann.py": GREEDY, "ben.py": SAFE, "cy.py": "import osama\n@osama.sees(5)\n" + GREEDY})
    result = osama.compare(["class", "peek:k=5"], 300, 1, sees=sees)
    assert (result.ranks, [each.name for each in result.ranking[: len(ranks)]]) == (ranks, list(ranks))
    assert "ben beats ann" in [verdict.split(" in ")[0] for verdict in result.verdicts]


def test_prints_are_labelled_and_cut_short_and_kept_in_the_logs(contest, command):
    contest({"ann.py": "print('\\x1b[31mloading')\ndef choose(view): print(view.stock_size)", "ben.py": GREEDY})
    said = command(
        "compare", "class", "--games", 20, "--seed", 1, "--max-passes", 1, "--logs", "logs"
    ).stderr.splitlines()
    log = Path("logs/ann.log").read_text().splitlines()
    assert [line for line in said if "Compiling" not in line] == [
        "[ann] \\x1b[31mloading",
        f"[ann] {log[1]}",
        f"[ann] {log[2]}",
        f"[ann] ... and {len(log) - 3} more lines; see logs/ann.log.",
    ]
    assert (len(log) > 200, Path("logs/ben.log").read_text()) == (True, "")


@pytest.mark.slow
def test_a_large_field_gets_a_short_summary_a_full_report_and_few_hosts_at_a_time(contest, command):
    contest({f"entry {number}.py": GREEDY if number else SAFE for number in range(20)})
    contest({"<i>.py": "def choose(view): return view.moves[0 // (view.lineup[0] != 1)]"})
    hosts = 0
    with command.start(
        "compare", "class", "--games", 500, "--seed", 1, "--report", "r.html", "-j", 2, text=True
    ) as run:
        while run.poll() is None:
            hosts = max(hosts, len(psutil.Process(run.pid).children()))
            time.sleep(0.05)
        said, troubles = run.communicate()
    assert (run.returncode, hosts <= 14, "Traceback" in troubles) == (1, True, False)
    heading, alike, *rest = said.split("\n\n")
    assert ("the same choices in every game" in " ".join(alike.split()), len(alike.splitlines())) == (True, 3)
    assert len("\n\n".join([heading, *rest]).splitlines()) < 21 + 14
    assert "cannot tell each entry from the next: the 19 at 2." in " ".join(said.split())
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


def test_time_spent_asleep_counts_against_the_limit(contest):
    contest({"ann.py": "import time\ndef choose(view):\n  while True: time.sleep(0.001)", "ben.py": DEAF})
    for each in osama.compare(["class"], 5, time_limit=0.3).standings:
        assert (each.retired, each.failures[0].kind) == ("at game 1: it took more than 0.3 seconds", "timed out")


def test_time_spent_waiting_for_the_machine_does_not(command):
    Path("mine.py").write_text(WAITING)
    with command.start("compare", "mine.py", "--games", 1, "--max-passes", 1, "--time-limit", 1.5) as run:
        player = int(wait_for(lambda: Path("pid").exists() and Path("pid").read_text()))
        os.kill(player, signal.SIGSTOP)
        time.sleep(3)
        Path("go").touch()
        os.kill(player, signal.SIGCONT)
    assert run.returncode == 0


def test_check_goes_through_a_folder(contest, command):
    shutil.copytree(ROOT / "examples" / "class" / "cara", "class/cara")
    contest({"typo.py": "def choose(view) return"})
    found = json.loads(command("check", "class", "--format", "json", status=1).stdout)["entries"]
    assert [(each["name"], [one["check"] for one in each["findings"] if not one["passed"]]) for each in found] == [
        ("cara", []),
        ("typo", ["loads"]),
    ]


def test_an_entry_may_be_named_as_a_library_is_and_never_imports_another_entry(contest):
    uses_libraries = "import colorsys, sched\ncolorsys.rgb_to_hls, sched.scheduler\n" + GREEDY
    contest({"eve.py": uses_libraries, "colorsys.py": uses_libraries, "sched.py": "", "ben/strategy.py": SAFE})
    contest({"copy cat.py": "from eve import choose", "thief.py": "from ben.strategy import choose"})
    with pytest.warns(osama.StrategyWarning, match="No module named"):
        result = osama.compare(["class"], 2)
    assert [each.name for each in result.standings] == ["ben", "colorsys", "eve"]
    assert osama.replay("class/:eve.py").error is None
    with pytest.raises(osama.StrategyError, match="No module named 'eve'"):
        osama.replay("class/:copy cat.py")
    contest({"plugin.py": "from ann import choose", "ann.py": GREEDY})
    assert osama.replay("class/plugin.py").error is None  # named directly, it imports any neighbour


def test_check_names_what_was_not_entered(contest, command):
    contest({"typo.py": "def choose(view) return", "bob.py": "def chose(view): pass", "al/notes.txt": ""})
    said = command("check", "class", status=1, traceback=True).stdout
    assert "class/bob.py was not entered: there is no strategy in bob.py" in said
    found = json.loads(command("check", "class", "--format", "json", status=1, traceback=True).stdout)
    assert found["passed_over"] == ["class/al", "class/bob.py"]


def test_an_entry_plays_though_its_name_looks_like_settings(contest):
    contest({"a=b:c#2.py": "def choose(view, k: int = 0): return view.moves[k]", "d,e=f#3/strategy.py": GREEDY})
    result = osama.compare(["class", "last=class/:a=b:c#2.py:k=-1"], 20)
    assert [(each.name, each.errors) for each in result.standings] == [("a=b:c#2", 0), ("d,e=f#3", 0), ("last", 0)]


def test_an_entry_whose_label_is_taken_goes_by_its_full_name(contest):
    contest({"safe.py": GREEDY, "ann.py": GREEDY})
    assert [each.name for each in osama.compare(["class", "safe"], 2).standings] == ["ann", "class/:safe.py", "safe"]


def test_the_report_gives_an_entry_that_always_wins_its_review_unless_it_peeks(contest):
    contest({"cara/strategy.py": SAFE})
    result = osama.compare(["class"], 5, seed=7)
    assert "<pre>osama review class/:cara --seed 7</pre>" in osama.comparison_page(result)
    caught = replace(result, standings=(replace(result["cara"], accusation="It is too lucky."),))
    assert "can improve" not in osama.comparison_page(caught)


@pytest.mark.parametrize(
    "run", [osama.review, osama.positions, osama.tune, lambda name, games: osama.compare([name], games)]
)
def test_an_entry_named_alone_has_its_prints_labelled_and_cut_short(contest, run, caplog, capfd):
    contest({"cara.py": "def choose(view, bold: bool = False):\n    print('hello')\n    return view.moves[0]"})
    run("class/:cara.py", 4)
    said = [line for line in caplog.messages if line.startswith("[")]
    assert said[:-1] == ["[class/:cara.py] hello"] * 3
    assert "more lines" in said[-1]
    assert "hello" not in capfd.readouterr().err.splitlines()


def test_an_entry_writes_only_in_its_own_copy_and_can_be_loaded_any_number_of_times(contest):
    scribbler = "import os\nos.mkdir('scratch')\nopen('notes.txt', 'w').write('mine')\n" + GREEDY
    contest({"ann.py": scribbler, "ben/strategy.py": scribbler, "notes.txt": "the teacher's"})
    before = sorted(Path("class").rglob("*"))
    assert [(each.wins.trials, each.errors) for each in osama.compare(["class"], 500)] == [(500, 0)] * 2
    assert all(finding.passed for finding in osama.check("class/:ben"))
    assert (sorted(Path("class").rglob("*")), Path("class/notes.txt").read_text()) == (before, "the teacher's")


def test_an_entry_with_too_many_files_is_refused_and_the_others_play(contest):
    contest({"ann/strategy.py": GREEDY, "ben.py": GREEDY})
    with open("class/ann/weights.bin", "wb") as weights:
        weights.truncate(1_000_000_001)
    result = osama.compare(["class"], 5)
    assert (result.absentees[0].name, "1 GB" in result.absentees[0].reason, "ben" in result) == ("ann", True, True)


def test_a_limit_of_one_second_is_in_the_singular(contest):
    contest({"ann.py": "def choose(view):\n  while True: pass"})
    assert osama.compare(["class"], 1, time_limit=1)["ann"].retired == "at game 1: it took more than 1 second"
