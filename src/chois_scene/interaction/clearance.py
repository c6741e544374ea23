"""What the scene term needs: which parts of the body and the object are too near something, and their way out."""

from dataclasses import dataclass

import numpy as np
from jaxtyping import Bool, Float
from numpy import ndarray as Array
from scipy.ndimage import binary_dilation, find_objects, label
from scipy.spatial import cKDTree

from ..metrics.in_scene import finger_depths
from ..motion import skeleton as sk
from ..motion.flesh import Flesh
from ..motion.kinematics import Poses
from ..motion.rotations import rotate, transform, unit
from ..motion.schedule import Schedule
from ..motion.shape import Shape, thin
from ..scenes.obstacles import Obstacles

BODY_GAP_M, OBJECT_GAP_M = 0.012, 0.025
"""What is kept free, where the plan allows. The object's is wider, since only some of its points are tested."""
PROBE_SPACING_M, LOOK_M, PATCH_M = 0.07, 0.14, 0.08
"""An object's point minds what is within the second of its planned place, as if that were a disc of the third."""
BEHIND_M = 0.25
"""How deep an arm can be in something and still find the way out."""
DRAWING_BACK = 2.0
"""An arm that is under or behind something goes towards its shoulder by this many times its depth."""
TOUCH_FRAMES = 7
"""A hand may touch the object this long before and after its contact."""
ARM_BONES = sk.SHOULDERS, sk.ELBOWS, sk.WRISTS


@dataclass(frozen=True)
class Surroundings:
    """Of one step."""

    flesh: Flesh
    obstacles: Obstacles
    surface: cKDTree
    """Points of whatever stands near the way."""

    @classmethod
    def of(cls, flesh: Flesh, obstacles: Obstacles, schedule: Schedule) -> "Surroundings":
        reach = 1.1 + np.linalg.norm(schedule.shape.points[:, :2], axis=1).max()
        return cls(flesh, obstacles, obstacles.surface_near(schedule.person[::10, :2], reach))

    def finger_depths(self, poses: Poses) -> Float[Array, "frames hand finger"]:
        return finger_depths(poses, self.obstacles, self.surface)

    def depths(self, poses: Poses, flesh: Flesh) -> Float[Array, "frames"]:
        """Of a body's deepest sphere in the scene, or of its deepest finger if it has any."""
        depths = flesh.depths(flesh.centres(poses), self.surface).max(axis=1)
        if poses.rotations.shape[1] == sk.BODY_JOINTS:
            return depths
        return np.maximum(depths, self.finger_depths(poses).max(axis=(1, 2)))


@dataclass(frozen=True)
class Clearance:
    """Of one window. Everything is in the world frame, and a push is the least move that would make room."""

    around: Surroundings
    shape: Shape
    touching: Bool[Array, "frames spheres"]
    probes: Float[Array, "probes 3"]
    """Points of the object, in its own frame."""
    walls: Float[Array, "frames probes 3"]
    """Each probe keeps to its side of a plane through this point."""
    normals: Float[Array, "frames probes 3"]
    """Zero where nothing is near."""

    @classmethod
    def of(cls, around: Surroundings, schedule: Schedule, frames: slice) -> "Clearance":
        """The planned track is known to be clear, so it says on which side of each surface the object belongs."""
        shape, bones = schedule.shape, around.flesh.bones
        held = binary_dilation(schedule.hand_contact, np.ones((2 * TOUCH_FRAMES + 1, 1), bool))[frames]
        touching = (held[:, None] & (bones[:, None] == sk.WRISTS)).any(axis=2)
        probes = thin(shape.probes, PROBE_SPACING_M) if schedule.handlings else np.zeros((0, 3))
        planned, contact = transform(schedule.object_poses[frames], probes), schedule.contact[frames]
        normals, gaps = np.zeros_like(planned), np.zeros(planned.shape[:2])
        normals[contact], gaps[contact] = _away(around.surface, planned[contact], LOOK_M)
        walls = planned - (gaps - OBJECT_GAP_M).clip(0)[..., None] * normals
        return cls(around, shape, touching, probes, walls, normals)

    def probe_pushes(self, probes: Float[Array, "frames probes 3"]) -> Float[Array, "frames probes 3"]:
        depth = np.sum((self.walls - probes) * self.normals, axis=-1, keepdims=True)
        aside = np.linalg.norm(self.walls - probes - depth * self.normals, axis=-1, keepdims=True)
        return depth.clip(0) * self.normals * (2 - aside / PATCH_M).clip(0, 1)

    def body_pushes(
        self, centres: Array, shoulders: Float[Array, "frames 2 3"], object_poses: Array, planted: Array
    ) -> Float[Array, "frames spheres 3"]:
        pushes = self._from_scene(centres, shoulders) + self._from_object(centres, object_poses)
        for side, foot in enumerate(zip(sk.ANKLES, sk.TOES)):  # a planted foot can only have been put down elsewhere
            own = np.isin(self.around.flesh.bones, foot)
            for (stance,) in find_objects(label(planted[:, side])[0]):
                level = pushes[stance, own].reshape(-1, 3) * [1, 1, 0]
                pushes[stance, own] = level[np.linalg.norm(level, axis=1).argmax()]
        return pushes

    def _from_scene(self, centres: Array, shoulders: Array) -> Array:
        flesh, surface = self.around.flesh, self.around.surface
        needed = flesh.radii + BODY_GAP_M
        away, gaps = _away(surface, centres, needed.max())
        # An arm is thin enough to be wholly behind a surface, where the nearest way out would lead on through it.
        for side, bones in enumerate(zip(*ARM_BONES)):
            behind = np.zeros(gaps.shape, bool)
            own = np.isin(flesh.bones, bones)
            behind[:, own] = self.around.obstacles.between(shoulders[:, side, None], centres[:, own])
            away[behind], gaps[behind] = (-part for part in _away(surface, centres[behind], BEHIND_M))
            # Nor does up or down lead a hand out from under a table: it must be drawn back first.
            stuck = np.maximum(behind, -away[..., 2])[:, own] * ~self.touching[:, own]
            away[:, own] += (
                DRAWING_BACK * stuck[..., None] * unit((shoulders[:, side, None] - centres[:, own]) * [1, 1, 0])
            )
        return (needed - gaps).clip(0)[..., None] * away

    def _from_object(self, centres: Array, object_poses: Array) -> Array:
        flesh = self.around.flesh
        if not len(self.probes):
            return np.zeros_like(centres)
        needed = flesh.radii + np.where(np.isin(flesh.bones, sk.ELBOWS), -0.01, BODY_GAP_M)  # forearms lie along it
        away, gaps = _away(self.shape.coarse_tree, transform(np.linalg.inv(object_poses), centres), needed.max())
        return ((needed - gaps).clip(0) * ~self.touching)[..., None] * rotate(object_poses[:, None, :3, :3], away)


def _away(surface: cKDTree, points: Float[Array, "*batch 3"], within_m: float) -> tuple[Array, Array]:
    """The direction from the nearest point of a surface, or zero if it is not that near; and the distance."""
    gaps, nearest = surface.query(points, distance_upper_bound=within_m)
    near, away = np.isfinite(gaps), np.zeros_like(points)
    away[near] = unit(points[near] - surface.data[nearest[near]])
    return away, gaps.clip(max=within_m)
