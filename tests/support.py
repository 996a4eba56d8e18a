"""Known answers, brute-force referees and helpers that many tests share."""

import csv
import io
import json
import signal
import subprocess
import sys
import time
import zipfile
from contextlib import contextmanager
from functools import cache
from pathlib import Path

import psutil
import pytest
from hypothesis import strategies as st

import osama
from osama import Position, Rules
from osama.arena.hosting.bubblewrap import check_confinement

ROOT = Path(__file__).parent.parent
DATA = ROOT / "tests" / "data"
OSAMA = str(Path(sys.executable).with_name("osama"))
REFERENCE = list(csv.DictReader((DATA / "deals.csv").read_text().splitlines()))
BY_VARIANT = list(csv.DictReader((DATA / "variants.csv").read_text().splitlines()))
CLEAN = (DATA / "decks" / "clean.txt").read_text().splitlines()
VARIANTS = [Rules(targets=(low, low + 10, low + 20)) for low in range(10, 0, -1)]
VARIANTS += [Rules(jokers=True), Rules(jokers=True, targets=(5, 15, 25))]
KILL = getattr(signal, "SIGKILL", signal.SIGTERM)  # on Windows, which lacks the first, the second is as abrupt

posix_only = pytest.mark.skipif(sys.platform == "win32", reason="Windows has no such signals or limits")


def skip_unless_confined():
    try:
        check_confinement()
    except osama.StrategyError as refusal:
        pytest.skip(str(refusal).partition("\n")[0])


def limit_file_size(most):
    """For this process and those that it starts, as a full disk would."""
    import resource

    resource.setrlimit(resource.RLIMIT_FSIZE, (most, most))


class Command:
    def __init__(self, folder):
        self.folder = folder

    def __call__(self, *args, status=0, traceback=False, **options):
        options.setdefault("stdout", subprocess.PIPE)
        done = subprocess.run(
            [OSAMA, *map(str, args)], cwd=self.folder, stderr=subprocess.PIPE, text=True, timeout=300, **options
        )
        assert traceback or "Traceback" not in done.stderr, done.stderr
        assert done.returncode == status, done.stderr
        return done

    def start(self, *args, **options):
        options.setdefault("stdout", subprocess.PIPE)
        return subprocess.Popen([OSAMA, *map(str, args)], cwd=self.folder, stderr=subprocess.PIPE, **options)

    def records(self, *args, **options):
        return [json.loads(line) for line in self(*args, "--format", "jsonl", **options).stdout.splitlines()]


def read(content, **options):
    """The deals in a file with this content."""
    return list(osama.read_deals(io.BytesIO(content.encode() if isinstance(content, str) else content), **options))


def values(cards):
    return tuple(card.value for card in cards)


@st.composite
def small_decks(draw, most_triplets=5):
    """Rules, and a few shuffled cards from one deck that are safe under them."""
    rules = draw(st.sampled_from(VARIANTS[:1] * 4 + VARIANTS))
    rng = draw(st.randoms(use_true_random=True))
    pool = rng.sample(rules.deck, len(rules.deck))
    cards = [] if rules.jokers else [pool.pop()]
    size = len(cards) + 3 * rng.randint(1, most_triplets)
    while len(cards) < size:
        three = rng.sample(range(len(pool)), 3)
        if sum(pool[place].value for place in three) in rules.targets:
            cards += [pool.pop(place) for place in sorted(three, reverse=True)]
    return rules, rng.sample(cards, len(cards))


@st.composite
def small_positions(draw, most_triplets=5):
    """A small deck with any number of its cards already in the lineup."""
    rules, cards = draw(small_decks(most_triplets))
    dealt = draw(st.randoms(use_true_random=True)).randint(0, len(cards))
    return Position((), tuple(cards), 0, rules).deal(dealt)


@cache
def safe_endings(position):
    """Every safe set of values that the pass can leave, by trying everything."""
    found = {tuple(sorted(values(position.cards)))} if position.is_safe else set()
    return frozenset(found.union(*(safe_endings(position.after(choice)) for choice in position.choices)))


def can_win(position):
    return any(len(left) == position.rules.goal for left in safe_endings(position))


@contextmanager
def serving(data, *options, **popen):
    """A real server on a free port. Yields its process and its address."""
    command = [OSAMA, "serve", "--port", "0", "--data", data, *options]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True, **popen) as server:
        try:
            yield server, server.stdout.readline().split()[-1]
        finally:
            server.terminate()


def holding_up(deals):
    """A file of deals with so many bad ones after them that `solve` waits there until its errors are read.

    The errors differ, since one that repeats is only counted.
    """
    return f"ms:1-{deals}\n" + "".join(f"ms:0-{last}\n" for last in range(1, 2001))


def has_ended(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def wait_for(condition, seconds=90):
    """The condition's first true value."""
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.05)
    return value


def zipped(files):
    """A zip's bytes, from the contents of its members by their names or their ZipInfos."""
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, text in files.items():
            archive.writestr(name, text)
    return content.getvalue()


def notebook(*cells):
    """The text of a notebook with these code cells."""
    code = [{"cell_type": "code", "source": cell.splitlines(keepends=True)} for cell in cells]
    return json.dumps({"cells": [{"cell_type": "markdown", "source": ["# choose wisely"]}, *code]})
