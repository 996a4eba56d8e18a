import gzip
import io
import json
import os
import signal
import time

import pytest

import osama
from support import CLEAN, KILL, holding_up, limit_file_size, wait_for

pytestmark = pytest.mark.usefixtures("every_chunk_noted")

COUNT = 36_000  # several chunks


class Interruption(Exception):
    pass


def stop_after(count):
    def watch(advance):
        if advance.done >= count:
            raise Interruption

    return watch


@pytest.fixture
def deals(tmp_path):
    osama.write_deals(osama.RandomDeals(COUNT), text := io.BytesIO())
    lines = text.getvalue().decode().splitlines()
    lines[10] = lines[32_000] = "ms:0"
    (tmp_path / "deals.txt").write_text("\n".join(lines) + "\n")
    return osama.read_deals(tmp_path / "deals.txt")


@pytest.fixture
def broken(deals, tmp_path):
    with pytest.raises(Interruption):
        osama.solve_all(deals, tmp_path / "out.csv", watch=stop_after(24_000))
    return tmp_path / "out.csv"


def unbroken(deals, format="csv", **options):
    stream = io.BytesIO()
    return osama.solve_all(deals, stream, format=format, **options), stream.getvalue()


def test_any_number_of_workers_writes_the_same_bytes(deals):
    assert unbroken(deals, jobs=1) == unbroken(deals, jobs=2) == unbroken(deals, jobs=5)


@pytest.mark.parametrize("damage", ["none", "torn record", "cut short", "note lost", "note garbled"])
def test_resuming_gives_the_unbroken_file_and_summary(deals, broken, damage):
    note = broken.with_name("out.csv.resume")
    if damage == "torn record":
        broken.write_bytes(broken.read_bytes() + b"77,3C T\0\0")
    elif damage == "cut short":
        broken.write_bytes(broken.read_bytes()[:1000])
    elif damage == "note lost":
        note.unlink()
    elif damage == "note garbled":
        note.write_text("{")
    seen = []
    summary = osama.solve_all(deals, broken, resume=True, watch=seen.append)
    assert (summary, broken.read_bytes()) == unbroken(deals)
    assert (seen[0].done > 12_000) == (damage in ("none", "torn record"))
    assert not note.exists()


@pytest.mark.parametrize("finished", [False, True])
@pytest.mark.parametrize("change", ["input", "passes", "rules"])
@pytest.mark.lengthy
def test_resuming_another_run_is_refused_and_harms_nothing(deals, broken, tmp_path, change, finished):
    if finished:
        osama.solve_all(deals, broken, resume=True)
    before, source = broken.read_bytes(), tmp_path / "deals.txt"
    if change == "input":
        source.write_text("".join(source.read_text().splitlines(True)[:-1]))
    again = osama.read_deals(source, rules=osama.Rules.parse("9,19,29" if change == "rules" else "10,20,30"))
    with pytest.raises(osama.OutputError, match="cannot resume"):
        osama.solve_all(again, broken, resume=True, passes=2 if change == "passes" else None)
    assert broken.read_bytes() == before


@pytest.mark.parametrize("keep_note", [True, False])
@pytest.mark.lengthy
def test_gzip_is_written_resumed_and_read(deals, tmp_path, keep_note):
    whole, out = tmp_path / "whole.csv.gz", tmp_path / "out.csv.gz"
    osama.solve_all(deals, whole, jobs=1)
    with pytest.raises(Interruption):
        osama.solve_all(deals, out, watch=stop_after(24_000))
    out.write_bytes(out.read_bytes()[:-100])
    if not keep_note:
        out.with_name("out.csv.gz.resume").unlink()
    osama.solve_all(deals, out, resume=True)
    assert out.read_bytes() == whole.read_bytes()
    assert gzip.decompress(out.read_bytes()) == unbroken(deals)[1]
    assert osama.solve_all(osama.read_deals(out)) == unbroken(deals)[0]


def packed_elsewhere(*texts):
    """gzip members with other headers and other compression than ours, as another Python or zlib may write."""
    return b"".join(gzip.compress(text, 9, mtime=1) for text in texts)


def test_gzip_that_was_packed_differently_is_resumed_wherever_it_was_cut(tmp_path):
    deals, out = osama.RandomDeals(3), tmp_path / "out.csv.gz"
    summary, text = unbroken(deals)
    packed = packed_elsewhere(text[:100], b"", text[100:])
    for size in [*range(0, len(packed), 7), len(packed) - 1, len(packed)]:
        out.write_bytes(packed[:size])
        assert osama.solve_all(deals, out, resume=True) == summary
        assert gzip.decompress(out.read_bytes()) == text
    assert out.read_bytes() == packed


def test_gzip_that_was_packed_differently_can_be_interrupted_again(deals, tmp_path):
    out = tmp_path / "out.csv.gz"
    summary, text = unbroken(deals)
    out.write_bytes(packed_elsewhere(text[:1000], text[1000 : len(text) // 2])[:-100])
    with pytest.raises(Interruption):
        osama.solve_all(deals, out, resume=True, watch=stop_after(30_000))
    seen = []
    assert osama.solve_all(deals, out, resume=True, watch=seen.append) == summary
    assert seen[0].done > COUNT // 2
    assert gzip.decompress(out.read_bytes()) == text


@pytest.mark.parametrize("content", ["other text", "other text, cut short", "more text", "not gzip", "damaged"])
def test_gzip_that_holds_something_else_is_refused_and_unharmed(tmp_path, content):
    deals, out = osama.RandomDeals(3), tmp_path / "out.csv.gz"
    text, other = unbroken(deals)[1], unbroken(osama.RandomDeals(3, seed=2))[1]
    before = {
        "other text": packed_elsewhere(other),
        "other text, cut short": packed_elsewhere(other)[:-20],
        "more text": packed_elsewhere(text, b"more"),
        "not gzip": text,
        "damaged": packed_elsewhere(text)[:-8] + bytes(8),
    }[content]
    out.write_bytes(before)
    with pytest.raises(osama.OutputError, match="cannot resume"):
        osama.solve_all(deals, out, resume=True)
    assert out.read_bytes() == before


@pytest.mark.parametrize("name", ["d.parquet", "d.xlsx", "d.json", "d.txt.zip", "d.json.gz"])
def test_a_format_that_we_do_not_write_is_refused(tmp_path, name):
    for write in (osama.write_deals, osama.solve_all, osama.play_clocks):
        with pytest.raises(osama.OutputError, match="ends in"):
            write(osama.RandomDeals(1), tmp_path / name)
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("options", [{}, {"force": True}, {"resume": True}])
def test_a_second_run_on_the_same_file_is_refused(deals, tmp_path, options):
    def intrude(advance):
        with pytest.raises(osama.OutputError, match="another run"):
            osama.solve_all(osama.RandomDeals(5), tmp_path / "out.csv", **options)

    osama.solve_all(deals, tmp_path / "out.csv", watch=intrude)
    assert (tmp_path / "out.csv").read_bytes() == unbroken(deals)[1]


def test_force_keeps_the_old_file_until_there_is_a_real_result(tmp_path):
    def interrupt(advance):
        raise Interruption

    out, summary = tmp_path / "out.csv", tmp_path / "out.json"
    out.write_text("precious" * 100_000)
    summary.write_text("precious")
    with pytest.raises(osama.OutputError, match="left as it was"):
        osama.solve_all(osama.read_deals(texts=CLEAN, rules=osama.Rules(jokers=True)), out, force=True)
    with pytest.raises(Interruption):
        osama.compare(["greedy"], 1000, output=summary, force=True, watch=interrupt)
    assert (out.read_text(), summary.read_text()) == ("precious" * 100_000, "precious")
    osama.compare(["greedy"], 1000, output=summary, resume=True)
    assert json.loads(summary.read_text())["games"] == 1000

    late = osama.read_deals(texts=["ms:0\n" * 3000 + "ms:1"])
    osama.solve_all(late, out, force=True)
    assert out.read_bytes() == unbroken(late)[1]


def test_a_file_is_replaced_once_its_reader_lets_go(tmp_path, monkeypatch):
    replace, refusals = os.replace, [PermissionError()] * 3

    def as_on_windows(*paths):
        if refusals:
            raise refusals.pop()
        replace(*paths)

    monkeypatch.setattr(os, "replace", as_on_windows)
    osama.winning_graph("ms:617", osama.Rules.parse("9,19,29")).write_graphml(tmp_path / "out")
    assert ([file.name for file in tmp_path.iterdir()], refusals) == (["out"], [])


@pytest.mark.lengthy
def test_files_are_not_overwritten(command, tmp_path):
    (tmp_path / "in.csv").write_text(CLEAN[0])
    (tmp_path / "link.csv").symlink_to("in.csv")
    (tmp_path / "empty.txt").touch()
    (tmp_path / "out.csv").write_text("precious")
    assert "--force" in command("solve", "in.csv", "-o", "out.csv", status=1).stderr
    assert "no deals" in command("solve", "empty.txt", "-o", "out.csv", "--force", status=1).stderr
    assert "cannot resume" in command("solve", "in.csv", "-o", "out.csv", "--resume", status=1).stderr
    assert "input file" in command("solve", "in.csv", "-o", "link.csv", "--force", status=1).stderr
    with (tmp_path / "in.csv").open() as stdin:
        assert "input file" in command("solve", "-", "-o", "in.csv", "--force", stdin=stdin, status=1).stderr
    assert [(tmp_path / name).read_text() for name in ("in.csv", "out.csv")] == [CLEAN[0], "precious"]
    command("solve", "in.csv", "-o", "out.csv", "--force")
    assert (tmp_path / "out.csv").read_text().startswith("index,deal,winnable,cards_left,line")


@pytest.mark.parametrize(
    ("blow", "status"), [(signal.SIGINT, 130), (signal.SIGTERM, 143), (KILL, -9), ("full disk", 1)]
)
@pytest.mark.slow
def test_the_command_resumes_after_a_real_interruption(command, tmp_path, blow, status):
    (tmp_path / "deals.txt").write_text(holding_up(30_000) + "ms:1-9000")
    args, out = ("solve", "deals.txt", "-o", "out.jsonl"), tmp_path / "out.jsonl"

    def prepare():
        signal.signal(signal.SIGINT, signal.SIG_DFL)
        if blow == "full disk":
            limit_file_size(5_000_000)

    with command.start(*args, preexec_fn=prepare) as process:
        if blow != "full disk":
            wait_for(lambda: out.exists() and out.stat().st_size > 5_000_000)
            process.send_signal(blow)
        assert b"Traceback" not in process.communicate()[1]
    assert process.returncode == status
    command(*args, "--resume", status=1)
    assert out.read_text() == command("solve", "deals.txt", "--format", "jsonl", status=1).stdout


def test_a_closed_pipe_ends_quietly(command):
    command("solve", "--random", 10, "--format", "jsonl")
    with command.start("solve", "--random", 10**9, "--format", "jsonl") as process:
        assert json.loads(process.stdout.readline())["index"] == 1
        process.stdout.close()
        assert process.stderr.read() == b""
    assert process.returncode == 0


def test_work_does_not_run_far_ahead_of_a_stalled_reader():
    class Source(io.RawIOBase):
        served = 0

        def readable(self):
            return True

        def readinto(self, buffer):
            text = (CLEAN[0] + "\n").encode() * 400
            start = self.served % 156
            size = min(len(buffer), len(text) - start)
            buffer[:size] = text[start : start + size]
            self.served += size
            return size

    def stall(advance):
        served = -1
        while served != source.served and served < 200_000_000:
            served = source.served
            time.sleep(0.5)
        raise Interruption

    source = Source()
    with pytest.raises(Interruption):
        osama.solve_all(osama.read_deals(io.BufferedReader(source)), jobs=2, watch=stall)
    assert source.served < 50_000_000


def test_progress_counts_the_deals_in_a_range_and_not_the_bytes_of_its_file(tmp_path):
    (tmp_path / "range.txt").write_text("ms:1-30000")
    seen = []
    osama.solve_all(osama.read_deals(tmp_path / "range.txt"), watch=seen.append)
    assert len(seen) > 2
    assert [each.share for each in seen] == [each.done / 30_000 for each in seen]
