"""Cards and rules in plain Python: slow, obviously right, and the referee for everything fast."""
