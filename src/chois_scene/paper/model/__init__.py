"""The model of the CHOIS release, as a second one beside the bundled. Start reading at `animator.py`."""
