"""The defaults that functions, commands and the service share. `--help` reads them, so this imports nothing heavy."""

from typing import Final

SEED = 1
MAX_SEED = 2**63 - 1
TARGETS: Final = "10,20,30"
GAMES = 10_000
MAX_PASSES = 100
TIME_LIMIT = 10.0  # seconds a game
MEMORY = 2.0  # GB for an entry
MAX_STATES = 250_000  # in a graph
DISCOVERY_GAMES = 1_000_000
MOST_RULES = 4
MARGIN = 0.5  # points: a difference that does not matter
TRIALS = 50
TUNING_GAMES = 40_000
FIRST_TRAINING_GAME = 10**15 + 1  # no comparison has so many games, so none is judged on what was trained on
REVIEW_GAMES = 2000
SEQUENTIAL_GAMES = 1_000_000  # at most
