"""Files as people have them, against the same decks in the clean form."""

import gzip
import json
import shutil
from collections.abc import Callable
from itertools import islice
from pathlib import Path

from benchmarks.timing import Measures, best_of, command

DEALS, DUMPED = 300_000, 10_000
SYMBOLS = str.maketrans({"C": "♣", "D": "♦", "H": "♥", "S": "♠", "T": "10"})
WORDS = str.maketrans(
    {"A": "Ace", "T": "Ten", "J": "Jack", "Q": "Queen", "K": "King", " ": ", "}
    | {suit[0]: f" of {suit}" for suit in ("Clubs", "Diamonds", "Hearts", "Spades")}
)
NAMED_CSV, SOME_BAD = "CSV with names", "The same, one deal in 1,000 bad"
FORMS: dict[str, tuple[str, Callable[[int, str], str]]] = {  # the heading, and how a numbered deck is written
    "10H, 3C": ("", lambda _, deck: deck.replace("T", "10").replace(" ", ", ")),
    "Suit symbols": ("", lambda _, deck: deck.translate(SYMBOLS)),
    "Ten of Hearts": ("", lambda _, deck: deck.translate(WORDS)),
    "A name on each line": ("", lambda number, deck: f"Game {number}: {deck}"),
    NAMED_CSV: ("name,deal\n", lambda number, deck: f"game {number},{deck}"),
    SOME_BAD: ("name,deal\n", lambda n, deck: f"game {n},{deck if n % 1000 else deck[3:]}"),
    "CSV with a column a card": ("", lambda number, deck: f"game {number},{deck.replace(' ', ',')}"),
    "JSON Lines with ids": ("", lambda number, deck: json.dumps({"id": number, "deal": deck})),
    "JSON Lines with lists of cards": ("", lambda number, deck: json.dumps({"id": number, "cards": deck.split()})),
    "Wrapped, 13 cards a line": ("", lambda _, deck: "\n".join(deck[at : at + 38] for at in range(0, 156, 39))),
    "Wrapped, under titles": ("", lambda number, deck: f"Game {number}\n{deck[:77]}\n{deck[78:]}\n"),
    "A card a line": ("", lambda _, deck: deck.replace(" ", "\n")),
}


def measures(folder: Path) -> Measures:
    clean, other, out = folder / "clean.txt", folder / "other", ("-o", folder / "out.jsonl", "--force")

    def write(form: str) -> None:
        heading, line = FORMS[form]
        with clean.open() as decks, other.open("w", encoding="utf-8") as file:
            file.write(heading)
            file.writelines(line(number, deck.strip()) + "\n" for number, deck in enumerate(decks, 1))

    def solving(*args: object, jobs: int = 1, status: int = 0) -> float:
        return best_of(3, "solve", *args, "-j", jobs, *out, status=status)

    command("solve", Path(__file__).parent.parent / "tests/data/decks/named.csv", *out)  # to compile
    peaks = []
    for count in (10 * DEALS, DEALS):
        command("deal", "--count", count, "-o", clean, "--force")
        write(NAMED_CSV)
        peaks.append(command("solve", other, *out).megabytes)
    yield "Peak memory, 300,000 and 3 million named deals", f"{peaks[1]:.0f} MB, {peaks[0]:.0f} MB"
    one, two = solving(other), solving(other, jobs=2)
    yield "Two workers against one, CSV with names", f"{one / two:.2f}x ({two:.2f} s against {one:.2f} s)"

    base = solving(clean)
    yield f"The clean form, {DEALS:,} deals, one worker", f"{base:.2f} s"
    for form in FORMS:
        write(form)
        yield form, f"{solving(other, status=int(form == SOME_BAD)) / base:.2f}x its time"
    with clean.open("rb") as plain, gzip.open(other, "wb", 6) as packed:
        shutil.copyfileobj(plain, packed)
    yield "The clean form in gzip", f"{solving(other) / base:.2f}x its time"
    with clean.open() as decks, other.open("w") as file:
        file.writelines(_dumped(deck) for deck in islice(decks, DUMPED))
    yield f"{DUMPED:,} decks of objects, as a program prints them", f"{solving(other):.2f} s"
    yield f"ms:1-{DEALS}", f"{solving('--deal', f'ms:1-{DEALS}') / base:.2f}x its time"


def _dumped(deck: str) -> str:
    cards = (card.split(" of ") for card in deck.strip().translate(WORDS).split(", "))
    return "deck = [\n" + "".join(f"  Card(rank='{rank}', suit='{suit}'),\n" for rank, suit in cards) + "]\n"
