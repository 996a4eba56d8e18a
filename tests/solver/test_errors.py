"""Errors have a kind and a place, so that no program need read their messages."""

import json
import pickle

import pytest

import osama
from osama import BadDeal, ErrorKind, Place
from support import CLEAN

SHORT = CLEAN[1][3:]
CARD_ROWS = [{"card": card} for card in SHORT.split()]


@pytest.fixture(autouse=True)
def in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def read(text):
    with open("mine", "w") as file:
        file.write(text)
    return list(osama.read_deals("mine"))


@pytest.mark.parametrize(
    ("text", "kind", "place", "heading"),
    [
        (f"{CLEAN[0]}\n{SHORT}", "not_a_deck", Place(line=2), "line 2"),
        (f"{CLEAN[0]}\n\n{SHORT[:77]}\n{SHORT[78:]}", "not_a_deck", Place(line=3, last_line=4), "lines 3-4"),
        (f"name,deal\na,{CLEAN[0]}\nb,{CLEAN[1]} JK JK", "unexpected_joker", Place(line=3, card=53), "line 3"),
        (json.dumps([CLEAN[0], [CLEAN[0], None]]), "no_deal", Place(items=(2, 2)), "item 2 item 2"),
        (json.dumps([CLEAN[0], CARD_ROWS]), "not_a_deck", Place(items=(2, 1), last_item=51), "item 2 items 1-51"),
        ("ms:1\nms:0", "malformed", Place(line=2), "line 2"),
        (f"{CLEAN[0]}\n" + "2C 3C\n" * 60, "unclear_ends", Place(line=2, last_line=61), "lines 2-61"),
    ],
    ids=range(7),
)
def test_a_bad_deal_says_what_is_wrong_and_where(text, kind, place, heading):
    bad = read(text)[-1]
    assert (bad.kind, bad.place) == (kind, place._replace(source="mine"))
    assert bad.error == f"mine {heading}: {bad.cause}"


@pytest.mark.parametrize(
    ("text", "kind", "line"),
    [("", "no_deal", None), (" ".join(map(str, range(52))), "unknown_notation", None), ("A" * 200_000, "limit", 1)],
    ids=range(3),
)
def test_a_refusal_keeps_its_kind_and_place_between_processes(text, kind, line):
    with pytest.raises(osama.OsamaError) as raised:
        read(text)
    error = pickle.loads(pickle.dumps(raised.value))
    assert (type(error), error.kind, error.place) == (raised.type, kind, Place("mine", line=line))
    assert str(error) == f"mine: {error.cause}"


def test_one_deal_is_refused_with_its_kind_and_without_a_line_number():
    with pytest.raises(osama.MalformedError, match=r"^card 53 is a joker") as raised:
        osama.parse_deal(f"{CLEAN[0]} JK JK")
    assert (raised.value.kind, raised.value.place.card) == (ErrorKind.UNEXPECTED_JOKER, 53)


def test_a_file_named_like_a_message_is_read_as_any_other(tmp_path):
    path = tmp_path / "there is no deal here"
    path.write_text("ms:0\n" * 1001)
    assert [deal.kind for deal in osama.read_deals(path)] == [ErrorKind.MALFORMED] * 1001


def test_a_bad_deal_can_be_made_from_a_message_and_a_name():
    assert list(osama.solve_records([BadDeal("torn", "Ann")])) == [{"index": 1, "error": "torn", "name": "Ann"}]
