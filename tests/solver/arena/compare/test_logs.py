from pathlib import Path

import pytest

import osama

TALKER = "print('loaded')\ndef choose(view):\n    print(view.lineup)\n    return view.moves[0]\n"


@pytest.fixture(autouse=True)
def talker(contest):
    contest({"ann.py": TALKER})


@pytest.mark.slow
@pytest.mark.usefixtures("every_chunk_noted")
def test_a_resumed_run_has_the_logs_of_a_whole_one():
    def interrupt(advance):
        if advance.done >= 500:
            raise KeyboardInterrupt

    players = {"ann": "class/ann.py", "a": "greedy", "b": "greedy", "c": "greedy"}  # so that ann plays ahead
    osama.compare(players, 1500, logs="whole")
    with pytest.raises(KeyboardInterrupt):
        osama.compare(players, 1500, logs="parts", output="out.csv", watch=interrupt)
    with Path("parts/ann.log").open("a") as log:
        log.write("from a game that was not counted\n")
    osama.compare(players, 1500, logs="parts", output="out.csv", resume=True)
    assert Path("parts/ann.log").read_text() == Path("whole/ann.log").read_text()


@pytest.mark.slow
def test_a_log_says_which_games_came_from_the_ledger():
    for games in (250, 500):
        osama.compare(["class"], games, logs="logs", ledger="ledger")
    first, second, *_ = Path("logs/ann.log").read_text().splitlines()
    assert (first, second) == ("[Games 1 to 250 came from the ledger, which keeps no prints.]", "loaded")


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="there is no /dev/full to stand for a full disk")
def test_a_full_disk_costs_only_the_log(command):
    Path("logs").mkdir()
    Path("logs/ann.log").symlink_to("/dev/full")
    said = command("compare", "ann=class/ann.py", "--games", 300, "--logs", "logs")
    assert ("First pass" in said.stdout, said.stderr.count("logs/ann.log: No space left on device")) == (True, 1)
