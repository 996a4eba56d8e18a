"""Read the cards in many lines at once.

A line is either read exactly as the grammar in `notation` reads it, or declined and left to the grammar.
The tokenizer takes every spelling of a card, so long as a line holds only cards and keeps to one style.
It declines what may mark a name, a comment, a date or the end of a deck: `:`, `.`, `) `, `//`, `#`,
a short run of bare ranks, and a last `0`.
"""

from typing import NamedTuple

import numpy as np

from osama.deals.codes import JOKER_CODE, encode, is_whole_deck
from osama.deals.notation import GLYPHS, JOKER_SPELLINGS, RANK_SPELLINGS, SUIT_SPELLINGS, SUIT_SYMBOLS, tokens_in
from osama.engine.kernels import Bytes, Ints, helper, inlined, kernel, unsigned
from osama.game.cards import SUITS

DECLINED = -1

# A line is read as a row of *atoms*, such as `10`, `Queen`, `of`, `♥` or a comma. Each has a kind and a value.
# A _LONE_RANK, such as `3.0`, counts only if it is a word by itself, and so does a _JOKER.
_OTHER, _GAP, _END, _RANK, _LONE_RANK, _SUIT, _OF, _GLYPH, _JOKER = range(9)
_DECLINES = _OTHER, 1  # an atom that is in no card; its value tells it from (_OTHER, 0), which is no atom at all
# The styles of card: a joker suits any, and the others are like TD, like DT, and like T.
_ANY_STYLE, _RANK_FIRST, _SUIT_FIRST, _BARE = range(4)
_GAPS = " \t,;|/\\_()[]{}<>\"'-\xa0\xb7\u2013\u2014\u2018\u2019\u201c\u201d\u2022\u2192"
_SHORTEST_RUN = 10  # of bare ranks with nothing between them; a shorter one may be a number
_LONGEST_RANK = len("10")
_SPACE, _NEWLINE, _ZERO, _ONE = b" \n01"


def _atoms() -> dict[str, tuple[int, int]]:
    """The kind and the value of each spelling."""
    suits = {symbol + mark: suit for symbol, suit in SUIT_SYMBOLS.items() for mark in ("", "\ufe0e", "\ufe0f")}
    colours = [f"{colour}{gap}JOKER" for colour in ("RED", "BLACK", "BIG", "LITTLE") for gap in ("", " ", "_")]
    return (
        dict.fromkeys(_GAPS, (_GAP, 0))
        | {"\n": (_END, 0), "OF": (_OF, 0), "//": _DECLINES, ") ": _DECLINES, ")\t": _DECLINES}
        | {spelling: (_RANK, rank) for spelling, rank in RANK_SPELLINGS.items()}
        | {f"{number}.0": (_LONE_RANK, RANK_SPELLINGS[str(number)]) for number in range(1, 15)}
        | {spelling: (_SUIT, SUITS.index(suit)) for spelling, suit in (SUIT_SPELLINGS | suits).items()}
        | {glyph: (_GLYPH, encode(tokens_in(name))[0]) for glyph, name in GLYPHS.items()}
        | dict.fromkeys([*JOKER_SPELLINGS, *colours], (_JOKER, JOKER_CODE))
    )


def _trie() -> tuple[np.ndarray, Bytes, Bytes]:
    """A machine that recognises atoms, with a state for each beginning of a spelling. State 0 is the start.

    Returns, for each state: the state that each byte leads to, or 0 if none; and the kind and the value of
    the atom that ends there.
    """
    atoms = {spelling.encode(): atom for spelling, atom in _atoms().items()}
    prefixes = sorted({spelling[:length] for spelling in atoms for length in range(len(spelling) + 1)})
    states = {prefix: state for state, prefix in enumerate(prefixes)}
    following = np.zeros((len(states), 256), np.uint16)
    for prefix in prefixes[1:]:
        before = states[prefix[:-1]]
        following[before, prefix[-1]] = following[before, prefix.lower()[-1]] = states[prefix]
    kinds, values = zip(*(atoms.get(prefix, (_OTHER, 0)) for prefix in prefixes), strict=True)
    return following, np.array(kinds, np.uint8), np.array(values, np.uint8)


_FOLLOWING, _KIND, _VALUE = _trie()

# For each byte, the atom that it is by itself.
_LETTER_KIND, _LETTER_VALUE = _KIND[_FOLLOWING[0]], _VALUE[_FOLLOWING[0]]
_IS_RANK_LETTER = _LETTER_KIND == _RANK

# For each two bytes, the code of the card that they spell as a rank and a suit, or else 0.
_IS_CARD = np.outer(_IS_RANK_LETTER, _LETTER_KIND == _SUIT)
_BY_TWO_LETTERS = np.add.outer(4 * _LETTER_VALUE - 3, _LETTER_VALUE) * _IS_CARD


class Tokens(NamedTuple):
    """The cards of some lines."""

    codes: Bytes  # of all the lines that were read, one after another
    counts: Ints  # for each line, its cards or DECLINED
    starts: Ints  # where each line starts in the text, and last where the text ends


def tokenize(text: bytes) -> Tokens:
    """Read lines of UTF-8, each of which ends in a newline."""
    letters = np.frombuffer(text, np.uint8)
    lines = np.count_nonzero(letters == _NEWLINE)
    tokens = Tokens(np.empty(len(text), np.uint8), np.empty(lines, np.int64), np.zeros(lines + 1, np.int64))
    total = _read_lines(letters, *tokens)
    return tokens._replace(codes=tokens.codes[:total])


def whole_decks(texts: list[str], size: int, ranks: bool = False) -> Bytes:
    """A row of codes for each text that is read as a whole deck, and a row of zeros for each other."""
    joined = "\n".join([*texts, ""])
    if joined.count("\n") != len(texts):
        joined = "".join(text.replace("\n", " ") + "\n" for text in texts)
    codes, counts, _ = tokenize(joined.encode(errors="replace"))
    return whole_rows(codes, counts, size, ranks)


def whole_rows(codes: Bytes, counts: Ints, size: int, ranks: bool = False) -> Bytes:
    """The same, for lines that have been read."""
    decks = np.zeros((len(counts), size), np.uint8)
    _keep_whole(codes, counts, ranks, decks)
    return decks


@kernel
def _keep_whole(codes: Bytes, counts: Ints, ranks: bool, decks: Bytes) -> None:
    """Copy each line that is a whole deck to its row of `decks`."""
    start, size = 0, decks.shape[1]
    for line in range(len(counts)):
        if counts[line] == size and is_whole_deck(codes, start, 1, size, ranks):
            for place in range(size):
                decks[line, place] = codes[unsigned(start + place)]
        start += max(0, counts[line])


@kernel
def _read_lines(text: Bytes, codes: Bytes, counts: Ints, starts: Ints) -> int:
    """Fill in the arrays of a Tokens, and return the number of codes."""
    total = at = 0
    for line in range(len(counts)):
        counts[line], at = _read_line(text, at, codes, total)
        total += max(0, counts[line])
        while text[unsigned(at)] != _NEWLINE:
            at += 1
        at += 1
        starts[line + 1] = at
    return total


@helper
def _read_line(text: Bytes, at: int, codes: Bytes, first: int) -> tuple[int, int]:
    """Put a line's cards in `codes`. Returns their number or DECLINED, and how far the line was read."""
    count, style = first, _ANY_STYLE
    word = at  # where the word being read began
    ends_in_zero = False
    while True:
        if word == at and (style == _ANY_STYLE or style == _RANK_FIRST):  # noqa: SIM109
            usual = _usual_cards(text, at, codes, count)
            if usual:
                style = _RANK_FIRST
            count += usual
            word = at = at + 3 * usual
        kind, value, after = _atom(text, at)
        if kind == _END:
            return DECLINED if ends_in_zero else count - first, at
        if kind == _GAP:
            word = at = after
            continue
        code, its_style, after = _card(text, word, at, kind, value, after)
        if not code or (style and its_style and its_style != style):
            return DECLINED, at
        codes[unsigned(count)] = code
        ends_in_zero = its_style == _BARE and word == at and text[at] == _ZERO and after == at + 1
        count += 1
        style = style or its_style
        at = after
        if kind == _GLYPH:
            word = at


@inlined
def _usual_cards(text: Bytes, at: int, codes: Bytes, first: int) -> int:
    """Read cards while they are written like `TD` with a space after, and count them. This only saves time."""
    count = 0
    while at + 2 < len(text) and text[unsigned(at + 2)] == _SPACE:
        code = _BY_TWO_LETTERS[text[unsigned(at)], text[unsigned(at + 1)]]
        if not code:
            break
        codes[unsigned(first + count)] = code
        count, at = count + 1, at + 3
    return count


@helper
def _card(text: Bytes, word: int, at: int, kind: int, value: int, after: int) -> tuple[int, int, int]:
    """The code and style of the card that begins with this atom, and where it ends. The code is 0 if none does."""
    if kind == _GLYPH:
        return value, _ANY_STYLE if value == JOKER_CODE else _RANK_FIRST, after
    if kind == _JOKER or kind == _LONE_RANK:  # noqa: SIM109
        if word != at or not _ends_word(text, after):
            kind, value, after = _letter(text, at)  # as in JK among other ranks
        elif kind == _JOKER:
            return value, _ANY_STYLE, after
        else:
            kind = _RANK

    other_kind, other_value, other, end = _next_atom(text, after)
    is_spaced = other > after
    if kind == _RANK and other_kind == _OF:
        of_end = end
        other_kind, other_value, other, end = _next_atom(text, of_end)
        if other_kind != _SUIT or is_spaced != (other > of_end):
            return 0, _ANY_STYLE, at
    # A rank and a suit with a gap between them are one card only if each is a whole word, as in `10 H`.
    # The test for _END keeps `_ends_word` from reading past the end of the line.
    is_joined = not is_spaced or (word == at and other_kind != _END and _ends_word(text, end))
    if kind == _RANK and other_kind == _SUIT and is_joined:
        return _suited(value, other_value), _RANK_FIRST, end
    if kind == _SUIT and other_kind == _RANK and is_joined:
        return _suited(other_value, value), _SUIT_FIRST, end
    if kind != _RANK:
        return 0, _ANY_STYLE, at

    # A bare rank is a word by itself, or one of a long run with nothing between them.
    ends_word = is_spaced or other_kind == _END
    is_alone = word == at and ends_word
    is_short = after - at <= _LONGEST_RANK
    is_in_run = is_short and (not ends_word or after - word >= _SHORTEST_RUN) and other_kind != _GLYPH
    code = JOKER_CODE + value if is_alone or is_in_run else 0
    return code, _BARE, after


@helper
def _suited(rank: int, suit: int) -> int:
    """The code of a card. Ranks count from 1, and suits from 0."""
    return 4 * np.int64(rank) + np.int64(suit) - 3  # type: ignore[return-value]


@helper
def _atom(text: Bytes, start: int) -> tuple[int, int, int]:
    """The kind and value of the longest atom that begins here, and where it ends."""
    found, end, at = 0, start, start
    state = _FOLLOWING[0, text[unsigned(at)]]
    while state:
        at += 1
        if _KIND[state] or _VALUE[state]:
            found, end = np.int64(state), at  # type: ignore[assignment]
        state = _FOLLOWING[state, text[unsigned(at)]] if _KIND[state] != _END else np.uint16(0)
    kind, value = np.int64(_KIND[found]), np.int64(_VALUE[found])
    # 11 to 14 and 01 to 09 are one card only if no other rank touches them: 11 is a jack, but 911 is 9 A A.
    is_pair = kind == _RANK and end == start + 2 and not (text[start] == _ONE and text[start + 1] == _ZERO)
    if is_pair and (_IS_RANK_LETTER[text[end]] or _IS_RANK_LETTER[text[start - 1]]):
        return _letter(text, start)
    return kind, value, end  # type: ignore[return-value]


@helper
def _letter(text: Bytes, at: int) -> tuple[int, int, int]:
    """The atom of one byte here, if that is a rank."""
    kind = _RANK if _IS_RANK_LETTER[text[at]] else _OTHER
    return kind, np.int64(_LETTER_VALUE[text[at]]), at + 1  # type: ignore[return-value]


@helper
def _next_atom(text: Bytes, at: int) -> tuple[int, int, int, int]:
    """The kind and value of the first atom from here that is not a gap, and where it begins and ends."""
    kind, value, end = _atom(text, at)
    while kind == _GAP:
        at = end
        kind, value, end = _atom(text, at)
    return kind, value, at, end


@helper
def _ends_word(text: Bytes, at: int) -> bool:
    kind, _, _ = _atom(text, at)
    return (kind == _GAP) | (kind == _END)
