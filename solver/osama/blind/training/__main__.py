"""Rebuild the shipped network."""

import argparse
from pathlib import Path

from osama.blind.network import SHIPPED, save_weights
from osama.blind.training import GENERATIONS, SEED, train

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("--seed", type=int, default=SEED)
parser.add_argument("--generations", type=int, default=GENERATIONS)
parser.add_argument("--jobs", type=int)
parser.add_argument("--output", type=Path, default=SHIPPED)
options = parser.parse_args()
save_weights(options.output, train(options.seed, options.generations, options.jobs))
