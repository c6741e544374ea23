"""The run folder: writing it whole, and reading it back."""
