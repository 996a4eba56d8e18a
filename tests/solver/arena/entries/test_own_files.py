"""An entry gets its own files and the shared ones, and nothing else that lies near it."""

import json
import shlex
import subprocess
import sys
import venv
from pathlib import Path

import pytest

import osama
from support import zipped

pytestmark = [pytest.mark.lengthy, pytest.mark.usefixtures("contest")]

GREEDY = "def choose(view): return view.moves[0]\n"
LISTS_ITS_FILES = """
import pathlib
def choose(view): raise ValueError(*sorted(str(path) for path in pathlib.Path().rglob("*") if path.is_file()), sep)
sep = "."
"""


def files_of(standing):
    return list(eval(standing.failures[0].message.rpartition("ValueError: ")[2]))[:-1]


def test_a_single_file_gets_nothing_that_lies_beside_it_and_the_user_is_told(contest, caplog):
    contest({"ann.py": LISTS_ITS_FILES, "grades.csv": "", ".model.py": GREEDY, "bob.py": "def chose(view): pass"})
    result = osama.compare(["class"], 1)
    assert (files_of(result["ann"]), len(result)) == (["ann.py"], 1)
    assert [each.name for each in result.not_entered] == [".model.py", "bob.py", "grades.csv"]
    assert "none can read .model.py, bob.py and grades.csv" in caplog.messages[0]


def test_the_shared_files_join_each_entrys_own_which_come_first(contest, command, caplog):
    contest({"ann.py": LISTS_ITS_FILES, "grades.csv": "", "common/data/table": "", "common/place": "x"})
    contest({"ben/strategy.py": "AT = int(open('place').read())\n" + LISTS_ITS_FILES, "ben/place": "0", "ben/data": ""})
    ann, ben = result = osama.compare(["class"], 1, shared="class/common")
    assert (files_of(ann), files_of(ben)) == (["ann.py", "data/table", "place"], ["data", "place", "strategy.py"])
    assert ([each.name for each in result.not_entered], "--shared" in caplog.text) == (["grades.csv"], False)
    assert "data/table" in command(*shlex.split(ann.failures[0].replay)[1:], status=1, traceback=True).stderr


@pytest.mark.parametrize(("shared", "told"), [("class", "within the shared"), (".", "within"), ("x", "no such folder")])
def test_a_shared_folder_that_would_give_all_away_is_refused(contest, shared, told):
    contest({"ann.py": GREEDY})
    with pytest.raises(osama.StrategyError, match=told):
        osama.compare(["class"], 1, shared=shared)


def test_what_the_command_writes_is_no_submission_and_an_earlier_runs_goes_to_nobody(contest, command):
    contest({"ann.py": GREEDY})
    command.folder /= "class"
    words = "compare", ".", "--games", 1, "--ledger", "L", "--format", "json"
    with open("class/run.txt", "w") as printed:
        command(*words, stdout=printed)
    assert json.loads(Path("class/run.txt").read_text())["not_entered"] == []
    contest({"late.py": LISTS_ITS_FILES})
    found = json.loads(command(*words, status=1, traceback=True).stdout)
    assert [each["path"] for each in found["not_entered"]] == ["run.txt"]
    assert found["strategies"][1]["failures"][0]["message"].endswith("('late.py', '.')")


def test_a_folder_whose_one_strategy_is_its_own_is_one_submission(contest):
    contest({"strategy.py": LISTS_ITS_FILES, "weights/a.json": "", "deals.txt": "ms:1"})
    for _ in range(2):
        result = osama.compare(["class"], deals=osama.read_deals("class/deals.txt"), ledger="class/ledger")
    assert (files_of(result["class"]), result.not_entered) == (["strategy.py", "weights/a.json"], ())
    assert "weights/a.json" in osama.replay("class/:strategy.py").error


def test_a_link_is_followed_only_within_its_submission_or_the_shared_folder(contest, tmp_path):
    links = {
        "own/link": "strategy.py",
        "sharer/link": "../../common/table",
        "rival/link": "../ann.py",
        "prier/link": tmp_path / "private" / "readable",
        "folder/link": "../../private",
        "guesser/link": "../../nothing",
    }
    contest({"ann.py": GREEDY} | {link.replace("link", "strategy.py"): f"open('link')\n{GREEDY}" for link in links})
    for file in (Path("common/table"), Path("private/readable")):
        file.parent.mkdir()
        file.touch()
    for link, target in (links | {"mal.py": "ann.py", "twin": "own"}).items():
        Path("class", link).symlink_to(target)
    result = osama.compare(["class"], 1, shared="common")
    assert [each.name for each in result] == ["ann", "own", "sharer"]
    assert {each.name for each in result.absentees} == {"rival", "prier", "folder", "guesser", "mal", "twin"}
    assert all("is a link to something outside it" in each.reason for each in result.absentees)


def test_no_file_can_make_an_entry_vanish(contest):
    contest({"ann.py": GREEDY, "ann.py.resume": "", "ben/strategy.py": f"open('a.log')\n{GREEDY}", "ben/a.log": ""})
    contest({"__bob__.py": GREEDY, ".cy.py": GREEDY, "venv/strategy.py": GREEDY})
    result = osama.compare(["class"], 1)
    assert [each.name for each in result] == ["__bob__", "ann", "ben", "venv"]
    assert [each.name for each in result.not_entered] == [".cy.py", "ann.py.resume"]


def test_a_virtual_environment_is_listed_and_costs_nothing(contest):
    contest({"ann/strategy.py": GREEDY})
    for folder in ("class/venv", "class/ann/env"):
        venv.create(folder, symlinks=True)
    result = osama.compare(["class"], 1)
    assert (result.is_clean, [each.name for each in result.not_entered]) == (True, ["venv"])


def test_odd_names_cost_no_other_submission():
    files = {
        "ann/src//strategy.py": GREEDY,
        "ben/./a/./bot.py": GREEDY,
        "cy/strategy.py": GREEDY,
        "cy/x" + "x" * 300: "",
    }
    files |= {"di/strategy.py": GREEDY, "di/a": "", "di/a/b": "", "ed/strategy.py": GREEDY, "ed/" + "a/" * 2000: ""}
    Path("all.zip").write_bytes(zipped(files))
    result = osama.compare(["all.zip"], 1)
    assert ([each.name for each in result], [each.name for each in result.absentees]) == (
        ["ann", "ben", "di"],
        ["cy", "ed"],
    )


@pytest.mark.slow
@pytest.mark.skipif(sys.platform != "linux", reason="only Linux limits memory")
def test_a_small_zip_with_much_source_is_read_within_an_entrys_memory(contest):
    contest({"ann.py": GREEDY})
    Path("class/bomb.zip").write_bytes(zipped({"bot.py": "x=1\n" * 1_000_000 + GREEDY}))
    # A process starts with its parent's peak of memory, so a small one stands between this one and the command.
    measured = "import resource, subprocess, sys; subprocess.run(sys.argv[1:]); print(resource.getrusage(-1).ru_maxrss)"
    contest_run = [sys.executable, "-m", "osama", "compare", "class", "--games", "1", "--memory", "0.6"]
    said = subprocess.run([sys.executable, "-c", measured, *contest_run], capture_output=True, text=True).stdout
    assert ("bomb (not loaded)" in said, "\nann " in said) == (True, True)
    assert int(said.split()[-1]) * 1024 < 0.8e9
