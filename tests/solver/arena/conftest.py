import os
import shutil
from pathlib import Path

import pytest


@pytest.fixture
def contest(tmp_path, monkeypatch):
    """Work in an empty folder. Gives a function that writes files into its subfolder `class`."""
    monkeypatch.chdir(tmp_path)

    def write(files):
        for name, text in files.items():
            Path("class", name).parent.mkdir(parents=True, exist_ok=True)
            Path("class", name).write_text(text)

    return write


@pytest.fixture
def without_bubblewrap(tmp_path, monkeypatch):
    """The search path has every program but that."""
    (tmp_path / "bin").mkdir()
    for name in ("sh", "rm", "chmod"):
        (tmp_path / "bin" / name).symlink_to(shutil.which(name))
    monkeypatch.setenv("PATH", os.fspath(tmp_path / "bin"))
