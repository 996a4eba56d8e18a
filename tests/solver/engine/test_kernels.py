import json
import os
import re
import subprocess
import sys

import pytest

import osama
from support import ROOT

# The place past the end of the slice is still in the array, so reading it unchecked is harmless.
PAST_THE_END = """
import numpy as np
from osama.engine.kernels import helper, inlined, kernel

@helper
def by_helper(row, place):
    return row[place]

@inlined
def by_inlined(row, place):
    return row[place]

@kernel
def item(row, place, way):
    if way == 0:
        return row[place]
    return by_helper(row, place) if way == 1 else by_inlined(row, place)

for way in range(3):
    try:
        print(item(np.arange(9)[:3], 3, way))
    except IndexError:
        print("raised")
"""

OWN_NUMBA_CODE = """
import numba, osama

@numba.njit
def last(moves):
    print("ran as", type(moves).__name__)
    return moves[-1]

@osama.compiled
def choose(view):
    return last(view.moves)
"""


@pytest.fixture
def cache(tmp_path, monkeypatch):
    """An empty cache for the programs that a test starts, so that they really compile."""
    monkeypatch.setenv("NUMBA_CACHE_DIR", str(tmp_path / "cache"))
    return tmp_path / "cache"


def run(program, **settings):
    done = subprocess.run([sys.executable, program], env=os.environ | settings, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return done.stdout.split()


@pytest.mark.slow
def test_bounds_checks_raise_and_the_cache_keeps_checked_code_apart(tmp_path, cache):
    program = tmp_path / "past_the_end.py"
    program.write_text(PAST_THE_END)
    for _ in ("compiled", "cached"):
        assert run(program) == ["3"] * 3
        assert run(program, NUMBA_BOUNDSCHECK="1") == ["raised"] * 3
    assert len(list(cache.rglob("*.item-*.nbc"))) == 2


@pytest.mark.slow
def test_no_kernel_reaches_past_an_array(cache):
    run(ROOT / "tests" / "kernel_tour.py", NUMBA_BOUNDSCHECK="1")
    kernels = {
        f"{source.stem}.{name}"
        for source in (ROOT / "solver").rglob("*.py")
        for name in re.findall(r"@kernel\ndef (\w+)", source.read_text())
    }
    compiled = {file.name.partition("-")[0] for file in cache.rglob("*.nbc")}
    assert kernels
    assert kernels - compiled == set(), "the tour must reach every kernel"


@pytest.mark.slow
def test_with_numba_disabled_strategies_run_as_python_and_play_the_same(command, tmp_path, cache):
    (tmp_path / "mine.py").write_text(OWN_NUMBA_CODE)
    disabled = os.environ | {"NUMBA_DISABLE_JIT": "1"}
    done = command("compare", "mine.py", "safe", "--games", 20, "--format", "json", env=disabled)
    assert "ran as tuple" in done.stderr
    expected = osama.compare([lambda view: view.moves[-1], "safe"], 20).as_json()
    for ours, theirs in zip(json.loads(done.stdout)["strategies"], expected["strategies"], strict=True):
        assert ours | {"name": ""} == json.loads(json.dumps(theirs)) | {"name": ""}
