"""The game loops that write a scorecard, one for each kind of strategy. `dealer.py` picks among them."""
