"""A run as it is stored: `run.json` and `motion.npz`. `docs/formats.md` describes both."""

import json
import os
from collections.abc import Iterable
from dataclasses import dataclass, fields, replace
from pathlib import Path
from typing import Any
from zipfile import ZIP_DEFLATED, ZipFile

import numpy as np
from jaxtyping import Bool, Float, Int, Shaped
from numpy import ndarray as Array

from ...body import skeleton as sk
from ...body.kinematics import Poses, forward_kinematics
from ...core.motion import Motion
from ...errors import check_format, damage_reported
from ...geometry.transforms import from_quaternion
from ...paths import user_path

FORMAT = 1
RECORD, TRACKS, SAMPLED, PLAN = "run.json", "motion.npz", "sampled.npz", "plan.json"
PEOPLE = "people"
SHARED = "object_names", "object_poses", "world_from_scene"
"""The arrays that only the first person's file has."""


@dataclass(frozen=True, repr=False, eq=False)
class Tracks:
    """The arrays of `motion.npz`, in the world frame."""

    fps: int
    joint_names: Shaped[Array, "52"]
    parents: Int[Array, "52"]
    rest_offsets: Float[Array, "52 3"]
    joints: Float[Array, "frames 52 3"]
    rotations: Float[Array, "frames 52 4"]
    object_names: Shaped[Array, "objects"]
    object_poses: Float[Array, "frames objects 4 4"]
    hand_contact: Bool[Array, "frames 2"]
    foot_contact: Bool[Array, "frames 2"]
    step: Int[Array, "frames"]
    phase: Int[Array, "frames"]
    held_object: Int[Array, "frames"]
    world_from_scene: Float[Array, "4 4"]

    def part(self, frames: slice | Int[Array, "n"], skeleton: sk.Skeleton, names: Iterable[str]) -> Motion:
        """Some frames of the person, and of the objects with these names."""
        poses = Poses(skeleton, self.joints[frames, sk.PELVIS].astype(float), from_quaternion(self.rotations[frames]))
        tracks = {name: self.object_poses[frames, self.object_names.tolist().index(name)] for name in names}
        tracks = {name: track.astype(float) for name, track in tracks.items()}
        return Motion(poses, tracks, self.hand_contact[frames], self.foot_contact[frames])


@dataclass(frozen=True, eq=False)
class Run:
    folder: Path
    record: dict[str, Any]
    """The content of `run.json`."""
    motion: Tracks
    others: tuple[Tracks, ...] = ()
    """Of each further person. Their objects are those of `motion`."""

    @property
    def passed(self) -> bool:
        """Whether every check passed, and nothing of "all the chairs" was left out."""
        whole = not any(one.get("left_out") for one in (self.record, *self.record.get("also", ())))
        return all(check["passed"] for check in self.record["checks"]) and whole

    def __repr__(self) -> str:
        return f"<Run {str(self.folder)!r}: {len(self.motion.joints)} frames, passed={self.passed}>"


def tracks_file(number: int) -> str:
    """Of the person with that number."""
    return f"{PEOPLE}/{number}.npz" if number else TRACKS


def write_tracks(folder: Path, tracks: Tracks, number: int = 0) -> None:
    rounded = replace(tracks, joints=_rounded(tracks.joints), rotations=_rounded(tracks.rotations))
    arrays = {name: array for name, array in vars(rounded).items() if not (number and name in SHARED)}
    (folder / tracks_file(number)).parent.mkdir(exist_ok=True)
    _write_arrays(folder / tracks_file(number), arrays)


def _write_arrays(path: Path, arrays: dict[str, Any]) -> None:
    """As `np.savez_compressed` does, which has no choice of level. The lowest is four times as quick, and 2% larger."""
    with ZipFile(path, "w", ZIP_DEFLATED, compresslevel=1) as archive:
        for name, array in {"format": FORMAT, **arrays}.items():
            with archive.open(f"{name}.npy", "w", force_zip64=True) as file:
                np.lib.format.write_array(file, np.asanyarray(array), allow_pickle=False)


def _rounded(values: Array) -> Array:
    """To 0.03 mm, or as fine a turn. The digits below that are noise, and would be a third of the file."""
    return np.rint(values * 2**15) / 2**15 + 0.0


def write_json(path: Path, content: dict[str, Any]) -> None:
    path.write_text(json.dumps(content, indent=1, allow_nan=False) + "\n", encoding="ascii")


def read_arrays(path: Path) -> dict[str, Array]:
    with path.open("rb") as file, np.lib.npyio.NpzFile(file) as stored:
        check_format(path.name, stored.get("format", np.array(FORMAT)).item(), FORMAT)
        return dict(stored)


def load_run(folder: str | os.PathLike[str]) -> Run:
    """The record and the motion of a run folder. Raises `InputError` if it is not one."""
    folder = user_path(folder)
    with damage_reported(f"{folder} is not a readable run folder"):
        record = json.loads((folder / RECORD).read_bytes())
        check_format(folder, record["format"], FORMAT, "run")
        first, *others = map(_tracks, read_people(folder, 1 + len(record.get("also", ()))))
        return Run(folder, record, first, tuple(others))


def read_people(folder: Path, count: int) -> list[dict[str, Array]]:
    """Each person's arrays, with the `SHARED` ones."""
    first, *others = (read_arrays(folder / tracks_file(number)) for number in range(count))
    return [first, *({name: first[name] for name in SHARED if name in first} | one for one in others)]


def _tracks(stored: dict[str, Array]) -> Tracks:
    arrays = {field.name: stored[field.name] for field in fields(Tracks)}
    return Tracks(fps=int(arrays.pop("fps")), **arrays)


def write_sampled(folder: Path, sampled: Tracks) -> None:
    """Only what the finished motion does not tell: the model poses no fingers, and joints follow from rotations."""
    kept = {name: getattr(sampled, name) for name in ("object_poses", "hand_contact", "foot_contact")}
    kept["rotations"] = np.asfortranarray(_rounded(sampled.rotations))  # which compresses better
    _write_arrays(folder / SAMPLED, {"pelvis": sampled.joints[:, 0], **kept})


def load_sampled(run: Run) -> Tracks:
    """The motion before the clean-up, with the finished motion's fingers."""
    stored = read_arrays(run.folder / SAMPLED)
    rotations = np.concatenate([stored["rotations"], run.motion.rotations[:, sk.BODY_JOINTS :]], axis=1)
    joints = forward_kinematics(stored["pelvis"], from_quaternion(rotations), run.motion.rest_offsets)[0]
    same: dict[str, Any] = {name: stored[name] for name in ("object_poses", "hand_contact", "foot_contact")}
    return replace(run.motion, joints=joints.astype(np.float32), rotations=rotations, **same)
