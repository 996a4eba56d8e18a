"""The compiled tokenizer against the grammar. It has no public name, since it only saves time."""

import pytest
from hypothesis import given, settings, strategies as st

import osama
from osama.deals.codes import decode
from osama.deals.notation import GLYPHS, JOKER_SPELLINGS, RANK_SPELLINGS, SUIT_SPELLINGS, SUIT_SYMBOLS
from osama.deals.tokenizer import DECLINED, tokenize
from spellings import NOTATIONS
from support import CLEAN, read

RANKS = st.sampled_from([*RANK_SPELLINGS, "3.0", "10.0", "14.0"])
SUITS = st.sampled_from([*SUIT_SPELLINGS, *SUIT_SYMBOLS, "♦\ufe0f"])
GAPS = st.sampled_from(["", "", " ", " ", ", ", "_", "-", "\xa0", " of ", "of", ".", ":", ") ", "/"])
ODD = st.sampled_from([*JOKER_SPELLINGS, *GLYPHS, "Red Joker"]) | st.text(max_size=1)
CARDS = [st.tuples(RANKS, GAPS, SUITS), st.tuples(SUITS, GAPS, RANKS), st.tuples(RANKS)]


def lines_of(card):
    word = st.tuples(st.one_of(card.map("".join), card.map("".join).map(str.lower), ODD), GAPS).map("".join)
    return st.lists(word, max_size=6).map("".join)


@settings(max_examples=300)
@given(st.lists(st.one_of(st.text(), st.text("0123JKA ", max_size=16), *map(lines_of, CARDS)), max_size=20))
def test_what_it_reads_is_what_the_grammar_reads(lines):
    text = "".join(line + "\n" for line in lines).encode(errors="replace")
    codes, counts, _ = tokenize(text)
    cards = decode(codes)
    for line, count in zip(text.decode().split("\n")[:-1], counts, strict=True):
        if count != DECLINED:
            assert cards[:count] == osama.parse_cards(line), line
            cards = cards[count:]


@pytest.mark.parametrize("separator", [" ", ", ", "\t", "-", ""])
def test_it_reads_every_spelling_itself(separator):
    deck = osama.parse_cards(CLEAN[0])
    lines = [separator.join(map(write, deck)) for write, _, packs in NOTATIONS if separator or packs]
    assert set(tokenize("".join(line + "\n" for line in lines).encode()).counts) == {52}


@settings(max_examples=300)
@given(
    st.sampled_from(["", "7 ", "7. ", "12) ", "52 ", "Game #7 ", "#2: ", "Mon: ", " Jack Smith : ", "K: ", "3C: "]),
    st.sampled_from(NOTATIONS),
    st.sampled_from(["", " # won", " #7", " // see: above", " (won)", " 0"]),
)
def test_names_and_comments_are_taken_off_in_bulk_as_they_are_one_by_one(name, notation, comment):
    cards = " ".join(map(notation[0], osama.parse_cards(CLEAN[0])))
    declined = "\u200b ".join(cards.rsplit(" ", 1))  # the grammar drops this mark, which the tokenizer does not know
    assert read(f"{name}{cards}{comment}") == read(f"{name}{declined}{comment}")
