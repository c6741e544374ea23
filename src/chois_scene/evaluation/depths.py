"""How deep the skinned body and the object are in the scene, over a whole run."""

import numpy as np

from ..checks import penetration
from ..checks.in_scene import IN_TRANSIT_M
from ..geometry.transforms import transform
from ..scenes.obstacles import Obstacles
from .probes import Measures, Probe
from .steps import JobFiles, StepMotion

TOUCHING_M, CLEAR_M = 0.01, 0.02
"""A frame has penetration if it is deeper than the first, and a run is clear if none is as deep as the second."""


def depth_probes(job: JobFiles, parts: list[StepMotion]) -> list[Probe]:
    """An object counts once it has left its first place, where the scene's maker may have let it touch others."""
    body, held = np.zeros((len(job.motion), 2)), np.zeros(len(job.motion))
    for part in (one.on_floor for one in parts):
        if part.scene is None:
            return []
        obstacles = Obstacles(part.scene, part.moved)
        if job.body:
            body[part.span] = penetration.body_in_scene(part.motion.poses, obstacles, job.body)
        if part.thing:
            poses = part.motion.object_poses
            spread = transform(poses, part.thing.shape.sample(50))
            left = np.logical_or.accumulate(np.linalg.norm(spread - spread[0], axis=2).mean(axis=1) > IN_TRANSIT_M)
            found = penetration.object_in_scene(poses[left], part.thing.shape, part.thing.solid, obstacles)
            held[part.span][left] = found

    def take(frames: slice) -> Measures:
        measures, own, thing = Measures(), body[frames], held[frames]
        if job.motion.tracks:
            measures |= {"object_depth_cm": thing.max(), "object_touch_pct": float(np.mean(thing > TOUCHING_M))}
        if job.body:
            measures |= {"body_depth_cm": own[:, 0].max(), "floor_depth_cm": own[:, 1].max()}
            measures["body_touch_pct"] = np.mean(own.max(axis=1) > TOUCHING_M)
            measures["deepest_cm"] = max(own.max(), thing.max())
        return {name: 100 * value for name, value in measures.items()}

    return [Probe.of(take, slice(0, len(job.motion)))]
