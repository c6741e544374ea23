"""What the published model needs installed. It is checked before any work, and without loading torch."""

import json
from contextlib import suppress
from importlib.util import find_spec

from safetensors import SafetensorError, safe_open

from ...errors import DAMAGE, MissingExtraError
from ...paths import PathLike, user_path

PUBLISHED = "published"
"""The `kind` in its model files."""


def check_clip_installed() -> None:
    if find_spec("transformers") is None:
        raise MissingExtraError.of("The published model", "clip")


def check_runnable(weights: PathLike | None) -> None:
    """A file that is no model is left for `load_model` to explain."""
    if weights is not None:
        with suppress(SafetensorError, *DAMAGE), safe_open(user_path(weights), framework="numpy") as file:
            if json.loads(file.metadata()["chois_scene"])["kind"] == PUBLISHED:
                check_clip_installed()
