"""JSON, JSON Lines and Python literals.

`values` parses them, and `records` searches the values for deals. `objects` says which fields of an object to look in,
and `items` turns a list of cards into text or `rows`.
"""
