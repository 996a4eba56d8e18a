"""`player.play(chunk)` gives a scorecard, whatever the strategy does. Nothing here knows of statistics or ledgers."""
