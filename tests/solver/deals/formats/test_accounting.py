"""A deck among other words is believed only if its print is regular, and every card in a file is accounted for."""

import json
import random
import textwrap

import pytest
from hypothesis import given, note, settings, strategies as st

import osama
from osama import BadDeal, Deal
from spellings import SUIT_WORDS, rank
from support import CLEAN, DATA, read

UNTIDY = DATA / "decks" / "untidy"
DECK = CLEAN[0].split()


def outcomes(text):
    """Each deal as text, and each error as it is."""
    try:
        return [str(each) if isinstance(each, Deal) else each for each in read(text)]
    except osama.MalformedError as error:
        return [error]


@pytest.mark.parametrize("name", ["messages.jsonl", "with_checksums.txt", "word_wrapped.txt"])
def test_the_samples_that_are_whole(name):
    assert outcomes((UNTIDY / name).read_text()) == CLEAN


@pytest.mark.parametrize(
    ("name", "cards"), [("after_hash.txt", 40), ("after_timestamp.log", 30), ("nearly_whole.log", 44)]
)
def test_a_deck_that_was_cut_short_keeps_its_place(name, cards):
    first, cut, last = outcomes((UNTIDY / f"cut_{name}").read_text())
    assert (first, cut.place.line, cut.cause.split(":")[0], last) == (CLEAN[0], 2, f"{cards} cards, not 52", CLEAN[2])


@pytest.mark.parametrize(
    ("name", "solved", "told"),
    [
        ("doubtful_deck_then_hands.txt", 1, "'Player 2:' stands among the cards"),
        ("doubtful_deck_then_play.txt", 1, "more cards follow"),
        ("doubtful_newest_first.log", 0, "may give another order"),
        ("doubtful_place_in_brackets.txt", 1, None),
        ("doubtful_place_in_comment.txt", 1, None),
        ("one_then_none_left.txt", 1, None),
        ("one_with_line_ends.json", 1, None),
        ("refuse_waste_and_piles.txt", 0, "'Waste:' stands among the cards"),
        ("doubtful_positions_sorted_as_text.txt", 1, None),
        ("doubtful_stock_then_lineup.txt", 0, "'lineup=' stands among the cards"),
        ("refuse_jokers_and_legend.txt", 0, "jokers need --jokers"),
        ("refuse_missing_KD.csv", 0, "KD is missing"),
        ("refuse_short_jokers.txt", 0, "'RJ' stands among the cards"),
    ],
)
def test_the_samples_that_are_doubtful(name, solved, told):
    found = outcomes((UNTIDY / name).read_text())
    assert (found[:solved], [told in each.cause for each in found[solved:]]) == (CLEAN[:solved], [True] * bool(told))


def lines_of(label, size, cards=DECK):
    return "".join(f"{label(at)}{' '.join(cards[at : at + size])}\n" for at in range(0, len(cards), size))


RANKS = [card[0] for card in DECK]
REGULAR = {
    "a remark": lines_of(lambda at: "# 2 tens so far\n" * (at == 13), 13).replace("\n", " # nice\n", 1),
    "a remark on each row": lines_of(lambda at: f"# {['opening', 'middle', 'late', 'the end'][at // 13]}\n", 13),
    "a few remarks with numbers": lines_of(lambda at: {7: "# take 20\n", 30: "# take 10\n"}.get(at, ""), 1),
    "numbered rows": lines_of(lambda at: f"# row {at // 13 + 1}\n", 13),
    "ranges of cards": lines_of(lambda at: f"# cards {at + 1} to {min(at + 10, 52)}\n", 10),
    "a long name": textwrap.fill(f"The deal that we played after lunch on Monday: {CLEAN[0]}", 60),
    "marks below it": lines_of(lambda at: "", 13) + "\n\nX X\n* * *\n",
    "a clock in the margin": lines_of(lambda at: f"12:00:{at:02} INFO ", 10),
    "a count in the margin": lines_of(lambda at: f"from {at + 1}: ", 13),
    "a clock that passes the hour": lines_of(lambda at: f"{9 + (at + 30) // 60}:{(at + 30) % 60:02} dealt ", 1),
    "colours and points": " ".join(
        f"<{c} {'red' if c[1] in 'DH' else 'black'} {'A23456789'.find(c[0])}>" for c in DECK
    ),
    "a checksum after it": f"{CLEAN[0]}\n9f86d081884c7d659a2feaa0c55ad015a3bf4f1b2b0b822cd15d6c15b0f00a08  deck.txt\n",
}
IRREGULAR = {
    "brackets round pairs": ("got " + " ".join(f"({DECK[at]} {DECK[at + 1]})" for at in range(0, 52, 2)), "') ('"),
    "pairs under a name": ("Played: " + "".join(f"[{DECK[at]} {DECK[at + 1]}]" for at in range(0, 52, 2)), "']['"),
    "hands of thirteen": (lines_of(lambda at: f"Player {at // 13 + 1}: ", 13), "'Player 2:'"),
    "hands without suits": (lines_of(lambda at: f"Player {at // 13 + 1}: ", 13, RANKS), "'Player 2:'"),
    "a pile above single cards": (lines_of(lambda at: "Waste: " * (at == 0), 1), "'Waste:'"),
    "a pile in its own paragraph": (lines_of(lambda at: {0: "Discards: ", 10: "\n"}.get(at, ""), 10), "'Discards:'"),
    "a card from another sentence": (f"The last game ended on {DECK[0]}\n{CLEAN[0][3:]}", "'The last game"),
    "places in a field": (
        json.dumps([{"card": DECK[at], "note": f"position {at + 1}"} for at in sorted(range(52), key=str)]),
        "order",
    ),
    "hands in comments": (lines_of(lambda at: f"# Player {at // 13 + 1}\n", 13), "Player 2'"),
    "jokers on the next line": (lines_of(lambda at: "", 13) + "RJ BJ\n", "'RJ BJ'"),
    "bare numbers in two columns": ("".join(f"{RANKS[at]} ({at + 1})\n" for at in sorted(range(52), key=str)), "order"),
    "a title inside": (lines_of(lambda at: "the rest\n" * (at == 48), 12), "'the rest'"),
    "a title inside ranks": (lines_of(lambda at: "the rest\n" * (at == 48), 12, RANKS), "'the rest'"),
    "jokers at the end": (f"deck={[*DECK, 'RJ', 'BJ']}", "'RJ'"),
    "jokers as stars": (f"deck={[*DECK[:9], '*', *DECK[9:], '*']}", "'*'"),
    "a countdown": ("".join(f"dealt {card}, {51 - at} left\n" for at, card in enumerate(DECK)), "another order"),
    "whose card it is": ("".join(f"seat {at % 4} got {card}\n" for at, card in enumerate(DECK)), "another order"),
    "the newest first": ("time,card\n" + "".join(f"12:00:{52 - at:02},{c}\n" for at, c in enumerate(DECK)), "order"),
}


@pytest.mark.parametrize("kind", REGULAR)
def test_a_regular_print_is_read(kind):
    assert outcomes(REGULAR[kind]) == CLEAN[:1]


@pytest.mark.parametrize("kind", IRREGULAR)
def test_an_irregular_one_is_refused_with_its_cause(kind):
    text, told = IRREGULAR[kind]
    (error,) = outcomes(text)
    assert told in error.cause


def test_a_message_in_a_log_of_json_gets_its_true_cause():
    records = ({"msg": f"INFO deck: {cards}"} for cards in (CLEAN[0], CLEAN[1][:131], CLEAN[2].replace(" ", " RJ ", 1)))
    whole, cut, joker = outcomes("\n".join(map(json.dumps, records)))
    assert (whole, cut.cause[:16], joker.cause[:4]) == (CLEAN[0], "44 cards, not 52", "'RJ'")


CARDS = [
    str,
    lambda card: f"'{card}'",
    lambda card: f"Card(rank='{rank(card, '10')}', suit='{SUIT_WORDS[card.suit].lower()}')",
    lambda card: f"{{suit: {SUIT_WORDS[card.suit]}, rank: {card.rank}, points: {card.value}}}",
    lambda card: f"{rank(card, '10')}{'♣♦♥♠'['CDHS'.index(card.suit)]}",
]
LABELS = ["2026-03-02 12:00:{n:02} INFO deck: {cards}", "#{n}: {cards}", "deck=[{cards}]", "Shuffle {n}: [{cards}]"]
NOISE = [
    "",
    "Shuffling...",
    "2026-03-02 12:01:00 DEBUG drew 3C",
    "sha1 3c4d5d6c7c8d9cadac2c2d3d4c5c6d7d8c9d0e1f",
    "Joker " * 5,
]


def a_line(deck, card, label, n, rng):
    return label.format(n=n, cards=", ".join(map(card, deck)))


def numbered_lines(deck, card, label, n, rng):
    lines = [f"Platz {place}: {card(each)}" for place, each in enumerate(deck, 1)]
    return "\n".join(rng.choice([lines, sorted(lines), lines[::-1], rng.sample(lines, len(lines))]))


def logged_lines(deck, card, label, n, rng):
    lines = [f"2026-03-02T12:{n:02}:{second:02} dealt {card(each)}" for second, each in enumerate(deck)]
    return "\n".join(rng.choice([lines, lines[::-1]]))


def in_two_lists(deck, card, label, n, rng):
    return f"Game(stock=[{', '.join(map(card, deck[4:]))}], lineup=[{', '.join(map(card, deck[:4]))}])"


def with_hands(deck, card, label, n, rng):
    size = rng.choice([5, 13])
    hands = [f"Player {seat + 1}: {', '.join(map(card, deck[seat : 4 * size : 4]))}" for seat in range(4)]
    rest = [f"Left: {', '.join(map(card, deck[4 * size :]))}"] * (size < 13)
    return "\n".join([a_line(deck, card, label, n, rng), *hands, *rest])


def with_jokers(deck, card, label, n, rng):
    words = [*map(card, deck)]
    for joker in rng.choice([("RJ", "BJ"), ("Joker", "Joker")]):
        words.insert(rng.randint(0, len(words)), joker)
    return a_line(words, str, label, n, rng)


def cut_short(deck, card, label, n, rng):
    return a_line(deck[: rng.randint(8, 51)], card, label, n, rng)


def places_in_notes(deck, card, label, n, rng):
    form = rng.choice(["{0} (position {1})", "{0}  # {1}", "{0} // card {1}", "# {1}\n{0}"])
    lines = [form.format(card(each), place) for place, each in enumerate(deck, 1)]
    return "\n".join(rng.choice([lines, rng.sample(lines, len(lines))]))


def in_rows(cards, card, size):
    return [" ".join(map(card, cards[at : at + size])) for at in range(0, len(cards), size)]


def with_a_pile_on_top(deck, card, label, n, rng):
    pile = rng.choice(["Waste", "Foundations", "Turned up"])
    return "\n".join([f"{pile}: {card(deck[-1])}", *in_rows(deck[:-1], card, 17)])


def with_jokers_last(deck, card, label, n, rng):
    return "\n".join([*in_rows(deck, card, rng.choice([1, 13, 52])), rng.choice(["Joker Joker", "RJ BJ"])])


def word_wrapped(deck, card, label, n, rng):
    return textwrap.fill(" / ".join(f"{rank(each)} {SUIT_WORDS[each.suit]}" for each in deck), rng.randint(50, 90))


HAS_NO_DEAL = with_jokers, with_jokers_last, cut_short
PRINTS = [a_line, a_line, numbered_lines, logged_lines, in_two_lists, with_hands, *HAS_NO_DEAL]
PRINTS += [places_in_notes, with_a_pile_on_top, word_wrapped]


@settings(max_examples=300)
@given(
    st.integers(0, 10**6),
    st.sampled_from(CARDS),
    st.sampled_from(LABELS),
    st.lists(st.sampled_from(PRINTS), min_size=1, max_size=4),
)
def test_every_deal_is_a_planted_one_and_every_planted_deck_is_solved_or_has_an_error(seed, card, label, prints):
    rng, text, planted = random.Random(seed), "", []
    for n, (deal, write) in enumerate(zip(osama.RandomDeals(len(prints), seed), prints, strict=True), 1):
        text += f"{rng.choice(NOISE)}\n\n"
        first = text.count("\n") + 1
        text += write(deal.cards, card, label, n, rng) + "\n\n"
        planted.append((None if write in HAS_NO_DEAL else str(deal), range(first, text.count("\n") + 1)))
    note(text)
    found = outcomes(text)
    solved = [each for each in found if isinstance(each, str)]
    assert solved == [deck for deck, _ in planted if deck in solved]
    if not any(isinstance(each, osama.MalformedError) for each in found):  # which is about the whole file
        errors = [each.place for each in found if isinstance(each, BadDeal)]
        at_fault = {line for place in errors for line in range(place.line, (place.last_line or place.line) + 1)}
        assert all(deck in solved or at_fault.intersection(lines) for deck, lines in planted)


@pytest.mark.parametrize("label", LABELS)
@pytest.mark.parametrize("card", CARDS)
@pytest.mark.parametrize("lengths", [[0], [3], [30, 22]], ids=str)
def test_a_line_with_the_form_of_its_neighbours_is_a_deck_however_little_is_left(label, card, lengths):
    first, second, last = (osama.parse_cards(line) for line in CLEAN)
    decks = [first, *(second[:length] for length in lengths), last]
    found = outcomes("\n".join(a_line(deck, card, label, n, None) for n, deck in enumerate(decks, 1)))
    assert (found[0], [each.place.line for each in found[1:-1]], found[-1]) == (
        CLEAN[0],
        [2, 3][: len(lengths)],
        CLEAN[2],
    )


@pytest.mark.parametrize("form", ["position {}: {}", "Card {}: {}", "{}. {}", "dealt: {1}"])
@pytest.mark.parametrize("kept", [20, 42, 51])
def test_a_short_deck_with_a_label_on_each_card_is_not_lost(form, kept):
    decks = [CLEAN[0].split(), CLEAN[1].split()[:kept], CLEAN[2].split()]
    first, short, last = read("".join(form.format(*each) + "\n" for deck in decks for each in enumerate(deck, 1)))
    assert (str(first), str(last), f"{kept} cards" in short.error) == (CLEAN[0], CLEAN[2], True)


def test_a_long_number_in_a_name_is_no_checksum():
    assert read(f"run:20270101123: {CLEAN[0]} # deadbeef01")[0].name == "run:20270101123"


@pytest.mark.parametrize("labels", [["North: ", "East: ", "South: ", "West: "], [""] * 4])
def test_hands_dealt_from_a_deck_cost_only_themselves(labels):
    def with_hands(deck):
        return "".join([deck, *(f"\n{label}{' '.join(deck.split()[seat::4])}" for seat, label in enumerate(labels))])

    found = read("\n".join(map(with_hands, CLEAN)))
    assert [*map(str, found[::2])] == CLEAN
    assert [each.place.line for each in found[1::2]] == [2, 7, 12]


def test_jokers_on_a_packs_last_row_are_its_own_and_not_the_next_packs():
    first, second = outcomes((UNTIDY / "refuse_jokers_on_last_row.txt").read_text())
    assert [(each.place.line, each.place.card) for each in (first, second)] == [(2, 53), (9, 31)]


@pytest.mark.parametrize("form", ["{0} (position {1})", "{0}  # {1}", "# {1}\n{0}", "{1}: {0}"])
@pytest.mark.parametrize("cards", [DECK, RANKS], ids=["with suits", "without"])
def test_places_beside_the_cards_give_their_order_wherever_they_stand(form, cards):
    lines = [form.format(card, place) for place, card in enumerate(cards, 1)]
    assert outcomes("\n".join(random.Random(1).sample(lines, len(lines)))) == [" ".join(cards)]


@pytest.mark.parametrize("form", ["{0} {1}", "{0} of {1}", "{1} {0}", "Card(rank={0}, suit={1})"])
@pytest.mark.parametrize("order", [lambda card: (card.rank, card.suit), lambda card: (card.suit, card.rank)])
def test_a_line_break_inside_a_card_never_shifts_a_pack(form, order):
    pack = sorted(osama.STANDARD.deck, key=order)
    text = " / ".join(form.format(rank(card), SUIT_WORDS[card.suit]) for card in pack * 2)
    for width in range(60, 100, 3):
        assert outcomes(textwrap.fill(text, width)) == [osama.spell(pack)] * 2


def test_a_word_in_place_of_a_card_in_json_is_quoted():
    names = [f"{rank(card)} of {SUIT_WORDS[card.suit]}" for card in osama.parse_cards(CLEAN[0])]
    (error,) = outcomes(json.dumps([*names[:7], "unknown", *names[8:]]))
    assert error.cause == "card 8, 'UNKNOWN', is not a card and 8C is missing"
