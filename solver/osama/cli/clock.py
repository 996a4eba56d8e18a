"""osama clock"""

import json
from typing import Annotated, Any

import typer

import osama
from osama.cli import options as opt
from osama.cli.groups import with_groups
from osama.cli.terminal import say, say_table, say_wrapped, watching
from osama.game import defaults
from osama.game.words import counted

app = typer.Typer(
    help="Clock Solitaire, and why its cards may be dealt lazily.",
    epilog="Example: osama clock simulate --games 1000000",
    no_args_is_help=True,
)


@app.command()
@with_groups
def play(source: opt.Input, writing: opt.Writing, show: opt.Show = False) -> None:
    """Play deals as Clock.

    For a lost deal, names the piles whose bottom cards lead round in a circle.

    Example: osama clock play --deal ms:617 --show
    """
    deals, printed = source.deals(osama.STANDARD, ranks=True), writing.printed(show, quiet=bool(source.random))
    with writing.running("deal", printed) as run:
        won, unread = osama.play_clocks(deals, **run)
    lines = [f"Won: {won.hits:,} of {counted(won.trials, 'deal')}, {won.with_interval()}."] if won.trials else []
    lines += [f"{counted(unread, 'deal')} could not be read."] if unread else []
    say(("\n" if printed == "table" else "") + "\n".join(lines), aside=printed in ("jsonl", "csv"))
    raise typer.Exit(bool(unread))


@app.command()
def simulate(
    games: Annotated[int, opt.count("Games for each program.")] = defaults.GAMES,
    seed: opt.Seed = defaults.SEED,
    reshuffle_after: Annotated[
        int | None, typer.Option(metavar="K", min=0, max=52, help="Also have a judge reshuffle after K cards.")
    ] = None,
    format: opt.Report = "table",
    jobs: opt.Jobs = None,
) -> None:
    """Run four programs for Clock side by side.

    Example: osama clock simulate --games 10000000 --reshuffle-after 20
    """
    with watching("game") as watch:
        runs = osama.simulate_clock(games, seed, jobs=jobs, watch=watch)
        judged = (
            None if reshuffle_after is None else osama.judge_clock(reshuffle_after, games, seed, jobs=jobs, watch=watch)
        )
    if format == "json":
        programs = [{"name": run.program, **_rate(run.won), "seconds_per_game": run.seconds_per_game} for run in runs]
        judge = judged and {"after": reshuffle_after, **judged._asdict(), "p": judged.paired.p_value}
        say(json.dumps({"games": games, "seed": seed, "programs": programs, "reshuffle": judge}))
        return
    say(f"{counted(games, 'game')} each, seed {seed}. One in thirteen is {1 / 13:.3%}.\n")
    rows = [[run.program, f"{run.won.hits:,}", str(run.won), f"{run.seconds_per_game * 1e9:.1f} ns"] for run in runs]
    say_table([["Program", "Won", "Rate (95% interval)", "Time a game"], *rows])
    if judged:
        say(f"\nThe same deals, with the face-down cards reshuffled after {counted(reshuffle_after or 0, 'card')}:\n")
        cells = [f"{count:,}" for count in judged]
        say_table(
            [["", "Won reshuffled", "Lost reshuffled"], ["Won as dealt", *cells[:2]], ["Lost as dealt", *cells[2:]]]
        )
        say(f"\nAs dealt:   {judged.as_dealt}\nReshuffled: {judged.reshuffled}")
        say_wrapped(
            f"The reshuffle spoiled {judged.won_only_as_dealt:,} and saved {judged.won_only_reshuffled:,}."
            f" McNemar's exact test of equal chances gives p = {judged.paired.p_value:.2g}."
        )


@app.command()
def prove(
    ranks: Annotated[int | None, opt.count("Ranks in the deck.  [default: up to 4]", metavar="R")] = None,
    suits: Annotated[int | None, opt.count("Suits in the deck.  [default: up to 3]", metavar="S")] = None,
    format: opt.Report = "table",
) -> None:
    """Check the argument on every deal of small decks, in exact fractions.

    Example: osama clock prove --ranks 5 --suits 2
    """
    decks = [(ranks or 4, suits or 3)] if ranks or suits else [(2, 2), (3, 2), (3, 3), (4, 2), (4, 3)]
    proofs = [osama.prove_clock(*deck) for deck in decks]
    if format == "json":
        say(json.dumps({"decks": [vars(proof) | {"holds": proof.holds} for proof in proofs]}, default=str))
    else:
        rows = [["Ranks", "Suits", "Deals", "Dealt", "Lazy", "Reshuffled", "Lazy decks", "Won iff king last"]]
        for proof in proofs:
            rates = str(proof.dealt), str(proof.lazy), " or ".join(map(str, sorted(set(proof.reshuffled))))
            ending = f"{proof.lazy_decks:,}", "yes" if proof.won_iff_king_last else "NO"
            rows.append([str(proof.ranks), str(proof.suits), f"{proof.deals:,}", *rates, *ending])
        say_table(rows, left=0)
        say("\nReshuffled covers a judge who steps in after any number of cards.")
        if all(proof.holds for proof in proofs):
            say("Every rate is 1/ranks. There are as many lazy decks as deals, so the map is one to one.")
    raise typer.Exit(not all(proof.holds for proof in proofs))


def _rate(rate: "osama.Rate") -> dict[str, Any]:
    return {"wins": rate.hits, "win_rate": rate.value, "interval": rate.interval}
