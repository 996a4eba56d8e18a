"""Judging a strategy's choices. `run.py` is the way in, and `slips.py` is what comes out."""
