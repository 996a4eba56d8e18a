"""Decks as programs print them, and the promise that no deck is dropped without a word."""

import json
import random
import textwrap

import numpy as np
import pytest
from hypothesis import given, settings, strategies as st

import osama
from osama import JOKER, BadDeal, Card, Deal, Rules
from spellings import RANK_WORDS, SUIT_WORDS, rank
from support import CLEAN, DATA, read, values

DECKS = [osama.parse_cards(line) for line in CLEAN]
SAMPLES = DATA / "decks" / "printed"


def face(card):
    return RANK_WORDS[card.rank] if card.rank in (1, 11, 12, 13) else str(card.rank)


def suit(card):
    return SUIT_WORDS[card.suit]


CARDS = {
    "quoted": lambda card: f"'{card}'",
    "named tuple": lambda card: f"Card(rank='{rank(card, '10')}', suit='{suit(card).lower()}')",
    "object": lambda card: f"{{suit: '{suit(card)}', value: '{face(card)}'}}",
    "with points": lambda card: f"{{suit: '{card.suit}', points: {card.value}, faceUp: false, rank: {card.rank}}}",
    "with a strength": lambda card: f"{{strength: {(card.rank - 2) % 13 + 1}, suit: {suit(card)}, rank: {face(card)}}}",
    "picture": lambda card: f"{face(card).lower()}_of_{suit(card).lower()}.png",
    "other picture": lambda card: f"img/card{suit(card)}{rank(card, '10')}.png",
    "address": lambda card: f"{{code: {card}, image: https://example.org/{card}.png, svg: //example.org/{card}.svg}}",
    "enumerations": lambda card: (
        f"Card(<Rank.{RANK_WORDS[card.rank].upper()}: {card.rank - 1}>, <Suit.{suit(card).upper()}: 1>)"
    ),
    "variants": lambda card: (
        f"Card {{ suit: {suit(card)}, rank: {face(card) if card.rank > 10 else f'Pip({card.rank})'} }}"
    ),
    "element": lambda card: f'<card suit="{card.suit}" rank="{rank(card)}"/>',
    "elements": lambda card: f"<card>\n <rank>{card.rank}</rank>\n <suit>{suit(card)}</suit>\n</card>",
    "ruby": lambda card: f'#<struct Card rank="{rank(card)}", suit=:{suit(card).lower()}>',
    "yaml": lambda card: f"- rank: '{rank(card)}'\n  suit: {suit(card)}",
    "entity": lambda card: f"<td>{rank(card, '10')}&{suit(card).lower().replace('diamond', 'diam')};</td>",
    "coloured": lambda card: f"\x1b[1;3{int(card.suit in 'DH')}m{rank(card)}{'♣♦♥♠'['CDHS'.index(card.suit)]}\x1b[0m",
}
LISTS = {
    "a line": lambda cards: f"[{', '.join(cards)}]",
    "assigned": lambda cards: f"let deck = [{', '.join(cards)}];",
    "a card a line": lambda cards: "const pack = [\n" + "".join(f"  {card},\n" for card in cards) + "];",
    "bare lines": lambda cards: "\n".join(cards),
    "logged": lambda cards: f"2026-03-01 10:12:00,123 INFO [main] saved as deck=[{', '.join(cards)}] in 5s",
    "wrapped": lambda cards: "deck=[" + ",\n      ".join(", ".join(cards[at : at + 9]) for at in range(0, 54, 9)) + "]",
}
BETWEEN = ["", "\n", "Shuffling...\n", "10:31:02 DEBUG drew 3C\n10:31:03 DEBUG score 10, 20 as of turn 7\n\n"]


def printed(decks, card="named tuple", layout="a line", between=""):
    return "".join(between + LISTS[layout]([CARDS[card](each) for each in deck]) + "\n" for deck in decks)


def cards_of(deals):
    return [deal.cards if isinstance(deal, Deal) else None for deal in deals]


@pytest.mark.parametrize("path", sorted(SAMPLES.glob("[!r]*")), ids=lambda path: path.name)
def test_the_samples(path):
    decks = DECKS[:1] if path.name.startswith("one_") else DECKS
    assert [values(deal.cards) for deal in osama.read_deals(path)] == [values(deck) for deck in decks]


@pytest.mark.parametrize(
    ("name", "cause"),
    [
        ("bridge_play.txt", "bridge hands"),
        ("deck_then_moves.txt", "line 1: more cards follow the deck"),
        ("piles_other_key.json", "laid out in piles"),
        ("three_digits_with_titles.txt", "line 2: this is not a notation that we read"),
        ("values_ace_11.txt", "each ace as 11"),
    ],
)
def test_the_samples_to_refuse(name, cause):
    with pytest.raises(osama.MalformedError, match=cause):
        list(osama.read_deals(SAMPLES / f"refuse_{name}"))


@pytest.mark.parametrize("card", CARDS)
@pytest.mark.parametrize("layout", LISTS)
@settings(max_examples=4)
@given(st.integers(0, 10**6), st.integers(1, 4), st.sampled_from(BETWEEN))
def test_printed_decks_round_trip(card, layout, seed, count, between):
    decks = [deal.cards for deal in osama.RandomDeals(count, seed)]
    assert cards_of(read(printed(decks, card, layout, between))) == decks


@pytest.mark.parametrize("item", [lambda text: text, lambda text: {"src": text, "up": False}, lambda text: [text, 1]])
@pytest.mark.parametrize("card", ["picture", "named tuple"])
def test_json_may_hold_printed_cards(item, card):
    records = [{"id": number, "deck": [item(CARDS[card](each)) for each in deck]} for number, deck in enumerate(DECKS)]
    deals = read(json.dumps(records))
    assert (cards_of(deals), [deal.name for deal in deals]) == (DECKS, ["0", "1", "2"])


@pytest.mark.parametrize("around", ["{}\nThat is all.", "Here you go:\n```json\n{}\n```\nEnjoy!\n"])
@pytest.mark.parametrize("indent", [None, 1])
def test_prose_after_a_short_document_does_not_make_it_code(around, indent):
    (deal,) = read(around.format(json.dumps({"name": "Monday", "deck": CLEAN[0]}, indent=indent)))
    assert (deal.cards, deal.name) == (DECKS[0], "Monday")


@pytest.mark.parametrize("columns", [" (game, position, rank, suit)", ""])
@pytest.mark.parametrize("count", [1, 2, 3])
def test_a_card_has_the_number_in_its_own_row_and_not_the_next(columns, count):
    rows = [
        f"INSERT INTO cards{columns} VALUES ({game}, {place}, '{rank(card, '10')}', '{suit(card)}');\n"
        for game, deck in enumerate(DECKS[:count], 1)
        for place, card in enumerate(deck, 1)
    ]
    assert cards_of(read("".join(rows))) == DECKS[:count]


@pytest.mark.parametrize("record", ["- id: {0}\n  deck:\n{1}", "- deck:\n{1}  level: '2'\n  seed: {0}\n"])
def test_small_numbers_under_other_keys_are_no_cards(record):
    decks = ("".join(f"  - {card}\n" for card in deck) for deck in DECKS)
    assert cards_of(read("".join(record.format(*each) for each in enumerate(decks, 1)))) == DECKS


def test_a_title_is_no_row_of_cards_that_happen_to_line_up():
    lines = [
        f"### Shuffle {number}\n" + "".join(map(_listed, enumerate(deck, 1))) for number, deck in enumerate(DECKS, 1)
    ]
    assert cards_of(read("".join(lines))) == DECKS


def _listed(numbered):
    place, card = numbered
    return f"{place}. **{card}** ({RANK_WORDS[card.rank]} of {suit(card)})\n"


def test_a_card_on_another_line_of_a_log_does_not_mend_a_deck():
    log = (
        printed(DECKS[:1], "quoted", "logged")
        + f"INFO dealt {DECKS[1][0]}\n"
        + printed([DECKS[1][1:]], "quoted", "logged")
    )
    whole, short = read(log)
    assert whole.cards == DECKS[0]
    assert f"line 3: 51 cards, not 52: {DECKS[1][0]} is missing" in short.error


@pytest.mark.parametrize("layout", LISTS)
def test_cards_may_be_printed_at_different_lengths(layout):
    decks = [deal.cards for deal in osama.RandomDeals(12)]
    cards = [
        [f"<{card}{' trump high' * (card.suit == 'S')}{' face' * (card.rank > 10)}>" for card in deck] for deck in decks
    ]
    assert cards_of(read("\n".join(map(LISTS[layout], cards)))) == decks


PILES = [(place % 8 + 1, card) for place, card in enumerate(DECKS[0])]


@pytest.mark.parametrize(
    "text",
    [
        "stock:\n" + "".join(f"- {card}\n" + "tableau:\n" * (place == 23) for place, card in enumerate(DECKS[0])),
        "pile,card\n" + "".join(f"{pile},{card}\n" for pile, card in sorted(PILES)),
        json.dumps([{"column": pile, "card": str(card)} for pile, card in sorted(PILES)]),
    ],
    ids=["keys", "table", "records"],
)
def test_piles_are_refused_with_a_card_a_line(text):
    with pytest.raises(osama.MalformedError, match="laid out in piles"):
        read(text)


@pytest.mark.parametrize(
    "text",
    [
        "pile,card\n" + "".join(f"{pile},{card}\n" for pile, card in PILES),
        "stock:\n" + "".join(f"- {card}\n" for card in DECKS[0]),
        "Pile 3\n" + textwrap.fill(CLEAN[0], 30),
    ],
    ids=["dealt round", "key", "title"],
)
def test_a_word_for_a_pile_may_stand_over_a_deck_in_dealing_order(text):
    assert cards_of(read(text)) == DECKS[:1]


def test_a_printed_matrix_of_ranks_is_not_taken_for_json():
    ranks = [[card.rank for card in deck] for deck in DECKS]
    assert [[card.rank for card in deal.cards] for deal in read(str(np.array(ranks)))] == ranks


def test_the_tags_of_a_table_in_html_are_no_cards():
    def row(tag, *cells):
        return "<tr>" + "".join(f"<{tag}>{cell}</{tag}>" for cell in cells) + "</tr>\n"

    rows = [row("td", rank(card), "up", "no", card.value, place, suit(card)) for place, card in enumerate(DECKS[0], 1)]
    header = row("th", "rank", "face", "trump", "points", "position", "suit")
    assert cards_of(read(header + "".join(sorted(rows)))) == DECKS[:1]


def test_a_title_does_not_make_a_table_of_yaml():
    def listed(deck):
        return "".join(reversed([f"- position: {place}\n  card: {card}\n" for place, card in enumerate(deck, 1)]))

    assert cards_of(read("".join(f"Game {number}\n{listed(deck)}" for number, deck in enumerate(DECKS, 1)))) == DECKS


def test_a_list_of_a_decks_pictures_is_not_a_second_deal():
    columns = {"codes": [str(card) for card in DECKS[0]], "images": [CARDS["picture"](card) for card in DECKS[0]]}
    assert cards_of(read(json.dumps(columns))) == DECKS[:1]


def test_points_before_each_card_are_not_taken_for_its_position():
    assert cards_of(read("".join(f"{card.value},{card}\n" for card in DECKS[0]))) == DECKS[:1]


@pytest.mark.parametrize("card", ["named tuple", "address", "picture"])
@pytest.mark.parametrize("layout", ["a line", "bare lines"])
def test_a_deck_may_begin_with_the_card_that_ended_the_last_and_may_be_sorted(card, layout):
    decks = [DECKS[0], DECKS[0][::-1], DECKS[0][::-1], osama.STANDARD.deck, osama.STANDARD.deck]
    assert cards_of(read(printed(decks, card, layout))) == decks


@settings(max_examples=150)
@given(st.sampled_from(list(CARDS)), st.sampled_from(list(LISTS)), st.integers(0, 10**6), st.data())
def test_a_damaged_printed_deck_is_an_error_and_never_another_deal(card, layout, seed, data):
    meant = [deal.cards for deal in osama.RandomDeals(3, seed)]
    damaged, place = data.draw(st.integers(0, 2)), data.draw(st.integers(0, 51))
    decks = [list(deck) for deck in meant]
    decks[damaged][place : place + 1] = data.draw(st.sampled_from([[], [decks[damaged][place - 9]]]))
    meant[damaged] = None
    assert cards_of(read(printed(decks, card, layout, "\n"))) == meant


def test_a_damaged_deck_by_itself_is_told_what_it_lacks():
    (deal,) = read(printed([DECKS[0][1:]], layout="assigned"))
    assert deal.cause == "51 cards, not 52: 3C is missing"


@pytest.mark.parametrize("layout", ["a line", "a card a line"])
def test_decks_are_found_across_the_blocks_of_a_large_file_and_among_plain_ones(layout):
    decks = [deal.cards for deal in osama.RandomDeals(1500)]
    writers = [lambda deck: printed([deck], layout=layout)] * 5 + [lambda deck: osama.spell(deck) + "\n"]
    assert cards_of(read("".join(writers[n % 6](deck) for n, deck in enumerate(decks)))) == decks


def test_a_printed_deck_is_found_after_any_number_of_plain_ones():
    decks = [deal.cards for deal in osama.RandomDeals(6730)]
    text = "".join(osama.spell(deck) + "\n" for deck in decks[:6700]) + printed(decks[6700:], "element", "bare lines")
    assert cards_of(read(text)) == decks


@pytest.mark.parametrize("card", ["picture", "element"])
@pytest.mark.parametrize("layout", ["logged", "wrapped", "a card a line"])
@pytest.mark.parametrize("shown", [slice(0, 5), slice(51, 52)])
@pytest.mark.parametrize("is_before", [False, True])
def test_cards_that_are_shown_beside_a_deck_never_become_part_of_it(card, layout, shown, is_before):
    text = ""
    for deck in DECKS:
        parts = [printed([deck], card, layout), f"12:01:08 INFO shown: {' '.join(map(CARDS[card], deck[shown]))} ok\n"]
        text += "".join(parts[::-1] if is_before else parts)
    assert cards_of(read(text)) == DECKS


@pytest.mark.parametrize(
    ("head", "row"),
    [
        ("", "INSERT INTO cards (position, card) VALUES ({}, '{}');\n"),
        ("<tr><th>Position</th><th>Card</th></tr>\n", "<tr><td>{}</td><td>{}</td></tr>\n"),
        ("[", "Card(position={}, code='{}'), "),
    ],
)
def test_positions_order_cards_that_are_listed_as_a_new_deck(head, row):
    rows = (row.format(DECKS[0].index(card), card) for card in osama.STANDARD.deck)
    assert cards_of(read(head + "".join(rows))) == DECKS[:1]


def test_several_decks_on_one_line():
    assert cards_of(read(f"decks = [{printed(DECKS).replace(chr(10), ', ')}]")) == DECKS


@pytest.mark.parametrize("card", ["named tuple", "picture", "coloured"])
def test_a_deck_printed_in_a_cell_or_a_string_keeps_its_name(card):
    texts = printed(DECKS, card).splitlines()
    records = [{"name": f"game {n}", "deck": text} for n, text in enumerate(texts)]
    table = "name,deck\n" + "".join(f'game {n},"{text}"\n' for n, text in enumerate(texts))
    lists = [{"name": f"game {n}", "deck": [*map(CARDS[card], deck)]} for n, deck in enumerate(DECKS)]
    labelled = "".join(f"game {n}: {text}\n" for n, text in enumerate(texts))
    for text in (json.dumps(records), "\n".join(map(json.dumps, lists)), table, labelled):
        assert read(text) == [Deal(deck, name=f"game {n}") for n, deck in enumerate(DECKS)]


def test_numbered_suits_give_ranks():
    text = "\n".join(str([f"Card(suit={'SHDC'.index(c.suit)}, rank={c.rank})" for c in deck]) for deck in DECKS)
    assert cards_of(read(text.replace("'", ""))) == [tuple(Card(card.rank) for card in deck) for deck in DECKS]


def test_printed_jokers():
    deck = [*map(CARDS["object"], DECKS[0]), *["{suit: 'Joker', value: 'Joker'}"] * 2]
    text = LISTS["assigned"](deck)
    assert cards_of(read(text, rules=Rules(jokers=True))) == [(*DECKS[0], JOKER, JOKER)]
    assert "--jokers" in read(text)[0].error


@pytest.mark.parametrize(
    "form", ["Card(%s={1}, code={0})", '<card code="{0}" %s="{1}"/>\n', "{{ c: {0}, %s: {1} }},\n"]
)
@pytest.mark.parametrize("count", [1, 3])
def test_the_scan_does_not_overrule_positions(form, count):
    def outcome(heading, order, number=lambda place, card: place):
        decks = ["".join((form % heading).format(d[at], number(at, d[at])) for at in order) for d in DECKS[:count]]
        return cards_of(read("\n".join(decks)))

    mixed = random.Random(1).sample(range(52), 52)
    for order in (mixed, range(52), range(51, -1, -1)):
        assert outcome("position", order) == outcome("index", order) == DECKS[:count]
    assert outcome("Platz", range(52)) == outcome("Platz", mixed) == DECKS[:count]
    assert outcome("index", range(52), lambda place, card: osama.STANDARD.deck.index(card)) == DECKS[:count]


def test_two_ways_that_disagree_are_an_error():
    text = "".join(f"Card(was={rank(one)} now={rank(Card(one.rank % 13 + 1))} {one.suit}) " for one in DECKS[0])
    assert "two ways that disagree" in read(text)[0].error


HANDS = [sorted(CLEAN[0].split()[hand::4], key=lambda card: card[::-1]) for hand in range(4)]


def piles(sizes):
    cards = map(CARDS["named tuple"], DECKS[0])
    return ["[" + ", ".join(next(cards) for _ in range(size)) + "]" for size in sizes]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (f"board = [{', '.join(piles([7, 7, 7, 7, 6, 6, 6, 6]))}]", "piles"),
        ("\n".join(piles([1, 2, 3, 4, 5, 6, 7, 24])), "piles"),
        ("Game(tableau={}, stock={})".format(*piles([28, 24])), "piles"),
        ("north={} east={} south={} west={}".format(*piles([13] * 4)), "piles"),
        ("md|1SKT73HQ86432DC653,S652H95DQJT8CAJT9,SA84HKT7DA632CKQ7,|pc|" + CLEAN[0].replace(" ", "|pc|"), "bridge"),
        (CLEAN[0].replace("D ", "☘ ").replace("KD", "K☘").replace(" ", "\n"), "39 cards, and from line 10 on 13 with"),
        ("".join(f"Player {n} hand: {hand}\n" for n, hand in enumerate(HANDS)), "sorted bridge hands"),
        (f"Game(hands={HANDS})", "sorted bridge hands"),
        ("".join(f"East plays {card}\n" for card in DECKS[0]), "record of play"),
        ("".join(f"Trick {n}: {osama.spell(DECKS[0][4 * n : 4 * n + 4])}\n" for n in range(13)), "record of play"),
        (
            "deal,position\n" + "".join(f"1,{n}\n" for n in range(52)),
            "'deal' and 'position', and none of them holds cards",
        ),
        (
            json.dumps({str(card): 0 for card in DECKS[0]} | {"x": {}}, indent=1),
            "52 cards from line 2 on, but no deals",
        ),
    ],
    ids=range(12),
)
def test_what_is_no_deal_gets_one_true_message(text, cause):
    with pytest.raises(osama.MalformedError, match=cause):
        read(text)


def test_a_lost_column_is_named():
    rows = [str(deal).split()[at + 1 : at + 4] for deal in osama.RandomDeals(9) for at in range(0, 52, 4)]
    with pytest.raises(osama.MalformedError, match=r"each line has 3 cards.*column missing"):
        read("\n".join(map(",".join, rows)))


def test_a_python_literal_past_its_limit_says_so():
    with pytest.raises(osama.LimitError, match="a Python literal may have"):
        read(repr([{"name": "Ann's", "deal": tuple(CLEAN[0].split())}] * 4000))


HEADINGS = ["Deck", "Deal", "Cards", "Values", "Value", "Points", "Strength", "Total", "Sum", "Name", "Position"]
LIKE_CARDS = ["Jack", "Ace", "as", "of", "A", "B", "7", "12", "2026-01-02", "hearts", "3C"]
WORDS = st.sampled_from([*HEADINGS, *LIKE_CARDS, "C#", "(best)", "->", "=", "http://example.org/a", "Ann's", "№", "É"])
PHRASES = st.lists(WORDS, min_size=1, max_size=3).map(" ".join)
AROUND = st.tuples(PHRASES, st.sampled_from([": ", " ", ",", "\t", "\n", "=", " - ", ":\n\n"]))


@settings(max_examples=600)
@given(st.data(), st.integers(0, 10**6), st.integers(1, 4))
@pytest.mark.lengthy
def test_no_deck_is_dropped_without_a_word(data, seed, count):
    """Whatever names, titles and text stand round the decks, each is read, or else there is an error."""
    decks = [deal.cards for deal in osama.RandomDeals(count, seed)]
    writers = [osama.spell, lambda deck: textwrap.fill(osama.spell(deck), 39), lambda deck: printed([deck]).strip()]
    writers.append(lambda deck: " ".join(str(card.rank) for card in deck))
    text = ""
    for deck in decks:
        text += "".join(data.draw(AROUND)) + data.draw(st.sampled_from(writers))(deck)
        text += data.draw(st.just("") | PHRASES.map(" {}.".format)) + "\n"
    try:
        deals = read(text)
    except osama.OsamaError:
        return
    found = [values(deal.cards) for deal in deals if isinstance(deal, Deal)]
    assert found == [values(deck) for deck in decks] or len(found) < len(deals)
    assert all(deck in map(values, decks) for deck in found)


STRUCTURES = [
    f"name,deal\nAnn,{CLEAN[0]}\n",
    "position,card\n" + "".join(f"{place},{card}\n" for place, card in enumerate(DECKS[0])),
    f"```json\n{json.dumps({'deal': CLEAN[0]}, indent=1)}\n```\n",
    f"```\n{json.dumps({'deal': CLEAN[0]})}\n{json.dumps({'deal': CLEAN[2]})}\n```\n",
]


@pytest.mark.parametrize("structure", STRUCTURES, ids=range(4))
@pytest.mark.parametrize("place", ["{other}\n{structure}", "{structure}{other}\n"])
@pytest.mark.parametrize(
    "other",
    [
        f"Try this one: {CLEAN[1]}",
        textwrap.fill(CLEAN[1], 39),
        printed([DECKS[1]], "element", "bare lines"),
        " ".join(map(str, values(DECKS[1]))),
    ],
    ids=range(4),
)
def test_a_deck_beside_a_table_or_a_document_is_not_dropped(structure, place, other):
    deals = read(place.format(other=other, structure=structure))
    assert any(isinstance(deal, BadDeal) or values(deal.cards) == values(DECKS[1]) for deal in deals)
