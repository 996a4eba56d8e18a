import os
import shutil
import subprocess
import sys

from support import ROOT

DEAL = "import logging, osama; logging.basicConfig(level=logging.INFO); print(*osama.RandomDeals(1))"


def run_copy(folder, **env):
    env = {**os.environ, "PYTHONPATH": str(folder), "NUMBA_CACHE_DIR": "", **env}
    return subprocess.run([sys.executable, "-c", DEAL], env=env, capture_output=True, text=True, check=True)


def test_the_cache_is_used_and_notices_a_change_in_another_module(tmp_path):
    shutil.copytree(ROOT / "solver" / "osama", tmp_path / "osama", ignore=shutil.ignore_patterns("__pycache__"))
    first, second = run_copy(tmp_path), run_copy(tmp_path)
    assert "Compiling" in first.stderr
    assert (second.stdout, second.stderr) == (first.stdout, "")
    seeds = tmp_path / "osama" / "seeds.py"
    seeds.write_text(seeds.read_text().replace("0x9E3779B97F4A7C15", "0x9E3779B97F4A7C17 + 2"))
    assert run_copy(tmp_path).stdout != first.stdout


def test_it_runs_where_nothing_can_be_cached(tmp_path):
    shutil.copytree(ROOT / "solver" / "osama", tmp_path / "osama", ignore=shutil.ignore_patterns("__pycache__"))
    for folder in [path.parent for path in tmp_path.rglob("__init__.py")]:
        (folder / "__pycache__").touch()  # a file in the folder's place stops even root
    assert len(run_copy(tmp_path, HOME=os.devnull, XDG_CACHE_HOME=os.devnull).stdout.split()) == 52
    assert not list(tmp_path.rglob("*.nbi"))
