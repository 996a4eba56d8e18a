"""Tables, workbooks and documents, with other fields beside the cards."""

import csv
import gzip
import io
import json
import random

import openpyxl
import pytest
from hypothesis import given, settings, strategies as st

import osama
from osama import BadDeal, Card, Deal
from spellings import RANK_WORDS, SUIT_WORDS, SUITED, rank
from support import CLEAN, DATA, read

DECKS = [osama.parse_cards(line) for line in CLEAN]
SOURCES = [
    {"card": str},
    {"name": SUITED[-1]},
    {"code": SUITED[3], "name": SUITED[-1]},
    {"code": str, "rank": rank, "suit": lambda card: card.suit},
    {"suit": lambda card: SUIT_WORDS[card.suit], "rank": lambda card: RANK_WORDS[card.rank]},
    {"rank": lambda card: card.rank if card.rank > 1 else 14, "suit": lambda card: card.suit},
    {"number": lambda card: float(card.rank), "suit": lambda card: card.suit.lower()},
]
EXTRAS = {
    "value": lambda card: card.value,
    "points": lambda card: card.value if card.rank > 1 else 11,
    "strength": lambda card: (card.rank - 2) % 13 + 1,
    "colour": lambda card: "red" if card.suit in "DH" else "black",
    "face_up": lambda card: False,
    "id": lambda card: osama.STANDARD.deck.index(card),
}


def as_csv(rows, delimiter=","):
    text = io.StringIO()
    csv.writer(text, delimiter=delimiter).writerows([rows[0], *(row.values() for row in rows)])
    return text.getvalue()


def as_workbook(*sheets):
    book, file = openpyxl.Workbook(), io.BytesIO()
    book.active.append(["Some notes"])
    for rows in sheets:
        sheet = book.create_sheet()
        for row in [rows[0], *(row.values() for row in rows)]:
            sheet.append(list(row))
    book.save(file)
    return file.getvalue()


WRITERS = [
    as_csv,
    lambda rows: "My games\n\n" + as_csv(rows, ";"),
    lambda rows: gzip.compress(as_csv(rows, "\t").encode()),
    as_workbook,
    json.dumps,
    lambda rows: "Here they are:\n```json\n" + json.dumps({"data": rows}, indent=1) + "\n```\nEnjoy!",
    lambda rows: "// mine\n" + "\n".join(map(json.dumps, rows)),
    repr,
]


def mixed(data, source):
    """The fields of a source and some others, in any order."""
    extras = data.draw(st.lists(st.sampled_from(list(EXTRAS.items())), unique=True, max_size=3))
    return dict(data.draw(st.permutations([*source.items(), *extras])))


@settings(max_examples=250)
@given(st.data(), st.integers(0, 10**6), st.integers(1, 4), st.sampled_from(SOURCES), st.sampled_from(WRITERS))
@pytest.mark.lengthy
def test_a_row_for_each_card_round_trips(data, seed, count, source, write):
    decks, fields = [deal.cards for deal in osama.RandomDeals(count, seed)], mixed(data, source)
    keys = data.draw(st.sampled_from([(), ("deal",), ("position",), ("deal", "position")]))
    rows = [
        {key: {"deal": number, "position": place}[key] for key in keys} | {key: f(card) for key, f in fields.items()}
        for number, deck in enumerate(decks, 1)
        for place, card in enumerate(deck)
    ]
    if len(keys) == 2:
        random.Random(seed).shuffle(rows)
    found = read(write(rows))
    if "deal" in keys:
        assert {deal.name: deal.cards for deal in found} == {str(number): deck for number, deck in enumerate(decks, 1)}
    else:
        assert [deal.cards for deal in found] == decks


@settings(max_examples=150)
@given(
    st.data(),
    st.integers(0, 10**6),
    st.sampled_from(["deal", "order"]),
    st.sampled_from(SUITED),
    st.sampled_from(WRITERS),
)
def test_a_row_for_each_deal_round_trips(data, seed, heading, spelling, write):
    deals = [deal._replace(name=f"game {n}") for n, deal in enumerate(osama.RandomDeals(3, seed))]
    fields = {key: f for key, f in mixed(data, {heading: spelling}).items() if key != "id"}
    join = list if write in WRITERS[4:] and data.draw(st.booleans()) else lambda cells: " ".join(map(str, cells))
    rows = [{"name": deal.name} | {key: join(map(f, deal.cards)) for key, f in fields.items()} for deal in deals]
    assert read(write(rows)) == deals


@pytest.mark.parametrize("name", ["cards_and_values.csv", "cards_and_values.json", "fenced.jsonl", "workbook.xlsx"])
def test_the_samples_names_come_through(name):
    assert [deal.name for deal in osama.read_deals(DATA / "decks" / "read" / name)] == ["game 1", "game 2", "game 3"]


@pytest.mark.parametrize("write", WRITERS)
def test_equally_good_sources_that_disagree_are_an_error_naming_both(write):
    by_card = [{"code": str(card), "name": SUITED[-1](card)} for deck in DECKS for card in deck]
    by_card[60]["name"] = by_card[61]["name"]
    by_deal = [{"id": n, "code": CLEAN[n], "words": CLEAN[2 * (n > 0)].lower()} for n in range(3)]
    for rows, both in ((by_card, "'code' and 'name'"), (by_deal, "'code' and 'words'")):
        first, second, third = read(write(rows))
        assert (first.cards, third.cards) == (DECKS[0], DECKS[2])
        assert both in second.error


@pytest.mark.parametrize("write", WRITERS)
def test_a_short_deal_or_a_repeated_position_costs_only_its_deal(write):
    rows = [{"deal": n, "pos": at, "card": str(card)} for n in range(3) for at, card in enumerate(DECKS[n])]
    rows[110]["pos"] = 0
    del rows[5]
    first, second, third = read(write(rows))
    assert ("51 cards" in first.error, second.cards, "position of its own" in third.error) == (True, DECKS[1], True)


def test_numbers_order_the_cards_only_if_they_can_be_positions():
    def outcome(heading, numbers):
        (deal,) = read(as_csv([{heading: n, "card": card} for n, card in zip(numbers, DECKS[0], strict=True)]))
        return getattr(deal, "cards", None)

    backward, identities = range(52, 0, -1), [osama.STANDARD.deck.index(card) for card in DECKS[0]]
    assert outcome("order", backward) == outcome("Position", backward) == DECKS[0][::-1]
    assert outcome("order", identities) == outcome("", identities) == DECKS[0]
    assert outcome("Platz", backward) is None


@pytest.mark.parametrize("count", [2, 9, 51, 52, 53, 120])
@pytest.mark.parametrize("header", [None, "deck {}", "{}"])
@pytest.mark.parametrize("delimiter", [",", " "])
def test_a_deck_down_each_of_any_number_of_columns(count, header, delimiter):
    decks = [deal.cards for deal in osama.RandomDeals(count)]
    rows = [list(map(str, cards)) for cards in zip(*decks, strict=True)]
    if header:
        rows.insert(0, [header.replace(delimiter, "_").format(number) for number in range(count)])
    assert [deal.cards for deal in read("\n".join(map(delimiter.join, rows)))] == decks


def test_a_square_is_read_the_way_that_gives_whole_decks_and_along_the_rows_if_both_do():
    def text(rows):
        return "\n".join(map(osama.spell, rows))

    both = [DECKS[0][n:] + DECKS[0][:n] for n in range(0, 5 * 52, 5) for n in [n % 52]]
    assert [deal.cards for deal in read(text(both))] == both
    decks = [(card, *random.Random(card.rank).sample([c for c in DECKS[1] if c != card], 51)) for card in DECKS[0]]
    assert [deal.cards for deal in read(text(zip(*decks, strict=True)))] == decks  # though the first row is whole


def test_points_beside_decks_in_columns_are_no_decks():
    rows = [{"Mon": one, "a": one.value, "Tue": other, "b": other.value} for one, other in zip(*DECKS[:2], strict=True)]
    assert [deal.cards for deal in read(as_csv(rows))] == DECKS[:2]
    assert [deal.cards for deal in read("\n".join(f"{card} {card.value}" for card in DECKS[0]))] == DECKS[:1]


@pytest.mark.parametrize(
    "value",
    [
        {"rank": [rank(card) for card in DECKS[1]], "suit": [card.suit for card in DECKS[1]]},
        {"position": list(range(52, 0, -1)), "card": CLEAN[1].split()[::-1]},
        {f"card{place}": card for place, card in sorted(enumerate(CLEAN[1].split(), 1), key=str)},
        [{"card": {"rank": card.rank, "suit": card.suit}, "seen": True} for card in DECKS[1]],
        {"order": CLEAN[1], "values": [card.value for card in DECKS[1]]},
        {"decks": [CLEAN[1]], "values": [[card.value for card in DECKS[1]]]},
        [(rank(card), card.suit, card.value) for card in DECKS[1]],
    ],
    ids=range(7),
)
@pytest.mark.parametrize("write", [json.dumps, repr, lambda value: f"/* a\n deck */\n{json.dumps(value)} // end"])
def test_other_shapes_of_one_deck(value, write):
    assert [deal.cards for deal in read(write(value))] == [DECKS[1]]


def test_every_sheet_is_read_and_errors_name_it():
    deals = read(as_workbook([{"deal": CLEAN[0]}], [{"deal": CLEAN[1][3:]}, {"deal": "ms:1"}]))
    assert [type(deal) for deal in deals] == [Deal, BadDeal, Deal]
    assert "sheet 'Sheet2' line 2: 51 cards" in deals[1].error


def test_numbers_as_numpy_saves_them():
    (deal,) = read(" ".join(f"{card.rank:.18e}" for card in DECKS[0]))
    assert deal.cards == tuple(Card(card.rank) for card in DECKS[0])


@pytest.mark.parametrize("title", ["", "\n", "Game {}\n"])
def test_wrapped_decks_are_read_across_the_blocks_of_a_large_file(title):
    deals = list(osama.RandomDeals(8000))
    rows = ([osama.spell(deal.cards[at : at + 13]) for at in range(0, 52, 13)] for deal in deals)
    assert read("".join(title.format(n) + "\n".join(each) + "\n" for n, each in enumerate(rows))) == deals


def table(header, rows):
    return "\n".join(",".join(map(str, row)) for row in [header.split(","), *rows])


DECK = DECKS[0]
IN_ORDER = list(enumerate(DECK, 1))
SORTED = sorted(IN_ORDER, key=lambda pair: pair[1])
ONE_DECK = {
    "an older position": table("old_position,position,card", [(n, *pair) for n, pair in enumerate(SORTED)]),
    "an index and an order": table("index,order,card", [(n, *pair) for n, pair in enumerate(SORTED)]),
    "ordinals": table("PositionInDeck,card", [(f"{place}th", card) for place, card in SORTED]),
    "piles of a clock": table("pile,Card Drawn", [((place - 1) % 13 + 1, card) for place, card in IN_ORDER]),
    "deal numbers the cards": table("deal,card", IN_ORDER),
    "a flag on the last card": json.dumps([{"card": str(card), "up": place == 52} for place, card in IN_ORDER]),
    "a total": table("card,points", [*((card, card.value) for card in DECK), ("Total", 340)]),
    "a row of points": table(f"card,{','.join(map(str, DECK))}", [["points", *(card.value for card in DECK)]]),
    "markdown": "| position | card |\n|--|--|\n" + "\n".join(f"| {place} | {card} |" for place, card in SORTED),
    "a data frame": json.dumps(
        {"position": {c.rank * 9 + ord(c.suit) * 999: n for n, c in SORTED}} | {"card": {n: str(c) for n, c in SORTED}}
    ),
    "rows under headings": json.dumps([["position", "card"], *([place, str(card)] for place, card in SORTED)]),
    "a legend": json.dumps({"cards": osama.spell(osama.STANDARD.deck), "decks": CLEAN[:1]}),
    "a name under deck": json.dumps([{"deck": "Mon", "order": CLEAN[0], "error": None}]),
    "a second fence": f"```json\n{json.dumps(CLEAN[:1], indent=1)}\n```\nUse:\n```python\nprint(decks[0])\n```",
    "a last word": json.dumps(CLEAN[:1], indent=1) + "\nHope this helps!\n",
}


@pytest.mark.parametrize("habit", ONE_DECK)
def test_habits_of_real_files(habit):
    assert [deal.cards for deal in read(ONE_DECK[habit])] == [DECK]


def test_deals_are_grouped_however_they_are_named_and_sorted():
    decks = [deal.cards for deal in osama.RandomDeals(60)]
    by_position = [(f"D{n}", place, deck[place]) for place in range(52) for n, deck in enumerate(decks, 1)]
    merged = [("" if place else f"D{n}", place, deck[place]) for n, deck in enumerate(decks, 1) for place in range(52)]
    for rows in (by_position, merged):
        deals = read(table("deal,position,card", rows))
        assert [(deal.name, deal.cards) for deal in deals] == [(f"D{n}", deck) for n, deck in enumerate(decks, 1)]


@pytest.mark.parametrize(
    ("text", "kinds"),
    [
        (table("order,card", [("" if place == 9 else place, card) for place, card in SORTED]), [BadDeal]),
        (table("position a,position b,card", [(place, 53 - place, card) for place, card in IN_ORDER]), [BadDeal]),
        (json.dumps([{"was": str(one), "is": str(other)} for one, other in zip(*DECKS[:2], strict=True)]), [BadDeal]),
        (table(",".join(["#N/A", *CLEAN[0].split()[1:]]), [DECKS[1]]), [BadDeal, Deal]),
        (json.dumps([{"x": CLEAN[0], "y": None}, {"x": CLEAN[1], "y": CLEAN[2]}]), [Deal, BadDeal]),
        (json.dumps({"deck1": CLEAN[0], "deck2": CLEAN[1], "bonus": CLEAN[2]}), [Deal] * 3),
        (json.dumps({"title": "Mine", "easy": CLEAN[0], "hard": CLEAN[1]}), [Deal] * 2),
    ],
    ids=range(7),
)
def test_no_deck_is_guessed_at_or_dropped(text, kinds):
    assert [type(deal) for deal in read(text)] == kinds
