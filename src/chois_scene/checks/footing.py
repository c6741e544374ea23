"""Measures of the feet on uneven ground: whether they go into it, and whether what bears them is enough."""

import numpy as np
from scipy.ndimage import find_objects, label

from ..body.footing import planted_feet, sole_points
from ..body.kinematics import Poses
from ..body.skeleton import TOES
from ..body.treading import Treads, sole_line
from ..core.steps import USUAL_HEIGHT_M
from ..core.timeline import Timeline
from ..geometry.terrain import HeightMap, Terrain
from ..geometry.transforms import X, Y, lengths

EDGE_M = 0.015
"""An edge of the terrain is known this well."""
BORNE_WITHIN_M = 0.04
LEAST_STANCE_FRAMES = 10


def feet_moved(sampled: Poses, cleaned: Poses, timeline: Timeline) -> dict[str, float]:
    """How far the clean-up had to take the toes to their footholds, on average. The steps must be the model's own."""
    down = Treads.under(sampled, timeline.root, timeline.terrain, sampled.skeleton.height_m / USUAL_HEIGHT_M).down
    moved_m = lengths(cleaned.joints[:, TOES] - sampled.joints[:, TOES])[down]
    return {"foot_moved_cm": 100 * float(moved_m.mean())} if down.any() else {}


def footing_measures(poses: Poses, terrain: Terrain) -> dict[str, float]:
    """The deepest that a sole is in the ground, and the most of a sole that overhangs at the best of its stance."""
    if not isinstance(terrain, HeightMap):
        return {}
    line = sole_line(sole_points(poses), poses.skeleton)
    ground = np.array([terrain.height(line + EDGE_M * way) for way in (X, -X, Y, -Y)])
    under, lowest = ground.max(axis=0), line[..., 2].min(axis=2, keepdims=True)
    hanging = np.mean(under < lowest - BORNE_WITHIN_M, axis=2)
    borne = (line[..., 2] - under).min(axis=2) < BORNE_WITHIN_M
    stances = [
        hanging[run, side].min()
        for side, planted in enumerate((planted_feet(poses.joints) & borne).T)
        for (run,) in find_objects(label(planted)[0])
        if run.stop - run.start >= LEAST_STANCE_FRAMES
    ]
    return {
        "foot_sunk_cm": 100 * max((ground.min(axis=0) - line[..., 2]).max(), 0.0),
        "foot_overhang_pct": 100 * max(stances, default=0.0),
    }
