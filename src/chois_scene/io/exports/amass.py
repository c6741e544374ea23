"""`.npz`: SMPL-X parameters as AMASS lays them out, with the objects' poses and the contacts."""

from pathlib import Path
from typing import Any

import numpy as np
from jaxtyping import Float
from numpy import ndarray as Array

from ...body import skeleton as sk
from ...body.body import CharacterFile
from ...body.smplx_body import FACE, KEPT, MODEL_JOINTS
from ...geometry.transforms import from_quaternion, to_rotvec, transform
from ...progress import Report
from ...scenes.axes import Z_UP_FROM_Y_UP
from ...scenes.scene import Scene
from ..runs.replay import Replay
from ..runs.stored import Tracks
from .formats import file_of
from .options import ExportOptions
from .retiming import retimed

FORMAT = 1
AMASS_BETAS = 16
EXPRESSIONS = 100
"""Some builds of the SMPL-X Blender add-on need so many for each frame, as in BEAT2's files."""
NEUTRAL_PELVIS = (0.0031, -0.3514, 0.0120)
"""Where the neutral SMPL-X body has its pelvis with no betas. A run of the bundled body is written for that one."""
HABITAT_FROM_CONVERTED = np.array([[0.0, -1, 0, 0], [0, 0, 1, 0], [-1, 0, 0, 0], [0, 0, 0, 1]])
"""What habitat-lab's `MotionConverterSMPLX` does to a file."""
LEAST_TURN = 1e-6
"""The converter normalises each rotation vector, so a zero one would become NaN."""


def write_npz(replay: Replay, options: ExportOptions, path: Path, progress: Report) -> None:
    for one in replay.people:
        _write_person(one, options, file_of(one, path))


def _write_person(replay: Replay, options: ExportOptions, path: Path) -> None:
    tracks, shaping, for_habitat = retimed(replay.tracks, options.fps), replay.record.body, options.target == "habitat"
    shaping = None if isinstance(shaping, CharacterFile) else shaping  # SMPL-X poses it as it does the bundled body
    file_from_world, metres_per_unit = _in_metres(_file_from_world(replay, options))
    person_from_world = HABITAT_FROM_CONVERTED.T @ file_from_world if for_habitat else file_from_world
    poses, trans = _poses(tracks, person_from_world), transform(person_from_world, tracks.joints[:, sk.PELVIS])
    if for_habitat:
        poses[np.linalg.norm(poses, axis=2) < LEAST_TURN, 0] = LEAST_TURN
    else:
        trans -= shaping.pelvis if shaping else NEUTRAL_PELVIS  # SMPL-X turns about its pelvis, and then adds `trans`
    betas = shaping.betas if shaping else ()
    arrays: dict[str, Any] = _amass(poses, trans, betas, shaping.gender if shaping else "neutral", tracks.fps) | {
        "format": FORMAT,
        "body": Path(shaping.file).name if shaping else "bundled",
        "height_m": round(replay.poses.skeleton.height_m, 3),
        "joints": transform(file_from_world, tracks.joints),
        "object_poses": file_from_world @ tracks.object_poses,
        "file_from_world": file_from_world,
        "metres_per_unit": metres_per_unit,
    }
    same = "joint_names", "object_names", "hand_contact", "foot_contact", "held_object", "step", "phase"
    with path.open("wb") as file:  # given a name, NumPy would add to a suffix in capitals
        np.savez_compressed(file, allow_pickle=False, **arrays, **{name: getattr(tracks, name) for name in same})


def _file_from_world(replay: Replay, options: ExportOptions) -> Float[Array, "4 4"]:
    if options.target == "habitat":
        return np.linalg.inv(_world_from_habitat(replay.scene))
    if options.frame == "scene":
        return np.linalg.inv(replay.tracks.world_from_scene if replay.record.scene_sha256 else Z_UP_FROM_Y_UP)
    return np.eye(4)


def _world_from_habitat(scene: Scene) -> Float[Array, "4 4"]:
    """A generated scene reaches Habitat as the glTF that `scene --export` writes."""
    return scene.world_from_scene @ scene.scene_from_navmesh if scene.sha256 else Z_UP_FROM_Y_UP


def _in_metres(file_from_world: Float[Array, "4 4"]) -> tuple[Float[Array, "4 4"], float]:
    """SMPL-X cannot be scaled, so only a file's axes and origin are taken. Its unit is given beside them."""
    metres_per_unit = float(np.linalg.det(file_from_world) ** (-1 / 3))
    return np.diag([metres_per_unit] * 3 + [1]) @ file_from_world, round(metres_per_unit, 9)


def _poses(tracks: Tracks, file_from_world: Float[Array, "4 4"]) -> Float[Array, "frames 55 3"]:
    rotations, poses = from_quaternion(tracks.rotations), np.zeros((len(tracks.joints), MODEL_JOINTS, 3))
    rotations[:, sk.PELVIS] = file_from_world[:3, :3] @ rotations[:, sk.PELVIS]
    poses[:, KEPT] = to_rotvec(rotations)
    return poses


def _amass(poses: Array, trans: Array, betas: tuple[float, ...], gender: str, fps: int) -> dict[str, Any]:
    parts = np.split(poses.reshape(len(poses), -1), 3 * np.array([1, FACE[0], FACE[1], FACE[-1] + 1]), axis=1)
    padded = np.pad(np.array(betas, float), (0, max(AMASS_BETAS - len(betas), 0)))
    return dict(zip(("root_orient", "pose_body", "pose_jaw", "pose_eye", "pose_hand"), parts)) | {
        "poses": np.hstack(parts),
        "trans": trans,
        "expressions": np.zeros((len(poses), EXPRESSIONS), np.float32),
        "betas": padded,
        "num_betas": len(padded),
        "gender": gender,
        "surface_model_type": "smplx",
        "mocap_frame_rate": float(fps),
        "mocap_time_length": len(poses) / fps,
    }
