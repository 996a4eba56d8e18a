from .arena.check import (
    Finding as Finding,
    check as check,
    check_folder as check_folder,
    check_submission as check_submission,
)
from .arena.compare.comparison import Comparison as Comparison
from .arena.compare.roster import Strategies as Strategies
from .arena.compare.run import compare as compare
from .arena.compare.schedule import Waiting as Waiting
from .arena.compare.standings import (
    Absentee as Absentee,
    Difference as Difference,
    Lead as Lead,
    Measure as Measure,
    Standing as Standing,
)
from .arena.compare.wording import Claim as Claim
from .arena.failures import Failure as Failure
from .arena.hosting.scorecard import FailureKind as FailureKind, Outcome as Outcome
from .arena.plugins.decorators import WHOLE_STOCK as WHOLE_STOCK, batched as batched, compiled as compiled, sees as sees
from .arena.plugins.loading import Installed as Installed, installed_strategies as installed_strategies
from .arena.plugins.parameters import Between as Between, Parameter as Parameter
from .arena.plugins.plugin import StrategyLike as StrategyLike
from .arena.positions import Positions as Positions, positions as positions
from .arena.replay import Replay as Replay, Turn as Turn, replay as replay
from .arena.reports.feedback import write_feedback as write_feedback
from .arena.reports.marks import write_marks as write_marks
from .arena.reports.pages import comparison_page as comparison_page, tuning_page as tuning_page
from .arena.reports.plots import comparison_plots as comparison_plots, tuning_plots as tuning_plots
from .arena.review import Review as Review, Slip as Slip, SlipKind as SlipKind, review as review
from .arena.tune.run import tune as tune
from .arena.tune.tuning import Trial as Trial, Tuning as Tuning
from .batch.decks import write_deals as write_deals
from .batch.records import Format as Format
from .batch.runner import Advance as Advance, Output as Output, RunOptions as RunOptions
from .batch.sequential import AnytimeMean as AnytimeMean, AnytimePaired as AnytimePaired, AnytimeRate as AnytimeRate
from .batch.stats import Mean as Mean, Paired as Paired, Rate as Rate, WaryMean as WaryMean, holm as holm
from .blind.contrast import Contrast as Contrast
from .blind.estimates import Estimate as Estimate, Estimates as Estimates, estimate as estimate
from .blind.guess import network_chance as network_chance
from .blind.hints import CardsLike as CardsLike, Hint as Hint, Option as Option, hint as hint
from .blind.judge import Judgement as Judgement, judge as judge
from .blind.odds import EXACT_STOCK as EXACT_STOCK, chance_after as chance_after, exact_chance as exact_chance
from .blind.post_mortem import (
    Mistake as Mistake,
    Moment as Moment,
    PostMortem as PostMortem,
    post_mortem as post_mortem,
)
from .clock.game import ClockGame as ClockGame, clock_cycle as clock_cycle, play_clock as play_clock
from .clock.playing import (
    ClockRecord as ClockRecord,
    ClockSummary as ClockSummary,
    clock_record as clock_record,
    play_clocks as play_clocks,
)
from .clock.proof import ClockProof as ClockProof, prove_clock as prove_clock
from .clock.simulating import (
    ClockRun as ClockRun,
    Reshuffling as Reshuffling,
    judge_clock as judge_clock,
    simulate_clock as simulate_clock,
)
from .deals.batches import Batch as Batch, Chunk as Chunk, Deals as Deals
from .deals.deal import BadDeal as BadDeal, Deal as Deal
from .deals.listed import DealsLike as DealsLike
from .deals.notation import parse_cards as parse_cards
from .deals.reader import (
    DealLike as DealLike,
    ReadDeals as ReadDeals,
    parse_deal as parse_deal,
    read_deals as read_deals,
)
from .deals.shuffled import RandomDeals as RandomDeals
from .deals.sources import Source as Source
from .engine.view import Rng as Rng, View as View
from .engine.views import Rngs as Rngs, Views as Views
from .errors import (
    ClusterError as ClusterError,
    ErrorKind as ErrorKind,
    IllegalError as IllegalError,
    LimitError as LimitError,
    MalformedError as MalformedError,
    OsamaError as OsamaError,
    OutputError as OutputError,
    Place as Place,
    StrategyError as StrategyError,
    StrategyWarning as StrategyWarning,
)
from .game.cards import JOKER as JOKER, Card as Card, Composition as Composition, spell as spell
from .game.lines import Line as Line, LineLike as LineLike, Step as Step
from .game.narrate import narrate as narrate
from .game.position import Choice as Choice, Position as Position, PositionLike as PositionLike
from .game.rules import STANDARD as STANDARD, Move as Move, Rules as Rules, Triplet as Triplet
from .secret_rules.card import RuleCard as RuleCard
from .secret_rules.discovery import discover as discover
from .secret_rules.forms import Check as Check, Form as Form
from .secret_rules.printing import card_page as card_page
from .secret_rules.reasons import why_fatal as why_fatal
from .secret_rules.rule import SecretRule as SecretRule
from .service.app import create_app as create_app
from .service.limits import Limits as Limits
from .solving.budget import Budget as Budget
from .solving.drawing import draw_win as draw_win
from .solving.fields import SolveRecord as SolveRecord, StepRecord as StepRecord
from .solving.graph import WinningGraph as WinningGraph, winning_graph as winning_graph
from .solving.ordering import DealsToOrder as DealsToOrder
from .solving.passes import Game as Game, follow as follow, reshuffled as reshuffled, solve_game as solve_game
from .solving.solver import Solution as Solution, best_line as best_line, end_states as end_states, solve as solve
from .solving.summary import Summary as Summary
from .solving.task import Only as Only, solve_all as solve_all, solve_records as solve_records
from .solving.verify import Verdict as Verdict, VerdictKind as VerdictKind, verify as verify, verify_file as verify_file
