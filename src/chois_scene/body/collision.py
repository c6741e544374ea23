"""A body's volume as spheres on its bones: coarse enough to test in every frame, and to differentiate."""

from dataclasses import dataclass
from functools import lru_cache

import numpy as np
from jaxtyping import Float, Int
from numpy import ndarray as Array
from scipy.spatial import cKDTree
from scipy.spatial.distance import cdist
from trimesh import Trimesh

from ..geometry.cloud import Cloud, surface_tree
from ..geometry.shape import Shape, thin
from . import skeleton as sk
from .body import Body
from .kinematics import Poses, on_bones

SKIN_SPACING_M, LARGEST_M, SHRINKINGS = 0.03, 0.14, 8
BULGE_M, COVERED_M = 0.005, 0.01
"""A sphere may stand out of the skin by the first, and covers the skin that is within the second."""
LEAST_COVER = 3
BONE_POINTS = 8
COLUMN_RADIUS_M, USUAL_HEIGHT_M = 0.2, 1.72


@dataclass(frozen=True)
class CollisionSpheres:
    bones: Int[Array, "spheres"]
    """Of the 22 body joints. A hand is flat and rigid."""
    offsets: Float[Array, "spheres 3"]
    radii: Float[Array, "spheres"]

    def centres(self, poses: Poses) -> Float[Array, "frames spheres 3"]:
        turns, joints = poses.global_rotations[:, : sk.BODY_JOINTS], poses.joints[:, : sk.BODY_JOINTS, :, None]
        bones = np.concatenate([turns, joints], axis=-1).swapaxes(1, 2).reshape(3 * len(poses), -1)
        return (bones @ on_bones(self.bones, self.offsets)).reshape(len(poses), 3, -1).mT

    def scaled(self, factor: float) -> "CollisionSpheres":
        return CollisionSpheres(self.bones, factor * self.offsets, factor * self.radii)

    def without(self, bones: list[int]) -> "CollisionSpheres":
        kept = ~np.isin(self.bones, bones)
        return CollisionSpheres(self.bones[kept], self.offsets[kept], self.radii[kept])

    def depths(self, centres: Float[Array, "frames spheres 3"], surface: Cloud) -> Float[Array, "frames spheres"]:
        """How far the nearest of a surface's points is inside each sphere."""
        return (self.radii - surface.nearest(centres, self.radii)[0]).clip(0)


@lru_cache(maxsize=4)
def collision_spheres(body: Body) -> CollisionSpheres:
    """The largest ball that fits behind each patch of skin; of those, greedily, a few that cover it."""
    chosen = cKDTree(body.vertices).query(thin(body.vertices, SKIN_SPACING_M))[1]
    skin, normals = body.vertices[chosen], Trimesh(body.vertices, body.faces, process=False).vertex_normals[chosen]
    tree, radii = surface_tree(skin), np.full(len(skin), LARGEST_M)
    for _ in range(SHRINKINGS):
        gaps, nearest = tree.query(skin - radii[:, None] * normals)
        chord = skin - skin[nearest]
        touching = np.sum(chord**2, axis=1) / (2 * np.sum(chord * normals, axis=1)).clip(1e-6)
        radii = np.where(gaps < radii - BULGE_M, np.minimum(touching, radii), radii)
    centres = skin - radii[:, None] * normals
    nearest = tree.query(centres, 8)[1]  # behind the lining of the mouth or an eye, a ball can lie in the open
    within = np.sum((skin[nearest] - centres[:, None]) * normals[nearest], axis=2).mean(axis=1) > 0
    covers, kept = (cdist(centres, skin) < radii[:, None] + COVERED_M) & within[:, None], []
    while (counts := covers.sum(axis=1)).max() >= LEAST_COVER:
        kept.append(counts.argmax())
        covers = covers[:, ~covers[kept[-1]]]
    bones = body.bones[chosen, body.weights[chosen].argmax(axis=1)][kept]
    bones = np.where(bones < sk.BODY_JOINTS, bones, np.take(sk.WRISTS, bones >= sk.FINGER_JOINTS[1].min()))
    return CollisionSpheres(bones, centres[kept] - body.skeleton.rest_joints[bones], radii[kept])


@lru_cache(maxsize=4)
def standing_column(height_m: float = USUAL_HEIGHT_M) -> Shape:
    """A standing person as an upright cylinder, which relations such as `near` judge as they would an object."""
    angles, heights = np.mgrid[0 : 2 * np.pi : 0.25, 0:height_m:0.04].reshape(2, -1)
    return Shape.centred(np.column_stack([COLUMN_RADIUS_M * np.cos(angles), COLUMN_RADIUS_M * np.sin(angles), heights]))


def bone_points(poses: Poses, bones: list[int]) -> Float[Array, "frames points 3"]:
    """Points along the bones that end at the given joints."""
    ends, starts = poses.joints[:, bones, None], poses.joints[:, [sk.PARENTS[bone] for bone in bones], None]
    return (ends + np.arange(BONE_POINTS)[:, None] / BONE_POINTS * (starts - ends)).reshape(len(poses), -1, 3)
