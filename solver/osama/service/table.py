"""The endpoints behind the page's table. The server keeps no game: each request says all that has been played."""

from collections import Counter
from contextlib import suppress
from itertools import chain
from typing import Any

from fastapi import APIRouter

import osama
from osama.deals.reader import as_deal
from osama.game.detours import detours_in, obvious_choice
from osama.service import table_models as models
from osama.service.answers import IN_TURN, MOST_STATES
from osama.service.models import Json

router = APIRouter()


@router.post("/play", response_model=models.Table)
def play(request: models.PlayRequest) -> Json:
    """The table after some play. To undo, send the earlier line again."""
    deal = _deal(request)
    number, position = osama.follow(deal, request.line, request.dealt, request.seed)
    piles = {
        "lineup": position.lineup,
        "stock": position.stock,
        "discarded": (Counter(deal.cards) - Counter(position.cards)).elements(),
    }
    return Json(
        {
            "state": _state(position),
            "safe": position.is_safe,
            "deal": _one_name(deal),
            "name": deal.name,
            "pass_number": number,
            "dealt": position.dealt,
            **{name: [str(card) for card in cards] for name, cards in piles.items()},
            "moves": [_offer(position, move) for move in position.moves],
            "fatal_move": None if position.is_safe else _fatal_move(deal, request),
        }
    )


@router.post("/review", response_model=models.Reviewed, dependencies=IN_TURN)
def review(request: models.ReviewRequest) -> Json:
    """One pass of a game, moment by moment, beside the best that could have been done with the stock face up."""
    deal, lines = _deal(request), request.line.split("|")
    number = request.pass_number or len(lines)
    if number > len(lines):
        raise osama.IllegalError(f"this game has not come to pass {number}")
    start = _start_of_pass(deal, request, number)
    dealt = request.dealt if number == len(lines) else None
    found = osama.post_mortem(start, osama.Line.parse(lines[number - 1]), dealt)
    end = start.play(found.best)
    best = [(before, move) for before, move, _ in start.walk(found.best)]
    played = [
        _frame(moment.position, moment.move)
        | {"chance": moment.chance if exact else round(moment.chance, 4), "exact": exact, "given_away": loss}
        for moment, exact, loss in zip(found.moments, found.exact, found.losses, strict=True)
    ]
    return Json(
        {
            "deal": str(deal),
            "name": deal.name,
            "mistakes": [_mistake(each, found) for each in found.mistakes],
            "given_away": found.given_away,
            "luck": found.luck,
            "final_chance": found.final_chance,
            "gamble": found.gamble and _mistake(found.gamble, found),
            "winnable": found.winnable,
            "lost_at": found.lost_at,
            "played": played,
            "best": [_frame(*turn) for turn in [*best, (end.deal(len(end.stock)), None)]],
        }
    )


@router.post("/line", response_model=models.ShownLine, dependencies=IN_TURN)
def line(request: models.LineRequest) -> Json:
    """A deal's best line, frame by frame. Of its winning lines, this is one with the fewest detours."""
    deal = as_deal(request.deal, request.rules)
    solution = osama.solve(deal, budget=osama.Budget(MOST_STATES))
    with suppress(osama.LimitError):
        solution = osama.solve(deal, grade=True, budget=osama.Budget(MOST_STATES)) if solution.winnable else solution
    start = osama.Position.start(deal.cards, deal.rules)
    detours = [] if solution.detours is None else [*chain.from_iterable(detours_in(start, solution.line))]
    frames = []
    for position, move in start.turns(solution.line):
        passed_over = obvious_choice(position) if position in detours else None
        if move or passed_over:
            frames.append(_frame(position, move) | {"passed_over": passed_over and _offer(position, passed_over)})
    end = start.play(solution.line)
    frames.append(_frame(end.deal(len(end.stock)), None) | {"passed_over": None})
    verdict = {"winnable": solution.winnable, "detours": solution.detours}
    return Json({"deal": _one_name(deal), "name": deal.name, **verdict, "frames": frames})


def warm_up() -> None:
    """Compile now what the first requests would wait for."""
    review(models.ReviewRequest(line="|", dealt=45))


def _deal(request: models.PlayRequest) -> osama.Deal:
    return as_deal(f"seed:{request.seed}:1" if request.deal is None else request.deal, request.rules)


def _one_name(deal: osama.Deal) -> str:
    """The same text, however the deal was typed."""
    with suppress(osama.OsamaError):
        if deal.name and as_deal(deal.name, deal.rules).cards == deal.cards:
            return deal.name
    return str(deal)


def _mistake(mistake: osama.Mistake, found: osama.PostMortem) -> dict[str, Any]:
    position, why = found.moments[mistake.moment].position, mistake.why
    offers = {"move": mistake.move, "better": mistake.better}
    lineups = {"leaves": [*map(str, why.leaves)], "better_leaves": [*map(str, why.better_leaves)]}
    shown = {name: move and _offer(position, move) for name, move in offers.items()}
    return mistake._asdict() | shown | {"why": lineups | {"facts": why.facts}}


def _start_of_pass(deal: osama.Deal, request: models.PlayRequest, number: int) -> osama.Position:
    earlier_passes = request.line.split("|")[: number - 1]
    _, start = osama.follow(deal, "|".join([*earlier_passes, ""]), 0, request.seed)
    return start


def _fatal_move(deal: osama.Deal, request: models.PlayRequest) -> dict[str, Any] | None:
    """The move that left dead cards, and its place in the game."""
    removals = 0
    for number, line in enumerate(request.line.split("|"), 1):
        if not line.strip():
            continue
        for before, move, after in _start_of_pass(deal, request, number).walk(osama.Line.parse(line)):
            if why_fatal := osama.why_fatal(before, move):
                place = {"pass_number": number, "dealt": before.dealt, "removals": removals}
                piles = {"cards": move.split(before.lineup)[0], "leaves": sorted(after.cards)}
                return place | {name: [*map(str, cards)] for name, cards in piles.items()} | {"why_fatal": why_fatal}
            removals += 1
    return None


def _state(position: osama.Position) -> str:
    """A game with dead cards is not called lost until its stock is out."""
    if position.is_won:
        return "won"
    return "playing" if position.is_safe or position.stock else "lost"


def _offer(position: osama.Position, move: osama.Move) -> dict[str, Any]:
    return {
        "move": move.name,
        "places": move.split(tuple(range(len(position.lineup))))[0],
        "total": sum(card.value for card in move.split(position.lineup)[0]),
        "why_fatal": osama.why_fatal(position, move),
    }


def _frame(position: osama.Position, move: osama.Move | None) -> dict[str, Any]:
    cards = {"lineup": [*map(str, position.lineup)], "stock": [*map(str, position.stock)]}
    return {"dealt": position.dealt, "won": position.is_won, **cards, "taken": move and _offer(position, move)}
