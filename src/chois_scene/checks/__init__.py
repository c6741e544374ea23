"""Measures of a motion, and the limits that they must keep."""
