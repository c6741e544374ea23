"""The open motion capture: one or more folders, each with a `clips.tsv` that lists the takes under its `open/`."""

import csv
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
from jaxtyping import Float
from numpy import ndarray as Array

from ..errors import InputError
from ..geometry.transforms import from_quaternion

ACTIVITIES = {
    "walking": ("walk", "walking", "back", "side", "turn", "slow", "mixed_directions"),
    "idling": ("idle",),
    "lifting": ("pick", "box", "carry", "lifting and carrying"),
    "reaching": ("one hand",),
    "pushing": ("push_pull", "pushing and pulling"),
    "sitting": ("sitting",),
    "lying": ("lying",),
    "stairs": ("stairs",),
    "stepping": ("stepping over",),
}
"""The values of the `kind` column that are learned from. Takes of any other kind are not read."""


@dataclass(frozen=True)
class Capture:
    """A take on its source's own skeleton, at 30 frames a second, in metres, z up."""

    name: str
    source: str
    activity: str
    joint_names: list[str]
    joints: Float[Array, "frames joints 3"]
    global_rotations: Float[Array, "frames joints 3 3"]

    @property
    def performer(self) -> str:
        """Every source begins a take's name with it."""
        return self.name.split("_")[0]

    def after(self, other: "Capture") -> "Capture":
        """With all of the other's frames before its own."""
        joints = np.concatenate([other.joints, self.joints])
        return replace(self, joints=joints, global_rotations=np.vstack([other.global_rotations, self.global_rotations]))


def read_captures(folder: Path) -> list[Capture]:
    """Of the folder, or else of those in it. Only `open/` is licensed for training, and nothing else is read.

    A take that another's `replaces` column names is left out.
    """
    folder = folder.parent if folder.name == "open" else folder
    index, activity_of = folder / "clips.tsv", {kind: name for name, kinds in ACTIVITIES.items() for kind in kinds}
    try:
        rows = _rows([index] if index.exists() else sorted(folder.glob("*/clips.tsv")) or [index])
        replaced = {row.get("replaces") for _, row in rows}
        wanted = [(path, row) for path, row in rows if row["file"] not in replaced and row["kind"] in activity_of]
        captures = [_read(path, activity_of[row["kind"]]) for path, row in wanted]
    except (OSError, KeyError, ValueError) as error:
        raise InputError(f"Cannot read the clips that {index} should list: {error}. See docs/training.md.") from error
    if not captures:
        raise InputError(f"{index} lists no clip under open/. See docs/training.md.")
    return captures


def _rows(indexes: list[Path]) -> list[tuple[Path, dict[str, str]]]:
    rows = []
    for index in indexes:
        with index.open(encoding="utf-8-sig", newline="") as lines:
            rows += [(index.parent / row["file"], row) for row in csv.DictReader(lines, delimiter="\t")]
    return [(path, row) for path, row in rows if row["file"].startswith("open/")]


def _read(path: Path, activity: str) -> Capture:
    with np.load(path) as data:
        rotations = from_quaternion(data["global_quat_xyzw"].astype(float))
        names = [str(name) for name in data["joint_names"]]
        return Capture(path.stem, path.parent.name, activity, names, data["joints"].astype(float), rotations)
