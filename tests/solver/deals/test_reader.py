import io
import json
import re

import pytest
from hypothesis import given, settings, strategies as st
from pysol_cards.cards import createCards
from pysol_cards.random import shuffle
from pysol_cards.random_base import RandomBase

import osama
from osama import JOKER, Card, Rules
from spellings import NOTATIONS, SUIT_WORDS, rank
from support import CLEAN, DATA, read, values

DECKS = [osama.parse_cards(line) for line in CLEAN]
GOOD_FILES = [path for path in sorted((DATA / "decks").glob("*.*")) if not path.name.startswith("bad_")]
GOOD_FILES += sorted((DATA / "decks" / "read").iterdir())


@pytest.mark.parametrize("path", GOOD_FILES, ids=lambda path: path.name)
def test_the_sample_files_hold_the_same_three_decks(path):
    assert [values(deal.cards) for deal in osama.read_deals(path)] == [values(deck) for deck in DECKS]


@settings(max_examples=600)
@given(st.data())
@pytest.mark.lengthy
def test_notations_and_layouts_round_trip(data):
    def pick(*options):
        return data.draw(st.sampled_from(options))

    decks = [deal.cards for deal in osama.RandomDeals(pick(1, 2, 3), data.draw(st.integers(0, 10**6)))]
    write, back, packs = pick(*NOTATIONS)
    separator = pick(" ", ", ", ",", ";", "\t", " | ", "-", "  ", *[""] * packs)
    width = pick(52, 52, 26, 13, 10, 4, 1) if separator or back(Card(1, "C")).suit else 52
    case, newline = pick(str.upper, str.lower, str), pick("\n", "\r\n", "\r")
    lines = [*pick([], ["Games from the cabin", ""], ["# 3 deals, 2024"], [str(len(decks))], ["Deals of 2024-03-01"])]
    between = pick([], [""], ["# next"], ["#"])
    for deck in decks:
        rows = [deck[start : start + width] for start in range(0, 52, width)]
        lines += [case(separator.join(map(write, row))) for row in rows] + between
    text = newline.join(lines + pick([], [""], ["#"], ["0"]))
    encoding = pick("utf-8", "utf-8-sig", "utf-16")
    assert [deal.cards for deal in read(text.encode(encoding))] == [tuple(map(back, deck)) for deck in decks]


@pytest.mark.parametrize(
    ("template", "names"),
    [
        ("name,deal\nAnn,{0}\nBob,{1}\n", ["Ann", "Bob"]),
        ('My games;;\n\nNote;Deck;ID\n"two\nlines";{0};7\n;;\n;{1};8\n', ["7", "8"]),
        ("Spiel\tKarten\nAnn\t{0}\nBob\t{1}\n", ["Ann", "Bob"]),
        ("Ann,{0}\nBob,{1}\n", ["Ann", "Bob"]),
        ("deal,cards\n11,{0}\n12,{1}\n", ["11", "12"]),
        ('deal\n"{0}"\n"{1}"\n', [None, None]),
        ("Game #1: {0}\nGame #2: {1}  // hard\n", ["Game #1", "Game #2"]),
        ("Game #1 {0}\n#2: {1}\n# {2}\n", ["Game #1", "#2"]),
        ("2024-01-01: {0}\nMon 10:31: {1}\n", ["2024-01-01", "Mon 10:31"]),
        ("Jack: {0} (won)\n| Game 2 | {1} |\n", ["Jack", "Game 2"]),
        ("*** Game 1 ***\n\t{0}\nJack\n{1},\n", [None, None]),
        ("name,deal\nwon;,{0}\n# 1,{1}\n", ["won;", "# 1"]),
        ('# mine\n{{"name": "Ann", "deal": "{0}"}}\n{{"name": "Bob", "deal": "{1}"}}\n', ["Ann", "Bob"]),
        ("1. {0}\n2) {1}\n", ["1", "2"]),
        ("7 {0}\n8 {1}\n", ["7", "8"]),
        ("{0} 0\n{1} #\n", [None, None]),
        ('{{"id": 7, "deck": "{0}"}}\n\n{{"Name": "Bob", "cards": "{1}"}}', ["7", "Bob"]),
        ('{{\n "name": "set",\n "deals": [\n  {{"name": "Ann", "deal": "{0}"}},\n  "{1}"\n ]\n}}', ["Ann", None]),
        ('[\n{{"deal": "{0}"}},\n{{"deal": "{1}"}}\n]', [None, None]),
        ('{{"Ann": "{0}", "Bob": "{1}"}}', ["Ann", "Bob"]),
    ],
)
def test_names_come_through(template, names):
    deals = read(template.format(*CLEAN))
    assert [(deal.cards, deal.name) for deal in deals] == list(zip(DECKS[:2], names, strict=True))


def test_a_column_for_each_card():
    headings = ",".join(["id", *map(str, range(1, 53)), "note"])
    rows = [",".join([str(number), *map(str, values(deck)), "fun"]) for number, deck in enumerate(DECKS, 1)]
    deals = read("\n".join([headings, *rows]))
    assert [(deal.name, values(deal.cards)) for deal in deals] == [(str(n), values(d)) for n, d in enumerate(DECKS, 1)]


def test_cards_as_json_objects():
    text = json.dumps({"cards": [{"rank": card.rank, "suit": SUIT_WORDS[card.suit]} for card in DECKS[0]]}, indent=2)
    assert [deal.cards for deal in read(text)] == DECKS[:1]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("rows_before", [0, 4000])
def test_accents_survive_wherever_the_first_one_comes(encoding, rows_before):
    text = "name,deal\n" + f"plain,{CLEAN[0]}\n" * rows_before + f"José\u2019s,{CLEAN[1]}\n"
    assert read(text.encode(encoding))[-1].name == "José\u2019s"


@pytest.mark.parametrize("joker", ["JK", "Joker", "Red Joker", "*", "🃏", "X"])
def test_jokers(joker):
    (deal,) = read(f"{joker} {CLEAN[0]} {joker}", rules=Rules(jokers=True))
    assert deal.cards == (JOKER, *DECKS[0], JOKER)


def test_jokers_packed_or_as_two_more_tens():
    rules = Rules(jokers=True)
    assert osama.parse_deal(f"JK{CLEAN[0].replace(' ', '')}JK", rules).cards == (JOKER, *DECKS[0], JOKER)
    assert len(osama.parse_deal(" ".join(map(str, values(rules.deck))), rules).cards) == 54


@pytest.mark.parametrize("text", [CLEAN[0] + "\n", CLEAN[0].replace(" ", "\n"), json.dumps([CLEAN[0]])])
def test_bottom_first(text):
    assert read(text, bottom_first=True)[0].cards == DECKS[0][::-1]


@pytest.mark.parametrize(
    ("number", "start", "end"),
    [
        ("ms:1", "JD 2D 9H JC 5D 7H 7C 5H", "9C 2H 6H"),
        ("ms:617", "7D AD 5C 3S 5S 8C 2D AH", "KS KC 4H"),
        ("pysol:32000", "7S 4D JS 8D", ""),
        ("pysol:32001", "4C AC JD 8H 5S 6S 6D KH", "8C 9H 7C"),
        ("pysol:26464608654870335080", "KD 8H 7H JD AH 9C 7S AC", "TH 7C 2D"),
    ],
)
def test_numbered_deals(number, start, end):
    deal = osama.parse_deal(number)
    assert (str(deal).startswith(start), str(deal).endswith(end), deal.name) == (True, True, number)


@pytest.mark.parametrize("first", [1, 31_900, 2**31 - 100, 2**32 - 100, 2**33 - 200])
def test_microsoft_deals_are_those_of_pysol_cards(first):
    numbers = range(first, first + 200)
    theirs = [shuffle(createCards(1), number, RandomBase.DEALS_MS)[::-1] for number in numbers]
    assert [deal.cards for deal in read(f"ms:{first}-{numbers[-1]}")] == [
        tuple(Card(card.rank, card.suit_s()) for card in deck) for deck in theirs
    ]


def test_pysol_deals_as_microsoft_does_only_below_32000():
    same = [
        one.cards == other.cards for one, other in zip(read("pysol:31998-32001"), read("ms:31998-32001"), strict=True)
    ]
    assert same == [True, True, False, False]


def test_ranges_mix_with_decks():
    assert [deal.name for deal in read(f"MS:1-3  # three\n{CLEAN[0]}\nold: ms:9")] == [
        "ms:1",
        "ms:2",
        "ms:3",
        None,
        "old",
    ]


@pytest.mark.lengthy
def test_the_bulk_path_reads_what_the_general_one_does():
    for rules in (Rules(), Rules(jokers=True)):
        deals = list(osama.RandomDeals(4000, 2, rules))
        assert read("".join(f"{deal}\n".lower() for deal in deals), rules=rules) == deals
        assert read("".join(f"{deal}\u200b\n" for deal in deals), rules=rules) == deals


def test_numbered_columns_are_read_in_the_order_of_their_numbers():
    row = dict(sorted((f"card{place}", str(card)) for place, card in enumerate(DECKS[0], 1)))
    assert [deal.cards for deal in read(f"id,{','.join(row)}\n7,{','.join(row.values())}")] == DECKS[:1]


def test_a_deck_down_each_column():
    rows = [",".join(map(str, cards)) for cards in zip(*DECKS, strict=True)]
    assert [deal.cards for deal in read("\n".join(["Mon,Tue,Wed", *rows]))] == DECKS


def test_packed_ranks_that_end_in_a_zero_for_ten():
    text = "\n".join("".join(rank(card, "0") for card in deck) for deck in DECKS)
    assert [values(deal.cards) for deal in read(text)] == [values(deck) for deck in DECKS]


@pytest.mark.parametrize("rules", [Rules(), Rules(jokers=True)])
@pytest.mark.parametrize("bottom_first", [False, True])
def test_one_clean_deck_or_number_is_read_as_it_would_be_in_a_file(rules, bottom_first):
    deck = str(*osama.RandomDeals(1, 5, rules))
    for text in (deck, deck[3:], f"{deck[3:]} {deck[3:5]}", "seed:5:1", "seed:5:0"):
        (in_a_file,) = osama.read_deals(io.BytesIO(text.encode()), rules=rules, bottom_first=bottom_first)
        if isinstance(in_a_file, osama.BadDeal):
            with pytest.raises(osama.MalformedError, match=re.escape(in_a_file.cause)):
                osama.parse_deal(text, rules, bottom_first=bottom_first)
        else:
            assert osama.parse_deal(text, rules, bottom_first=bottom_first) == in_a_file
