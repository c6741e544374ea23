"""A rigged file as a `Body`, with what it takes to pose the file's own bones as that body is posed."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np
from jaxtyping import Float, Int
from numpy import ndarray as Array

from ..body import skeleton as sk
from ..body.body import Body, bundled_body
from ..errors import InputError
from ..geometry.rays import Triangles
from ..geometry.transforms import Y, rigid, transform
from ..scenes.readers.gltf.document import GltfDocument
from ..scenes.readers.gltf.hierarchy import local_matrix, walk, world_matrices
from .bone_names import all_bones, named_bones
from .meshes import rigged_mesh
from .t_pose import completed, straightened, upright_axes

PALM_DEPTHS = 0.003, 0.025
"""As shares of the height: the least and the most from the bones of a hand to the skin of its palm."""
PALM_PROBES = np.array([0.55, 0.7, 0.85, 1.0])
"""Shares of the way from the wrist to the knuckles."""


@dataclass(frozen=True, eq=False)
class Character:
    document: GltfDocument
    body: Body
    """In the file's units. Its skeleton's height is that of a usual person whose shoulders are as high."""
    bones: list[int | None]
    """The node of each joint."""
    joint_from_bone: Float[Array, "52 3 3"]

    @classmethod
    def of(cls, document: GltfDocument, table: Mapping[str, str]) -> "Character":
        """Raises `InputError`, with a reason that goes on from the file's name."""
        if not document["skins"]:
            raise InputError("it has no skinned mesh, so it is not rigged")
        bones = all_bones(document, named_bones(document, table))
        has, mesh = (
            np.array([one is not None for one in bones]),
            rigged_mesh(document, _joint_of(document, bones), len(bones)),
        )
        worlds = world_matrices(document)[[one or 0 for one in bones]]
        axes = upright_axes(worlds[:, :3, 3])
        upright = rigid(axes, -(mesh.vertices @ axes[1]).min() * Y)
        rest = completed(transform(upright, worlds[:, :3, 3]), has)
        joints, turns = straightened(rest)

        strongest = np.argsort(-mesh.weights, axis=1)[:, :4]
        weights = np.take_along_axis(mesh.weights, strongest, axis=1)
        weights /= weights.sum(axis=1, keepdims=True)
        resting = Body(
            sk.Skeleton.through(rest, 1.0),
            transform(upright, mesh.vertices),
            mesh.faces,
            mesh.colours,
            strongest,
            weights,
            textures=mesh.textures,
        )
        vertices = resting.skin(joints, turns)
        origin = joints[sk.ANKLES].mean(axis=0) * [1, 0, 1] + vertices[:, 1].min() * Y
        usual = bundled_body().skeleton
        height = usual.height_m * (joints - origin)[sk.SHOULDERS, 1].mean() / usual.rest_joints[sk.SHOULDERS, 1].mean()
        body = replace(
            resting, skeleton=sk.Skeleton.through(joints - origin, float(height)), vertices=vertices - origin
        )
        return cls(document, _with_own_palms(body), bones, turns @ axes @ worlds[:, :3, :3])

    def local_matrices(
        self, pelvis: Float[Array, "frames 3"], global_rotations: Float[Array, "frames 52 3 3"]
    ) -> dict[int, Float[Array, "frames 4 4"]]:
        """Of each joint's node, for a motion in the file's units. Other nodes go with their parents."""
        joint_of, posed = {node: joint for joint, node in enumerate(self.bones)}, {}
        worlds: dict[int | None, Array] = {None: np.eye(4)}
        for parent, number in walk(self.document, self.document.roots):
            above = worlds[parent]
            world = above @ local_matrix(self.document["nodes"][number])
            if (joint := joint_of.get(number)) is not None:
                turns = global_rotations[:, joint] @ self.joint_from_bone[joint]
                world = rigid(turns, pelvis if joint == sk.PELVIS else world[..., :3, 3])
                posed[number] = np.linalg.inv(above) @ world
            worlds[number] = world
        return posed


def _joint_of(document: GltfDocument, bones: list[int | None]) -> Int[Array, "nodes"]:
    """Each node's nearest joint at or above it, such as a twist bone's limb. What has none goes with the pelvis."""
    joint_of = np.full(len(document["nodes"]), sk.PELVIS)
    for parent, number in walk(document, document.roots):
        joint_of[number] = bones.index(number) if number in bones else sk.PELVIS if parent is None else joint_of[parent]
    return joint_of


def _with_own_palms(body: Body) -> Body:
    """Rays come up from below each hand, clear of the thumb. A palm is hollow, so it is its pads that touch."""
    skeleton, (least, most) = body.skeleton, body.skeleton.height_m * np.array(PALM_DEPTHS)
    wrists, knuckles = skeleton.rest_joints[sk.WRISTS], skeleton.offsets[sk.FINGER_JOINTS[:, 1:4, 0]]
    starts = wrists[:, None] + np.multiply.outer(PALM_PROBES, knuckles)
    starts[..., 1] = (wrists + replace(skeleton, palm_depth=0.0).palms)[:, 1:2] - 2 * most
    rays = starts.reshape(-1, 3)
    depth = 2 * most - Triangles([(body.vertices, body.faces)]).cast(rays, np.tile(Y, (len(rays), 1)))[0].min()
    if not np.isfinite(depth):
        return body
    return replace(body, skeleton=replace(skeleton, palm_depth=float(depth.clip(least, most) / skeleton.height_m)))
