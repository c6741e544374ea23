"""Reads `info_semantic.json`, which names the classes of a Replica mesh or of any labelled cloud."""

import json
from dataclasses import dataclass
from pathlib import Path

from ...errors import InputError

INFO = "info_semantic.json"


@dataclass(frozen=True)
class Semantics:
    names: dict[int, str]
    """By class id."""
    classes: dict[int, int]
    """The class id of each object id."""


def semantics_beside(scan: Path) -> Semantics | None:
    path = next((place for place in (scan.parent / INFO, scan.parent / "habitat" / INFO) if place.is_file()), None)
    if path is None:
        return None
    try:
        info = json.loads(path.read_bytes())
        names = {int(entry["id"]): str(entry["name"]) for entry in info["classes"]}
        listed = {int(entry["id"]): int(entry["class_id"]) for entry in info.get("objects", ())}
        return Semantics(names, listed | dict(enumerate(map(int, info.get("id_to_label", ())))))
    except (OSError, ValueError, KeyError, TypeError, OverflowError, RecursionError) as error:
        raise InputError(f"{path} does not list `classes` with an `id` and a `name` each ({error}).") from error
