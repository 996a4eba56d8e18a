"""The shapes of requests and answers. They are the OpenAPI description."""

import json
from functools import cache
from typing import Annotated, Any, Literal

from fastapi.responses import JSONResponse
from pydantic import BaseModel, ConfigDict, Field, computed_field

import osama
from osama.game import defaults

Text = Annotated[str, Field(max_length=2500)]
DealText = Annotated[
    str, Field(max_length=16_000, description="A deck in any notation, or a deal number", examples=["ms:617"])
]
Seed = Annotated[int, Field(ge=0, le=2**53 - 1)]
Passes = Annotated[int, Field(ge=1, le=100, description="Also play the whole game, in at most so many passes")]
Targets = Literal[
    "1,11,21", "2,12,22", "3,13,23", "4,14,24", "5,15,25", "6,16,26", "7,17,27", "8,18,28", "9,19,29", "10,20,30"
]
MoveName = Literal["RRR", "LRR", "LLR", "LLL"]
StoredKind = Annotated[osama.ErrorKind | None, Field(description="Null with no error, or from an earlier release")]
ERRORS_QUOTED = 5  # in a job's summary, including those that are already stored
_rules_of = cache(osama.Rules.parse)  # checking a variant takes longer than solving a deal


class Json(JSONResponse):
    """JSON in ASCII, as the command writes it, which can carry any string that a user sent."""

    def render(self, content: Any) -> bytes:
        return json.dumps(content).encode()


class Place(BaseModel):
    text: str = Field(description="All of it in words", examples=["deals.txt line 2, card 53"])
    source: str | None
    deal: int | None
    line: int | None
    last_line: int | None
    items: list[int] = Field(description="In nested lists, outermost first")
    last_item: int | None
    column: int | None
    card: int | None


class Problem(BaseModel):
    detail: str = Field(description="For people; programs should go by the kind")
    kind: osama.ErrorKind
    place: Place | None


class Variant(BaseModel):
    model_config = ConfigDict(extra="forbid")

    targets: Targets = defaults.TARGETS
    jokers: bool = False

    @property
    def rules(self) -> osama.Rules:
        return _rules_of(self.targets, self.jokers)


class Body(BaseModel):
    """A JSON body. Its values must have the right types, whereas those of a query string are converted from text."""

    model_config = ConfigDict(extra="forbid", strict=True)


class SolveOptions(Variant):
    bottom_first: bool = False
    passes: Passes | None = None
    grade: Annotated[bool, Field(description="Also find the fewest detours")] = False
    steps: Annotated[bool, Field(description="Also give the cards that each move takes")] = False
    seed: Seed = defaults.SEED


class SolveRequest(SolveOptions, Body):
    deal: DealText


class Step(BaseModel):
    dealt: int
    move: MoveName
    cards: str
    detour: bool | None = None
    passed_over: str | None = None


class Solved(BaseModel):
    index: int
    deal: str
    winnable: bool = Field(description="In the first pass, the stock's order being known")
    cards_left: int
    line: str
    detours: int | None = None
    name: str | None = None
    targets: str | None = None
    jokers: bool | None = None
    won: bool | None = None
    passes: int | None = None
    game_cards_left: int | None = None
    game_line: str | None = None
    reshuffles: list[str] | None = None
    steps: list[Step] | None = None
    game_steps: list[list[Step]] | None = None


class DealRequest(Variant, Body):
    count: Annotated[int, Field(ge=1, le=1000)] = 1
    seed: Seed = defaults.SEED
    first: Annotated[int, Field(ge=1, le=10**15)] = 1
    winnable: bool | None = None
    detours: Annotated[Annotated[str, Field(max_length=9)] | int | None, Field(examples=["2-4"])] = None


class Dealt(BaseModel):
    index: int
    deal: str
    name: str


class Verified(BaseModel):
    ok: bool
    proves_win: bool = Field(description="A replay proves a win; a loss is only searched again")
    problem: str | None


class HintRequest(Variant, Body):
    lineup: Annotated[Text, Field(description="Or a whole position, as text", examples=["3 7 9 7 9 K"])]
    blind: Annotated[bool, Field(description="Do not use the stock's order")] = False
    discarded: Annotated[Text | None, Field(examples=["5 K 5"])] = None
    stock: Annotated[Text | None, Field(description="From the top, if its order is known")] = None
    unseen: Annotated[Text | None, Field(description="The stock's cards, in any order")] = None


class Option(BaseModel):
    move: MoveName | None = Field(description="Null deals on, or ends the pass")
    cards: str
    fatal: bool
    why_fatal: str | None
    wins: bool | None = Field(description="With the stock's order known")
    line: str | None
    chance: float | None = Field(description="Exact, for a small stock face down")
    estimate: float | None = Field(description="Of that chance, for a larger stock")
    best: bool = Field(description="The one to choose")


class Advice(BaseModel):
    lineup: str
    stock: int
    won: bool
    safe: bool
    options: list[Option]


class ClockRequest(Body):
    deal: DealText
    bottom_first: bool = False


class Clocked(BaseModel):
    index: int
    deal: str
    won: bool
    turned: int
    last_card: str
    cycle: str | None
    name: str | None = None


class Parameter(BaseModel):
    default: int
    lowest: int
    highest: int
    flag: bool = Field(description="Is it true or false? Those count as 1 and 0")
    about: str


class Strategy(BaseModel):
    name: str
    summary: str
    sees: int
    parameters: dict[str, Parameter]


class Omission(BaseModel):
    name: str
    reason: str


class Entries(BaseModel):
    served: bool = Field(description="Was the server started with a folder of entries?")
    entries: list[str]
    omitted: list[Omission] = Field(description="What was not entered, and installed strategies that cannot be loaded")


class Rung(BaseModel):
    win_rate: float
    interval: tuple[float, float]


class SecretRule(Rung):
    text: str
    why: str
    example: str
    how: str
    catches: float
    effort: float = Field(description="Actions a game")
    from_cards: int | None


class Ladder(BaseModel):
    rules: list[SecretRule]
    exact: Rung


class RuleCard(Ladder):
    last_card: int | None
    games: int
    seed: int
    plain: Rung
    never_counting: Ladder
    order: list[int] = Field(description="Of the values, in the table of partners")
    partners: dict[str, list[str]]


class Upload(SolveOptions):
    name: Annotated[str, Field(max_length=200, description="What the job and its errors call the file")] = "deals"
    format: Literal["jsonl", "csv"] = "jsonl"


class PracticeRequest(Variant):
    seed: Seed = defaults.SEED


class CompareRequest(Variant, Body):
    strategies: Annotated[
        list[Annotated[str, Field(max_length=100)]], Field(max_length=10, examples=[["greedy", "peek:k=2"]])
    ] = []
    entries: Annotated[
        Literal["all"] | Annotated[list[Annotated[str, Field(max_length=300)]], Field(max_length=1000)],
        Field(description="Of the server's folder, by their names in /v1/entries", examples=[[]]),
    ] = []
    games: Annotated[int, Field(ge=1)] = defaults.GAMES
    seed: Annotated[Seed | None, Field(description="By default 1, or with entries a secret one")] = None
    sequential: Annotated[bool, Field(description="Stop when sure; `games` is then the most")] = False
    luck: Annotated[bool, Field(description="Take the luck of the cards out of first-pass rates")] = False


class Summary(BaseModel):
    sentences: list[str]
    table: list[list[str]] = Field(default=[], description="Headings, then rows")
    plots: list[str] = Field(default=[], description="Their titles; fetch each by its place in this list")
    unwinnable: int | None = Field(default=None, description="Of a file's deals")
    unread: int | None = None

    @computed_field(description="How many of the sentences, at the end, are the errors of unread deals")  # type: ignore[prop-decorator]
    @property
    def errors_quoted(self) -> int:
        return min(self.unread or 0, ERRORS_QUOTED)


class Listed(BaseModel):
    index: int
    name: str | None
    deal: str | None
    detours: int | None = Field(description="Null unless the deal was graded and is winnable")
    error: str | None
    error_kind: StoredKind
    error_place: Place | None


class Listing(BaseModel):
    deals: list[Listed]
    next: int | None = Field(description="The `start` of the next page, if there is one")


class Job(BaseModel):
    id: str
    kind: Literal["solve", "compare"]
    name: str
    created: float = Field(description="Seconds since 1970")
    state: Literal["queued", "running", "done", "failed", "cancelled"]
    targets: str | None = None
    jokers: bool | None = None
    seed: int | None = None
    graded: bool = Field(default=False, description="Was it asked to grade its deals? If so it lists the hardest")
    games: int | None = Field(default=None, description="That a comparison was asked for")
    sequential: bool = False
    luck: bool = False
    seconds: float | None = Field(default=None, description="That a finished job took, since it was last started")
    done: int = Field(default=0, description="Deals or games so far")
    total: int | None = Field(default=None, description="Deals or games in all; the most, if it may stop early")
    share: float | None = None
    waiting_for: str | None = Field(
        default=None, description="The entry whose games a running contest awaits. It then counts every entry's games"
    )
    error: str | None = None
    error_kind: StoredKind = None
    error_place: Place | None = None
    summary: Summary | None = None
