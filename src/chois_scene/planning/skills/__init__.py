"""The skills. Each turns part of a step into a `Segment` of contacts and constraints.

`walk`, `pick`, `transport` and `place` make one segment each, and `move` searches for a sequence of all four.
`table.py` says which skill plans which action.
"""
