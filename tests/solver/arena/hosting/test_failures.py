"""Each misdeed has the same outcome for every kind of strategy, as a plugin or as an entry, and costs no one else."""

import shlex

import pytest

import osama

pytestmark = pytest.mark.lengthy

HELPERS = """
import ctypes, math, os, sys, time
import osama

exit_now, peek = ctypes.CDLL(None)._exit, ctypes.CDLL(None).strlen
exit_now.argtypes, exit_now.restype, peek.argtypes = [ctypes.c_int], None, [ctypes.c_size_t]

@osama.compiled
def work(steps):
    x = 0.0
    while steps: x, steps = math.cos(x), steps - 1  # on one line, so that a hang is always stopped at the same one
    return int(x)
"""
ONE_VIEW = """
def choose(view):
    if {when}:
        {misdeed}
    return view.moves[0]
"""
MANY_VIEWS = """
@osama.batched
def choose(views):
    actions, chosen = views.action_mask.argmax(axis=1), {when}
    for _ in range(chosen.sum()):
        {misdeed}
    return actions
"""
RARELY = {
    "when": "view.lineup[0] == 1 and view.lineup[1] == 1 and view.stock_size < 20",
    "batched": "(views.lineup[:, 0] == 1) & (views.lineup[:, 1] == 1) & (views.stock_size < 20)",
}
ALWAYS = {"when": "view.stock_size >= 0", "batched": "views.stock_size >= 0"}

# What it does, what a batched one does instead, the words of its error, and whether it is retired.
MISDEEDS = {
    "raises": ("raise KeyError('oops')", None, "KeyError: 'oops'", False),
    "plays what is not on offer": ("return 7", "actions[chosen] = 7", "returned", False),
    "answers for too few": ("return 7", "return actions[~chosen]", "", False),
    "ends its process": ("exit_now(3)", None, "exit status 3", True),
    "crashes": ("peek(0)", None, "Segmentation fault", True),
    "hangs": ("return view.moves[work(-1)]", "work(-1)", "took more than 1 second", True),
}


def players(contest, misdeed, batched_misdeed, when):
    """Every kind, each as an entry and as a plugin."""
    one_view = ONE_VIEW.format(when=when["when"], misdeed=misdeed)
    sources = {
        "plain": one_view,
        "compiled": f"@osama.compiled{one_view}",
        "batched": MANY_VIEWS.format(when=when["batched"], misdeed=batched_misdeed or misdeed),
    }
    contest({f"{kind}.py": HELPERS + source for kind, source in sources.items()})
    return [f"class/{way}{kind}.py" for kind in sources for way in ("", ":")]


@pytest.mark.parametrize("name", MISDEEDS)
def test_a_failure_is_traced_to_its_game_and_costs_no_other(contest, command, name):
    misdeed, batched_misdeed, words, is_retired = MISDEEDS[name]
    names = players(contest, misdeed, batched_misdeed, RARELY)
    *failing, greedy = osama.compare([*names, "greedy"], 400, time_limit=1)
    assert (greedy.wins.trials, greedy.errors) == (400, 0)
    first = failing[0]
    assert first.wins.trials == first.wins.hits + first.lost + first.errors
    assert (first.wins.trials == first.failures[0].game, bool(first.retired), first.errors == 1) == (is_retired,) * 3
    for each in failing:
        assert (each.wins, each.errors, each.retired, each.luck) == (
            first.wins,
            first.errors,
            first.retired,
            first.luck,
        )
        assert [(one.game, one.position) for one in each.failures] == [(e.game, e.position) for e in first.failures]
        assert words in each.failures[0].message, each.name
    batched_plugin = failing[4].failures[0]
    assert batched_plugin.message in command(*shlex.split(batched_plugin.replay)[1:], status=1, traceback=True).stderr


@pytest.mark.parametrize(
    ("answer", "words"),
    [
        ("sys.exit(0)", "SystemExit"),
        ("return 'RRR'", "returned 'RRR'"),
        ("return False", "returned False"),
        ("time.sleep(60)", "took more than"),
    ],
)
def test_so_it_is_with_what_only_plain_python_can_do(contest, answer, words):
    names = players(contest, answer, None, RARELY)[:2]
    plugin, entry = osama.compare(names, 400, time_limit=1)
    assert (plugin.wins, plugin.retired) == (entry.wins, entry.retired)
    assert (words in plugin.failures[0].message, words in entry.failures[0].message) == (True, True)


def test_one_that_is_slow_but_answers_runs_out_of_time_over_a_game(contest):
    """A batched plugin does not, since its limit is for each call."""
    names = players(contest, "time.sleep(0.1)", None, ALWAYS)
    contest({"compiled.py": f"{HELPERS}@osama.compiled\ndef choose(view): return view.moves[work(8_000_000)]"})
    result = osama.compare(names, 2, time_limit=0.5, max_passes=1)
    assert [each.name for each in result if not each.retired] == ["class/batched.py"]
    assert all("took more than 0.5 seconds" in each.retired for each in result if each.retired)
