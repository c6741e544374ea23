"""Paths as users give them, and files that appear whole."""

import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

PathLike = str | os.PathLike[str]


def user_path(path: PathLike) -> Path:
    """With `~` expanded. `Path.expanduser` would raise on a name such as `~draft.glb`, which is just a file's."""
    return Path(os.path.expanduser(path))  # noqa: PTH111


def listed(given: PathLike | Iterable[PathLike] | None) -> list[str]:
    """For an argument that takes one path or word, or several."""
    return [os.fspath(given)] if isinstance(given, (str, os.PathLike)) else list(map(str, given or ()))


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """A file to write, which then takes the place of `path`, so that a kill never leaves half of one there."""
    partial = path.with_name(f"{path.name}.partial")
    yield partial
    partial.replace(path)
