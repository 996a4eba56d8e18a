"""The endpoints that answer at once."""

from collections import Counter
from collections.abc import AsyncIterator
from functools import cache
from typing import Annotated, Any

from fastapi import APIRouter, Body, Depends, Query, Request

import osama
from osama.batch.records import record_of
from osama.deals.reader import as_deal
from osama.service import models
from osama.service.models import Json
from osama.solving.ordering import parse_detours
from osama.solving.solver import at_most

router = APIRouter()

_MOST_STATES = 100_000_000
_SPECIMEN = {"deal": osama.spell(osama.STANDARD.deck), "winnable": False, "cards_left": 52, "line": ""}


async def _turn(request: Request) -> AsyncIterator[None]:
    """Requests that may search for long wait here, and not in the threads that all other requests need."""
    async with request.app.state.searches[request.scope["route"].name]:
        yield


_IN_TURN = [Depends(_turn, scope="function")]


@router.post("/solve", response_model=models.Solved, dependencies=_IN_TURN)
def solve(request: models.SolveRequest) -> Json:
    """The record that `osama solve` writes for one deal."""
    deal = osama.parse_deal(request.deal, request.rules, bottom_first=request.bottom_first)
    with at_most(_MOST_STATES):
        return Json(next(osama.solve_records([deal], passes=request.passes, seed=request.seed, grade=request.grade)))


@router.post("/deal", response_model=list[models.Dealt], dependencies=_IN_TURN)
def deal(request: models.DealRequest) -> Json:
    """The first deals of a seed, or the first that are winnable, unwinnable or need so many detours."""
    count, seed, rules, first = request.count, request.seed, request.rules, request.first
    deals = osama.read_deals(texts=[f"seed:{seed}:{first}-{first + count - 1}"], rules=rules)
    if request.winnable is not None or request.detours is not None:
        detours = None if request.detours is None else parse_detours(str(request.detours))
        deals = osama.DealsToOrder(count, seed, rules, first, request.winnable is not False, detours, jobs=1)
    with at_most(_MOST_STATES):
        return Json([record_of(index, each, {"deal": str(each)}) for index, each in enumerate(deals, 1)])


@router.post("/hint", response_model=models.Advice, dependencies=_IN_TURN)
def hint(request: models.HintRequest) -> Json:
    """What `osama hint --format json` prints."""
    return Json(
        osama.hint(request.lineup, request.discarded, request.stock, request.rules, unseen=request.unseen).as_json()
    )


@router.post("/verify", response_model=models.Verified, dependencies=_IN_TURN)
def verify(record: Annotated[dict[str, Any], Body(examples=[_SPECIMEN])]) -> Json:
    """Replay a record that `solve` wrote. One that can be read but does not hold is an answer, not an error."""
    try:
        return Json({"ok": True, "proves_win": osama.verify(record), "problem": None})
    except osama.IllegalError as error:
        return Json({"ok": False, "proves_win": False, "problem": str(error)})


@router.post("/clock", response_model=models.Clocked)
def clock(request: models.ClockRequest) -> Json:
    """The record that `osama clock play` writes for one deal."""
    deal = osama.parse_deal(request.deal, bottom_first=request.bottom_first)
    return Json(record_of(1, deal, osama.clock_record(deal)))


@router.post("/play", response_model=models.Table)
def play(request: models.PlayRequest) -> Json:
    """The table after some play. The server keeps nothing: to undo, send the earlier line again."""
    rules = request.rules
    deal = osama.RandomDeals(1, request.seed, rules).deal(1) if request.deal is None else as_deal(request.deal, rules)
    number, position = osama.follow(deal, request.line, request.dealt, request.seed)
    offers = [
        {
            "move": move.name,
            "places": move.split(tuple(range(len(position.lineup))))[0],
            "total": sum(card.value for card in move.split(position.lineup)[0]),
            "why_fatal": osama.why_fatal(position, move),
        }
        for move in position.moves
    ]
    piles = {
        "lineup": position.lineup,
        "stock": position.stock,
        "discarded": (Counter(deal.cards) - Counter(position.cards)).elements(),
    }
    return Json(
        {
            "state": "won" if position.is_won else "playing" if position.is_safe or position.stock else "lost",
            "safe": position.is_safe,
            "pass_number": number,
            "dealt": position.dealt,
            **{name: [str(card) for card in cards] for name, cards in piles.items()},
            "moves": offers,
        }
    )


@router.get("/rules", response_model=models.RuleCard)
def rules(variant: Annotated[models.Variant, Query()]) -> Json:
    """The card of secret rules, as `osama discover --format json` prints it."""
    return Json(osama.RuleCard.shipped(variant.rules).as_json())


@router.get("/strategies")
@cache
def strategies() -> list[models.Strategy]:
    """The strategies installed on the server, with the parameters that a request may set."""
    return [
        models.Strategy(
            name=each.name,
            summary=each.summary,
            sees=each.sees,
            parameters={
                name: models.Parameter(default=default, lowest=allowed[0], highest=allowed[-1])
                for name, (default, allowed) in each.parameters.items()
                if allowed
            },
        )
        for each in osama.installed_strategies()
        if each.sees is not None
    ]


def warm_up() -> None:
    """Compile and import now what the first requests would wait for."""
    deck = str(osama.parse_deal("ms:1"))
    for text in (deck, deck[:77] + "\n\n" + deck[78:]):
        solve(models.SolveRequest(deal=text, passes=2, grade=True))
    clock(models.ClockRequest(deal=deck))
    play(models.PlayRequest(line="|"))
    hint(models.HintRequest(lineup="2 5 K 5", discarded="T " * 15))
    strategies()
