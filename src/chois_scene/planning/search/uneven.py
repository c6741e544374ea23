"""What uneven ground asks of a path: a slower pace, and a load that rides higher."""

from dataclasses import replace

import numpy as np
from jaxtyping import Float
from numpy import ndarray as Array
from scipy.ndimage import maximum_filter1d

from ...body.footsteps import near_unevenness
from ...core.constraints import Constraint, EntityPath
from ...core.grasps import Grasp
from ...core.timeline import Timeline
from ...geometry.shape import Shape, thin
from ...geometry.terrain import HeightMap, Terrain
from ...geometry.transforms import ease, from_stance, lengths, smooth

CLIMB_M_S, CAREFUL_M_S = 0.3, 0.6
"""The fastest that anyone goes up or down, and along beside a step or over a sill."""
SLOPE_OVER_M, CAREFUL_WITHIN_M = 0.5, 0.45
OVER_GROUND_M, MOST_HOIST_M = 0.1, 0.34
"""A load passes this far over the ground, and is lifted at most so far above its usual place for that."""
HOISTING_FRAMES = 24
"""The lift ends at the usual place, and the lowering begins there. So a hoist comes and goes over this long."""
KNEE_AHEAD_M, KNEE_M = 0.5, 0.55
"""A knee that is raised for a step comes this far ahead, and this far above the step."""


def least_seconds(path: Float[Array, "points 3"], terrain: Terrain) -> Float[Array, "points-1"]:
    """For each move, so that a flight is taken at about a tread a step."""
    moves = lengths(np.diff(path[:, :2], axis=0))
    if not isinstance(terrain, HeightMap):
        return np.zeros_like(moves)
    along = np.append(0.0, np.cumsum(moves))
    fine = np.arange(0, along[-1] + 0.04, 0.02)
    floor = terrain.floor(np.column_stack([np.interp(fine, along, column) for column in path[:, :2].T]))
    slope = np.abs(np.gradient(smooth(floor, SLOPE_OVER_M / 0.06), 0.02))
    slope = np.interp(along[1:] - moves / 2, fine, slope)
    careful = near_unevenness(path, terrain, CAREFUL_WITHIN_M)[1:]
    return moves * careful * np.maximum(1 / CAREFUL_M_S, slope / CLIMB_M_S + 0.5)


def riding_over(timeline: Timeline, shapes: dict[str, Shape], terrain: Terrain) -> Timeline:
    """On that terrain. A carried thing keeps its height above the ground, or is hoisted to clear steps and knees."""
    if not isinstance(terrain, HeightMap):
        return replace(timeline, terrain=terrain)

    def ridden(path: Constraint, first: int) -> Constraint:
        if not (isinstance(path, EntityPath) and path.in_transit and path.grasp.hold.lifts):
            return path
        frames = np.arange(first + path.frames[0], first + path.frames[-1] + 1)
        if not near_unevenness(timeline.root[frames], terrain, CAREFUL_WITHIN_M).any():
            return path
        poses, rises = path.poses.copy(), ride_m(timeline.root[frames], shapes[path.entity], path.grasp, terrain)
        rises[[0, -1]] = terrain.floor(timeline.root[frames[[0, -1]]])
        poses[:, 2] = (path.grasp.transit[2] + rises[path.frames - path.frames[0]]).round(4)
        return replace(path, poses=poses)

    segments = tuple(
        replace(one, constraints=tuple(ridden(path, one.first_frame) for path in one.constraints))
        for one in timeline.segments
    )
    return replace(timeline, segments=segments, terrain=terrain)


def ride_m(root: Float[Array, "frames 3"], shape: Shape, grasp: Grasp, terrain: Terrain) -> Float[Array, "frames"]:
    """How far a carried thing is above where it would be on a level floor at z = 0."""
    ground, size = smooth(terrain.floor(root), 8.0), grasp.hold.size
    points = thin(grasp.as_faced(shape.probes) + grasp.transit, 0.06)
    under = terrain.height(from_stance(root[:, None], points * [1, 0.5, 1])) - ground[:, None]
    way = terrain.height(from_stance(root[:, None], np.outer(np.linspace(0, 0.3, 7), [1, 0]))) - ground[:, None]
    step_m = way.max(axis=1).clip(0, 0.3)
    by_knees = (points[:, 0] < size * KNEE_AHEAD_M) & (np.abs(points[:, 1]) < size * 0.2)
    knees = np.minimum(size * KNEE_M + step_m - points[by_knees, 2].min(initial=np.inf), 1.5 * step_m)
    hoist = np.maximum((under + OVER_GROUND_M - points[:, 2]).max(axis=1) * (under.max(axis=1) > 0.04), knees)
    from_ends = np.minimum(np.arange(len(root)), np.arange(len(root))[::-1])
    hoist = smooth(maximum_filter1d(hoist.clip(0, size * MOST_HOIST_M), 45), 6.0)
    return ground + hoist * ease(from_ends / HOISTING_FRAMES)
