"""The person in the page, skinned by the browser."""

from collections.abc import Iterator
from functools import lru_cache

import numpy as np
import trimesh
from jaxtyping import Float, Int, UInt8
from numpy import ndarray as Array
from PIL import Image
from scipy.spatial import cKDTree
from scipy.spatial.transform import Rotation
from trimesh.visual import TextureVisuals
from trimesh.visual.material import PBRMaterial
from viser import MeshSkinnedBoneHandle, MeshSkinnedHandle, SceneApi

from ..body.body import Body
from ..body.kinematics import Poses
from ..scenes.colours import GAMMA
from .layers import MATTE, albedo

MOST_COLOURS = 12
GRAIN = 2**-12
"""A quarter of a millimetre, or as fine a turn. Poses rounded to this make a far smaller recording."""
Garment = tuple[str, Int[Array, "faces 3"], UInt8[Array, "3"]]
"""Its node's name, its faces and its colour."""


class Avatar:
    """viser gives a skinned mesh one colour, so each garment is a mesh with only the bones that move it.

    A character's garments are its primitives. Their materials come in a hidden glTF, and a script puts them on.
    """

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
        if body.textures:
            self._api.add_glb(f"{self._path}/materials", _materials_glb(body), visible=False)
        for name, own, colour in _primitives(body) if body.textures else _garments(body):
            used, faces = np.unique(own, return_inverse=True)
            joints = np.flatnonzero(weights[used].any(axis=0))
            mesh = self._api.add_mesh_skinned(
                f"{self._path}/{name}",
                body.vertices[used],
                faces.reshape(-1, 3),
                bone_wxyzs=np.tile([1.0, 0.0, 0.0, 0.0], (len(joints), 1)),
                bone_positions=body.skeleton.rest_joints[joints],
                skin_weights=weights[used][:, joints],
                color=albedo(colour) ** (1 / GAMMA),
                receive_shadow=False,  # the shadow map is too coarse for a face
            )
            self._meshes.append(mesh)
            self._bones += zip(joints.tolist(), mesh.bones)

    def pose(self, poses: Poses, frame: int) -> None:
        positions = _rounded(poses.joints[frame])
        turns = _rounded(Rotation.from_matrix(poses.global_rotations[frame]).as_quat(scalar_first=True))
        for joint, bone in self._bones:
            bone.position, bone.wxyz = positions[joint], turns[joint]


def _garments(body: Body) -> Iterator[Garment]:
    reduced = Image.fromarray(body.colours[None]).quantize(MOST_COLOURS, Image.Quantize.MAXCOVERAGE, kmeans=4)
    palette = np.unique(np.asarray(reduced.convert("RGB"))[0], axis=0)
    garments = np.median(cKDTree(palette).query(body.colours)[1][body.faces], axis=1).astype(int)
    return ((str(one), body.faces[garments == one], palette[one]) for one in np.unique(garments))


def _primitives(body: Body) -> Iterator[Garment]:
    """Each in its mean colour, which it has until its material has loaded."""
    colours, ends = body.baked_colours(), np.cumsum([len(one.uv) for one in body.textures])
    for number, faces in enumerate(np.split(body.faces, ends[:-1])):
        yield f"primitive_{number}", faces, colours[faces].mean(axis=(0, 1))


@lru_cache(maxsize=1)
def _materials_glb(body: Body) -> bytes:
    """With each primitive's vertices in the order in which its skinned mesh has them."""
    scene = trimesh.Scene()
    for (name, own, _), texture in zip(_primitives(body), body.textures):
        used, first, faces = np.unique(own, return_index=True, return_inverse=True)
        if picture := texture.picture and texture.picture.copy():
            picture.format = "PNG" if texture.is_cut_out else "JPEG"  # which trimesh then writes
        material = PBRMaterial(baseColorTexture=picture, alphaMode="MASK" if texture.is_cut_out else None, **MATTE)
        visual = TextureVisuals(texture.uv.reshape(-1, 2)[first], material)
        visual.vertex_attributes["color"] = np.rint(255 * albedo(body.colours[used])).astype(np.uint8)
        mesh = trimesh.Trimesh(body.vertices[used], faces.reshape(-1, 3), visual=visual, process=False)
        scene.add_geometry(mesh, node_name=name)
    return trimesh.exchange.gltf.export_glb(scene, include_normals=False)


def _rounded(values: Float[Array, "joints n"]) -> list:
    return list(map(tuple, (np.rint(values / GRAIN) * GRAIN).tolist()))
