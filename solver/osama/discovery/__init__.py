"""Recovering secret rules from the safe compositions and from play."""
