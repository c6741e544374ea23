"""Training clips: motion capture, retargeted, and the demonstrations that are built on it."""
