"""A submission plays as it did for its author, and whatever we decide for it is said."""

import csv
import html
import io
import json
import pickle
import sys
import tarfile
from pathlib import Path

import pytest

import osama
from support import notebook, zipped

pytestmark = [pytest.mark.lengthy, pytest.mark.usefixtures("contest")]

GREEDY = "def choose(view): return view.moves[0]\n"
SAFE = "def choose(view): return next((move for move in view.moves if not view.is_fatal(move)), None)\n"
# It plays as safe once it is trained, and otherwise as greedy.
PUPIL = "def choose(view): return next((m for m in view.moves if not (Q and view.is_fatal(m))), None)\n"
TRAINING = "Q = {}\ndef train(): Q['care'] = 1\n"
AGENT = """
class Agent:
    careful = True
    def choose(self, view): return next((m for m in view.moves if not (self.careful and view.is_fatal(m))), None)
"""


def judged(*folders):
    """The result, after checking that all who played did so as safe does."""
    result = osama.compare([*(folders or ["class"]), "safe"], 30, 1)
    assert result.alike == (tuple(each.name for each in result),)
    return result


def notes(result):
    return {name: " ".join(author.notes) for name, author in result.authors.items() if author.notes}


def tarball(files):
    content = io.BytesIO()
    with tarfile.open(fileobj=content, mode="w:gz") as archive:
        for name, text in files.items():
            member = tarfile.TarInfo(name)
            if isinstance(text, Path):
                member.type, member.linkname = tarfile.SYMTYPE, str(text)
            else:
                member.size = len(text)
            archive.addfile(member, None if member.issym() else io.BytesIO(text.encode()))
    return content.getvalue()


def test_every_cell_of_a_notebook_is_run_and_those_that_fail_are_named(contest):
    notebooks = {
        "timed": [TRAINING, "%time train()", PUPIL],
        "cell timed": [TRAINING, "%%time\nnonesuch\ntrain()", f"%%capture\n{PUPIL}"],
        "guarded": [TRAINING, PUPIL, "if __name__ == '__main__':\n    train()"],
        "installs": ["! pip install x", "pip install x", "%pip install x", "files = !ls", "%matplotlib inline", SAFE],
        "plots": ["import matplotlib.pyplot as plt\nplt.plot([1])\nplt.show()\ndisplay(1)\nlen?", SAFE],
        "scratch": [SAFE, "for x in", "input()", "exit()", "!false", "%nonesuch"],
        "missing": [f"import nonesuch\n{TRAINING}", "train()\nnonesuch.draw()", PUPIL],
        "compares": [TRAINING, PUPIL, "import osama\nosama.compare([choose], 10**9)\ntrain()"],
        "helper": [f"%%writefile helper.py\n{TRAINING}", "from helper import *\ntrain()", PUPIL],
        "writes": [f"%%writefile strategy.py\n{SAFE}", "!osama compare strategy.py --games 1000000000"],
        "method": [AGENT, "agent = Agent()\nchoose = agent.choose"],
        "two imports": ["import nonesuch, math", "Q = math.pi", PUPIL],
        "progress": [TRAINING, "from tqdm.notebook import tqdm\nfor _ in tqdm([1]):\n    train()", PUPIL],
        "awaits": [TRAINING, "import asyncio\nawait asyncio.sleep(0)\ntrain()", PUPIL],
    }
    contest({f"{name}.ipynb": notebook(*cells) for name, cells in notebooks.items()})
    result = judged()
    failed = {name: [cell for cell in range(1, 7) if f" {cell} (" in note] for name, note in notes(result).items()}
    assert failed.pop("two imports") == [1]
    assert failed == {"cell timed": [2], "scratch": [2, 3, 4, 5, 6], "missing": [1, 2], "compares": [3], "writes": [2]}
    assert (result.absentees, result.not_entered) == ((), ())
    assert "1 (ModuleNotFoundError: No module named 'nonesuch')" in notes(result)["missing"]
    assert result.authors["writes"].played == "strategy.py:choose, written by writes.ipynb"


def test_a_notebook_whose_strategy_is_lost_says_in_which_cell(contest):
    contest({"ann.ipynb": notebook("1", "def choose(view) return"), "ben.ipynb": "{", "cy.py": SAFE})
    contest({"di.ipynb": notebook(SAFE, "1", "import os\nos._exit(3)")})
    reasons = dict(judged().absentees)
    told = {"ann": "cell 2 (SyntaxError", "ben": "cannot be read as a notebook", "di": "in code cell 3"}
    assert [name for name, words in told.items() if words not in reasons[name]] == []


@pytest.mark.slow
def test_a_notebook_that_loads_for_too_long_is_refused_with_its_cell(contest):
    contest({"ann.ipynb": notebook(SAFE, "import time\ntime.sleep(99)"), "cy.py": SAFE})
    assert judged().absentees[0].reason == "loading it took more than 60 seconds, in code cell 2."


class Table:
    pass


def test_a_folder_is_laid_out_as_at_home(contest, monkeypatch):
    reads = "import os\nQ = os.path.exists({!r})\n" + PUPIL
    contest(
        {
            "package/bot/rules.py": "Q = 1",
            "package/bot/strategy.py": f"from bot.rules import Q\n{PUPIL}",
            "itself/rules.py": "Q = 1",
            "itself/strategy.py": f"from itself.rules import Q\n{PUPIL}",
            "relative/rules.py": "Q = 1",
            "relative/strategy.py": f"from .rules import Q\n{PUPIL}",
            "deeper/my work/code/__init__.py": "Q = 1",
            "deeper/my work/code/play/bot.py": f"from .. import Q\n{PUPIL}",
            "root/src/agent.py": reads.format("data/q.json"),
            "root/src/data/other.json": "",
            "root/data/q.json": "",
            "beside/work/src/agent.py": reads.format("src/q.json"),
            "beside/work/src/q.json": "",
            "pickled/agent.py": f"import pickle\nclass Table: pass\nQ = pickle.load(open('t', 'rb')).care\n{PUPIL}",
            "binomial/main.py": SAFE,
            "binomial/utils.py": "def choose(n, k): return 1",
            "bash/strategy.sh": f"#!/usr/bin/env bash\nset -- a; words=(exec {sys.executable})\n${{words[@]}} -u play",
            "bash/play": "import json, sys\nfor line in sys.stdin:\n    view = json.loads(line)\n"
            "    print([*(m for m in view['moves'] if m not in view['fatal_moves']), 'deal'][0])",
        }
    )
    monkeypatch.setattr(Table, "__module__", "__main__")
    monkeypatch.setattr(sys.modules["__main__"], "Table", Table, raising=False)
    (table := Table()).care = True
    Path("class/pickled/t").write_bytes(pickle.dumps(table))
    files = {"./work/strategy.py": reads.format("link"), "work/data": "", "work/link": Path("data")}
    Path("class/tarball.tar.gz").write_bytes(tarball(files))
    Path("class/prier.tgz").write_bytes(tarball({"strategy.py": SAFE, "link": Path("/etc/passwd")}))
    result = judged()
    assert (len(result), notes(result)) == (11, {})
    assert dict(result.absentees) == {"prier": "'link' is a link to something outside it"}


def test_a_class_is_refused_if_an_instance_may_be_what_was_meant(contest):
    endings = {
        "kept": "agent = Agent()",
        "guarded": "if __name__ == '__main__':\n    agent = Agent()",
        "returned": "def train(): return Agent()\nagent = train()",
        "chosen": "agent = Agent()\nchoose = Agent",
        "tried": "if __name__ == '__main__':\n    print(Agent())",
        "alone": "",
    }
    contest({f"{name}.py": f"{AGENT}\n{ending}" for name, ending in endings.items()})
    result = judged()
    assert [each.name for each in result.absentees] == ["guarded", "kept", "returned"]
    assert all("`choose = agent.choose` or `choose = Agent`" in each.reason for each in result.absentees)


def test_signs_that_its_author_ran_other_code_are_noted(contest):
    history = json.loads(notebook(GREEDY, SAFE))
    history["cells"][1]["execution_count"], history["cells"][2]["execution_count"] = 9, 3
    contest({"history.ipynb": json.dumps(history), "versions.py": SAFE + GREEDY.replace("choose", "choose_v2")})
    contest({"guarded.py": f"{TRAINING}{SAFE}if __name__ == '__main__':\n    train()", "both.py": AGENT + SAFE})
    contest({"zips/bot.py": f"DATA = 'data.zip'\n{SAFE}", "zips/data.zip": "", "zips/final.zip": ""})
    assert notes(judged()) == {
        "both": "Not played: both.py:Agent.",
        "guarded": "It trains under a main guard, which is not run. Only what it saved counts.",
        "history": "The last cell that sets choose is not the one that its author ran last.",
        "versions": "Not played: versions.py:choose_v2.",
        "zips": "final.zip was not opened.",
    }


@pytest.mark.parametrize("call", ["compare(['mine.py'])", "review('mine.py')", "check('mine.py')", "replay('mine.py')"])
def test_a_file_that_judges_itself_is_told_to_use_a_main_guard(call):
    Path("mine.py").write_text(f"import osama\n{SAFE}osama.{call}")
    for judge in (lambda: osama.compare(["mine.py"], 1), lambda: osama.replay("mine.py")):
        with pytest.raises(osama.StrategyError, match='__name__ == "__main__"'):
            judge()
    assert osama.replay("safe").error is None


def test_what_was_played_and_what_was_not_is_said_to_all_even_from_the_ledger(contest, command):
    contest({"ann/strategy.py": f"import helper\n{SAFE}", "ann/strategy_final.py": GREEDY, "ann/helper.py": GREEDY})
    contest({"ben.ipynb": notebook(SAFE, "1 / 0"), "cy.py": SAFE})
    for _ in range(2):
        options = "--games", 5, "--ledger", "ledger", "--marks", "marks.csv", "--feedback", "pages", "--force"
        said = command("compare", "class", *options, traceback=True).stdout
    rows = {row["name"]: row for row in csv.DictReader(Path("marks.csv").read_text("utf-8-sig").splitlines())}
    assert [row["played"] for row in rows.values()] == ["strategy.py:choose", "ben.ipynb:choose", "cy.py:choose"]
    told = {"ann": "Not played: strategy_final.py.", "ben": "Code cell 2 (ZeroDivisionError: division by zero) failed."}
    for name, note in told.items():
        assert rows[name]["note"].startswith(note)
        assert note in html.unescape(Path(f"pages/{name}.html").read_text())
        assert f"- {name} played {rows[name]['played']}. {note}" in said.partition("to look at:")[2]
    assert "cy" not in said.partition("to look at:")[2]


@pytest.mark.parametrize("path", ["work.zip", "class/mine", "class/mine/bot.ipynb"])
def test_a_student_sees_what_the_marker_will(contest, command, path):
    files = {"bot.ipynb": notebook("import nonesuch", GREEDY), "notes.md": ""}
    contest({f"mine/{name}": text for name, text in files.items()})
    Path("work.zip").write_bytes(zipped(files))
    said = command("check", "--submission", path).stdout.splitlines()
    assert (said[0], said[1][:20]) == ("note  It plays bot.ipynb:choose.", "note  Code cell 1 (M")
    assert (said[-2][:14], "the built-in safe won 100.0" in said[-1]) == ("note  It won 4", True)


def test_a_student_is_told_why_a_submission_would_not_play(contest, command):
    contest({"strategy.py": f"open('weights')\n{SAFE}", "weights": "", "essay.pdf": ""})
    assert "No such file" in command("check", "--submission", "class/strategy.py", status=1).stdout
    found = json.loads(command("check", "--submission", "class/essay.pdf", "--format", "json", status=1).stdout)
    assert "there is no strategy in essay.pdf" in found["findings"][0]["detail"]
    assert "no such file" in command("check", "--submission", "nothing", status=1).stderr
    command("check", status=2)
