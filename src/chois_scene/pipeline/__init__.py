"""From a sentence to a run folder. Start reading at `run.py`."""
