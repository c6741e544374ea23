"""The trainer: from demonstrations to weights."""
