"""Collision-free paths for a person, with or without a load."""
