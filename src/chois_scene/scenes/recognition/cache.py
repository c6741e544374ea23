"""Embeddings on disk, a file each. A cache that cannot be read or written only costs time."""

import hashlib
import json
import os
from collections.abc import Callable
from contextlib import suppress
from typing import Any

import numpy as np
from jaxtyping import Float
from numpy import ndarray as Array

from ...paths import replacing, user_path


def remembered(key: Any, compute: Callable[[], Float[Array, "width"]]) -> Float[Array, "width"]:
    """The unit vector that is stored under a key of JSON values. It is computed and stored if there is none."""
    folder = user_path(os.environ.get("XDG_CACHE_HOME") or "~/.cache") / "chois-scene" / "recognition"
    path = folder / f"{hashlib.sha256(json.dumps(key).encode()).hexdigest()}.f32"
    with suppress(OSError, ValueError), np.errstate(all="ignore"):
        stored = np.frombuffer(path.read_bytes(), "<f4")
        if abs(np.linalg.norm(stored) - 1) < 1e-5:  # a damaged file is not of unit length
            return stored
    vector = compute().astype("<f4")
    with suppress(OSError):
        folder.mkdir(parents=True, exist_ok=True)
        with replacing(path) as partial:
            partial.write_bytes(vector.tobytes())
    return vector
