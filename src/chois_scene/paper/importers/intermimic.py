"""OMOMO's clips on InterMimic's skeleton: 52 joints in MuJoCo's order, whose rest pose faces x with z up."""

from collections.abc import Iterator
from functools import cache
from pathlib import Path
from zipfile import BadZipFile

import numpy as np
from trimesh import PointCloud

from ...body import skeleton as sk
from ...errors import InputError
from ...geometry.transforms import from_quaternion, rigid, to_quaternion_track
from ..paired_clips import Clip, Prop
from ..paired_folder import files_in, read_prop
from .sources import laid_out_as

JOINTS = """Pelvis L_Hip R_Hip Torso L_Knee R_Knee Spine L_Ankle R_Ankle Chest L_Toe R_Toe Neck L_Thorax R_Thorax Head
L_Shoulder R_Shoulder L_Elbow R_Elbow L_Wrist R_Wrist L_Middle1 R_Middle1"""
"""The paper's 24, in its order."""


def read_intermimic(folder: Path) -> Iterator[Clip]:
    @cache
    def prop(name: str) -> Prop:
        points = folder / "objects" / f"{name}_points.npy"
        mesh = points.with_name(f"{name}.ply")
        return (
            Prop(name, PointCloud(np.load(points))) if points.exists() and not mesh.exists() else read_prop(name, mesh)
        )

    for path in files_in(folder / "clips", ".npz"):
        try:
            with laid_out_as(path, "a clip on InterMimic's skeleton"), np.load(path) as stored:
                if stored["fps"] != sk.FPS:
                    raise ValueError(f"it has {stored['fps']} frames a second, not {sk.FPS}.")
                rows = [stored["joint_names"].tolist().index(name) for name in JOINTS.split()]
                world = from_quaternion(stored["global_quat_xyzw"][:, rows[: sk.BODY_JOINTS]]) @ sk.UPRIGHT
                local = np.hstack([world[:, :1], world[:, list(sk.PARENTS[1 : sk.BODY_JOINTS])].mT @ world[:, 1:]])
                clip = Clip(
                    path.stem,
                    prop(Path(str(stored["object"])).name),
                    str(stored["text"]),
                    pelvis=stored["joints"][:, rows[sk.PELVIS]],
                    rotations=to_quaternion_track(local),
                    rest_offsets=stored["offsets"][rows] @ sk.UPRIGHT,
                    object_poses=rigid(from_quaternion(stored["obj_quat_xyzw"]), stored["obj_pos"]),
                )
        except BadZipFile as error:
            raise InputError(f"{path} is cut off or damaged ({error}).") from error
        yield clip
