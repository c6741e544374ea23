"""Measures of a motion against its scene."""

import numpy as np

from ..motion import skeleton as sk
from ..motion.motion import Motion
from ..motion.rotations import transform
from ..motion.steps import Step
from ..scenes.obstacles import Obstacles
from ..scenes.relations import RELATIONS
from ..scenes.scene import Scene
from .measures import bone_points

IN_TRANSIT_M = 0.05
"""An object may touch its neighbours within this distance of where it starts or ends."""


def scene_measures(motion: Motion, scene: Scene, step: Step, obstacles: Obstacles) -> dict[str, float]:
    """`obstacles` are the scene's, without the step's object."""
    moved, landmark, poses = scene[step.object], scene[step.landmarks[0]], motion.object_poses
    tracks = transform(poses, moved.shape.probes)
    from_rest = np.minimum(*(np.linalg.norm(tracks[1:] - tracks[end], axis=2).mean(axis=1) for end in (0, -1)))
    bones = bone_points(motion.poses, list(range(1, sk.BODY_JOINTS)))
    return {
        "body_scene_frames": float(obstacles.crossed(bones).sum()),
        "object_scene_frames": float((obstacles.crossed(tracks) & (from_rest > IN_TRANSIT_M)).sum()),
        "rest_gap_cm": 100 * min(abs(obstacles.gap_below(transform(poses[-1], moved.shape.underside))), 1.0),
        "relation_missed": float(
            not RELATIONS[step.relation](scene, transform(poses[-1], moved.shape.points), landmark)
        ),
    }
