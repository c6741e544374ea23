"""The primitive functions, one for each relation: each proposes poses for an object from semantic points."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from functools import partial

import numpy as np
from jaxtyping import Float
from numpy import ndarray as Array
from scipy.spatial import cKDTree

from ..geometry.shape import Shape, thin, tightest_rectangle
from ..geometry.transforms import turn_xy, wrap
from ..scenes.caches import weak_cache
from ..scenes.goals import GoalRegion
from ..scenes.grid import closed, distance_to
from ..scenes.links import clear_of_sweeps
from ..scenes.relations import (
    BESIDE_M,
    BETWEEN_M,
    FACING_DEG,
    RESTING_M,
    SIDES,
    bearing,
    from_middle_half,
    middle_half,
    side_of,
    wall_between,
)
from ..scenes.rooms import Room, place_costs
from ..scenes.scene import Instance
from ..scenes.space import Space
from .search.footprints import OBJECT_MARGIN_M, Footprint, resting_object, rim
from .search.person import LEGS

PITCH_M = 0.05
MOST_POSITIONS = 2500
BEST_GAP_M, BEST_GAP_IN_FRONT_M = 0.15, 0.4
DOORWAY_M = 0.45
"""No part of a placed object comes this near to the middle of an open door."""
NUDGES_M, NUDGE_COST = (0.04, 0.08), 1000.0
HIGHEST_SUPPORT_M = 1.25
TURNING_ROOM_M = 0.6
"""An object that has no room to turn where it stands may end this far away."""
SQUARE_COSTS = {"on": 8.0, "under": 4.0, "near": 4.0, **dict.fromkeys(SIDES, 4.0)}
"""By relation, the seconds of detour that it is worth to leave an object square to its landmark, not at 45 degrees."""
EDGE_M, NEIGHBOUR_M = 0.06, 0.08
"""An object on furniture is best this far from the edge, and from anything else there."""
SMALL_EDGE_M, SMALL_HANGING = 0.14, 0.2
"""A small thing is best farther in, and has at most this share of its outline over the edge."""


@dataclass(frozen=True)
class TargetQuery:
    region: GoalRegion
    space: Space
    """Without the object."""
    shape: Shape
    yaws: Float[Array, "yaws"]
    anchor: Float[Array, "2"]
    """One of the landmark's points, drawn at random. Targets near it are preferred, so that seeds differ."""
    small: bool = False

    @property
    def landmark(self) -> Instance:
        return self.region.landmarks[0]


@dataclass(frozen=True)
class Targets:
    poses: Float[Array, "n 4"]
    """x, y, z and yaw. They are free and supported, but nobody has yet asked whether they can be reached."""
    costs: Float[Array, "n"]
    """In seconds of detour that it is worth to avoid each."""

    def __getitem__(self, chosen: Array) -> "Targets":
        return Targets(self.poses[chosen], self.costs[chosen])

    def __add__(self, other: "Targets") -> "Targets":
        return Targets(np.concatenate([self.poses, other.poses]), np.concatenate([self.costs, other.costs]))


def propose(query: TargetQuery, kept_clear: Iterable[Array] = ()) -> Targets:
    """For the region's relation. Unless the user chose the place, they avoid doors and the discs `kept_clear`."""
    region = query.region
    targets = squared(query, PRIMITIVES[region.relation] if region.relation else at_point)
    if region.goal and region.goal.height is not None:
        miss = np.abs(targets.poses[:, 2] - region.goal.height)
        return targets[miss <= miss.min(initial=np.inf) + RESTING_M]
    for x, y, radius in () if region.goal else kept_clear:
        targets = targets[np.hypot(targets.poses[:, 0] - x, targets.poses[:, 1] - y) > radius]
    if region.object and not region.goal and region.relation not in ("on", "facing"):
        targets = targets[clear_of_sweeps(region.scene, targets.poses, query.shape.points)]
    if region.goal or region.relation in ("on", "under", "facing") or not region.object:
        return targets
    doors = [one.bounds[:, :2].mean(axis=0) for one in region.scene.storey if one.kind == "door" and not one.joint]
    doors = [door for door in doors if query.space.clearance(LEGS)[query.space.grid.cells(door)] > 0.15]  # open
    if not doors:
        return targets
    spare = cKDTree(doors).query(targets.poses[:, :2])[0] - DOORWAY_M - query.shape.radius_m
    return Targets(targets.poses, targets.costs + 20 * (0.3 - spare).clip(0))[spare > 0]


def near(query: TargetQuery) -> Targets:
    """On the floor, a hand's breadth from the landmark, on its side of any wall."""
    targets = _by_landmark(query, query.region.near_m, BEST_GAP_M, lambda positions: np.ones(len(positions), bool))
    return Targets(targets.poses, targets.costs + _from_anchor(query, targets.poses))


def beside(query: TargetQuery, relation: str) -> Targets:
    """Off one side of the landmark, best at that side's middle."""
    side = side_of(query.region.scene, query.landmark, relation)
    gap = BEST_GAP_IN_FRONT_M if relation == "in_front_of" else BEST_GAP_M

    def on_that_side(positions: Array) -> Array:
        ahead, aside = side.beyond(positions).T
        return (ahead > 0.03) & (aside < np.minimum(ahead - 0.03, 0.15))

    targets = _by_landmark(query, BESIDE_M, gap, on_that_side)
    return Targets(targets.poses, targets.costs + 8 * side.beyond(targets.poses)[:, 1])


def on(query: TargetQuery) -> Targets:
    """On a level surface of the landmark with room above it, and best clear of its edge and of neighbours."""
    return sum((on_level(query, level) for level in support_levels(query.landmark)), _NONE)


def on_level(query: TargetQuery, level: float) -> Targets:
    grid, points, base = query.space.grid, query.landmark.points, resting_object(query.shape).layers[0].centres
    sags_m = RESTING_M if query.small else RESTING_M / 2  # a small thing also lies on the slope of a seat
    inset = distance_to(
        ~closed(grid.mask(points[(points[:, 2] > level - sags_m) & (points[:, 2] < level + RESTING_M / 2)]), 0.05)
    )
    positions = _positions(query, query.landmark.bounds, 0.0)
    poses = _free_poses(query, positions[inset[grid.cells(positions)] > (0.04 if query.small else 0.07)], level)
    under = grid.under(inset, poses[:, [0, 1, 3]], base).T
    hanging, edge_m = (under == 0).mean(axis=1), SMALL_EDGE_M if query.small else EDGE_M
    room = _resting(query, level).slack(query.space, poses[:, [0, 1, 3]]) + OBJECT_MARGIN_M
    costs = 6 * (hanging > 0) + 60 * hanging + 80 * EDGE_M * (1 - under.min(axis=1) / edge_m).clip(0)
    costs += 60 * (NEIGHBOUR_M - room).clip(0) + _from_anchor(query, poses)
    return Targets(poses, costs)[hanging < (SMALL_HANGING if query.small else 0.5)]


def under(query: TargetQuery) -> Targets:
    """On the floor with its centre beneath the landmark, and best far enough in to be wholly so."""
    grid, points = query.space.grid, query.landmark.points
    inset = distance_to(~closed(grid.mask(points[points[:, 2] > query.shape.rest_height_m + 0.02]), 0.05))
    positions = _positions(query, query.landmark.bounds, 0.0)
    poses = _free_poses(query, positions[inset[grid.cells(positions)] > 0.04], 0.0)
    return Targets(poses, 60 * (query.shape.radius_m - inset[grid.cells(poses)]).clip(0) + _from_anchor(query, poses))


def between(query: TargetQuery) -> Targets:
    """On the floor by the line between two landmarks, best at its middle."""
    line = middle_half(query.region.landmarks)
    positions = _positions(query, line, BETWEEN_M)
    poses = _free_poses(query, positions[from_middle_half(positions, query.region.landmarks) < 0.8 * BETWEEN_M], 0.0)
    off_line = from_middle_half(poses, query.region.landmarks)
    return Targets(poses, 25 * off_line + 4 * np.linalg.norm(poses[:, :2] - line.mean(axis=0), axis=1))


def facing(query: TargetQuery) -> Targets:
    """About where the object stands, with its front towards the landmark."""
    region = query.region
    assert region.object, "a walk faces its landmark anyway"
    here = region.object.position
    level = here[2] - query.shape.rest_height_m
    room = TURNING_ROOM_M if level < region.scene.step_over_m else 0.0
    poses = _free_poses(query, np.vstack([region.point or here[:2], _positions(query, here[None], room)]), level)
    miss = np.abs(wrap(bearing(poses, query.landmark) - region.front - poses[:, 3]))
    costs = 20 * miss + 25 * np.linalg.norm(poses[:, :2] - here[:2], axis=1)
    return Targets(poses, costs)[miss < 0.75 * np.radians(FACING_DEG)]


def in_room(query: TargetQuery) -> Targets:
    """On the floor of a room, and best clear of its doorways. An object is best out of the way, beside something."""
    room, space = query.landmark, query.space
    assert isinstance(room, Room)
    positions = _positions(query, query.region.focus, 0.5)
    poses = _free_poses(query, positions[room.depth_m(positions) > 0.1], 0.0)
    costs = place_costs(room, poses, query.shape.radius_m) + 0.2 * _from_anchor(query, poses)
    if query.region.object:
        costs += 10 * np.abs(space.clearance(LEGS)[space.grid.cells(poses)] - query.shape.radius_m - BEST_GAP_M)
    return Targets(poses, costs)


def at_point(query: TargetQuery) -> Targets:
    """At the user's point: on whatever stands there, or else on the floor. There it may be a little off, if it must."""
    point = np.array([query.region.point])
    below = [one for one in query.region.scene.storey if (point == point.clip(*one.bounds[:, :2])).all()]
    levels = {0.0, *(level for one in below if one is not query.region.object for level in _levels_at(one, point))}
    poses = np.concatenate([_free_poses(query, point, level) for level in sorted(levels)])
    exact = Targets(poses, 100.0 * (poses[:, 2] < poses[:, 2].max(initial=0)))
    if not query.region.object or (poses[:, 2] > query.shape.rest_height_m + query.region.scene.step_over_m).any():
        return exact
    around = turn_xy(np.outer(NUDGES_M, [1, 0])[:, None], np.arange(8) * np.pi / 4).reshape(-1, 2)
    nudged = _free_poses(query, point + around, 0.0)
    return exact + Targets(nudged, NUDGE_COST * np.linalg.norm(nudged[:, :2] - point, axis=1))


PRIMITIVES: dict[str, Callable[[TargetQuery], Targets]] = {
    "near": near,
    "on": on,
    "under": under,
    "between": between,
    **{relation: partial(beside, relation=relation) for relation in SIDES},
    "facing": facing,
    "in": in_room,
}
_NONE = Targets(np.zeros((0, 4)), np.zeros(0))


def support_levels(landmark: Instance, highest_m: float = HIGHEST_SUPPORT_M) -> list[float]:
    """Heights, within reach, at which the landmark has much more surface than just above: its tops and shelves."""
    heights = landmark.points[:, 2]
    edges = np.arange(heights.min() - 0.005, heights.max() + 0.1, 0.01)
    counts = np.convolve(np.histogram(heights, edges)[0], np.ones(3), "same")
    levels: list[float] = []
    for k in np.flatnonzero(counts[:-5] > 2 * counts[5:] + (12 if landmark.scanned else 60))[::-1]:
        if -0.02 < edges[k] < highest_m and (not levels or edges[k] < levels[-1] - 0.08):
            levels.append(float(np.percentile(heights[np.abs(heights - edges[k]) < 0.025], 90)))
    return levels


def _levels_at(instance: Instance, point: Float[Array, "1 2"]) -> list[float]:
    return [level for level in support_levels(instance) if instance.cloud.touches(np.append(point, level), 0.04)]


def _by_landmark(query: TargetQuery, within_m: float, best_gap_m: float, wanted: Callable[[Array], Array]) -> Targets:
    """Free poses on the floor, at `wanted` positions, whose surface is within a distance of the landmark's."""
    grid, shape, landmark = query.space.grid, query.shape, query.landmark
    above = max(landmark.bounds[0, 2] - shape.height_m, 0.0)
    if above > within_m - 0.06:
        return _NONE
    points = thin(landmark.points[landmark.points[:, 2] <= shape.height_m + above + 0.02, :2], 0.02)
    widest, gaps = np.sqrt((within_m - 0.05) ** 2 - above**2), distance_to(grid.mask(points))

    positions = _positions(query, landmark.bounds, widest + query.shape.radius_m)
    cells = grid.cells(positions)
    positions = positions[(gaps[cells] < widest + query.shape.radius_m) & query.space.floor[cells] & wanted(positions)]
    nearest = points[cKDTree(points).query(positions)[1]]
    poses = _free_poses(query, positions[~wall_between(query.region.scene, landmark, positions, nearest)], 0.0)
    gap = grid.under(gaps, poses[:, [0, 1, 3]], rim(shape.contours)).min(axis=0)
    return Targets(poses, 25 * np.abs(gap - min(best_gap_m, widest / 2)))[gap <= widest]


def _positions(query: TargetQuery, points: Float[Array, "n d"], margin_m: float) -> Float[Array, "m 2"]:
    """A grid over the points and round them; or the user's own point, if there is one."""
    if query.region.point:
        return np.array([query.region.point])
    low, high = points[:, :2].min(axis=0) - margin_m, points[:, :2].max(axis=0) + margin_m
    pitch = max(PITCH_M, np.sqrt(np.prod(high - low) / MOST_POSITIONS))
    return np.mgrid[low[0] : high[0] : pitch, low[1] : high[1] : pitch].reshape(2, -1).T


def _free_poses(query: TargetQuery, positions: Float[Array, "n 2"], level: float) -> Float[Array, "m 4"]:
    """Every position with every yaw, where the object standing at `level` touches nothing."""
    which, turn = np.nonzero(_resting(query, level).slack_by_heading(query.space, positions, query.yaws) >= 0)
    return np.column_stack([positions[which], np.full(len(which), level + query.shape.rest_height_m), query.yaws[turn]])


def _resting(query: TargetQuery, level: float) -> Footprint:
    return resting_object(query.shape, level, -RESTING_M)


def squared(query: TargetQuery, primitive: Callable[[TargetQuery], Targets]) -> Targets:
    """The primitive's targets, with the yaws added and preferred at which the object is square to the landmark."""
    region = query.region
    if not (region.object and region.relation in SQUARE_COSTS and region.yaw is None):
        return primitive(query)
    own, others = _side_direction(query.shape), _side_direction(query.landmark)
    if own is None or others is None:
        return primitive(query)
    square = others - own + np.arange(4) * np.pi / 2
    missing = square[np.abs(wrap(square[:, None] - query.yaws)).min(axis=1) > np.radians(0.5)]
    targets = primitive(replace(query, yaws=np.append(query.yaws, missing)))
    askew = np.sqrt(np.abs(np.sin(2 * (targets.poses[:, 3] - square[0]))))  # a few degrees already show
    return Targets(targets.poses, targets.costs + SQUARE_COSTS[region.relation] * askew)


@weak_cache()
def _side_direction(thing: Shape | Instance) -> float | None:
    """Seen from above. None for what is round."""
    angle, is_round = tightest_rectangle(thing.points)
    return None if is_round else angle


def _from_anchor(query: TargetQuery, poses: Array) -> Float[Array, "n"]:
    return 1.5 * np.linalg.norm(poses[:, :2] - query.anchor, axis=1)
