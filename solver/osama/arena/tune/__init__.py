"""Searching a strategy's parameters. `run.py` is the way in, and `tuning.py` is what comes out."""
