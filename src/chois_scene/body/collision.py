"""The body's collision model: spheres on its bones, fitted to its skin, and the coarser forms that follow from them.

Guidance and the checks test the spheres. The planner's footprints and the column by which a walk's relation is judged
take their sizes from the spheres' `Girth`. `bone_points` are the bones that the spheres sit on.
"""

from dataclasses import dataclass
from functools import cache, lru_cache

import numpy as np
from jaxtyping import Float, Int
from numpy import ndarray as Array
from scipy.spatial import cKDTree
from trimesh import Trimesh

from ..geometry.cloud import Cloud
from ..geometry.compiled import helper, kernel
from ..geometry.rays import Triangles
from ..geometry.shape import Shape, thin
from . import skeleton as sk
from .body import BODIES_KEPT, Body, bundled_body
from .kinematics import Poses

SKIN_SPACING_M, LARGEST_M, SHRINKINGS = 0.03, 0.14, 8
BULGE_M, COVERED_M = 0.005, 0.01
"""A sphere may stand out of the skin by the first, and covers the skin that is within the second."""
LEAST_COVER = 3
BRIDGING_M = 0.035
"""A smaller sphere may have its centre outside the skin, as in the mouth or between two fingers."""
BONE_POINTS = 8
AXIS_AHEAD_M = 0.03
"""The middle of a standing body is this far ahead of its pelvis."""


@dataclass(frozen=True)
class CollisionSpheres:
    bones: Int[Array, "spheres"]
    """Of the 22 body joints. A hand is flat and rigid."""
    offsets: Float[Array, "spheres 3"]
    radii: Float[Array, "spheres"]

    def centres(self, poses: Poses) -> Float[Array, "frames spheres 3"]:
        assert poses.global_rotations.shape[1] >= sk.BODY_JOINTS
        return _carried(poses.joints, poses.global_rotations, self.bones, self.offsets)

    def scaled(self, factor: float) -> "CollisionSpheres":
        return CollisionSpheres(self.bones, factor * self.offsets, factor * self.radii)

    def without(self, bones: list[int]) -> "CollisionSpheres":
        kept = ~np.isin(self.bones, bones)
        return CollisionSpheres(self.bones[kept], self.offsets[kept], self.radii[kept])

    def depths(self, centres: Float[Array, "frames spheres 3"], surface: Cloud) -> Float[Array, "frames spheres"]:
        """How far the nearest of a surface's points is inside each sphere."""
        return (self.radii - surface.distances(centres, self.radii)).clip(0)


@kernel
def _carried(
    joints: Float[Array, "frames joints 3"],
    turns: Float[Array, "frames joints 3 3"],
    bones: Int[Array, "n"],
    offsets: Float[Array, "n 3"],
) -> Float[Array, "frames n 3"]:
    points = np.empty((len(joints), len(bones), 3))
    for frame in range(len(joints)):
        for k in range(len(bones)):
            for axis in range(3):
                row = turns[frame, bones[k], axis]
                along = row[0] * offsets[k, 0] + row[1] * offsets[k, 1] + row[2] * offsets[k, 2]
                points[frame, k, axis] = joints[frame, bones[k], axis] + along
    return points


@lru_cache(maxsize=2 * BODIES_KEPT)
def collision_spheres(body: Body) -> CollisionSpheres:
    """The largest ball that fits behind each patch of skin; of those, greedily, a few that cover it.

    They are fitted at the usual height, so that a shorter or taller body has the same ones, in proportion.
    """
    body, size = body.without_hair or body, body.skeleton.height_m / bundled_body().skeleton.height_m
    body = body if size == 1 else body.resized(bundled_body().skeleton.height_m)
    chosen = cKDTree(body.vertices).query(thin(body.vertices, SKIN_SPACING_M))[1]
    mesh = Trimesh(body.vertices, body.faces, process=False)
    skin, normals = body.vertices[chosen], mesh.vertex_normals[chosen]
    cloud, radii, large = Cloud(skin), np.full(len(skin), LARGEST_M), np.arange(len(skin))
    for _ in range(SHRINKINGS):
        gaps, nearest = cloud.nearest(skin[large] - radii[large, None] * normals[large], radii[large] - BULGE_M)
        large, nearest = (one[np.isfinite(gaps)] for one in (large, nearest))
        chord = skin[large] - skin[nearest]
        touching = np.sum(chord**2, axis=1) / (2 * np.sum(chord * normals[large], axis=1)).clip(1e-6)
        radii[large] = np.minimum(touching, radii[large])
    centres = skin - radii[:, None] * normals
    nearest = cloud.tree.query(centres, 8)[1]  # behind the lining of the mouth or an eye, a ball can lie in the open
    within = np.sum((skin[nearest] - centres[:, None]) * normals[nearest], axis=2).mean(axis=1) > 0
    depths, faces, _ = Triangles([(mesh.vertices, mesh.faces)]).cast(centres, normals)
    in_the_open = (depths < radii) & (np.sum(mesh.face_normals[faces] * normals, axis=1) < 0)  # as behind a finger
    within &= ~in_the_open | (radii < BRIDGING_M)
    kept = np.flatnonzero(within)[_covering(skin.T, centres[within].T, radii[within] + COVERED_M)]
    bones = body.bones[chosen, body.weights[chosen].argmax(axis=1)][kept]
    bones = np.where(bones < sk.BODY_JOINTS, bones, np.take(sk.WRISTS, bones >= sk.FINGER_JOINTS[1].min()))
    spheres = CollisionSpheres(bones, centres[kept] - body.skeleton.rest_joints[bones], radii[kept])
    return (_with_buttocks(spheres, body.skeleton) if body.shaping else spheres).scaled(size)


@kernel
def _covering(
    skin: Float[Array, "3 n"], centres: Float[Array, "3 balls"], radii: Float[Array, "balls"]
) -> Int[Array, "kept"]:
    """One ball after another, each with the most points of the skin that are still bare."""
    counts, bare = np.zeros(len(radii), np.int64), np.ones(skin.shape[1], np.bool_)
    kept, count = np.empty(len(radii), np.int64), 0
    for point in range(len(bare)):
        for ball in range(len(radii)):
            counts[ball] += _covers(centres, radii, ball, skin, point)
    while len(counts):
        best = 0
        for ball in range(len(radii)):
            best = ball if counts[ball] > counts[best] else best
        if counts[best] < LEAST_COVER:
            break
        kept[count], count = best, count + 1
        for point in range(len(bare)):
            if bare[point] and _covers(centres, radii, best, skin, point):
                bare[point] = False
                for ball in range(len(radii)):
                    counts[ball] -= _covers(centres, radii, ball, skin, point)
    return kept[:count]


@helper
def _covers(centres: Array, radii: Array, ball: int, skin: Array, point: int) -> bool:
    x, y, z = centres[0, ball] - skin[0, point], centres[1, ball] - skin[1, point], centres[2, ball] - skin[2, point]
    return x * x + y * y + z * z < radii[ball] ** 2


def _with_buttocks(spheres: CollisionSpheres, skeleton: sk.Skeleton) -> CollisionSpheres:
    """It is the pelvis that rests on a seat, but a rig may give all the flesh round a hip joint to its thigh."""
    radii = [spheres.radii[spheres.bones == hip].max(initial=0.0) for hip in sk.HIPS]
    offsets = np.vstack([spheres.offsets, skeleton.offsets[sk.HIPS]])
    return CollisionSpheres(np.append(spheres.bones, [sk.PELVIS] * 2), offsets, np.append(spheres.radii, radii))


@dataclass(frozen=True)
class Girth:
    """The radii of upright cylinders round the spheres of a standing body's parts, rounded up to centimetres."""

    hips_m: float
    chest_m: float
    head_m: float
    chin_height_m: float
    belly_m: float
    """How far the trunk reaches ahead of the pelvis."""


@cache
def usual_girth() -> Girth:
    """Of the bundled body, at its usual height."""
    return girth_of(bundled_body())


def girth_of(body: Body) -> Girth:
    """As it would be at the usual height."""
    scale, spheres = bundled_body().skeleton.height_m / body.skeleton.height_m, collision_spheres(body)
    ahead, left, up = sk.UPRIGHT @ (body.skeleton.rest_joints[spheres.bones] + spheres.offsets).T
    reach = np.hypot(ahead - AXIS_AHEAD_M, left) + spheres.radii
    parts = [sk.PELVIS, *sk.HIPS, sk.SPINE[0]], [*sk.SPINE[1:], *sk.COLLARS], [sk.NECK, sk.HEAD]
    hips, chest, head = (np.isin(spheres.bones, bones) for bones in parts)
    lengths = reach[hips].max(), reach[chest].max(), reach[head].max(), (up - spheres.radii)[head].min()
    belly = (ahead + spheres.radii)[np.isin(spheres.bones, [sk.PELVIS, *sk.SPINE])].max() - body.skeleton.offsets[0, 2]
    return Girth(*(np.ceil(100 * scale * np.array([*lengths, belly])) / 100).tolist())


@lru_cache(maxsize=4)
def standing_column(height_m: float) -> Shape:
    """A standing person as an upright cylinder, which relations such as `near` judge as they would an object."""
    angles, heights = np.mgrid[0 : 2 * np.pi : 0.25, 0:height_m:0.04].reshape(2, -1)
    radius_m = usual_girth().chest_m
    return Shape.centred(np.column_stack([radius_m * np.cos(angles), radius_m * np.sin(angles), heights]))


def bone_points(poses: Poses, bones: list[int]) -> Float[Array, "frames points 3"]:
    """Points along the bones that end at the given joints."""
    joints = np.eye(1 + max(bones))
    ends, starts = joints[bones, None], joints[[sk.PARENTS[bone] for bone in bones], None]
    weights = ends + np.arange(BONE_POINTS)[:, None] / BONE_POINTS * (starts - ends)
    return weights.reshape(-1, len(joints)) @ poses.joints[:, : len(joints)]
