"""The stock face down: exact odds, an estimate from a small network under a search, and hints."""
