"""What can be said of a model's file without loading torch."""

import hashlib
from pathlib import Path

BUNDLED = Path(__file__).with_name("bundled.safetensors")


def version_of(path: Path) -> str:
    """The start of its SHA-256."""
    return hashlib.sha256(path.read_bytes()).hexdigest()[:12]
