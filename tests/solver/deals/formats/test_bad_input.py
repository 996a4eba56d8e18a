import contextlib
import gzip
import io
import json
from itertools import chain

import pytest
from hypothesis import assume, given, settings, strategies as st

import osama
from osama import BadDeal, Deal, Rules
from support import CLEAN, DATA, read, values

WORDS = [line.split() for line in CLEAN]


def wrapped(words, width):
    return "\n".join(" ".join(words[start : start + width]) for start in range(0, len(words), width))


@pytest.mark.parametrize(
    ("name", "cause"),
    [
        ("bad_duplicate", "QC appears twice (cards 1 and 52) and 6D is missing"),
        ("bad_51_cards", "51 cards, not 52: 6D is missing"),
        ("bad_typo", "card 11, 'XH', is not a card and 5H is missing"),
    ],
)
def test_the_message_says_what_to_fix_and_the_other_decks_are_read(name, cause):
    path = DATA / "decks" / f"{name}.txt"
    first, second, third = osama.read_deals(path)
    assert (str(first), second.error, str(third)) == (CLEAN[0], f"{path} line 2: {cause}", CLEAN[2])


@pytest.mark.parametrize(
    "mistyped",
    [
        CLEAN[1].replace("Q", "Z"),
        CLEAN[1].replace(" ", "").replace("5H", "5?"),
        CLEAN[1].replace("C", "K").replace("H", "B").replace("S", "P"),
        " ".join(map(str, range(52))),
        " ".join(str(card.rank - 1) for card in osama.parse_cards(CLEAN[1])),
        CLEAN[1][:40],
        f"{CLEAN[1]} {CLEAN[2]}",
        "ms:0",
        "ms:9-3",
        "ms:six",
    ],
)
def test_a_mistyped_deck_is_never_skipped_as_a_title(mistyped):
    assert [type(deal) for deal in read(f"{mistyped}\n{CLEAN[0]}")] == [BadDeal, Deal]


@pytest.mark.parametrize(
    ("number", "cause"),
    [
        ("seed:1:0", "deals are numbered from 1"),
        ("pysol:0-5", "deals are numbered from 1"),
        ("ms:9-3", "put the lower number first"),
        ("ms:8589934592", "past the last ms deal, number 8,589,934,591"),
    ],
)
def test_a_deal_number_that_is_out_of_range_says_at_which_end(number, cause):
    assert read(number)[0].error.endswith(cause)


@settings(max_examples=400)
@given(st.integers(0, 10**6), st.sampled_from([52, 26, 13, 4, 1]), st.integers(0, 2), st.data())
def test_a_damaged_deck_never_yields_a_deal_that_was_not_meant(seed, width, damaged, data):
    decks = [str(deal).split() for deal in osama.RandomDeals(3, seed)]
    meant = [" ".join(deck) for deck in decks]
    place = data.draw(st.integers(0, 51))
    decks[damaged][place : place + 1] = data.draw(st.sampled_from([[], ["ZZ"], [decks[damaged][place - 1]]]))
    # With a card a line and nothing between decks, a file can fit two stories; the next test has such a case.
    deals = read(("\n\n" if width == 1 else "\n").join(wrapped(deck, width) for deck in decks))
    assert isinstance(deals[damaged], BadDeal)
    assert all(str(deal) == deck for deal, deck in zip(deals, meant, strict=True) if isinstance(deal, Deal))
    assert sum(isinstance(deal, Deal) for deal in deals) == 2


def test_a_short_deck_does_not_borrow_the_very_card_it_lacks():
    short = [word for word in WORDS[0] if word != WORDS[1][0]]
    assert [type(deal) for deal in read("\n".join(short + WORDS[1]))] == [BadDeal, BadDeal]
    assert [type(deal) for deal in read("\n".join([*short, "", *WORDS[1]]))] == [BadDeal, Deal]
    assert [type(deal) for deal in read(f"{' '.join(short)}\n{CLEAN[1]}")] == [BadDeal, Deal]


@pytest.mark.parametrize("heading", ["", "card,points\n"])
@pytest.mark.parametrize("before", [0, 6700])  # so that the doubt also spans two blocks of the file
@pytest.mark.lengthy
def test_a_lost_card_that_could_belong_to_any_of_several_decks_costs_them_all(heading, before):
    lost = "3C"
    first, *others = ([card for card in deck if card != lost] for deck in WORDS)
    decks = [str(deal).split() for deal in osama.RandomDeals(before + 2, 9)]
    cards = chain(*decks[:-1], first, [lost], others[0], [lost], others[1], decks[-1])
    deals = read(heading + "".join(f"{card},0\n" if heading else f"{card}\n" for card in cards))
    assert [str(deal).split() for deal in deals if isinstance(deal, Deal)] == decks
    assert ["unclear where a deck ends" in deal.error for deal in deals[-4:-1]] == [True] * 3


@settings(max_examples=300)
@given(st.integers(0, 10**6), st.integers(0, 4 * 52 - 1), st.booleans())
def test_among_bare_values_a_card_a_line_a_lost_or_extra_card_never_yields_a_wrong_deal(seed, place, is_lost):
    meant = [values(deal.cards) for deal in osama.RandomDeals(4, seed)]
    cards = list(chain(*meant))
    cards[place : place + 1] = [] if is_lost else [cards[place], 10]
    deals = read("\n".join(map(str, cards)))
    assert isinstance(deals[place // 52], BadDeal)
    assert all(values(deal.cards) == deck for deal, deck in zip(deals, meant, strict=True) if isinstance(deal, Deal))


@pytest.mark.parametrize(
    ("name", "cause"),
    [
        ("bridge_hands.pbn", "sorted bridge hands"),
        ("piles.json", "laid out in piles"),
        ("numbers_0_51.txt", "numbered 0 to 51"),
        ("three_digits_a_card.txt", "not a notation that we read; write cards like TD"),
        ("portuguese_suits.txt", "suits 'E', 'O', 'P'"),
        ("missing_column.csv", "51 columns of cards"),
    ],
)
def test_a_notation_that_we_cannot_read_gets_one_message(name, cause):
    with pytest.raises(osama.MalformedError, match=cause):
        read((DATA / "decks" / "refuse" / name).read_bytes())


@pytest.mark.parametrize("separator", [" ", ",", "\n"])
@pytest.mark.parametrize(
    ("write", "cause"),
    [
        (lambda card: str(Rules().deck.index(card) + 1), "numbered 1 to 52"),
        (lambda card: str(card.rank - 1), "numbered from 0"),
        (lambda card: str(card).translate(str.maketrans("CDHS", "POCE")), "suits 'E', 'O', 'P'"),
    ],
)
def test_the_cause_is_named_in_any_layout(write, cause, separator):
    with pytest.raises(osama.MalformedError, match=cause):
        read("\n".join(separator.join(map(write, deal.cards)) for deal in osama.RandomDeals(5)))


def test_a_count_a_name_or_a_column_does_not_hide_a_fault():
    short = [str(value) for value in values(osama.parse_cards(CLEAN[0]))[1:]]  # it lacks a 3
    assert [type(deal) for deal in read(f"3\n{wrapped(short, 20)}")] == [BadDeal]
    assert [type(deal) for deal in read(f"#1 {CLEAN[0][3:]}\n#2 {CLEAN[1]}")] == [BadDeal, Deal]
    rows = [[f"card {place}" for place in range(52)], WORDS[0], [WORDS[1][-1], *WORDS[1]]]
    assert [type(deal) for deal in read("\n".join(map(",".join, rows)))] == [Deal, BadDeal]


def test_a_closing_zero_is_not_a_missing_ten():
    short = [str(value) for value in values(osama.parse_cards(CLEAN[0]))[:-1]]
    assert [type(deal) for deal in read(wrapped(short, 20) + "\n0\n")] == [BadDeal]


def test_jokers_must_match_the_rules():
    assert "--jokers" in read(CLEAN[0] + " JK JK")[0].error
    assert "JK JK are missing" in read(CLEAN[0], rules=Rules(jokers=True))[0].error
    assert "no jokers" in read("ms:1", rules=Rules(jokers=True))[0].error


def piles(sizes, label=""):
    words = iter(WORDS[0])
    return "\n".join(label + " ".join(next(words) for _ in range(size)) for size in sizes)


@pytest.mark.parametrize(
    ("content", "reason"),
    [
        ("", "no deals"),
        ("Shopping\n\n# milk\n", "no deals"),
        ("[]", "no deals"),
        (b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR" + bytes(range(256)), "not text"),
        (piles([7, 7, 7, 7, 6, 6, 6, 6]), "piles"),
        (piles([13, 13, 13, 7, 3, 3], ": "), "piles"),
        ("Talon: " + piles([24, 1, 2, 3, 4, 5, 6, 7]), "piles"),
        (piles([1, 2, 3, 4, 5, 6, 7, 24]), "piles"),
        ("AS " * 40_000, "line 1 is longer than 100,000"),
        ("[" * 100_000, "nested"),
        ("[" * 30 + "]" * 30, "nested"),
        ('["' + "x" * 33_000_000, "32,000,000 characters"),
        ('[\n"3C",\n oops]', "broken JSON at line 3"),
        ("[" + "[]," * 10_600_000 + "[]]", "2,000,000 lists and objects"),
        ("[" + "[]," * 1_000_000 + "[]]", "no deals in"),
        ("[]\n" * 1_000_000, "no deals in"),
        (gzip.compress(CLEAN[0].encode())[:-9], "cut short"),
        (b"PK\x03\x04 and no more", "nor an .xlsx workbook"),
        (json.dumps({"tableau": [WORDS[0][:7], WORDS[0][7:28]], "stock": WORDS[0][28:]}), "piles"),
    ],
    ids=range(19),
)
def test_plain_refusals(content, reason):
    with pytest.raises(osama.OsamaError, match=reason):
        read(content)


def test_a_folder_or_missing_file_is_refused_before_any_deal_is_read(tmp_path):
    for wrong, reason in ((tmp_path, "folder"), (tmp_path / "none.txt", "No such file")):
        with pytest.raises(osama.MalformedError, match=reason):
            next(iter(osama.read_deals(DATA / "decks" / "clean.txt", wrong)))


def test_an_endless_line_is_refused_without_reading_it_all():
    class Endless(io.RawIOBase):
        def readinto(self, buffer):
            buffer[:] = b"7" * len(buffer)
            return len(buffer)

        def readable(self):
            return True

    with pytest.raises(osama.LimitError):
        list(osama.read_deals(io.BufferedReader(Endless())))


def test_a_bad_row_or_record_costs_only_itself():
    lines = f'{{"deal": "{CLEAN[0][:30]}\n{{"deal": "{CLEAN[1]}"}}\n{{"note": 1}}\n'
    assert [type(deal) for deal in read(lines)] == [BadDeal, Deal, BadDeal]
    table = f'name,deal\nAnn,{CLEAN[0][3:]}\nBob,\nCy,{CLEAN[1]}\n"Di,{CLEAN[2]}\n'
    assert [(type(deal), deal.name) for deal in read(table)] == [
        (BadDeal, "Ann"),
        (BadDeal, "Bob"),
        (Deal, "Cy"),
        (BadDeal, None),
    ]


FRAGMENTS = st.sampled_from(
    [*CLEAN, *WORDS[0][:6], *'\n\n\r,,;\t" #:[]{}0\0', "10", "3", "deal", "name", "ms:1", '"deal":', " of ", "♦", "²"]
)


@settings(max_examples=1500)
@given(st.one_of(st.text(), st.binary(), st.lists(FRAGMENTS | st.text(max_size=2), max_size=30).map("".join)))
@pytest.mark.lengthy
def test_anything_at_all_gives_deals_or_our_own_error(content):
    with contextlib.suppress(osama.OsamaError):
        for deal in read(content):
            assert isinstance(deal, BadDeal) or sorted(values(deal.cards)) == sorted(values(Rules().deck))


@settings(max_examples=400)
@given(st.integers(0, 10**6), st.sampled_from([13, 4, 1]), st.integers(0, 2), st.integers(0, 52), st.integers(0, 51))
def test_an_extra_card_never_yields_a_deal_that_was_not_meant(seed, width, damaged, place, copied):
    meant = [values(deal.cards) for deal in osama.RandomDeals(3, seed)]
    decks = [list(map(str, deck)) for deck in meant]
    decks[damaged].insert(place, decks[damaged][copied])
    assume((width, damaged, decks[0][0]) != (1, 0, "3"))  # that is a well-formed file with a leading count
    deals = read("\n\n".join(wrapped(deck, width) for deck in decks))
    meant[damaged] = None
    assert [values(deal.cards) if isinstance(deal, Deal) else None for deal in deals] == meant


@pytest.mark.parametrize(
    "middle",
    [
        "ms:11,982",
        "ms:1-32,000",
        "ms 617",
        "ms;617",
        "pysolfc:5",
        "QC 8X",
        f"{CLEAN[1]},{CLEAN[2]}",
        wrapped([f"Kreuz{word[0]}" for word in WORDS[1]], 13),
        "\n".join(f"{52 - place},{word}" for place, word in enumerate(WORDS[1])),
    ],
    ids=range(9),
)
def test_what_may_be_a_deal_is_neither_guessed_at_nor_dropped(middle):
    assert [type(deal) for deal in read(f"{CLEAN[0]}\n{middle}\n{CLEAN[2]}")] == [Deal, BadDeal, Deal]
    assert [type(deal) for deal in read(middle)] == [BadDeal]


def test_the_column_headed_deal_is_the_deal():
    assert str(read(f"name,original,deal\nx,{CLEAN[1]},{CLEAN[0]}")[0]) == CLEAN[0]
    assert "51 cards" in read(f"name,deal\nms:617,{CLEAN[0][3:]}")[0].error


@pytest.mark.parametrize(
    "board",
    [
        piles([7, 7, 7, 7, 6, 6, 6, 6]).replace("\n", " / "),
        piles([4] * 13, "Pile 1\n"),
        "Tableau: " + piles([28, 24]).replace("\n", "\nStock: "),
        "Foundations: H-0 C-0 D-0 S-0\nFreecells:\n" + piles([7, 7, 7, 7, 6, 6, 6, 6], ": "),
    ],
    ids=range(4),
)
def test_more_boards(board):
    with pytest.raises(osama.MalformedError, match="piles"):
        read(board)


def test_json_drops_no_deck():
    short = CLEAN[1][:23]
    assert len(read(json.dumps({"deck": CLEAN[0], "deck2": CLEAN[1]}))) == 2
    assert len(read(json.dumps({"deals": CLEAN[:1], "more": CLEAN[1:], "tags": ["fun"]}))) == 3
    deals = read(json.dumps({"made": "2024-03-01T10:00:00.000+00:00", "Mon": CLEAN[0], "Tue": short}))
    assert [(type(deal), deal.name) for deal in deals] == [(Deal, "Mon"), (BadDeal, "Tue")]


def test_decks_before_a_line_that_is_too_long_are_still_read():
    first, second = read(wrapped(WORDS[0], 13) + "\n" + "x" * 200_000)
    assert (str(first), "line 5 is longer" in second.error) == (CLEAN[0], True)
