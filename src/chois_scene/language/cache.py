"""Validated answers on disk, a file each. A cache that cannot be read or written only costs a request."""

import hashlib
import json
import os
from contextlib import suppress
from pathlib import Path
from typing import Any

from pydantic import BaseModel

from ..paths import replacing, user_path

FORMAT = 1


class CachedAnswer(BaseModel):
    format: int = FORMAT
    answer: str
    repaired: bool


def path_for(request: Any) -> Path:
    """The format is part of the name, so that releases do not read or replace each other's entries."""
    digest = hashlib.sha256(json.dumps([FORMAT, request]).encode()).hexdigest()
    return user_path(os.environ.get("XDG_CACHE_HOME") or "~/.cache") / "chois-scene" / "llm" / f"{digest}.json"


def recall(path: Path) -> CachedAnswer | None:
    with suppress(OSError, ValueError):
        return CachedAnswer.model_validate_json(path.read_bytes())
    return None


def keep(path: Path, entry: CachedAnswer) -> None:
    with suppress(OSError):
        path.parent.mkdir(parents=True, exist_ok=True)
        with replacing(path) as partial:
            partial.write_text(entry.model_dump_json(), "utf-8")
