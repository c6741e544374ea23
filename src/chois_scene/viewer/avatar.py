"""The person in the page, skinned by the browser."""

import numpy as np
from jaxtyping import Float
from numpy import ndarray as Array
from PIL import Image
from scipy.spatial import cKDTree
from scipy.spatial.transform import Rotation
from viser import MeshSkinnedBoneHandle, MeshSkinnedHandle, SceneApi

from ..body.body import Body
from ..body.kinematics import Poses
from ..scenes.colours import GAMMA
from .layers import albedo

MOST_COLOURS = 12
GRAIN = 2**-12
"""A quarter of a millimetre, or as fine a turn. Poses rounded to this make a far smaller recording."""


class Avatar:
    """viser gives a skinned mesh one colour, so each garment is a mesh with only the bones that move it."""

    def __init__(self, api: SceneApi, path: str) -> None:
        self._api, self._path = api, path
        self._meshes, self._bones = list[MeshSkinnedHandle](), list[tuple[int, MeshSkinnedBoneHandle]]()

    def hide(self) -> None:
        """A skinned mesh is only ever hidden or replaced, since removing one blanks viser's page."""
        for mesh in self._meshes:
            mesh.visible = False
        self._meshes, self._bones = [], []

    def show(self, body: Body) -> None:
        weights = body.dense_weights()
        weights /= weights.sum(axis=1, keepdims=True)
        reduced = Image.fromarray(body.colours[None]).quantize(MOST_COLOURS, Image.Quantize.MAXCOVERAGE, kmeans=4)
        palette = np.unique(np.asarray(reduced.convert("RGB"))[0], axis=0)
        garments = np.median(cKDTree(palette).query(body.colours)[1][body.faces], axis=1).astype(int)
        for garment in np.unique(garments):
            used, faces = np.unique(body.faces[garments == garment], return_inverse=True)
            joints = np.flatnonzero(weights[used].any(axis=0))
            mesh = self._api.add_mesh_skinned(
                f"{self._path}/{garment}",
                body.vertices[used],
                faces.reshape(-1, 3),
                bone_wxyzs=np.tile([1.0, 0.0, 0.0, 0.0], (len(joints), 1)),
                bone_positions=body.skeleton.rest_joints[joints],
                skin_weights=weights[used][:, joints],
                color=albedo(palette[garment]) ** (1 / GAMMA),
                receive_shadow=False,  # the shadow map is too coarse for a face
            )
            self._meshes.append(mesh)
            self._bones += zip(joints.tolist(), mesh.bones)

    def pose(self, poses: Poses, frame: int) -> None:
        positions = _rounded(poses.joints[frame])
        turns = _rounded(Rotation.from_matrix(poses.global_rotations[frame]).as_quat(scalar_first=True))
        for joint, bone in self._bones:
            bone.position, bone.wxyz = positions[joint], turns[joint]


def _rounded(values: Float[Array, "joints n"]) -> list:
    return list(map(tuple, (np.rint(values / GRAIN) * GRAIN).tolist()))
