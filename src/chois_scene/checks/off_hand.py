"""Measures of a thing in the off hand: it too must stay out of the scene, the body and whatever else is moved."""

import numpy as np

from ..body.collision import CollisionSpheres
from ..core.motion import Motion
from ..core.off_hand import off_hand_motion
from ..core.timeline import Timeline
from ..geometry.transforms import transform
from ..scenes.obstacles import Obstacles
from .grasps import arms_in_object
from .measures import object_measures, spheres_in_object

TOUCH_M = 0.005


def off_hand_measures(
    motion: Motion, timeline: Timeline, obstacles: Obstacles, spheres: CollisionSpheres
) -> list[dict[str, float]]:
    if not (held := timeline.off_hand):
        return []
    own, shape = off_hand_motion(motion.poses, held), held.entity.shape
    probes = transform(own.object_poses, shape.probes)
    crossed = np.append(False, obstacles.crossed(probes))
    for name, entity in timeline.entities.items():
        crossed |= entity.shape.cloud.touches(transform(np.linalg.inv(motion.tracks[name]), probes), TOUCH_M).any(
            axis=1
        )
    return [
        object_measures(own, shape, False, timeline.terrain),
        spheres_in_object(own.poses, own.object_poses, shape, spheres),
        arms_in_object(own.poses, own.object_poses, shape),
        {"object_scene_frames": crossed.sum()},
    ]
