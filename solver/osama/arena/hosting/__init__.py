"""Loading a strategy, and running it in a process of its own."""
