"""How deep the body is in what stands near a timeline's way. Guidance, the clean-up and the checks all ask here."""

from dataclasses import dataclass, replace

import numpy as np
from jaxtyping import Float
from numpy import ndarray as Array

from ..body import skeleton as sk
from ..body.collision import CollisionSpheres
from ..body.fingers import FINGER_RADIUS_M, finger_ends
from ..body.kinematics import Poses
from ..core.seating import feet_up, seating_of
from ..core.timeline import Timeline
from ..geometry.cloud import Cloud
from ..scenes.obstacles import Obstacles
from ..scenes.scene import Scene
from ..scenes.seats import SeatTop, with_seat_drawn_out
from ..scenes.sweeps import MayTouch

BODY_REACH_M = 1.1
ROUND_A_LOAD_M = 0.55
"""For its straying from its plan and from the points of that which are looked round, and for the hands on it."""
HAND_M = 0.25
"""No finger reaches this far from its wrist."""
GIVE_M, PILLOW_M = 0.04, 0.18


@dataclass(frozen=True)
class Surroundings:
    spheres: CollisionSpheres
    """Of the body that the model samples on."""
    obstacles: Obstacles
    """All but what the hands move. A chair that is drawn in or pushed back stays where it is sat on."""
    surface: Cloud
    """Their points near the way. Those of a seat's top and its pillows are lower, since they and the flesh give."""
    seat: SeatTop | None = None
    may_touch: MayTouch | None = None
    """The surface's, if that has all that a load could meet, just where it is."""

    @classmethod
    def of(cls, spheres: CollisionSpheres, scene: Scene, timeline: Timeline) -> "Surroundings":
        scene = scene if timeline.terrain == scene.terrain else replace(scene, terrain=timeline.terrain)
        scene, seating = with_seat_drawn_out(scene, timeline), seating_of(timeline)
        moved = {*timeline.all_entities, *(() if seating else timeline.riders)}
        obstacles = Obstacles(scene, among=[one for one in scene.storey if one.name not in moved])
        ways = [timeline.root[::10, :2], *(timeline.paths[name][::10, :2] for name in timeline.entities)]
        reaches_m = [BODY_REACH_M, *(one.shape.radius_m + ROUND_A_LOAD_M for one in timeline.entities.values())]
        surface = obstacles.surface_near(np.vstack(ways), np.repeat(reaches_m, len(ways[0])))
        if not seating:
            return cls(spheres, obstacles, surface, may_touch=surface.touches)
        points, seat = surface.points.copy(), scene[seating.seat]
        top = np.flatnonzero(
            np.abs(points[:, 2] - seating.surface_m) < (PILLOW_M if feet_up(timeline).any() else GIVE_M)
        )
        top = top[seat.cloud.touches(points[top], 1e-6)]
        points[top, 2] = points[top, 2].clip(max=seating.surface_m) - GIVE_M
        return cls(spheres, obstacles, Cloud(points), SeatTop(seat, seating.surface_m))

    def finger_depths(self, poses: Poses) -> Float[Array, "frames hand finger"]:
        """A finger is thin enough to be wholly behind a surface, so this also asks what is between it and its wrist."""
        ends, wrists = finger_ends(poses), poses.joints[:, sk.WRISTS]
        near = self.surface.touches(wrists, HAND_M)
        gaps = self.surface.distances(ends[near], HAND_M / 2)
        ends = ends[near]
        if self.seat:  # it gives a little under fingers too
            ends[..., 2] += GIVE_M / 2 * (np.abs(self.seat.under(ends) - ends[..., 2]) < GIVE_M / 2)
        behind = self.obstacles.between(wrists[near][:, None, None], ends) & np.isfinite(gaps)
        depths = np.zeros((*near.shape, len(sk.FINGERS)))
        depths[near] = np.where(behind, gaps.clip(FINGER_RADIUS_M), FINGER_RADIUS_M - gaps).max(axis=-1).clip(0)
        return depths

    def depths(self, poses: Poses, spheres: CollisionSpheres) -> Float[Array, "frames"]:
        """Of a body's deepest sphere in the scene, or of its deepest finger if it has any."""
        depths = spheres.depths(spheres.centres(poses), self.surface).max(axis=1)
        if poses.rotations.shape[1] == sk.BODY_JOINTS:
            return depths
        return np.maximum(depths, self.finger_depths(poses).max(axis=(1, 2)))
