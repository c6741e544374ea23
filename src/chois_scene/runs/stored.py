"""A run as it is stored: `run.json` and `motion.npz`. `docs/formats.md` describes both."""

import json
import os
from collections.abc import Mapping
from dataclasses import dataclass, fields
from pathlib import Path
from typing import Any
from zipfile import BadZipFile
from zlib import error as ZlibError

import numpy as np
from jaxtyping import Bool, Float, Int, Shaped
from numpy import ndarray as Array

from ..errors import InputError
from ..motion import skeleton as sk
from ..motion.motion import Motion
from ..motion.rotations import to_quaternion_track
from ..paths import user_path

FORMAT = 1
RECORD, TRACKS = "run.json", "motion.npz"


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


@dataclass(frozen=True, eq=False)
class Run:
    folder: Path
    record: dict[str, Any]
    """The content of `run.json`."""
    motion: Tracks

    @property
    def passed(self) -> bool:
        return all(check["passed"] for check in self.record["checks"])

    def __repr__(self) -> str:
        return f"<Run {str(self.folder)!r}: {len(self.motion.joints)} frames, passed={self.passed}>"


def tracks_of(motion: Motion, object_poses: Mapping[str, Array], world_from_scene: Float[Array, "4 4"]) -> Tracks:
    return Tracks(
        fps=sk.FPS,
        joint_names=np.array(sk.JOINT_NAMES),
        parents=np.array(sk.PARENTS),
        rest_offsets=motion.poses.skeleton.offsets.astype(np.float32),
        joints=motion.poses.joints.astype(np.float32),
        rotations=to_quaternion_track(motion.poses.rotations).astype(np.float32),
        object_names=np.array(list(object_poses), str),
        object_poses=np.array(list(object_poses.values()), np.float32).reshape(-1, len(motion), 4, 4).swapaxes(0, 1),
        hand_contact=motion.hand_contact,
        foot_contact=motion.foot_contact,
        step=np.zeros(len(motion), int),
        phase=motion.phase,
        held_object=np.where(motion.hand_contact.any(axis=1), 0, -1),
        world_from_scene=world_from_scene,
    )


def write_tracks(folder: Path, tracks: Tracks) -> None:
    np.savez_compressed(folder / TRACKS, allow_pickle=False, format=FORMAT, **vars(tracks))


def write_json(path: Path, content: dict[str, Any]) -> None:
    path.write_text(json.dumps(content, indent=1, allow_nan=False) + "\n", encoding="ascii")


def load_run(folder: str | os.PathLike[str]) -> Run:
    """The record and the motion of a run folder. Raises `InputError` if it is not one."""
    folder = user_path(folder)
    try:
        record = json.loads((folder / RECORD).read_bytes())
        if record["format"] != FORMAT:
            raise InputError(f"{folder} has run format {record['format']!r}; this release reads {FORMAT}. Upgrade.")
        with np.load(folder / TRACKS) as stored:
            arrays = {field.name: stored[field.name] for field in fields(Tracks)}
    except (OSError, ValueError, KeyError, TypeError, EOFError, BadZipFile, ZlibError) as error:
        raise InputError(f"{folder} is not a readable run folder ({type(error).__name__}: {error}).") from error
    return Run(folder, record, Tracks(fps=int(arrays.pop("fps")), **arrays))
