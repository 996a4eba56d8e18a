"""The shapes of the requests and answers behind the page's table."""

from typing import Annotated, Literal

from pydantic import BaseModel, Field

from osama.game import defaults
from osama.service.models import Body, DealText, MoveName, Seed, Variant


class PlayRequest(Variant, Body):
    deal: Annotated[DealText | None, Field(description="By default, the seed's first random deal")] = None
    seed: Seed = defaults.SEED
    line: Annotated[str, Field(max_length=2000, description="The removals so far; each | is a reshuffle")] = ""
    dealt: Annotated[int, Field(ge=0, le=54, description="Deal on to this many cards of the last pass")] = 0


class Offer(BaseModel):
    move: MoveName
    places: list[int]
    total: int
    why_fatal: str | None


class FatalMove(BaseModel):
    pass_number: int
    dealt: int
    removals: int = Field(description="How many triplets were taken before it, in the whole game")
    cards: list[str]
    leaves: list[str] = Field(description="The cards in play after it, in order of rank")
    why_fatal: str


class Table(BaseModel):
    state: Literal["playing", "won", "lost"]
    safe: bool
    deal: str = Field(description="Its number, or else its cards: the same text, however the deal was typed")
    name: str | None = Field(description="The deal's, if it is numbered")
    pass_number: int
    dealt: int
    lineup: list[str]
    stock: list[str]
    discarded: list[str]
    moves: list[Offer]
    fatal_move: FatalMove | None = Field(description="The move after which the game could never be won")


class ReviewRequest(PlayRequest):
    pass_number: Annotated[int | None, Field(ge=1, le=2000, description="By default, the last")] = None


class Frame(BaseModel):
    dealt: int
    won: bool
    lineup: list[str]
    stock: list[str]
    taken: Offer | None = Field(description="Null if a card is dealt next, or nothing is done")


class PlayedFrame(Frame):
    chance: float = Field(description="Of winning this pass with the stock face down")
    exact: bool = Field(description="If not, the chance is an estimate")
    given_away: float = Field(description="Of that chance, by the choice that was made here")


class Contrast(BaseModel):
    leaves: list[str] = Field(description="The lineup after the choice that was made")
    better_leaves: list[str]
    facts: list[str] = Field(description="Sentences on what favours the better choice")


class Mistake(BaseModel):
    dealt: int
    moment: int = Field(description="Its place in `played`")
    move: Offer | None = Field(description="Null for dealing on")
    chance: float
    better: Offer | None
    better_chance: float
    exact: bool
    why: Contrast


class Reviewed(BaseModel):
    deal: str
    name: str | None
    mistakes: list[Mistake] = Field(description="Any fatal move, and then the clear mistakes, worst first")
    given_away: float = Field(description="The chance that all the choices gave away")
    luck: float = Field(description="The rest of the change in the chance, from the first step to the last")
    final_chance: float = Field(description="After the last choice, which may have been to reshuffle")
    gamble: Mistake | None = Field(description="The way to win at `lost_at`, if it is a mistake face down")
    winnable: bool | None = Field(description="This pass, with the stock face up; null if the search gave up")
    lost_at: int | None = Field(description="The place in `played` of the choice that threw that win away")
    played: list[PlayedFrame]
    best: list[Frame] = Field(description="Each move of the best line, and then its end")


class LineRequest(Variant, Body):
    deal: DealText


class LineFrame(Frame):
    passed_over: Offer | None = Field(description="At a detour, the first safe triplet on offer")


class ShownLine(BaseModel):
    deal: str = Field(description="Its number, or else its cards: the same text, however the deal was typed")
    name: str | None
    winnable: bool
    detours: int | None = Field(description="Null if the deal is not winnable, or takes too long to grade")
    frames: list[LineFrame] = Field(description="Each move and each detour, and then the end")
