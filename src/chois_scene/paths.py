"""Paths as users give them."""

import os
from pathlib import Path

PathLike = str | os.PathLike[str]


def user_path(path: PathLike) -> Path:
    """With `~` expanded. `Path.expanduser` would raise on a name such as `~draft.glb`, which is just a file's."""
    return Path(os.path.expanduser(path))  # noqa: PTH111
