"""The motion in a run folder, or in the minimal folder of another method, checked as it enters."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np
import trimesh
from jaxtyping import Float
from numpy import ndarray as Array

from ...body import skeleton as sk
from ...body.kinematics import Poses
from ...body.people import body_of
from ...core.motion import Motion
from ...errors import InputError, damage_reported, prefixed
from ...geometry.parts import Part
from ...geometry.sampling import surface_points
from ...geometry.shape import SPACING_M, Shape
from ...geometry.solids import Solid
from ...geometry.transforms import from_quaternion
from .records import Record
from .stored import RECORD, TRACKS, Tracks, tracks_file

PALMS = {len(sk.JOINT_NAMES): [25, 40], 24: [22, 23]}
"""The bases of the middle fingers: in SMPL-X's 52 joints, and in the paper's 24."""
RIG_ERROR_M = 0.001
FARTHEST_M = 1e4


@dataclass(frozen=True)
class Positions(Poses):
    """Poses that are known only by their joints. Whatever needs a rotation cannot be asked of them."""

    given: Float[Array, "frames joints 3"]

    def __getitem__(self, frames: slice | Array) -> "Positions":
        return Positions(self.skeleton, self.pelvis[frames], self.rotations[frames], self.given[frames])

    @property
    def joints(self) -> Float[Array, "frames joints 3"]:
        return self.given

    @property
    def palms(self) -> Float[Array, "frames 2 3"]:
        return self.given[:, PALMS[self.given.shape[1]]]


@dataclass(frozen=True, eq=False)
class Thing:
    """A moved object, in its own frame."""

    parts: tuple[Part, ...]

    @cached_property
    def shape(self) -> Shape:
        return Shape(surface_points(self.parts, SPACING_M))

    @cached_property
    def solid(self) -> Solid:
        return Solid(self.parts)


def checked_motion(arrays: dict[str, Array], record: Record, number: int = 0) -> Motion:
    """From one person's arrays. The feet's contacts are not read, since another method need not give them."""
    with prefixed(tracks_file(number) if number else ""):
        return _checked_motion(arrays, record.people[number], record.moved)


def _checked_motion(arrays: dict[str, Array], record: Record, planned: list[str]) -> Motion:
    needed = ["joints", "object_poses"] if planned else ["joints"]
    if missing := [name for name in needed if name not in arrays]:
        raise InputError(f"{TRACKS} has no array {missing[0]!r}.")
    frames, joints = record.spans[-1].stop, _numbers(arrays, "joints")
    if joints.ndim != 3 or joints.shape[1:] not in [(count, 3) for count in PALMS]:
        raise InputError(f"`joints` in {TRACKS} is {joints.shape}, not frames by 52 or 24 by 3.")
    if len(joints) != frames:
        raise InputError(f"{TRACKS} has {len(joints)} frames, but the plan has {frames}. Resample the motion.")
    if "fps" in arrays and (fps := _numbers(arrays, "fps", ())) != sk.FPS:
        raise InputError(f"{TRACKS} has {fps:g} frames a second, but the plan has {sk.FPS}. Resample the motion.")
    if not 0.2 < (height := np.median(joints[:, sk.HEAD, 2] - joints[:, sk.TOES[0], 2])) < 2.5:
        raise InputError(f"In {TRACKS} the head is {height:.2f} above the feet. Give metres, with z up.")
    contact = _numbers(arrays, "hand_contact", (frames, 2)) if "hand_contact" in arrays else np.zeros((frames, 2))
    poses, tracks = _poses(arrays, joints, record), _object_poses(arrays, planned, frames) if planned else {}
    return Motion(poses, tracks, contact > 0.5, np.zeros((frames, 2), bool))


def check_whole(tracks: Tracks) -> None:
    """Of the arrays that only this product's own runs have."""
    frames, joints = len(tracks.joints), len(sk.JOINT_NAMES)
    shapes: dict[str, tuple[int, ...]] = dict.fromkeys(("step", "phase", "held_object"), (frames,))
    shapes |= {"joints": (frames, joints, 3), "foot_contact": (frames, 2)}
    shapes["object_poses"] = (frames, tracks.object_names.size, 4, 4)
    for name, shape in shapes.items():
        _numbers(vars(tracks), name, shape)
    if not np.linalg.det(_numbers(vars(tracks), "world_from_scene", (4, 4), np.inf)) > 0:
        raise InputError(f"`world_from_scene` in {TRACKS} cannot be undone.")


def read_thing(folder: Path, number: int) -> Thing | None:
    """None where another method's folder leaves the object to the scene."""
    name = f"objects/{number}.ply"
    if not (folder / name).exists() and not (folder / RECORD).exists():
        return None
    with damage_reported(f"{name} cannot be read"):
        with (folder / name).open("rb") as file:
            part = trimesh.load(file, "ply", process=False)
        if not isinstance(part, Part) or not len(part.vertices) or not np.abs(part.vertices).max() < 5:
            raise ValueError("it holds no object of a few metres round its origin")
        thing = Thing((part,))
        _ = thing.shape
    return thing


def _numbers(
    arrays: dict[str, Array], name: str, shape: tuple[int, ...] | None = None, most: float = FARTHEST_M
) -> Array:
    array = np.asarray(arrays[name])
    if array.dtype.kind not in "biuf" or not (np.abs(array.astype(float)) < most).all():
        raise InputError(f"`{name}` in {TRACKS} holds something that is not a number of a likely size.")
    if shape is not None and array.shape != shape:
        raise InputError(f"`{name}` in {TRACKS} is {array.shape}, not {shape}.")
    return array.astype(float)


def _poses(arrays: dict[str, Array], joints: Array, record: Record) -> Poses:
    usual, pelvis, count = body_of(record.traits).skeleton, joints[:, sk.PELVIS], len(sk.JOINT_NAMES)
    if not {"rotations", "rest_offsets"} <= arrays.keys() or joints.shape[1] != count:
        return Positions(usual, pelvis, np.zeros((len(joints), 0, 3, 3)), joints)
    offsets, xyzw = _numbers(arrays, "rest_offsets", (count, 3)), _numbers(arrays, "rotations", (len(joints), count, 4))
    if not np.allclose(np.linalg.norm(xyzw, axis=2), 1, atol=0.01):
        raise InputError(f"`rotations` in {TRACKS} are not unit quaternions.")
    scale = np.linalg.norm(offsets[1:], axis=1).sum() / np.linalg.norm(usual.offsets[1:], axis=1).sum()
    height_m = record.body.height_m if record.body else float(scale * usual.height_m)
    poses = Poses(sk.Skeleton(offsets, height_m), pelvis, from_quaternion(xyzw))
    if (error := np.linalg.norm(poses.joints - joints, axis=2).max()) > RIG_ERROR_M:
        raise InputError(f"`joints` in {TRACKS} are up to {100 * error:.1f} cm from where `rotations` put them.")
    return poses


def _object_poses(arrays: dict[str, Array], planned: list[str], frames: int) -> dict[str, Array]:
    names = [str(name) for name in np.ravel(arrays.get("object_names", planned))]
    if sorted(names) != sorted(planned):
        raise InputError(f"{TRACKS} moves {names}, but the plan moves {planned}.")
    lone = len(names) == 1 and np.ndim(arrays["object_poses"]) == 3
    poses = _numbers(arrays, "object_poses", (frames, 4, 4) if lone else (frames, len(names), 4, 4))
    poses = poses.reshape(frames, -1, 4, 4)
    turns = poses[..., :3, :3]
    rigid = np.allclose(turns @ turns.mT, np.eye(3), atol=0.02) and np.allclose(poses[..., 3, :], [0, 0, 0, 1])
    if not rigid or (np.linalg.det(turns) < 0).any():
        raise InputError(f"`object_poses` in {TRACKS} are not rotations with the position in the last column.")
    return dict(zip(names, poses.swapaxes(0, 1)))
