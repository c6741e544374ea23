"""A stored run, opened again to be watched or exported: its motion, its body and its scene."""

import os
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path

import numpy as np
from jaxtyping import Float
from numpy import ndarray as Array

from ...body import skeleton as sk
from ...body.body import Body, Shaping, bundled_body
from ...body.kinematics import Poses
from ...body.smplx_body import body_again
from ...errors import InputError, prefixed
from ...geometry.transforms import from_quaternion
from ...paths import PathLike, user_path
from ...scenes.scene import Scene
from .records import Record, read_record
from .stored import PLAN, RECORD, TRACKS, Run, Tracks, load_run
from .stored_motion import read_recording
from .stored_scene import SceneKey, furnished


@dataclass(frozen=True, eq=False)
class Replay:
    run: Run
    skeleton: sk.Skeleton
    shaping: Shaping | None
    find_scene: Callable[[], Scene] = field(repr=False)

    @cached_property
    def scene(self) -> Scene:
        """As the run began, with its additions. It is read when first needed, and that may raise `InputError`."""
        return self.find_scene()

    @cached_property
    def body(self) -> Body:
        """An SMPL-X body's file is read when first needed, and that may raise `InputError`."""
        if self.shaping:
            return body_again(self.shaping, self.skeleton)
        return replace(bundled_body().resized(self.skeleton.height_m), skeleton=self.skeleton)

    @property
    def tracks(self) -> Tracks:
        return self.run.motion

    @cached_property
    def poses(self) -> Poses:
        pelvis = self.tracks.joints[:, sk.PELVIS].astype(float)
        return Poses(self.skeleton, pelvis, from_quaternion(self.tracks.rotations))

    @property
    def object_poses(self) -> dict[str, Float[Array, "frames 4 4"]]:
        """World from object, by the moved instances' names."""
        return dict(zip(self.tracks.object_names.tolist(), self.tracks.object_poses.swapaxes(0, 1).astype(float)))


def is_one_run(folder: Path) -> bool:
    """As opposed to a batch or a folder of runs. It may still be damaged, or only a plan."""
    return any(os.path.lexists(folder / name) for name in (RECORD, TRACKS, PLAN))


def load_replay(
    folder: PathLike, scene: PathLike | None = None, read: Callable[[SceneKey], Scene] = SceneKey.load
) -> Replay:
    """`scene` is where the scene's file is now, if it has been moved. A `read` with a cache serves many runs."""
    folder = user_path(folder)
    run = load_run(folder)
    with prefixed(f"The run {folder} is damaged"):
        record = read_record(folder)
        skeleton = read_recording(folder, record).poses.skeleton
        _check_shapes(run.motion)
    key = SceneKey.of(record) if scene is None else replace(SceneKey.of(record), source=str(scene))
    return Replay(run, skeleton, record.body, lambda: _scene(record, key, read))


def _scene(record: Record, key: SceneKey, read: Callable[[SceneKey], Scene]) -> Scene:
    with prefixed("This needs the run's scene, whose place can be given with --scene"):
        return furnished(read(key), record)


def _check_shapes(tracks: Tracks) -> None:
    """Of the arrays that a report does not read."""
    frames, joints = len(tracks.joints), len(sk.JOINT_NAMES)
    shapes: dict[str, tuple[int, ...]] = dict.fromkeys(("step", "phase", "held_object"), (frames,))
    shapes |= {"joints": (frames, joints, 3), "foot_contact": (frames, 2), "world_from_scene": (4, 4)}
    shapes["object_poses"] = (frames, tracks.object_names.size, 4, 4)
    for name, shape in shapes.items():
        array = getattr(tracks, name)
        if array.shape != shape or array.dtype.kind not in "biuf" or not np.isfinite(array).all():
            raise InputError(f"`{name}` in {TRACKS} is not numbers of the shape {shape}.")
    if not np.linalg.det(tracks.world_from_scene) > 0:
        raise InputError(f"`world_from_scene` in {TRACKS} cannot be undone.")
