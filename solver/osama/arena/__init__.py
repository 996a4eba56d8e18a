"""Comparing strategies, checking and replaying one, and reports."""
