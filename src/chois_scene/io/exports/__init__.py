"""A run as the files that other tools open."""
