"""Results as HTML, so that they draw themselves in a notebook. All text stays text."""

from collections.abc import Iterable, Sequence
from html import escape

from osama.game.cards import Card

_SYMBOLS = str.maketrans({"C": "♣", "D": "♦", "H": "♥", "S": "♠", "T": "10"})
_CARD = "display:inline-block;min-width:1.8em;margin:1px;padding:.4em .2em;text-align:center;background:#fff"


def html(sentences: Iterable[str], *tables: Sequence[Sequence[str]]) -> str:
    """Paragraphs, and then tables whose first rows are headings."""
    parts = [f"<p>{escape(sentence)}</p>" for sentence in sentences]
    for table in tables:
        rows = (_row(cells, "td" if number else "th") for number, cells in enumerate(table))
        parts.append(f"<table>{''.join(rows)}</table>")
    return "".join(parts)


def html_cards(cards: Iterable[Card]) -> str:
    return "".join(
        f'<span style="{_CARD};border:1px solid #888;border-radius:4px;color:{_ink(card)}">{pictured(card)}</span>'
        for card in cards
    )


def pictured(card: Card) -> str:
    """`10♦`"""
    return str(card).translate(_SYMBOLS)


def _ink(card: Card) -> str:
    return "#c0392b" if card.suit in ("D", "H") else "#222"


def _row(cells: Sequence[str], tag: str) -> str:
    return f"<tr>{''.join(f'<{tag}>{escape(cell)}</{tag}>' for cell in cells)}</tr>"
