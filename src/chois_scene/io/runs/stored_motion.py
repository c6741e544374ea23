"""The motion in a run folder, or in the minimal folder of another method, checked as it enters."""

from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from zipfile import BadZipFile
from zlib import error as ZlibError

import numpy as np
import trimesh
from jaxtyping import Bool, Float
from numpy import ndarray as Array

from ...body import skeleton as sk
from ...body.body import Body, Shaping, bundled_body
from ...body.kinematics import Poses
from ...body.smplx_body import body_again
from ...errors import InputError
from ...geometry.parts import Part
from ...geometry.sampling import surface_points
from ...geometry.shape import SPACING_M, Shape
from ...geometry.solids import Solid
from ...geometry.transforms import from_quaternion
from .records import Record
from .stored import FORMAT, RECORD, SAMPLED, TRACKS, load_sampled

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


@dataclass(frozen=True)
class Recording:
    poses: Poses
    object_poses: dict[str, Float[Array, "frames 4 4"]]
    hand_contact: Bool[Array, "frames 2"]
    shaping: Shaping | None = None

    def find_body(self) -> Body:
        """The bundled one is at its usual height. Raises `InputError` if there is no skin to put on the motion."""
        if isinstance(self.poses, Positions):
            raise InputError("They need 52 joints with rotations and rest_offsets.")
        return body_again(self.shaping, self.poses.skeleton) if self.shaping else bundled_body()

    @cached_property
    def body(self) -> Body | None:
        with suppress(InputError):
            return self.find_body()
        return None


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


def read_recording(folder: Path, record: Record) -> Recording:
    return _checked(_arrays(folder / TRACKS), record)


def read_sampled(folder: Path, record: Record) -> Recording | None:
    """The motion before the clean-up, if the run kept it."""
    if not (folder / SAMPLED).exists():
        return None
    try:
        return _checked(vars(load_sampled(folder)), record)
    except InputError as error:
        raise InputError(f"{SAMPLED} is damaged, so nothing was measured before the clean-up.") from error


def _checked(arrays: dict[str, Array], record: Record) -> Recording:
    if missing := [name for name in ("joints", "object_poses")[: 1 + bool(_names(record))] if name not in arrays]:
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
    poses = _poses(arrays, joints, record.body)
    return Recording(poses, _object_poses(arrays, record, frames), contact > 0.5, record.body)


def read_thing(folder: Path, number: int) -> Thing | None:
    """None where another method's folder leaves the object to the scene."""
    name = f"objects/{number}.ply"
    if not (folder / name).exists() and not (folder / RECORD).exists():
        return None
    try:
        with (folder / name).open("rb") as file:
            part = trimesh.load(file, "ply", process=False)
        if not isinstance(part, Part) or not len(part.vertices) or not np.abs(part.vertices).max() < 5:
            raise ValueError("it holds no object of a few metres round its origin")
        thing = Thing((part,))
        _ = thing.shape
    except (OSError, ValueError, KeyError, IndexError, TypeError) as error:
        raise InputError(f"{name} cannot be read ({type(error).__name__}: {error}).") from error
    return thing


def _arrays(path: Path) -> dict[str, Array]:
    try:
        with path.open("rb") as file, np.lib.npyio.NpzFile(file) as stored:
            arrays = {name: stored[name] for name in stored.files}
    except (OSError, ValueError, EOFError, BadZipFile, ZlibError) as error:
        raise InputError(f"{path.name} cannot be read ({type(error).__name__}: {error}).") from error
    if "format" in arrays and (found := _numbers(arrays, "format", ())) != FORMAT:
        raise InputError(f"{path.name} has format {found:g}; this release reads {FORMAT}. Upgrade.")
    return arrays


def _numbers(arrays: dict[str, Array], name: str, shape: tuple[int, ...] | None = None) -> Array:
    array = np.asarray(arrays[name])
    if array.dtype.kind not in "biuf" or not (np.abs(array.astype(float)) < FARTHEST_M).all():
        raise InputError(f"`{name}` in {TRACKS} holds something that is not a number of a likely size.")
    if shape is not None and array.shape != shape:
        raise InputError(f"`{name}` in {TRACKS} is {array.shape}, not {shape}.")
    return array.astype(float)


def _poses(arrays: dict[str, Array], joints: Array, shaping: Shaping | None) -> Poses:
    usual, pelvis, count = bundled_body().skeleton, joints[:, sk.PELVIS], len(sk.JOINT_NAMES)
    if not {"rotations", "rest_offsets"} <= arrays.keys() or joints.shape[1] != count:
        return Positions(usual, pelvis, np.zeros((len(joints), 0, 3, 3)), joints)
    offsets, xyzw = _numbers(arrays, "rest_offsets", (count, 3)), _numbers(arrays, "rotations", (len(joints), count, 4))
    if not np.allclose(np.linalg.norm(xyzw, axis=2), 1, atol=0.01):
        raise InputError(f"`rotations` in {TRACKS} are not unit quaternions.")
    scale = np.linalg.norm(offsets[1:], axis=1).sum() / np.linalg.norm(usual.offsets[1:], axis=1).sum()
    height_m = shaping.height_m if shaping else float(scale * usual.height_m)
    poses = Poses(sk.Skeleton(offsets, height_m), pelvis, from_quaternion(xyzw))
    if (error := np.linalg.norm(poses.joints - joints, axis=2).max()) > RIG_ERROR_M:
        raise InputError(f"`joints` in {TRACKS} are up to {100 * error:.1f} cm from where `rotations` put them.")
    return poses


def _names(record: Record) -> list[str]:
    return list(dict.fromkeys(step.object for step in record.steps if step.object))


def _object_poses(arrays: dict[str, Array], record: Record, frames: int) -> dict[str, Array]:
    if not (planned := _names(record)):
        return {}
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
