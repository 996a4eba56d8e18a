"""The endpoints that answer at once."""

from collections.abc import AsyncIterator, Iterator
from contextlib import suppress
from functools import cache
from typing import Annotated, Any

from fastapi import APIRouter, Body, Depends, Query, Request
from fastapi.concurrency import run_in_threadpool
from fastapi.responses import HTMLResponse, Response

import osama
from osama.batch.records import record_of
from osama.game.words import printable
from osama.secret_rules.guide import Guide, guide_to
from osama.secret_rules.practice import Question, questions
from osama.service import models
from osama.service.models import Json
from osama.solving.ordering import parse_detours

router = APIRouter()

MOST_STATES = 100_000_000
_FEW_STATES, _SHORT_TEXT = 50_000, 1000  # a millisecond's work, which need not leave the event loop
_SPECIMEN = {"deal": osama.spell(osama.STANDARD.deck), "winnable": False, "cards_left": 52, "line": ""}


async def _turn(request: Request) -> AsyncIterator[None]:
    """Make long searches queue here, so that they cannot fill the pool of threads that all requests share."""
    async with request.app.state.searches[request.scope["route"].name]:
        yield


IN_TURN = [Depends(_turn, scope="function")]


@router.post("/solve", response_model=models.Solved)
async def solve(request: models.SolveRequest, http: Request) -> Json:
    """The record that `osama solve` writes for one deal."""
    if len(request.deal) <= _SHORT_TEXT and request.rules == osama.STANDARD and not (request.grade or request.passes):
        with suppress(osama.LimitError):  # most deals take less time than handing them to a thread would
            return _solved(request, _FEW_STATES)
    async with http.app.state.searches["solve"]:
        return await run_in_threadpool(_solved, request, MOST_STATES)


def _solved(request: models.SolveRequest, states: int) -> Json:
    deal = osama.parse_deal(request.deal, request.rules, bottom_first=request.bottom_first)
    budget = osama.Budget(states)
    (record,) = osama.solve_records(
        [deal], passes=request.passes, seed=request.seed, grade=request.grade, steps=request.steps, budget=budget
    )
    return Json(record)


@router.post("/deal", response_model=list[models.Dealt], dependencies=IN_TURN)
def deal(request: models.DealRequest) -> Json:
    """The first deals of a seed, or the first that are winnable, unwinnable or need so many detours."""
    count, seed, rules, first = request.count, request.seed, request.rules, request.first
    deals: osama.Deals = osama.read_deals(texts=[f"seed:{seed}:{first}-{first + count - 1}"], rules=rules)
    if request.winnable is not None or request.detours is not None:
        detours = None if request.detours is None else parse_detours(str(request.detours))
        winnable, budget = request.winnable is not False, osama.Budget(MOST_STATES)
        # One worker, so that a request leaves the other cores to other requests.
        deals = osama.DealsToOrder(count, seed, rules, first, winnable, detours, jobs=1, budget=budget)
    return Json([record_of(index, each, {"deal": str(each)}) for index, each in enumerate(deals, 1)])


@router.post("/hint", response_model=models.Advice, dependencies=IN_TURN)
def hint(request: models.HintRequest) -> Json:
    """What `osama hint --format json` prints."""
    rules = request.rules if {"targets", "jokers"} & request.model_fields_set else None  # or else a position's own
    advice = osama.hint(
        request.lineup, request.discarded, request.stock, rules, unseen=request.unseen, blind=request.blind
    )
    return Json(advice.as_json())


@router.post("/verify", response_model=models.Verified, dependencies=IN_TURN)
def verify(record: Annotated[dict[str, Any], Body(examples=[_SPECIMEN])]) -> Json:
    """Check a record that `solve` wrote. One that can be read but does not hold is an answer, not an error."""
    try:
        return Json({"ok": True, "proves_win": osama.verify(record, budget=osama.Budget(MOST_STATES)), "problem": None})
    except osama.IllegalError as error:
        return Json({"ok": False, "proves_win": False, "problem": str(error)})


@router.post("/clock", response_model=models.Clocked)
def clock(request: models.ClockRequest) -> Json:
    """The record that `osama clock play` writes for one deal."""
    deal = osama.parse_deal(request.deal, bottom_first=request.bottom_first)
    return Json(record_of(1, deal, osama.clock_record(deal)))


@router.get("/rules", response_model=models.RuleCard)
def rules(variant: Annotated[models.Variant, Query()]) -> Json:
    """The card of secret rules, as `osama discover --format json` prints it."""
    return Json(osama.RuleCard.shipped(variant.rules).as_json())


@router.get("/rules/guide")
def rules_guide(variant: Annotated[models.Variant, Query()]) -> Guide:
    """The card in the words that a player reads, with each rule's numbered steps and worked example."""
    return guide_to(osama.RuleCard.shipped(variant.rules))


@router.get("/rules/practice", dependencies=IN_TURN)
def rules_practice(request: Annotated[models.PracticeRequest, Query()]) -> list[Question]:
    """Offers from a seed's games, to be judged safe or fatal. Each rule of the card decides one."""
    return questions(osama.RuleCard.shipped(request.rules), request.seed)


@router.get("/rules/page", response_class=Response, responses={200: {"content": {"text/html": {}}}})
def rules_page(variant: Annotated[models.Variant, Query()]) -> HTMLResponse:
    """The card as one page for printing, as `osama discover --report` writes it."""
    name = f"osama-rules-{variant.targets.replace(',', '-')}{'-jokers' if variant.jokers else ''}.html"
    download = {"Content-Disposition": f'attachment; filename="{name}"'}
    return HTMLResponse(osama.card_page(osama.RuleCard.shipped(variant.rules)), headers=download)


@cache
def _installed() -> list[osama.Installed]:
    return osama.installed_strategies()


@router.get("/entries")
def entries(request: Request) -> models.Entries:
    """The entries in the server's folder, as it is now, and whatever cannot be offered."""
    omitted = [models.Omission(name=each.name, reason=each.summary) for each in _installed() if each.sees is None]
    if not (served := request.app.state.queue.entries):
        return models.Entries(served=False, entries=[], omitted=omitted)
    folder, labels = served.open(), []
    try:
        omitted += [models.Omission(name=printable(each.name), reason=each.reason) for each in folder.not_entered()]
        labels = [printable(each.label) for each in folder.authors()]
    except osama.StrategyError as error:
        omitted.append(models.Omission(name="The folder", reason=str(error).partition("\n")[0]))
    return models.Entries(served=True, entries=labels, omitted=omitted)


@router.get("/strategies")
@cache
def strategies() -> list[models.Strategy]:
    """The strategies installed on the server, with the parameters that a request may set."""
    return [
        models.Strategy(name=each.name, summary=each.summary, sees=each.sees, parameters=dict(_settable(each)))
        for each in _installed()
        if each.sees is not None
    ]


def _settable(strategy: osama.Installed) -> Iterator[tuple[str, models.Parameter]]:
    for name, (default, allowed) in strategy.parameters.items():
        flag = type(default) is bool
        about = strategy.about.get(name, "")
        span = range(2) if flag else allowed
        if span:
            yield name, models.Parameter(default=int(default), lowest=span[0], highest=span[-1], flag=flag, about=about)


def warm_up() -> None:
    """Compile and import now what the first requests would wait for."""
    deck = str(osama.parse_deal("ms:1"))
    in_two_halves = deck[:77] + "\n\n" + deck[78:]  # this takes the reader's slower path
    for text in (deck, deck.lower(), in_two_halves):
        _solved(models.SolveRequest(deal=text, passes=2, grade=True), MOST_STATES)
    clock(models.ClockRequest(deal=deck))
    hint(models.HintRequest(lineup="2 5 K 5", discarded="T " * 15))
    strategies()
