"""What makes the page of results."""

SEED = 2027
