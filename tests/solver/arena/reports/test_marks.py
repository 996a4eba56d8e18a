"""What a lecturer hands back."""

import csv
import html
import re
import shlex
import sys
from pathlib import Path

import pytest

import osama
from support import zipped

pytestmark = pytest.mark.lengthy

GREEDY = "def choose(view): return view.moves[0]\n"
SAFE = "def choose(view): return next((move for move in view.moves if not view.is_fatal(move)), None)\n"
SOURCES = {
    "Ann Lee": SAFE,
    "=Ben()": GREEDY,
    "Zoë <b>": "import osama\n@osama.sees(1)\n" + GREEDY,
    "Dilys": "from fractions import Fraction as F\nchoose = lambda view: view.moves[int(F(0, view.stock_size != 20))]",
    "Edmund": "import os\ndef choose(view): os._exit(3)",
    "Flora": "def choose(view) return",
}


@pytest.fixture(scope="module")
def result(tmp_path_factory):
    files = {
        f"{name}_{number}_assignsubmission_file/bot.py": text for number, (name, text) in enumerate(SOURCES.items())
    }
    path = tmp_path_factory.mktemp("teacher") / "submissions.zip"
    path.write_bytes(zipped(files | {"stray.pdf": ""}))
    return osama.compare([path, "lookahead", "greedy"], 300)


def test_only_blind_entries_are_ranked_and_those_that_failed_come_last(result):
    assert result.ranks == {"Ann Lee": 1, "=Ben()": 2, "Dilys": 3}
    assert [row[0] for row in result.table()[4:]] == [
        "lookahead (reference)",
        "greedy (reference)",
        "Zoë <b> (sees cards)",
        "Edmund (retired)",
        "Flora (not loaded)",
    ]
    assert "=Ben(), Zoë <b> and greedy made the same choices in every game." in result.remarks()[0]


def test_the_marks_have_a_row_for_every_submission(result, tmp_path):
    osama.write_marks(result, tmp_path / "marks.csv")
    assert (tmp_path / "marks.csv").read_bytes().startswith(b"\xef\xbb\xbf")
    rows = list(csv.DictReader((tmp_path / "marks.csv").read_text("utf-8-sig").splitlines()))
    assert [(row["name"], row["number"], row["rank"], row["note"][:14]) for row in rows] == [
        ("Ann Lee", "0", "1", ""),
        ("'=Ben()", "1", "2", ""),
        ("Dilys", "3", "3", rows[2]["note"][:14]),
        ("Zoë <b>", "2", "", "Not ranked: it"),
        ("Edmund", "4", "", "Not ranked: it"),
        ("Flora", "5", "", "Did not play: "),
        ("stray.pdf", "", "", "Did not play: "),
    ]
    ben = result["=Ben()"]
    assert [*rows[1]][2:6] == ["rank", "score", "score_low", "score_high"]
    assert float(rows[1]["score"]) == pytest.approx(float(rows[1]["won"]) + float(rows[1]["first_pass"]), abs=2e-3)
    assert [float(rows[1][f"won{part}"]) / 100 for part in ("", "_low", "_high")] == pytest.approx(
        [ben.wins.value, *ben.wins.interval], abs=1e-5
    )
    assert (int(rows[2]["errors"]), "ZeroDivisionError" in rows[2]["note"]) == (result["Dilys"].errors, True)
    with pytest.raises(osama.OutputError, match="already exists"):
        osama.write_marks(result, tmp_path / "marks.csv")


def test_a_page_of_feedback_is_fit_to_send(result, tmp_path):
    paths = osama.write_feedback(result, tmp_path / "feedback")
    assert (len(paths), "<b>" in paths[3].read_text().partition("</h1>")[0]) == (7, False)
    texts = [html.unescape(path.read_text()) for path in paths]
    pages = {name: text for name in SOURCES for text in texts if f"for {name}<" in text}
    for name, page in pages.items():
        private = [*SOURCES.keys() - {name}, str(result.seed), "teacher", sys.base_prefix, "submissions.zip"]
        assert [each for each in private if each in page] == []
    told = {"Ann Lee": "rank is 1 of 3", "=Ben()": "How it lost", "Edmund": "exit status 3", "Flora": "SyntaxError"}
    assert [name for name, words in told.items() if words not in pages[name]] == []

    at_home = {"osama": osama}
    exec(SOURCES["Dilys"] + "\n" + pages["Dilys"].split("<pre>")[2].partition("</pre>")[0], at_home)
    with pytest.raises(ZeroDivisionError):
        at_home["choose"](at_home["view"])


def test_the_command_writes_both_and_overwrites_neither_unasked(contest, command):
    contest({"ann.py": SAFE, "ben.py": "import osama\n@osama.sees(2)\n" + GREEDY})
    outputs = "--marks", "class/marks.csv", "--feedback", "class/feedback"
    words = "compare", "class", "--games", 50, "--seed", 1, *outputs
    command(*words)
    assert "already exists" in command(*words, status=1).stderr
    command(*words, "--force", "--sees", 2)
    rows = csv.DictReader(Path("class/marks.csv").read_text("utf-8-sig").splitlines())
    assert [(row["name"], row["rank"]) for row in rows] == [("ann", "1"), ("ben", "2")]
    assert sorted(path.name for path in Path("class/feedback").iterdir()) == ["ann.html", "ben.html"]
    assert "are for a folder" in command("compare", "greedy", "--marks", "m.csv", status=2).stderr


@pytest.mark.parametrize(
    "misdeed", ["raise ValueError('§' * 3000)", "raise ValueError('§ \\n' * 900 + '§ ' * 900)", "exec(NAMED)"]
)
def test_feedback_repeats_too_little_of_an_error_to_carry_the_deals(contest, misdeed):
    named = "NAMED = compile('raise ValueError(150 * chr(167))', '§' * 150, 'exec')"
    contest({"ann.py": f"{named}\ndef choose(view): {misdeed}"})
    (page,) = osama.write_feedback(osama.compare(["class"], 5), "feedback")
    assert page.read_text().count("§") <= 200
    assert "Where it failed" in page.read_text()


def test_feedback_shows_the_worst_choice_and_its_commands_work_at_home(contest, command):
    contest({"ann.py": SAFE})
    (path,) = osama.write_feedback(osama.compare(["class"], 30, 1, rules=osama.Rules(jokers=True)), "feedback")
    page = html.unescape(path.read_text())
    assert [
        name for name in ("yours", "greedy", "safe", "champion", "took the wrong one") if f">{name}<" not in page
    ] == []
    assert (page.count('class="lineup"'), "--seed 1" in page) == (2, False)
    Path("mine").mkdir()
    Path("mine/ann.py").write_text(SAFE)
    review, replay = map(shlex.split, page.rpartition("<pre>")[2].partition("</pre>")[0].splitlines())
    points, dealt = re.search(r"with (\d+) cards dealt, it gave away ([\d.]+)", page).group(2, 1)
    games = int(replay[replay.index("--game") + 1])  # that choice is the worst of the games up to its own
    assert re.search(rf"{points} points \(\w+\) at card {dealt}:", command(*review[1:], "--games", games).stdout)
    assert f" {dealt} dealt" in command(*replay[1:]).stdout


@pytest.mark.quick
@pytest.mark.usefixtures("confined")
def test_names_that_a_spreadsheet_would_change_are_kept_as_text(contest):
    changed = ["TRUE", "false", "Mar 1", "50%", "1 May", "SEPT2", "007", "1e5", "3-4", "$5", "(5)", "1,000", "5 pm"]
    plain = ["May", "Marta", "team1", "Ann 2", "12", "Truett"]
    Path("all.zip").write_bytes(zipped({f"{name}/notes.md": "" for name in changed + plain} | {"ann.py": GREEDY}))
    osama.write_marks(osama.compare(["all.zip"], 1), "marks.csv")
    names = {row["name"] for row in csv.DictReader(Path("marks.csv").read_text("utf-8-sig").splitlines())}
    assert names == {"ann", *plain, *(f"'{name}" for name in changed)}
