"""The primitive functions: each proposes poses for an object from a landmark's semantic points."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from jaxtyping import Float
from numpy import ndarray as Array
from scipy.spatial import cKDTree

from ..motion.rotations import from_stance
from ..motion.shape import Shape, thin
from ..scenes.relations import NEAR_M, RESTING_M, wall_between
from ..scenes.scene import Instance, Scene
from ..scenes.space import Space, closed, distance_to
from .footprints import outline

PITCH_M = 0.05
MOST_POSITIONS = 4000
BEST_GAP_M = 0.15
DOORWAY_M = 0.8
"""An object left nearer than this to a door is in the way."""
HIGHEST_SUPPORT_M = 1.25


@dataclass(frozen=True)
class Request:
    scene: Scene
    space: Space
    """Without the object."""
    shape: Shape
    landmark: Instance
    yaws: Float[Array, "yaws"]
    anchor: Float[Array, "3"]
    """One of the landmark's points, drawn at random. Targets near it are preferred, so that seeds differ."""


@dataclass(frozen=True)
class Targets:
    poses: Float[Array, "n 4"]
    """x, y, z and yaw. They are free and supported, but nobody has yet asked whether they can be reached."""
    costs: Float[Array, "n"]
    """In seconds of detour that it is worth to avoid each."""


def near(request: Request) -> Targets:
    """On the floor, a hand's breadth from the landmark, on its side of any wall, and out of doorways."""
    scene, grid, shape, landmark = request.scene, request.space.grid, request.shape, request.landmark
    above = max(landmark.bounds[0, 2] - shape.height_m, 0.0)
    points = landmark.points[landmark.points[:, 2] <= shape.height_m + above + 0.02]
    if above > NEAR_M - 0.06:
        return _NONE
    widest = np.sqrt((NEAR_M - 0.05) ** 2 - above**2)
    radius = np.linalg.norm(shape.points[:, :2], axis=1).max()
    gaps = distance_to(grid.mask(points))

    positions = _positions(landmark, widest + radius)
    positions = positions[(gaps[grid.cells(positions)] < widest + radius) & request.space.floor[grid.cells(positions)]]
    if len(positions):
        plan = thin(points * [1, 1, 0], 0.03)[:, :2]
        positions = positions[~wall_between(scene, landmark, positions, plan[cKDTree(plan).query(positions)[1]])]
    poses = _free_poses(request, positions, 0.0)
    rim = np.concatenate([layer.centres for layer in outline(shape.points, 0.0).layers])
    gap = gaps[grid.cells(from_stance(poses[:, None, [0, 1, 3]], rim))].min(axis=1)
    costs = 25 * np.abs(gap - min(BEST_GAP_M, widest / 2)) + 1.5 * _from_anchor(request, poses)
    for door in (instance for instance in scene.storey if instance.kind == "door" and instance is not landmark):
        costs += 30 * (DOORWAY_M - np.linalg.norm(poses[:, :2] - door.bounds.mean(axis=0)[:2], axis=1)).clip(0)
    return Targets(poses[gap <= widest], costs[gap <= widest])


def on(request: Request) -> Targets:
    """On a level surface of the landmark with room above it, and best with nothing hanging over an edge."""
    grid, points = request.space.grid, request.landmark.points
    base = outline(request.shape.points, 0.0).layers[0].centres
    found = [_NONE]
    for level in support_levels(request.landmark):
        surface = grid.mask(points[np.abs(points[:, 2] - level) < RESTING_M / 2])
        inset = distance_to(~closed(surface, 0.05))
        positions = _positions(request.landmark, 0.0)
        poses = _free_poses(request, positions[inset[grid.cells(positions)] > 0.07], level)
        under = inset[grid.cells(from_stance(poses[:, None, [0, 1, 3]], base))]
        hanging = (under == 0).mean(axis=1)
        costs = 25 * hanging + 30 * (0.08 - under.min(axis=1)).clip(0) + 1.5 * _from_anchor(request, poses)
        found.append(Targets(poses[hanging < 0.5], costs[hanging < 0.5]))
    return Targets(np.concatenate([part.poses for part in found]), np.concatenate([part.costs for part in found]))


def support_levels(landmark: Instance) -> list[float]:
    """Heights, within reach, at which the landmark has much more surface than just above: its tops and shelves."""
    heights = landmark.points[:, 2]
    edges = np.arange(heights.min() - 0.005, heights.max() + 0.1, 0.01)
    counts = np.convolve(np.histogram(heights, edges)[0], np.ones(3), "same")
    levels: list[float] = []
    for k in np.flatnonzero(counts[:-5] > 2 * counts[5:] + (12 if landmark.scanned else 60))[::-1]:
        if edges[k] < HIGHEST_SUPPORT_M and (not levels or edges[k] < levels[-1] - 0.08):
            levels.append(float(np.percentile(heights[np.abs(heights - edges[k]) < 0.025], 90)))
    return levels


_NONE = Targets(np.zeros((0, 4)), np.zeros(0))
PRIMITIVES: dict[str, Callable[[Request], Targets]] = {"near": near, "on": on}


def _positions(landmark: Instance, margin_m: float) -> Float[Array, "n 2"]:
    low, high = landmark.bounds[0, :2] - margin_m, landmark.bounds[1, :2] + margin_m
    pitch = max(PITCH_M, np.sqrt(np.prod(high - low) / MOST_POSITIONS))
    return np.mgrid[low[0] : high[0] : pitch, low[1] : high[1] : pitch].reshape(2, -1).T


def _free_poses(request: Request, positions: Float[Array, "n 2"], level: float) -> Float[Array, "m 4"]:
    """Every position with every yaw, where the object standing at `level` touches nothing."""
    height = level + request.shape.rest_height_m
    stances = np.column_stack([np.repeat(positions, len(request.yaws), axis=0), np.tile(request.yaws, len(positions))])
    resting = outline(request.shape.points + [0, 0, height], -RESTING_M)
    return np.insert(stances[resting.slack(request.space, stances) >= 0], 2, height, axis=1)


def _from_anchor(request: Request, poses: Array) -> Float[Array, "n"]:
    return np.linalg.norm(poses[:, :2] - request.anchor[:2], axis=1)
