"""The commands and their output. The work is done elsewhere."""
