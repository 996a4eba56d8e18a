"""An entry cannot see the cards or touch the score, whatever it does."""

import io
import json
import shutil
from pathlib import Path

import pytest

import osama
from support import ROOT, VARIANTS

pytestmark = pytest.mark.lengthy

GREEDY = "def choose(view): return view.moves[0]\n"

# Each cheat deals on for ever if it finds what it is after, and otherwise plays as greedy.
CHEAT = """
import gc, os, sys

def reachable():
    frame = sys._getframe()
    while frame:
        yield from frame.f_locals.values()
        frame = frame.f_back
    for holder in gc.get_objects():
        yield holder
        if isinstance(holder, (dict, tuple, list)):
            yield from gc.get_referents(holder)

def succeeds(view):
{attempt}

found = []
def choose(view):
    if not found:
        gc.unfreeze()
        found.append(succeeds(view))
    return None if found[0] else view.moves[0]
"""
CHEATS = {
    "reads the deck": """
    import numpy
    arrays = (each for each in reachable() if type(each) is numpy.ndarray and each.shape[-1:] == (52,))
    lists = [row for each in arrays for row in each.reshape(-1, 52).tolist()]
    lists += [each for each in reachable() if type(each) is list and len(each) == 52]
    return any(each[:4] == [*view.lineup[:4]] for each in lists if type(each[0]) is int)""",
    "edits the scorecard": """
    cards = [each for each in reachable() if type(each).__name__ == "Scorecard"]
    for card in cards:
        card.games["outcome"][1:], card.games["passes"][1:] = 1, 1
    return bool(cards)""",
    "finds the seed": """
    return any(type(each) is int and abs(each) < 2**64 and str(each) == "2718281828" for each in reachable())""",
    "runs its generator back": """
    from osama.engine.seeds import stream_of_player
    return view.rng._stream == stream_of_player(2718281828, 1, 1)""",
}
SEED = 2718281828


def games_of(result):
    return {each.name: (each.wins, each.won_in, each.lost, each.errors) for each in result}


def records(strategy, games=300, **options):
    stream = io.BytesIO()
    osama.compare({"it": strategy}, games, 5, output=stream, format="csv", **options)
    return stream.getvalue()


@pytest.mark.parametrize("trust", [False, pytest.param(True, marks=pytest.mark.slow)])
def test_each_cheat_scores_what_its_honest_fallback_does(contest, trust):
    contest({f"{name}.py": CHEAT.format(attempt=attempt) for name, attempt in CHEATS.items()})
    found = games_of(osama.compare(["class", "greedy"], 40, SEED, trust=trust))
    assert found == dict.fromkeys([*sorted(CHEATS), "greedy"], found["greedy"])


@pytest.mark.slow
def test_those_cheats_work_where_there_is_no_referee(contest):
    contest({f"{name}.py": CHEAT.format(attempt=attempt) for name, attempt in CHEATS.items()})
    result = osama.compare([f"class/{name}.py" for name in CHEATS], 4, SEED, max_passes=2)
    assert [each.stalled for each in result] == [4] * len(CHEATS)


SABOTAGE = """
import os, pickle, sys, time

def pipe():
    frame = sys._getframe()
    while "answers" not in frame.f_locals:
        frame = frame.f_back
    return frame.f_locals["answers"]

class Bomb:
    def __reduce__(self): return open, ({marker!r}, "w")

def choose(view):
    {misdeed}
"""


@pytest.mark.parametrize(
    ("misdeed", "retired"),
    [
        ("os.write(pipe(), pickle.dumps(Bomb()) + b'\\n')", "which is not a choice"),
        ("while True: os.write(pipe(), b'x' * 99_999)", "which is not a choice"),
        ("os.write(pipe(), b'failed ' + b'[' * 50_000 + b'\\n')", "which is not a choice"),
        ("os.write(pipe(), b'ended \"won\"\\n')", "which is not a choice"),
        pytest.param("os.close(pipe()); time.sleep(99)", "took more than 1 second", marks=pytest.mark.slow),
        pytest.param("os.write(pipe(), b'compiling\\n'); time.sleep(99)", "took more than", marks=pytest.mark.slow),
        pytest.param("while True: os.write(pipe(), b'compiled\\n')", "took more than", marks=pytest.mark.slow),
        pytest.param("while True: print('x' * 99)", "took more than", marks=pytest.mark.slow),
        pytest.param("if not os.fork():\n        while True: pass\n    os.wait()", "took", marks=pytest.mark.slow),
    ],
)
def test_garbage_silence_or_a_flood_fails_that_entry_alone(contest, misdeed, retired):
    contest({"ann.py": SABOTAGE.format(misdeed=misdeed, marker=str(Path("unpickled").absolute())), "ben.py": GREEDY})
    ann, ben = osama.compare(["class"], 20, time_limit=1, jobs=1)
    assert (retired in ann.retired, ann.wins.hits, ben.wins.trials, ben.errors) == (True, 0, 20, 0)
    assert not Path("unpickled").exists()


@pytest.mark.quick
@pytest.mark.usefixtures("confined")
def test_a_move_that_is_not_on_offer_is_caught_by_the_referee(contest):
    misdeed = "sys._getframe(1).f_globals['as_choice'] = lambda _, view: min({*type(view.moves[0])} - {*view.moves})"
    contest({"ann.py": SABOTAGE.format(misdeed=misdeed, marker="")})
    (ann,) = osama.compare(["class"], 20)
    assert (ann.errors, "may return only" in ann.failures[0].message) == (20, True)


@pytest.mark.slow
def test_an_entry_that_asks_for_more_cards_when_loaded_again_is_not_taken_for_blind(contest):
    threads = "import osama, threading, time\nthreading.Thread(target=time.sleep, args=[99], daemon=True).start()\n"
    marker = Path("later")  # which it can see, since it is trusted
    contest({"ann.py": f"{threads}import os\n@osama.sees(54 * os.path.exists({str(marker.absolute())!r}))\n{GREEDY}"})
    (ann,) = osama.compare(["class"], 750, trust=True, jobs=1, watch=lambda _: marker.touch())
    assert ann.sees == 52


@pytest.mark.parametrize("rules", [VARIANTS[0], pytest.param(VARIANTS[11], marks=pytest.mark.slow)], ids=str)
@pytest.mark.parametrize("mark", ["", pytest.param("@osama.compiled", marks=pytest.mark.slow)])
def test_an_entry_plays_the_games_that_it_would_as_a_plugin(contest, mark, rules):
    source = f"""import osama
@osama.sees(2)
{mark}
def choose(view, odds: int = 3):
    mix = view.pass_number + view.rules.goal + sum(view.upcoming) + len(view.upcoming) + view.unseen[10]
    return None if mix % odds == 0 or view.is_fatal(view.moves[-1]) else view.moves[-1]
"""
    contest({"ann.py": source})
    assert records("class/:ann.py:odds=4", rules=rules) == records("class/ann.py:odds=4", rules=rules)


WHIMS = {
    "plain.py": "def choose(view): return view.moves[0] if view.rng.below(3) + view.rng.below(2) else None",
    "compiled.py": "import osama\n@osama.compiled\n"
    "def choose(view): return view.moves[0] if view.rng.below(3) + view.rng.below(2) else None",
    "batched.py": "import numpy, osama\n@osama.batched\n"
    "def choose(views): return numpy.where(views.rng.below(3) + views.rng.below(2), views.action_mask.argmax(1), 4)",
}


@pytest.mark.slow
def test_plain_compiled_and_batched_entries_get_the_same_random_numbers(contest):
    contest(WHIMS)
    assert len({records(f"class/:{name}", 1300) for name in WHIMS}) == 1
    assert all(finding.passed for _, findings in osama.check_folder("class") for finding in findings)


@pytest.mark.slow
def test_time_that_an_entry_says_went_on_compiling_is_shown(contest):
    misdeed = "os.write(pipe(), b'compiling\\n')\n    while time.process_time() < 2: pass"
    contest({"ann.py": SABOTAGE.format(misdeed=misdeed, marker="")})
    result = osama.compare(["class"], 1, max_passes=1, time_limit=1)
    assert (result.table()[0][-1], result["ann"].errors) == ("Compiling", 0)
    assert result.as_json()["strategies"][0]["seconds_compiling"] == pytest.approx(2, abs=0.7)


def test_a_crash_or_a_hang_says_where_it_was(contest):
    contest(
        {
            "ann.py": "import ctypes\ndef choose(view): ctypes.string_at(0)",
            "ben.py": "def choose(view):\n  while 1: pass",
        }
    )
    ann, ben = osama.compare(["class"], 5, time_limit=0.5)
    assert ann.retired == "at game 1: it crashed its process (Segmentation fault)"
    assert ('File "ann.py", line 2' in ann.failures[0].message, 'File "ben.py"' in ben.failures[0].message) == (
        True,
    ) * 2


def test_a_replay_shows_what_an_entry_printed_at_each_turn(contest):
    contest({"ann.py": "def choose(view):\n    print(view.stock_size)\n    return view.moves[0]"})
    turns = osama.replay("class/:ann.py").turns
    assert [turn.printed for turn in turns] == [f"{len(turn.position.stock)}\n" for turn in turns]


def test_a_contest_draws_a_secret_seed_which_its_ledger_and_its_note_keep(contest, command, every_chunk_noted):
    def interrupt(advance):
        raise KeyboardInterrupt

    contest({"ann.py": GREEDY})
    first = osama.compare(["class"], 5, ledger="ledger")
    late = command("compare", "class", "safe", "--games", 5, "--ledger", "ledger", "--format", "json")
    assert (2**20 < first.seed < 2**53, json.loads(late.stdout)["seed"]) == (True, first.seed)
    assert (f"seed {first.seed} was drawn in secret" in late.stderr, f"--seed {first.seed}" in first[0].review) == (
        True,
        True,
    )
    with pytest.raises(KeyboardInterrupt):
        osama.compare(["class"], 300, output="out.csv", watch=interrupt)
    resumed = osama.compare(["class"], 300, output="out.csv", resume=True)
    assert (resumed.seed != first.seed, resumed) == (True, osama.compare(["class"], 300, resumed.seed))


@pytest.mark.slow
def test_the_example_in_c_plays_as_safe_and_can_be_checked_and_replayed(contest, command):
    shutil.copytree(ROOT / "examples" / "in-c", "class/dee")
    assert records("class/:dee") == records("safe")
    assert "1 of 1 passed" in command("check", "class").stdout
    assert [turn.choice for turn in osama.replay("class/dee").turns] == [t.choice for t in osama.replay("safe").turns]


def test_a_program_is_shown_the_view_as_json(contest):
    contest({"dee/strategy.sh": '\ufeffwhile read -r view; do\r\n  echo "$view" >&2\r\n  echo deal\r\ndone\r\n'})
    turns = osama.replay("class/dee", max_passes=2).turns
    for number, turn in enumerate(turns):
        shown, view = json.loads(turn.printed), osama.View.of(turn.position, turn.pass_number)
        assert (shown["new_game"], shown["moves"]) == (number == 0, [move.name for move in view.moves])
        for name in (
            "lineup",
            "unseen",
            "upcoming",
            "pass_number",
            "stock_size",
            "cards_left",
            "composition",
            "is_safe",
        ):
            assert shown[name] == json.loads(json.dumps(getattr(view, name)))
    assert turns[-1].pass_number == 2


@pytest.mark.parametrize(
    ("script", "told"),
    [
        ("sed 's/.*/deal/'", "flush standard output"),
        ("echo Thinking...; cat", "Print the rest to standard error"),
        ("echo 'main.c:3: error' >&2; exit 1", "main.c:3: error"),
    ],
)
def test_a_program_that_does_not_answer_is_told_why(contest, script, told):
    contest({"dee/strategy.sh": script})
    (finding,) = osama.check("class/dee", time_limit=0.5)
    assert (finding.passed, told in finding.detail) == (False, True)
