"""The skills. Each turns part of a step into a `Segment` of contacts and constraints.

`move` searches for a `pick`, a `transport` and a `place`. `route` times them, and `hold` makes their segments.
`table.py` says which skill plans which action.
"""
