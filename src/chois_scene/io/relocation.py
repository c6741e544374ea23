"""Files that a plan or a run names, found again after the folder that holds them all has been moved."""

import os
from pathlib import Path
from typing import Any

WRITTEN_IN = "written_in"


def relocated(record: Any, folder: Path) -> Any:
    """The record, which now lies in `folder`, with each lost path put where it was relative to the record."""
    if not isinstance(record, dict) or not isinstance(was := record.get(WRITTEN_IN), str):
        return record
    added, options = record.get("added"), record.get("options")
    body = options.get("body") if isinstance(options, dict) else None
    places = [(record, "scene"), (record, "scene_path"), (options, "labels"), (body, "file")]
    for holder, key in places + [(one, "object") for one in (added if isinstance(added, list) else [])]:
        if isinstance(holder, dict) and isinstance(path := holder.get(key), str) and _is_lost(path):
            moved = os.path.normpath(folder.absolute() / os.path.relpath(path, was))
            holder[key] = moved if os.path.lexists(moved) else path
    return record


def _is_lost(path: str) -> bool:
    return Path(path).is_absolute() and not os.path.lexists(path)
