"""Reads `info_semantic.json`, which names the classes of a Replica mesh or of any labelled cloud."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from jaxtyping import Float
from numpy import ndarray as Array
from scipy.spatial.transform import Rotation

from ...errors import InputError
from ...geometry.transforms import transform

INFO = "info_semantic.json"


class Box(NamedTuple):
    class_id: int
    centre: Float[Array, "3"]
    axes: Float[Array, "3 3"]
    """As columns."""
    half_sides: Float[Array, "3"]

    def distance(self, points: Float[Array, "*batch 3"]) -> Float[Array, "*batch"]:
        """How far each point is past the side that it is farthest past; negative inside."""
        past = np.abs((points - self.centre) @ self.axes) - self.half_sides
        return np.maximum(np.maximum(past[..., 0], past[..., 1]), past[..., 2])

    def shifted(self, shift: Float[Array, "3"]) -> "Box":
        return self._replace(centre=self.centre + shift)


def transformed_boxes(boxes: Sequence[Box], matrix: Float[Array, "4 4"]) -> list[Box]:
    """The matrix may scale, by the same along each axis."""
    if not boxes:
        return []
    (classes, centres, axes, halves), scale = map(np.array, zip(*boxes)), np.linalg.norm(matrix[:3, 0])
    return list(map(Box, classes.tolist(), transform(matrix, centres), matrix[:3, :3] @ axes / scale, scale * halves))


@dataclass(frozen=True)
class Semantics:
    names: dict[int, str]
    """By class id."""
    classes: dict[int, int]
    """The class id of each object id."""
    boxes: list[Box]


def semantics_beside(scan: Path) -> Semantics | None:
    path = next((place for place in (scan.parent / INFO, scan.parent / "habitat" / INFO) if place.is_file()), None)
    if path is None:
        return None
    try:
        info = json.loads(path.read_bytes())
        names = {int(entry["id"]): str(entry["name"]) for entry in info["classes"]}
        listed = {int(entry["id"]): int(entry["class_id"]) for entry in info.get("objects", ())}
        return Semantics(names, listed | dict(enumerate(map(int, info.get("id_to_label", ())))), _boxes(info))
    except (OSError, ValueError, KeyError, TypeError, OverflowError, RecursionError) as error:
        raise InputError(f"{path} does not list `classes` with an `id` and a `name` each ({error}).") from error


def _boxes(info: dict[str, Any]) -> list[Box]:
    """Replica gives a box's centre along the box's own axes, and its rotation as x, y, z, w. Boxes are only a help."""
    try:
        listed = [(one["class_id"], one["oriented_bbox"]) for one in info["objects"] if "oriented_bbox" in one]
        poses = [box["orientation"] for _, box in listed]
        axes = Rotation.from_quat([pose["rotation"] for pose in poses]).as_matrix()
        centres, sides = (np.array([box["abb"][key] for _, box in listed], float) for key in ("center", "sizes"))
        centres = np.einsum("bij,bj->bi", axes, centres) + [pose.get("translation", [0, 0, 0]) for pose in poses]
        return list(map(Box, (int(number) for number, _ in listed), centres, axes, sides.reshape(centres.shape) / 2))
    except (KeyError, TypeError, ValueError):
        return []
