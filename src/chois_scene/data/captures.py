"""The open motion capture, listed by a `clips.tsv` beside its `open/` folder."""

import csv
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from jaxtyping import Float
from numpy import ndarray as Array

from ..errors import InputError
from ..geometry.transforms import from_quaternion


@dataclass(frozen=True)
class Capture:
    """A take on its source's own skeleton, at 30 frames a second, in metres, z up."""

    name: str
    source: str
    kind: str
    joint_names: list[str]
    joints: Float[Array, "frames joints 3"]
    global_rotations: Float[Array, "frames joints 3 3"]


def read_clips(folder: Path) -> list[Capture]:
    """Every listed clip under `open/`. The rest of the folder is not licensed for training, and is never read."""
    folder = folder.parent if folder.name == "open" else folder
    index = folder / "clips.tsv"
    try:
        with index.open(encoding="utf-8-sig", newline="") as lines:
            rows = [row for row in csv.DictReader(lines, delimiter="\t") if row["file"].startswith("open/")]
        clips = [_read(folder / row["file"], row["kind"]) for row in rows]
    except (OSError, KeyError, ValueError) as error:
        raise InputError(f"Cannot read the clips that {index} should list: {error}. See docs/training.md.") from error
    if not clips:
        raise InputError(f"{index} lists no clip under open/. See docs/training.md.")
    return clips


def _read(path: Path, kind: str) -> Capture:
    with np.load(path) as data:
        rotations = from_quaternion(data["global_quat_xyzw"].astype(float))
        names = [str(name) for name in data["joint_names"]]
        return Capture(path.stem, path.parent.name, kind, names, data["joints"].astype(float), rotations)
