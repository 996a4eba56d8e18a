import math
import random
from types import SimpleNamespace

import pytest
from hypothesis import HealthCheck, settings

from support import Command, skip_unless_confined

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, suppress_health_check=HealthCheck)
settings.load_profile("seeded")


def pytest_runtest_setup():
    """Contests in this process draw the same seeds on every run. A command whose deals matter needs `--seed`.

    This is a hook so that it comes before every fixture, even one that a whole module shares.
    """
    seeded = SimpleNamespace(randbits=random.Random(1).getrandbits)
    pytest.MonkeyPatch().setattr("osama.arena.compare.run.secrets", seeded)


@pytest.fixture
def every_chunk_noted(monkeypatch):
    """A run in this process writes its resume note after each chunk, however quick the chunks are."""
    monkeypatch.setattr("osama.batch.output._SECONDS_BETWEEN_NOTES", -math.inf)


@pytest.fixture
def command(tmp_path):
    """The real `osama` command, run in an empty folder."""
    return Command(tmp_path)


@pytest.fixture
def confined():
    """For a test that `make test` runs, and that needs bubblewrap."""
    skip_unless_confined()
