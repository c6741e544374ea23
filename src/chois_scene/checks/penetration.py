"""How deep the skinned body and the object are in the scene, and the hands in the object, frame by frame.

A depth is taken both ways: of the mover's points in the scene's solids, and of the scene's surface in the mover.
The second sees what has no inside, such as a scan, and what is thin, such as a table's leg in a thigh.
"""

from collections.abc import Callable, Iterator
from functools import partial
from weakref import WeakKeyDictionary

import numpy as np
from jaxtyping import Float
from numpy import ndarray as Array
from scipy.spatial import cKDTree

from ..body.body import Body
from ..body.kinematics import Poses
from ..body.skin import body_skin, hand_skin
from ..geometry.cloud import surface_tree
from ..geometry.shape import Shape, thin
from ..geometry.solids import CORNERS, Solid
from ..geometry.transforms import rigid, transform
from ..scenes.labels import WALLS
from ..scenes.obstacles import Obstacles
from ..scenes.scene import OBSTACLE_SPACING_M, Instance

HAND_CELL_M = 0.004
PATCH_M, TOUCH_M = 0.15, 0.025
"""Points are looked at closely only in patches of this size that come this near to a surface."""
BURIED_M = 0.01
"""What is lower than this is in the floor and in nothing else, though a wall's mesh may go on beneath a doorway."""
CHUNK_FRAMES = 120
NEIGHBOURS = 4
"""A point is in the body if it is behind the skin at this many of the nearest vertices."""

_solids: WeakKeyDictionary[Instance, Solid] = WeakKeyDictionary()

DepthIn = Callable[[int, Float[Array, "n 3"], Float[Array, "m 3"]], float]
"""From a frame, the mover's points in it and some of the scene's, to the depth of the deepest of those."""


def hands_in_object(
    poses: Poses, object_poses: Float[Array, "frames 4 4"], solid: Solid, body: Body
) -> Float[Array, "frames 2"]:
    """The mean and the greatest depth of the hands' vertices."""
    box = solid.bounds + np.outer([-2, 2], [HAND_CELL_M] * 3)
    distance_at = partial(solid.signed_distances, beyond_m=1.8 * HAND_CELL_M)
    found = []
    for chunk in _chunks(len(poses), 2 * CHUNK_FRAMES):
        depths = hand_depths(hand_skin(body).vertices(poses, chunk), object_poses[chunk], box, HAND_CELL_M, distance_at)
        found.append(np.column_stack([depths.mean(axis=1), depths.max(axis=1)]))
    return np.concatenate(found)


def hand_depths(
    vertices: Float[Array, "frames n 3"],
    object_poses: Float[Array, "frames 4 4"],
    box: Float[Array, "2 3"],
    cell_m: float,
    distance_at: Callable[[Float[Array, "m 3"]], Float[Array, "m"]],
) -> Float[Array, "frames n"]:
    """How deep each vertex is in the object; the mean is Phand, with the object's rotation rightly inverted.

    The signed distance is interpolated on a grid over `box`, in the object's frame, and is constant beyond it.
    `distance_at` is asked only for the nodes that are needed, so the grid can be fine.
    """
    nodes = np.rint((box[1] - box[0]) / cell_m).astype(int) + 1
    grid_from_world = rigid(np.eye(3) / cell_m, -box[0] / cell_m) @ np.linalg.inv(object_poses)
    places = transform(grid_from_world, vertices).swapaxes(0, 1).reshape(-1, 3).clip(0, nodes - 1)
    lower = np.minimum(places.astype(int), nodes - 2)
    strides = np.array([nodes[1] * nodes[2], nodes[2], 1])
    keys = lower @ strides
    enters = np.diff(keys, prepend=-1) != 0  # a hand that holds on stays in its cells, which leaves few to sort
    cells, entered = np.unique(keys[enters], return_inverse=True)
    cell_of = entered[enters.cumsum() - 1]
    needed, node_of = np.unique(cells[:, None] + CORNERS @ strides, return_inverse=True)
    corners = distance_at(box[0] + cell_m * np.column_stack(np.unravel_index(needed, tuple(nodes))))[node_of]
    sunk = np.flatnonzero((corners.min(axis=1) < 0)[cell_of])
    values = corners[cell_of[sunk]].reshape(-1, 2, 2, 2)
    for share in (places[sunk] - lower[sunk]).T:
        values = values[:, 0] + ((values[:, 1] - values[:, 0]).T * share).T
    depths = np.zeros(len(places))
    depths[sunk] = (-values).clip(0)
    return depths.reshape(-1, len(vertices)).T


def body_in_scene(poses: Poses, obstacles: Obstacles, body: Body) -> Float[Array, "frames 2"]:
    """The depth in the obstacles, and below the floor."""
    skin, found = body_skin(body), []

    def depth_in_body(first: int, frame: int, vertices: Array, points: Array) -> float:
        nearest = surface_tree(vertices).query(points, NEIGHBOURS, distance_upper_bound=PATCH_M)[1]
        near = (nearest < len(vertices)).all(axis=1)
        nearest, normals = nearest[near], skin.normals_at(poses, first + frame)
        behind = np.sum((vertices[nearest] - points[near, None]) * normals[nearest], axis=2)
        return float(behind.min(axis=1).max(initial=0.0))

    for chunk in _chunks(len(poses), CHUNK_FRAMES):
        tracks = skin.vertices(poses, chunk)
        depths = _in_obstacles(tracks, skin.rest, obstacles, partial(depth_in_body, chunk.start))
        found.append(np.column_stack([depths, _below_ground(tracks, obstacles).clip(0)]))
    return np.concatenate(found)


def object_in_scene(
    poses: Float[Array, "frames 4 4"], shape: Shape, solid: Solid, obstacles: Obstacles
) -> Float[Array, "frames"]:
    """The depth in the obstacles or below the floor."""
    distinct, pose_of = np.unique(poses, axis=0, return_inverse=True)
    rest, found = thin(shape.points, OBSTACLE_SPACING_M), [np.zeros(0)]

    def depth_in_object(first: int, frame: int, _: Array, points: Array) -> float:
        return float(solid.depths(transform(np.linalg.inv(distinct[first + frame]), points)).max(initial=0.0))

    for chunk in _chunks(len(distinct), CHUNK_FRAMES):
        tracks = transform(distinct[chunk].astype(np.float32), rest.astype(np.float32))
        depths = _in_obstacles(tracks, rest, obstacles, partial(depth_in_object, chunk.start))
        found.append(np.maximum(depths, _below_ground(tracks, obstacles)))
    return np.concatenate(found)[pose_of.reshape(-1)]


def _below_ground(tracks: Float[Array, "frames n 3"], obstacles: Obstacles) -> Float[Array, "frames"]:
    """Steps and sills are obstacles, so this counts only the lowest floor."""
    return obstacles.lowest_m - tracks[..., 2].min(axis=1)


def _in_obstacles(
    tracks: Float[Array, "frames n 3"],
    rest: Float[Array, "n 3"],
    obstacles: Obstacles,
    depth_in_mover: DepthIn,
) -> Float[Array, "frames"]:
    seeds = cKDTree(rest).query(thin(rest, PATCH_M))[1]
    reach, patch_of = cKDTree(rest[seeds]).query(rest)
    radii = np.zeros(len(seeds))
    np.maximum.at(radii, patch_of, 1.1 * reach + TOUCH_M)  # skin stretches at a joint
    centres, depths = tracks[:, seeds], np.zeros(len(tracks))
    extent = centres.min(axis=(0, 1)) - radii.max(), centres.max(axis=(0, 1)) + radii.max()
    for instance in obstacles.standing:
        low, high = instance.bounds
        if high[2] <= obstacles.lowest_m + obstacles.floor_m or (low > extent[1]).any() or (high < extent[0]).any():
            continue
        near = np.linalg.norm(centres - centres.clip(low, high), axis=2) < radii
        if not near.any():
            continue
        gaps = instance.cloud.distances(centres[near], radii.max())
        near[near] = (gaps < radii[np.nonzero(near)[1]]) | _solid(instance).contains(centres[near])
        frames, numbers = np.nonzero(near[:, patch_of])
        points = tracks[frames, numbers]
        boxed = ((points > low - TOUCH_M) & (points < high + TOUCH_M)).all(axis=1)
        boxed &= points[:, 2] > obstacles.lowest_m + BURIED_M
        frames, points = frames[boxed], points[boxed]
        np.maximum.at(depths, frames, _solid(instance).depths(points))
        touching = instance.cloud.touches(points, TOUCH_M)
        for frame in np.unique(frames[touching]).tolist():
            touches = points[touching & (frames == frame)]
            half = np.ptp(touches, axis=0) / 2 + PATCH_M
            middle = (touches.min(axis=0) + touches.max(axis=0)) / 2
            surface = instance.points[instance.cloud.tree.query_ball_point(middle, half.max(), p=np.inf)]
            surface = surface[(np.abs(surface - middle) < half).all(axis=1) & (surface[:, 2] > obstacles.floor_m)]
            depths[frame] = max(depths[frame], depth_in_mover(frame, tracks[frame], surface))
    return depths


def _solid(instance: Instance) -> Solid:
    if instance not in _solids:
        _solids[instance] = Solid(instance.parts, instance.kind not in {*WALLS, "ceiling"}, floor_m=BURIED_M)
    return _solids[instance]


def _chunks(frames: int, size: int) -> Iterator[slice]:
    return (slice(first, first + size) for first in range(0, frames, size))
