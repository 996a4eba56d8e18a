"""A ledger plays only what is missing, and never gives a stale result."""

import io
import json
import os
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

import osama
from support import limit_file_size, wait_for

pytestmark = pytest.mark.lengthy

# It keeps state from game to game, fails now and then, and depends on a neighbour and on two files.
ENTRY = """
import helper

EVERY, calls = int(open("every.txt").read()), 0

def choose(view, last: bool = False):
    global calls
    calls += 1
    if calls % 997 == 0:
        raise ValueError(calls)
    if calls == 50:
        print("fifty", file=open("log.txt", "a"))
        open("late" + ".txt").close()
    return view.moves[-(last or helper.LAST)] if calls % EVERY else None
"""


@pytest.fixture(autouse=True)
def entries(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("class/ann").mkdir(parents=True)
    for name, text in {"strategy.py": ENTRY, "helper.py": "LAST = 0", "every.txt": "9", "late.txt": ""}.items():
        Path("class/ann", name).write_text(text)
    Path("class/ben.py").write_text("def choose(view): return view.moves[0]")


def run(*more, games=250, ledger="ledger", **options):
    """The result with its records, and the games that each had to play."""
    records = io.BytesIO()
    result = osama.compare(
        ["class", *more], games, 1, ledger=ledger, output=records, format="csv", max_passes=3, **options
    )
    return (result, records.getvalue()), {each.name: each.wins.trials - each.reused for each in result.standings}


def test_only_what_is_missing_is_played_and_the_result_is_that_of_a_fresh_run():
    assert run(games=500)[1] == {"ann": 500, "ben": 500}
    assert run("greedy", games=750) == (
        run("greedy", games=750, ledger=None)[0],
        {"ann": 250, "ben": 250, "greedy": 750},
    )
    fewer, played = run(games=300)
    assert (fewer, played) == (run(games=300, ledger=None)[0], {"ann": 0, "ben": 0})
    assert fewer[0]["ann"].failures
    assert fewer[0].remarks()[:1] == ["The ledger had 600 of these 600 games. None had to be played."]


@pytest.mark.quick
@pytest.mark.usefixtures("confined")
def test_an_entry_whose_games_are_all_there_is_not_even_loaded(caplog):
    Path("class/ben.py").write_text("print('loading')\nchoose = lambda view: None")
    run(games=20), run(games=20)
    assert caplog.messages.count("[ben] loading") == 1


@pytest.mark.parametrize(
    ("name", "text"),
    [("strategy.py", ENTRY + "#"), ("helper.py", "LAST = 1"), ("every.txt", "7"), ("late.txt", "!"), ("new.bin", "")],
)
def test_a_change_to_any_of_an_entrys_files_has_it_played_again(name, text):
    run(games=20)
    Path("class/ann", name).write_text(text)
    assert run(games=20)[1] == {"ann": 20, "ben": 0}


def new_checkpoint(folder):
    (folder / "ckpt" / "2.json").write_text("-1")


def link_to_another_file(folder):
    (folder / "best.txt").unlink()
    (folder / "best.txt").symlink_to("ckpt/last")


def edited_program(folder):
    (folder / "place.sh").write_text("echo -1")


def changed_data(folder):
    (folder / "ckpt" / "1.json").write_text("-1")


UNWATCHED = {
    new_checkpoint: "open(sorted(glob.glob('ckpt/*.json'))[-1]).read()",
    link_to_another_file: "open('best.txt').read()",
    edited_program: "subprocess.check_output(['sh', 'place.sh'])",
    changed_data: "futures.ThreadPoolExecutor().submit(lambda: open('ckpt/1.json').read()).result()",
}


@pytest.mark.parametrize("main", ["cy.py", pytest.param("cy/strategy.py", marks=pytest.mark.slow)])
@pytest.mark.parametrize("change", UNWATCHED)
def test_however_an_entry_reads_its_files_a_change_has_it_played_again(main, change):
    def outcome(**options):
        return osama.compare([f"class/:{Path(main).parts[0]}"], 60, shared="common", **options)[0].won_in

    Path("common").mkdir()
    folder = Path("common" if main == "cy.py" else "class/cy")
    (folder / "ckpt").mkdir(parents=True)
    for path, text in {
        folder / "ckpt/1.json": "0",
        folder / "place.sh": "echo 0",
        folder / "ckpt/first": "0",
        folder / "ckpt/last": "-1",
    }.items():
        Path(path).write_text(text)
    (folder / "best.txt").symlink_to("ckpt/first")
    imports = "import glob, subprocess\nfrom concurrent import futures"
    Path("class", main).write_text(f"{imports}\nAT = int({UNWATCHED[change]})\ndef choose(view): return view.moves[AT]")
    before = outcome(ledger="ledger")
    change(folder)
    assert before != outcome(ledger="ledger") == outcome()


def test_a_built_in_is_known_by_the_file_that_it_names():
    def reused(rules):
        card = osama.RuleCard.shipped().as_json()
        Path("card.json").write_text(json.dumps(card | {"rules": card["rules"][:rules]}))
        return osama.compare(["secret-rules:file=card.json"], 9, ledger="ledger")[0].reused

    assert [reused(1), reused(1), reused(2)] == [0, 9, 0]


def test_any_other_plugin_is_played_afresh_and_the_output_says_so():
    for _ in range(2):
        result = osama.compare(["class/ben.py", lambda view: None, "greedy"], 9, ledger="ledger", max_passes=1)
    assert [each.reused for each in result] == [0, 0, 9]
    assert result.remarks()[-1].startswith("Played afresh every time: class/ben.py and <lambda>.")


def test_an_entry_is_known_wherever_its_folder_is():
    run(games=5)
    os.rename("class", "moved")
    assert [each.reused for each in osama.compare(["moved"], 5, 1, ledger="ledger", max_passes=3)] == [5, 5]


@pytest.mark.slow
def test_other_terms_parameters_or_code_of_ours_have_it_played_again(monkeypatch):
    def played(name="class/:ann", **options):
        (standing,) = osama.compare([name], **{"games": 9, "ledger": "ledger", **options}).standings
        return standing.wins.trials - standing.reused

    assert (played(), played(), played(name="other=class/:ann")) == (9, 0, 0)
    changes = [{"seed": 2}, {"max_passes": 2}, {"time_limit": 5}, {"rules": osama.Rules(jokers=True)}]
    changes += [{"name": "class/:ann:last=true"}, {"name": "class/:ann#2"}, {"deals": osama.RandomDeals(9, 2)}]
    changes += [{"deals": ["ms:1-9"]}, {"deals": ["ms:2-10"]}]
    assert [(played(**change), played(**change)) for change in changes] == [(9, 0)] * len(changes)
    monkeypatch.setattr("osama.arena.plugins.fingerprint.build_id", lambda: "another release")
    assert played() == 9


@pytest.mark.slow
def test_it_works_with_luck_and_with_stopping_when_sure():
    options = {"games": 1000, "luck": True, "sequential": True}
    run("safe", games=500)
    fresh = run("safe", ledger=None, **options)[0]
    assert run("safe", **options)[0] == fresh
    assert run("safe", **options) == (fresh, {"ann": 0, "ben": 0, "safe": 0})
    assert run("safe", games=250) == (run("safe", games=250, ledger=None)[0], {"ann": 0, "ben": 0, "safe": 0})


def test_a_crash_or_a_hang_is_not_kept():
    Path("class/ben.py").write_text("import os\nchoose = lambda view: os._exit(1)")
    assert [run(games=5)[1]["ben"] for _ in range(2)] == [1, 1]


@pytest.mark.slow
def test_a_damaged_part_is_played_again():
    whole, _ = run(games=750)
    (file,) = (each for each in Path("ledger").rglob("*.games") if b"ValueError" not in each.read_bytes())
    good = file.read_bytes()
    assert (len(good) < 1000 + 750 * 14, good.isascii()) == (True, True)  # a few bytes a game
    middle = good.index(b"from 251") + 200
    damages = {good[:-9]: 250, good[:middle] + b"\0" + good[middle + 1 :]: 250, b"junk" + good[20:]: 250, b"": 750}
    for damaged, games in damages.items():
        file.write_bytes(damaged)
        assert run(games=750) == (whole, {"ann": 0, "ben": games})
        assert run(games=750)[1] == {"ann": 0, "ben": 0}


@pytest.mark.slow
def test_it_survives_a_kill_two_runs_at_once_and_a_full_disk(command):
    args = "compare", "class/:ben.py", "--games", 5000, "--ledger", "ledger", "--format", "json"

    def figures(done):
        (found,) = json.loads(done.stdout)["strategies"]
        return found.pop("reused_games"), found

    with command.start(*args) as killed:
        wait_for(lambda: [file for file in Path("ledger").rglob("*.games") if file.stat().st_size > 2000])
        killed.kill()
    with ThreadPoolExecutor() as pool:
        (reused, one), (_, other) = pool.map(lambda _: figures(command(*args)), range(2))
    assert (reused > 0, one) == (True, other)
    assert figures(command(*args)) == (5000, one)

    def nearly_full():
        limit_file_size(30_000)

    (file,) = Path("ledger").rglob("*.games")
    file.write_bytes(b"\n" * 29_000)
    done = command(*args, preexec_fn=nearly_full)
    assert (figures(done), "Some games will not be kept" in done.stderr) == ((0, one), True)
    assert figures(command(*args))[1] == one


def test_resuming_goes_by_the_same_files(every_chunk_noted):
    def interrupt(advance):
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        osama.compare(["class"], 500, 1, output="out.csv", watch=interrupt)
    Path("class/ann/every.txt").write_text("7")
    with pytest.raises(osama.OutputError, match="strategies changed"):
        osama.compare(["class"], 500, output="out.csv", resume=True)
    Path("class/ann/every.txt").write_text("9")
    assert osama.compare(["class"], 500, output="out.csv", resume=True) == osama.compare(["class"], 500, 1)


@pytest.mark.parametrize("begin", [lambda *args, **more: osama.compare(args[:1], 500, **more), osama.tune])
def test_resuming_a_plugin_with_no_fingerprint_plays_its_first_chunk_again(every_chunk_noted, begin):
    def interrupt(advance):
        raise KeyboardInterrupt

    Path("mine.py").write_text(
        "AT = int(open('at').read())\ndef choose(view, idle: bool = False): return view.moves[AT]"
    )
    Path("at").write_text("0")
    with pytest.raises(KeyboardInterrupt):
        begin("mine.py", 500, output="out.json", watch=interrupt)
    Path("at").write_text("-1")
    with pytest.raises(osama.OutputError, match=r"mine\.py now plays differently"):
        begin("mine.py", 500, output="out.json", resume=True)
    Path("at").write_text("0")
    assert begin("mine.py", 500, output="out.json", resume=True) == begin("mine.py", 500)


@pytest.mark.parametrize("name", ["tweak.py", "models/v2.txt", ".flag"])
def test_a_new_file_has_the_entries_played_again_only_if_it_is_shared(name):
    for folder in ("class", "common"):
        Path(folder, "models").mkdir(parents=True)
    run(games=5, shared="common")
    Path("class", name).touch()
    assert run(games=5, shared="common")[1] == {"ann": 0, "ben": 0}
    Path("common", name).touch()
    assert run(games=5, shared="common")[1] == {"ann": 5, "ben": 5}


@pytest.mark.parametrize("error", ["OSError(28, 'full')", "MemoryError", "FileNotFoundError"])
def test_an_error_that_an_entry_raises_buys_no_second_try(error):
    Path("class/ben.py").write_text(f"def choose(view): raise {error}")
    assert [run(games=5)[1]["ben"] for _ in range(2)] == [5, 0]


CHECKPOINT = """
import os
def choose(view):
    has_learned = os.path.exists({path}) and os.path.getsize({path}) > 5000
    with open({path}, "a") as checkpoint:
        checkpoint.write(".")
    return next((move for move in view.moves if not (has_learned and view.is_fatal(move))), None)
"""


@pytest.mark.parametrize("path", ["'checkpoint'", pytest.param("os.environ['HOME'] + '/c'", marks=pytest.mark.slow)])
def test_each_chunk_finds_the_files_as_loading_left_them(path):
    def wins(games, **options):
        return osama.compare(["class/:ben.py"], games, **options)[0].won_in

    Path("class/ben.py").write_text(CHECKPOINT.format(path=path))
    wins(250, ledger="ledger")
    assert wins(750, jobs=1) == wins(750, jobs=3) == wins(750, ledger="ledger")


@pytest.mark.slow
@pytest.mark.parametrize("folders", ["--ledger class/out/ledger --logs class/logs", "--ledger class --logs class"])
def test_late_entries_and_our_own_outputs_in_the_folder_cost_the_others_nothing(command, folders):
    words = f"compare class --games 5 --max-passes 1 --force -o class/o.json --report class/r.html {folders}".split()
    command(*words)
    Path("class/cy.py").write_text("choose = lambda view: None")
    Path("class/di").mkdir()
    Path("class/di/strategy.py").write_text("choose = lambda view: None")
    command(*words)
    found = json.loads(Path("class/o.json").read_text())
    reused = {each["name"]: each["reused_games"] for each in found["strategies"]}
    assert (reused, found["not_entered"]) == ({"ann": 5, "ben": 5, "cy": 0, "di": 0}, [])
