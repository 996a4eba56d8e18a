"""Exact search: one pass, whole games, the graph of wins, and advice in mid-game."""
