"""Estimating a position with the stock face down: a small learned network under an expectimax search."""
