import os
import re
import subprocess
import sys

import pytest

from support import CLEAN, DATA


def test_results_and_remarks_go_to_their_own_streams(command):
    done = command("solve", "-", "--format", "csv", input="\n".join(CLEAN))
    assert [line.split(",")[2] for line in done.stdout.splitlines()] == ["winnable", "true", "false", "true"]
    assert "2 of 3 deals" in done.stderr


def test_a_bad_deal_is_a_record_an_error_and_status_one(command):
    path = DATA / "decks" / "bad_typo.txt"
    records = command.records("solve", path, status=1)
    assert [record.get("winnable") for record in records] == [True, None, True]
    assert list(records[1]) == ["index", "error"]
    assert f"{path} line 2" in command("solve", path, status=1).stderr


def test_indexes_run_on_through_files_and_texts(command):
    clean = DATA / "decks" / "clean.txt"
    records = command.records("solve", clean, clean, "--deal", "ms:1-2")
    assert [record["index"] for record in records] == list(range(1, 9))


def test_random_deals_print_only_the_summary(command):
    lines = command("solve", "--random", 1000).stdout.splitlines()
    assert lines[0].startswith("Winnable: ")
    assert len(lines) == 3


@pytest.mark.lengthy
def test_verify_says_the_same_on_any_number_of_workers(command, tmp_path):
    records = command("solve", "--random", 1200, "--only", "winnable", "--format", "jsonl").stdout.splitlines()
    records[1100] = records[1100].replace(":LRR", ":LLL", 1)
    (tmp_path / "out.jsonl").write_text("\n".join(records))
    one, two = (command("verify", "out.jsonl", "--prove", "-j", jobs, status=1) for jobs in (1, 2))
    assert (one.stdout, one.stderr) == (two.stdout, two.stderr)
    assert "line 1101" in two.stderr


def test_verify_passes_our_results_and_fails_altered_ones(command, tmp_path):
    command("solve", "--random", 300, "--jokers", "--passes", 3, "-o", "out.csv")
    assert "Losses that a new search confirms" in command("verify", "out.csv").stdout
    (tmp_path / "out.csv").write_text((tmp_path / "out.csv").read_text().replace(":LRR", ":LLL", 1))
    assert "out.csv line 2: step" in command("verify", "out.csv", status=1).stderr


@pytest.mark.parametrize(
    "args",
    [
        "solve",
        "solve x --random 3",
        "solve --random 3 --resume",
        "solve --random 3 --show -o x.csv",
        "solve --random 3 --seed -1",
        "solve --random 3 -j 0",
        "graph --deal ms:1 --draw x.gif",
    ],
)
def test_wrong_usage(command, args):
    assert "Error" in command(*args.split(), status=2).stderr


@pytest.mark.parametrize(
    ("args", "reason"),
    [
        ("solve --random 3 --jokers --targets 9,19,29", "no game can be won"),
        ("solve --random 3 -o x.txt", ".jsonl or .csv"),
        ("solve --random 3 -o no/x.csv", "No such file"),
        ("solve .", "folder"),
        ("verify none.jsonl", "No such file"),
        ("graph --deal ms:1-2", "more than one deal"),
    ],
)
def test_bad_input(command, args, reason):
    assert reason in command(*args.split(), status=1).stderr


def test_help_imports_nothing_heavy():
    heavy = {"numba", "numpy", "scipy", "matplotlib"}
    code = f"import sys, osama.cli; osama.cli.app_for([]); print(*{heavy} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == ""


def test_every_help_has_an_example(command):
    for group in ([], ["clock"]):
        listing = command(*group, "--help").stdout
        names = re.findall(r"^  (\w+)  ", listing.partition("Commands:")[2], re.MULTILINE)
        assert len(names) >= 3
        assert all(
            "Example: osama" in text for text in [listing, *(command(*group, name, "-h").stdout for name in names)]
        )


def test_version_and_shell_completion(command):
    assert command("--version").stdout.startswith("osama-solver 0.")
    asking = {"_OSAMA_COMPLETE": "complete_bash", "COMP_WORDS": "osama so", "COMP_CWORD": "1"}
    assert command(env=os.environ | asking).stdout.split() == ["solve"]


def test_the_same_error_many_times_is_shown_a_few_times_with_a_count(command, tmp_path):
    (tmp_path / "deals.txt").write_text(f"{CLEAN[0]}\n" + f"{CLEAN[1]} JK JK\n" * 20 + CLEAN[2][3:])
    printed = command("solve", tmp_path / "deals.txt", "--format", "jsonl", status=1).stderr
    errors = [line for line in printed.splitlines() if line.startswith("osama: ")]
    assert sum("jokers need --jokers" in line for line in errors) == 4
    assert "line 22: 51 cards" in errors[3]
    assert errors[4] == "osama: and 17 more with the same error: card 53 is a joker, and jokers need --jokers"
