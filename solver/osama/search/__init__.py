"""Exact search: one pass, whole games, the graph of wins, and the odds of a blind endgame."""
