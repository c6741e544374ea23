"""Measures and checks of a motion."""
