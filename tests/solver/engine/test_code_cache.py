import os
import shutil
import subprocess
import sys

import pytest

from support import ROOT, limit_file_size

DEAL = "import logging, osama; logging.basicConfig(level=logging.INFO); print(*osama.RandomDeals(1))"


@pytest.fixture
def copy(tmp_path):
    shutil.copytree(ROOT / "solver" / "osama", tmp_path / "osama", ignore=shutil.ignore_patterns("__pycache__"))
    return tmp_path


def run_copy(folder, code=DEAL, before=None, **env):
    env = {**os.environ, "PYTHONPATH": str(folder), "NUMBA_CACHE_DIR": "", "HOME": str(folder), **env}
    command = [sys.executable, "-B", "-c", code]
    return subprocess.run(command, env=env, capture_output=True, text=True, check=True, preexec_fn=before)


def edit(folder, name, old, new):
    (file,) = folder.rglob(name)
    assert old in file.read_text()
    file.write_text(file.read_text().replace(old, new))


@pytest.mark.lengthy
def test_the_cache_follows_what_is_compiled_even_after_a_failed_write(copy):
    first = run_copy(copy)
    assert "Compiling" in first.stderr
    edit(copy, "solve.py", "Solve deals exactly.", "Solve deals, exactly.")
    edit(copy, "seeds.py", "a seed is a whole number", "a seed is an integer")
    second = run_copy(copy)
    assert (second.stdout, second.stderr) == (first.stdout, "")

    edit(copy, "seeds.py", "0x9E3779B97F4A7C15", "0x9E3779B97F4A7C17 + 2")
    cramped = run_copy(copy, before=lambda: limit_file_size(4096))
    assert run_copy(copy).stdout == cramped.stdout != first.stdout
    assert len(list(copy.rglob("*_shuffle_rows*"))) == 1


@pytest.mark.parametrize("damage", [lambda code: b"", lambda code: code[:-900] + bytes(900)], ids=["empty", "garbled"])
@pytest.mark.slow
def test_a_damaged_cache_is_a_miss_and_is_mended(copy, damage):
    first = run_copy(copy)
    for file in copy.rglob("*.nbc"):
        file.write_bytes(damage(file.read_bytes()))
    assert [(run.stdout, bool(run.stderr)) for run in (run_copy(copy), run_copy(copy))] == [
        (first.stdout, True),
        (first.stdout, False),
    ]


@pytest.mark.slow
def test_it_runs_uncached_if_numbas_private_parts_change(copy):
    first = run_copy(copy)
    changed = "from numba.core.compiler import CompileResult as C; del C._rebuild, C._reduce; "
    assert run_copy(copy, changed + DEAL).stdout == first.stdout


def test_it_runs_where_nothing_can_be_cached(copy):
    for folder in [path.parent for path in copy.rglob("__init__.py")]:
        (folder / "__pycache__").touch()  # a file in the folder's place stops even root
    assert len(run_copy(copy, HOME=os.devnull, XDG_CACHE_HOME=os.devnull).stdout.split()) == 52
    assert not list(copy.rglob("*.nbc"))
