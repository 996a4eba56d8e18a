"""Submissions as students hand them in, and as learning platforms export them."""

import shlex
import stat
import zipfile
from pathlib import Path

import pytest

import osama
from support import notebook, zipped

pytestmark = pytest.mark.usefixtures("contest", "confined")

GREEDY = "def choose(view): return view.moves[0]\n"
WITH_DATA = "import helper\ndef choose(view): return view.moves[helper.PLACE + int(open('place.txt').read())]\n"
CLASSES = """
class Base:
    def choose(self, view): raise NotImplementedError
class First(Base):
    def choose(self, view): return view.moves[0]
class Mine(First): pass
"""


def link(name):
    member = zipfile.ZipInfo(name)
    member.external_attr = (stat.S_IFLNK | 0o777) << 16
    return member


def judged(files, name="submissions.zip"):
    """Those that played as greedy does, with their numbers; and the reason of each that did not play."""
    Path(name).write_bytes(zipped(files))
    result = osama.compare([name, "greedy"], 10, 1)
    (alike,) = result.alike
    reasons = dict(result.absentees) | {each.name: each.reason for each in result.not_entered}
    return {label: result.authors[label].number for label in alike if label != "greedy"}, reasons


@pytest.mark.lengthy
def test_an_export_from_moodle():
    played, reasons = judged(
        {
            "Ann Lee_11_assignsubmission_file/strategy.py": GREEDY,
            "Ann Lee_12_assignsubmission_file_/My Bot (1).PY": GREEDY,
            "Ann Lee_12_assignsubmission_onlinetext_/onlinetext.html": "<p>Sorry it is late</p>",
            "Zoë O'Neil, Jr_13_assignsubmission_file_work.zip": zipped(
                {"hw/src/bot.py": WITH_DATA, "hw/src/helper.py": "PLACE = 0", "hw/src/place.txt": "0"}
                | {"hw/test_bot.py": "from src.bot import choose", "__MACOSX/hw/._bot.py": "\0"}
            ),
            "Di_14_assignsubmission_file/essay.docx": "PK",
            "Ed_15_assignsubmission_file/one.py": GREEDY,
            "Ed_15_assignsubmission_file/two.py": GREEDY,
        }
    )
    assert played == {"Ann Lee (11)": "11", "Ann Lee (12)": "12", "Zoë O'Neil, Jr": "13"}
    assert reasons.keys() == {"Di", "Ed"}
    assert ("no strategy in essay.docx" in reasons["Di"], "one.py and two.py" in reasons["Ed"]) == (True, True)


@pytest.mark.lengthy
def test_an_export_from_canvas():
    played, reasons = judged(
        {
            "leeann_11_901_strategy-1.py": WITH_DATA,
            "leeann_11_902_helper-2.py": "PLACE = 0",
            "leeann_11_903_place.txt": "0",
            "leeann_LATE_12_904_Untitled.ipynb": notebook("%pip install x\n!ls", "%%bash\necho (", GREEDY),
            "anon_Xk3Pq_905_hw_2_final.py": CLASSES,
            "wubo_13_text.html": "I could not do it",
        }
    )
    assert (played, reasons.keys()) == ({"leeann (11)": "11", "leeann (12)": "12", "anon": "Xk3Pq"}, {"wubo"})


@pytest.mark.lengthy
def test_canvas_renames_uploads_and_has_groups_and_any_script():
    uuid, both = "0f8fad5b-d9cb-469f-a165-70867728950e", "open('table.csv.gz'), open('weights-1.txt')\n"
    played, reasons = judged(
        {
            f"शर्माप्रिया_11_901_strategy-{uuid}.py": both + GREEDY,
            "शर्माप्रिया_11_902_table-1.csv.gz": "",
            "शर्माप्रिया_11_903_weights-1.txt": "",
            "team_1_120_904_bot.py": GREEDY,
            "team_2_LATE_130_905_bot.py": GREEDY,
            "wubo_14_906_2026_final.py": GREEDY,
            "mal_15_907_wubo_14_assignsubmission_file_a.py": GREEDY,
            "sal_16_908_wubo_attempt_2026-01-01-00-00-00_a.py": GREEDY,
        }
    )
    numbers = {"शर्माप्रिया": "11", "team_1": "120", "team_2": "130", "wubo": "14", "mal": "15", "sal": "16"}
    assert (played, reasons) == (numbers, {})
    notes = {name: each.notes for name, each in osama.compare(["submissions.zip"], 1).authors.items() if each.notes}
    assert notes == {"team_2": ("The platform marks it LATE.",)}


@pytest.mark.lengthy
def test_a_name_with_canvass_long_numbers_is_known_among_any_others():
    names = "ann.py", "ben.py", "cy.py", "hw_2_2026_final.py", "leeann_117_10170_a.py"
    played, _ = judged(
        dict.fromkeys(names, GREEDY)
        | {"leeann_117_10171_b.txt": "", "leeann_117_10172_b-1.txt": "", "x": ""}
        | dict.fromkeys("yz", "")
    )
    assert played == {"ann": None, "ben": None, "cy": None, "hw_2_2026_final": None, "leeann": "117"}
    assert "b-1.txt may be a later b.txt" in osama.compare(["submissions.zip"], 1).notes()[0]


@pytest.mark.lengthy
def test_a_files_name_cannot_pose_as_another_students_on_moodle():
    names = "Ann_11_assignsubmission_file_a.py", "Mal_12_assignsubmission_file_Ann_11_assignsubmission_file_b.py"
    assert judged(dict.fromkeys(names, GREEDY)) == ({"Ann": "11", "Mal": "12"}, {})


@pytest.mark.lengthy
def test_an_export_from_blackboard():
    played, reasons = judged(
        {
            "Lab_3_12345_attempt_2026-03-01-09-05-59.txt": "Name: Ann Lee (12345)\r\nAssignment: Lab_3\r\n",
            "Lab_3_12345_attempt_2026-03-01-09-05-59_bot.py": WITH_DATA,
            "Lab_3_12345_attempt_2026-03-01-09-05-59_helper.py": "PLACE = 0",
            "Lab_3_12345_attempt_2026-03-01-09-05-59_place.txt": "0",
            "Lab_3_b_wu_attempt_2026-02-27-23-00-00_strategy.py": "def choose(view): pass",
            "Lab_3_b_wu_attempt_2026-03-01-08-00-00_final.py": GREEDY,
            "Lab_3_777_attempt_2026-03-01-10-00-00.txt": "Name: Cy Po (777)\n",
        }
    )
    assert (played, reasons) == ({"Ann Lee": "12345", "b_wu": "b_wu"}, {"Cy Po": "it is empty"})


@pytest.mark.lengthy
def test_an_export_from_brightspace():
    played, reasons = judged(
        {
            "11-789 - Ann Lee - Mar 1, 2026 1205 AM/strategy.py": "def choose(view): pass",
            "11-789 - Ann Lee - Mar 1, 2026 120 AM/bot.py": GREEDY,
            "12-789 - Bo Wu-Li - 30 September, 2026 2305 - strategy.py": "def choose(view): pass",
            "12-789 - Bo Wu-Li - 1 October, 2026 905 - my - bot.py": GREEDY,
            "13-789 - Cy Po - 1 janvier 2026 905/a.py": GREEDY,
            "13-789 - Cy Po - 2 janvier 2026 905/a.py": GREEDY,
        }
    )
    assert (played, "cannot read their dates" in reasons["Cy Po"]) == ({"Ann Lee": "11", "Bo Wu-Li": "12"}, True)


@pytest.mark.slow
def test_a_plain_folder_and_its_zip_give_the_same_entries(contest, command):
    files = {"ann.PY": GREEDY, "ben.ipynb": notebook(GREEDY), "cy.py.txt": GREEDY, "di/Strategy.py": GREEDY}
    files |= {"di/old.py": "def choose(view): pass", "ed.py": CLASSES, "flo.docx": "", "gus/notes.md": ""}
    contest(files)
    played, reasons = judged({f"class/{name}": text for name, text in files.items()})
    assert (list(played), list(reasons)) == (["ann", "ben", "cy", "di", "ed"], ["flo.docx", "gus"])
    said = command("check", "class").stdout
    assert "5 of 5 passed. Not entered: 2 more." in said
    for listing in (said, command("compare", "class", "--games", 5).stdout):
        assert all(f"class/{name} was not entered: there is no strategy in" in listing for name in reasons)


def test_a_zip_that_misbehaves_costs_only_its_own_submission(tmp_path):
    bomb = bytearray(zipped({"strategy.py": GREEDY, "zeros": "0"}))
    size_of_the_last = bomb.rindex(b"PK\x01\x02") + 24
    bomb[size_of_the_last : size_of_the_last + 4] = (2 * 10**9).to_bytes(4, "little")
    damaged = zipped({"strategy.py": GREEDY * 50})
    played, reasons = judged(
        {
            "ann/strategy.py": GREEDY,
            link("ann/also.py"): "strategy.py",
            "ben/strategy.py": GREEDY,
            "ben/../../escaped.py": "",
            "cy.zip": zipped({"strategy.py": GREEDY, str(tmp_path / "escaped.py"): ""}),
            "di/strategy.py": GREEDY,
            link("di/key"): "../ann/strategy.py",
            "ed.zip": bytes(bomb),
            "flo.zip": damaged[:45] + b"\xff" * 9 + damaged[54:],
            "gus.zip": "no zip at all",
            "../escaped.py": GREEDY,
        }
    )
    told = {"ben": "climbs", "cy": "climbs", "di": "link", "ed": "1 GB", "flo": "damaged", "gus": "as a zip"}
    assert (played, reasons.keys()) == ({"ann": None}, {*told, "escaped"})
    assert [name for name, words in told.items() if words not in reasons[name]] == []
    assert not [*tmp_path.parent.glob("escaped.py"), *tmp_path.glob("escaped.py")]


@pytest.mark.lengthy
def test_a_failure_in_a_zip_can_be_replayed(command):
    Path("all.zip").write_bytes(zipped({"Lee, Ann_7_assignsubmission_file/a.py": "def choose(view): 1 / 0"}))
    (ann,) = osama.compare(["all.zip"], 1)
    assert "ZeroDivisionError" in command(*shlex.split(ann.failures[0].replay)[1:], status=1, traceback=True).stderr


@pytest.mark.parametrize(("name", "told"), [("none.zip", "no such file"), ("text.zip", "cannot be opened as a zip")])
def test_what_is_no_zip_is_refused(name, told):
    Path("text.zip").write_text("hello")
    with pytest.raises(osama.StrategyError, match=told):
        osama.compare([name], 1)


def test_a_file_that_powershell_saved_is_read():
    assert judged({"ann.py": GREEDY.encode("utf-16"), "ben.py": GREEDY}) == ({"ann": None, "ben": None}, {})


@pytest.mark.lengthy
def test_a_submission_is_named_as_the_table_names_it():
    judged({f"Ann Lee_{number}_assignsubmission_file/strategy.py": GREEDY for number in (11, 12)})
    assert osama.compare(["submissions.zip/:Ann Lee (12)"], 5).games == 5
    with pytest.raises(osama.StrategyError, match="did you mean 'Ann Lee_12'"):
        osama.compare(["submissions.zip/:Anne Lee_12"], 5)
