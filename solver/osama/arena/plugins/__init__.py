"""Naming and loading a strategy, and telling whether it has changed."""
