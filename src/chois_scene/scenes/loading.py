"""From what a user gives as `--scene` to a scene."""

import hashlib
import os
import re
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from ..errors import InputError
from .apartment import generate_apartment
from .gltf import read_gltf
from .limits import FILE_BYTES
from .replica import read_semantic_cloud
from .scene import Scene

READERS = {".glb": read_gltf, ".gltf": read_gltf, ".ply": read_semantic_cloud}
_CHOICES = "Give a .glb or .gltf file, a semantic point cloud (.ply), `apartment`, or `apartment:SEED`."


def load_scene(
    source: str | os.PathLike[str] = "apartment",
    *,
    storey: int = 0,
    up: str | None = None,
    unit: str | None = None,
    labels: str | os.PathLike[str] | None = None,
    ignore: str | Sequence[str] = (),
) -> Scene:
    """A scene from a file, or a generated one for `apartment` and `apartment:SEED`."""
    if isinstance(source, str) and (built_in := re.fullmatch(r"apartment(?::(\d{1,18}))?", source.strip().lower())):
        return generate_apartment(None if built_in[1] is None else int(built_in[1]))
    path = Path(source).expanduser()
    if not path.is_file():
        what = "is a folder" if path.is_dir() else "does not exist"
        raise InputError(f"The scene {str(source)!r} {what}. {_CHOICES}")
    if path.suffix.lower() not in READERS:
        raise InputError(f"The scene {path} is not of a known kind. {_CHOICES}")
    if not 0 < path.stat().st_size <= FILE_BYTES:
        what = f"is over the limit of {FILE_BYTES // 10**6} MB" if path.stat().st_size else "is empty"
        raise InputError(f"The scene {path} {what}.")
    scene = READERS[path.suffix.lower()](path)
    with path.open("rb") as file:
        return replace(scene, sha256=hashlib.file_digest(file, "sha256").hexdigest())
