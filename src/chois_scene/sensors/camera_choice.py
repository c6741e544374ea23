"""From what `--camera` says to a camera's track: a name, an eye and a target, a camera of the scene, or a file."""

import json
import re
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from textwrap import shorten
from typing import Any

import numpy as np
from jaxtyping import Float, Int
from numpy import ndarray as Array

from ..errors import InputError, check_format, damage_reported
from ..geometry.transforms import orthonormalise, rigid
from ..io.exports.options import SIDE_RANGE_PX
from ..io.runs.replay import Replay
from ..io.runs.stored_motion import FARTHEST_M
from ..paths import user_path
from ..scenes.readers.data_folder import DataFolder
from ..scenes.readers.gltf.document import GltfDocument
from ..scenes.readers.gltf.hierarchy import world_matrices
from .camera_track import FORMAT, CameraTrack, intrinsics, looking_at
from .placement import PLACED, VERTICAL_FOV
from .stage import Stage

USUAL_SIZE = 640, 480
EGO_FOV = np.radians(80)
FORMS = f"{', '.join(PLACED)}, X,Y,Z:X,Y,Z (the eye and its target), a .json file, or a camera of the scene's glTF file"


@dataclass(frozen=True)
class CameraChoice:
    """As much as can be checked without a run."""

    name: str
    world_from_camera: Float[Array, "n 4 4"] | None = None
    K: Float[Array, "3 3"] | None = None
    size: tuple[int, int] | None = None
    frames: Int[Array, "n"] | None = None

    @classmethod
    def read(cls, words: str) -> "CameraChoice":
        words = words.strip()
        if words.lower().endswith(".json"):
            with damage_reported(f"The camera {words} cannot be read", "It needs K, size and world_from_camera."):
                return _from_file(user_path(words))
        if not re.fullmatch(r"[-+\d.eE\s()\[\];]*([,:][-+\w.\s()\[\];]*)+", words):
            return cls(words)
        with damage_reported(f"--camera {words!r} is not X,Y,Z:X,Y,Z, an eye and its target in metres"):
            eye, target = np.array([end.strip(" ()[]").split(",") for end in words.split(":")], float).reshape(2, 3)
            if not (np.abs([eye, target]) < FARTHEST_M).all() or np.allclose(eye, target):
                raise ValueError("they must be two different places")
        return cls(words, looking_at(eye, target)[None])

    def to_json(self) -> dict[str, object]:
        known = {key: np.asarray(value).tolist() for key, value in vars(self).items() if value is not None}
        return known if self.world_from_camera is None else {**known, "name": None}

    def track(self, stage: Stage, replay: Replay, size: tuple[int, int] | None, every: int) -> CameraTrack:
        """A file's own size holds unless another is asked for, and its `K` is then scaled."""
        poses, fov, length = self.world_from_camera, VERTICAL_FOV, len(replay.poses)
        kind, _, whose = map(str.strip, self.name.lower().partition(":"))
        if poses is None and kind in PLACED:
            poses, fov = PLACED[kind](stage.watching(whose) if whose else stage), EGO_FOV if kind == "ego" else fov
        elif poses is None:
            poses, fov = _of_scene(self.name, replay)
        frames = np.arange(length) if self.frames is None or len(poses) == 1 else self.frames
        if frames[-1] >= length or len(poses) not in (1, len(frames)):
            raise InputError(f"The camera {self.name} does not fit the run's {length} frames, which count from 0.")
        if not (kept := frames % every == 0).any():
            raise InputError(f"No frame of the camera {self.name} is a multiple of --every {every}.")
        size = size or self.size or USUAL_SIZE
        matrix = intrinsics(size, fov)
        if self.K is not None and self.size:
            (across, down), matrix = np.divide(size, self.size), self.K
            matrix = np.array([[across, 0, (across - 1) / 2], [0, down, (down - 1) / 2], [0, 0, 1]]) @ matrix
        return CameraTrack(matrix, size, frames[kept], np.broadcast_to(poses, (len(frames), 4, 4))[kept])


def _from_file(path: Path) -> CameraChoice:
    stored = json.loads(path.read_bytes())
    stored = {"format": FORMAT} | stored
    check_format(path, int(_numbers(stored, "format", (), whole=True)), FORMAT)
    matrix, poses = _numbers(stored, "K", (3, 3)), _numbers(stored, "world_from_camera", (-1, 4, 4))
    width, height = _numbers(stored, "size", (2,), whole=True).tolist()
    if not SIDE_RANGE_PX[0] <= min(width, height) <= max(width, height) <= SIDE_RANGE_PX[1]:
        raise ValueError(f"each side of `size` must be from {SIDE_RANGE_PX[0]} to {SIDE_RANGE_PX[1]}")
    (fx, _, cx), (_, fy, cy), _ = matrix
    if not (np.array_equal(matrix, [[fx, 0, cx], [0, fy, cy], [0, 0, 1]]) and min(fx, fy) >= 1):
        raise ValueError("K must be [[fx, 0, cx], [0, fy, cy], [0, 0, 1]], in pixels")
    turns = poses[:, :3, :3]
    turned = len(poses) and np.allclose(turns @ turns.mT, np.eye(3), atol=0.01) and np.linalg.det(turns).min() > 0
    if not (turned and np.allclose(poses[:, 3], [0, 0, 0, 1]) and np.abs(poses).max() < FARTHEST_M):
        raise ValueError("world_from_camera must be a rotation with the position in the last column")
    frames = _numbers(stored, "frames", (-1,), whole=True) if "frames" in stored else None
    if frames is not None and (np.diff(frames, prepend=-1) <= 0).any() | (len(poses) not in (1, len(frames))):
        raise ValueError("frames must rise from 0 or more, with one for each world_from_camera")
    return CameraChoice(str(path), rigid(orthonormalise(turns), poses[:, :3, 3]), matrix, (width, height), frames)


def _numbers(stored: dict[str, Any], key: str, shape: tuple[int, ...], whole: bool = False) -> Array:
    """Raises `ValueError`, which names the key."""
    with suppress(ValueError, TypeError):
        numbers = np.array(stored.get(key), float).reshape(shape)
        if numbers.size and (np.abs(numbers) < 1e6).all() and not (whole and (numbers % 1).any()):
            return numbers.astype(int) if whole else numbers
    count = "x".join(str(side).replace("-1", "N") for side in shape) or "1"
    given = shorten(json.dumps(stored[key]), 60) if key in stored else "missing"
    raise ValueError(f"`{key}` must be {count} {'whole' if whole else 'finite'} numbers, and is {given}")


def _of_scene(name: str, replay: Replay) -> tuple[Float[Array, "1 4 4"], float]:
    """Its pose at rest, and its vertical field of view."""
    path, cameras = user_path(replay.scene.source), {}
    if path.suffix.lower() in (".glb", ".gltf"):
        with damage_reported(f"The cameras of {path} cannot be read"):
            document = GltfDocument(path, DataFolder(path))
            for number, (node, matrix) in enumerate(zip(document["nodes"], world_matrices(document))):
                if "camera" in node and (lens := document["cameras"][node["camera"]]).get("perspective"):
                    own = document["cameras"][node["camera"]].get("name") or str(number)
                    cameras[node.get("name") or own] = matrix, float(lens["perspective"]["yfov"])
                    cameras.setdefault(own, cameras[node.get("name") or own])
    if not (found := cameras.get(name) or {key.casefold(): one for key, one in cameras.items()}.get(name.casefold())):
        own = ", ".join(map(repr, cameras)) or "none"
        raise InputError(f"There is no camera {name!r}. Give {FORMS}. This scene has {own} with a perspective lens.")
    pose = replay.tracks.world_from_scene @ found[0] @ np.diag([1.0, -1.0, -1.0, 1.0])  # glTF looks along -z, y up
    return rigid(orthonormalise(pose[:3, :3]), pose[:3, 3])[None], found[1]
