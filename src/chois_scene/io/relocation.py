"""Files that a plan or a run names, found again after the folder that holds them all has been moved."""

import ntpath
import os
import posixpath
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
        if isinstance(holder, dict) and isinstance(path := holder.get(key), str) and not os.path.lexists(path):
            holder[key] = _found(path, was, folder) or path
    return record


def _found(path: str, was: str, folder: Path) -> str | None:
    """`path` and `was` are as the system that wrote them spells paths, which need not be this one."""
    windows = bool(ntpath.splitdrive(was)[0])
    if not (ntpath.isabs(path) if windows else posixpath.isabs(path)):
        return None
    try:
        parts = ntpath.relpath(path, was).split("\\") if windows else posixpath.relpath(path, was).split("/")
    except ValueError:  # it was on another drive, so it has not moved with the record
        return None
    moved = os.path.normpath(folder.absolute().joinpath(*parts))
    return moved if os.path.lexists(moved) else None
