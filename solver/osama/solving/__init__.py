"""The stock face up: the search, whole games, graphs, and records with their replay."""
