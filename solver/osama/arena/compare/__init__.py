"""Comparing players on the same deals. `run.py` is the way in, and `comparison.py` is what comes out."""
