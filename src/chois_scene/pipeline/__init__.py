"""The stages in order, from a sentence to a run folder."""
