"""Where a person would put a small thing: on a top or a shelf's level, on a stack, in a container, or by something."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
from jaxtyping import Float
from numpy import ndarray as Array
from scipy.ndimage import maximum_filter

from ..geometry.shape import thin
from ..geometry.transforms import turn_xy
from ..scenes.goals import GoalRegion
from ..scenes.interiors import depths_inside, open_doors_of
from ..scenes.movable import on_floor
from ..scenes.relations import NEAR_M, RESTING_M, SIDES, from_middle_half, side_of
from ..scenes.scene import Instance, Scene
from ..scenes.support import supports_in
from .primitives import HIGHEST_SUPPORT_M, TargetQuery, Targets, on_level, propose, squared, support_levels

HIGHEST_LEVEL_M = 1.85
STACKS_UP_TO_M = 0.6
"""On a landmark no longer than this, a thing is stacked: it goes in the middle, and may bridge a rim."""
CELL_M, PITCH_M = 0.01, 0.02
HOLLOW_M = 0.1
"""What is stacked rests at most this far below the top of what bears it, as on a cushion or a deep plate."""
TOPS = frozenset({"table", "desk", "counter", "coffee_table", "nightstand", "sideboard", "cabinet", "chest", "stand"})
"""The classes on which a thing is left if no support is named."""
MOST_TOPS, USUAL_HEIGHT_M = 3, 0.5
SHELF_SHARE = 0.4
"""A level counts as a shelf if it has this share of the largest level's area."""


def spots(query: TargetQuery, level: str | None, kept_clear: Float[Array, "discs 3"]) -> Iterator[Targets]:
    """In groups, of which a person would try all of one before any of the next."""
    for targets in _groups(query, level):
        for x, y, radius in () if query.region.goal else kept_clear:  # a small thing is in nobody's way from afar
            targets = targets[np.hypot(targets.poses[:, 0] - x, targets.poses[:, 1] - y) > radius / 3]
        if len(targets.costs):
            yield targets


def likely_height_m(region: GoalRegion, level: str | None) -> float:
    """Of the surface that a thing will end on, for the choice of a grasp."""
    if region.cupboard:
        return next(iter(_inner_levels(region)), 0.0)
    if region.container:
        return float(region.container.bounds[0, 2])
    if region.relation == "on":
        return next(iter(_levels(region.landmarks[0], level)), 0.0)
    return USUAL_HEIGHT_M


def below_top_shelf(thing: Instance, shelves: Instance) -> str | None:
    """What to tell the user, if the thing was to go on the top shelf and has gone on a lower one."""
    levels = support_levels(shelves, shelves.bounds[1, 2] + RESTING_M)
    levels = [
        z for z in levels if z < HIGHEST_LEVEL_M or z < shelves.bounds[1, 2] - HOLLOW_M
    ]  # a high roof is no shelf
    rests_m, top_m = thing.bounds[0, 2], max(levels, default=0.0)
    if rests_m > top_m - HOLLOW_M:
        return None
    why = "is out of reach" if top_m > HIGHEST_LEVEL_M else "has no free place within reach"
    return f"{thing.name!r} goes on the shelf at {rests_m:.2f} m, since the top one, at {top_m:.2f} m, {why}"


def _groups(query: TargetQuery, level: str | None) -> Iterator[Targets]:
    region = query.region
    if region.cupboard:
        for targets in (_on(query, region.cupboard, height) for height in _inner_levels(region)):
            depths = depths_inside(region.scene, region.cupboard, targets.poses[:, :3])
            yield Targets(targets.poses, targets.costs + 12 * depths)[np.isfinite(depths)]
        return
    if region.container or (region.relation == "on" and not level and query.landmark.extent[0] < STACKS_UP_TO_M):
        yield squared(query, _dropped)
    if region.relation == "on" and query.landmark.kind != "floor":
        levels = _levels(query.landmark, level)
        if region.goal and region.goal.height is not None:
            wanted = region.goal.height - query.shape.rest_height_m
            levels = sorted(levels, key=lambda height: abs(height - wanted))
        yield from (_on(query, query.landmark, height) for height in levels)
    elif not region.container:
        for top in _tops(region):
            for height in _levels(top, None, query.landmark.bounds[0, 2] if not region.room else None)[:1]:
                yield _in_region(query, _on(query, top, height))
        yield propose(query)


def _inner_levels(region: GoalRegion) -> list[float]:
    """The shelves behind a cupboard's open doors, the handiest first."""
    doors = open_doors_of(region.scene, region.landmarks[0])
    levels = support_levels(region.landmarks[0], HIGHEST_LEVEL_M)
    inner = [z for z in levels if any(one.bounds[0, 2] - RESTING_M < z < one.bounds[1, 2] - HOLLOW_M for one in doors)]
    return sorted(inner, key=lambda z: abs(z - 1.1))


def _on(query: TargetQuery, support: Instance, level: float) -> Targets:
    region = replace(query.region, relation="on", landmarks=(support,))
    return squared(replace(query, region=region), lambda own: on_level(own, level))


def _levels(support: Instance, asked: str | None, beside_m: float | None = None) -> list[float]:
    """In the order in which to try them. Unasked, the largest open top comes first, and then the handiest shelves."""
    points = support.points
    tops = {z: points[np.abs(points[:, 2] - z) < RESTING_M / 2] for z in support_levels(support, HIGHEST_LEVEL_M)}
    areas = {z: len(thin(own[:, :2], 0.04)) for z, own in tops.items()}
    shelves = [z for z in tops if areas[z] >= SHELF_SHARE * max(areas.values())]
    if asked == "top":  # the highest within reach
        return [z for z in shelves if z > np.median(shelves)] or shelves
    if asked:
        return shelves[-1:] if asked == "bottom" else sorted(shelves[1:-1], key=lambda z: abs(z - np.mean(shelves)))[:1]
    if beside_m is not None and (same := [z for z in tops if abs(z - beside_m) < 0.1]):
        return same
    heights = _height_map(points, 0.04)[1]
    sky = {z: np.count_nonzero(np.abs(heights - z) < RESTING_M) for z in tops}
    open_tops = sorted((z for z in tops if sky[z] > 0.25 * max(areas.values())), key=lambda z: -sky[z])
    return open_tops or sorted(shelves, key=lambda z: abs(z - 1.0))


def _tops(region: GoalRegion) -> list[Instance]:
    """What the landmark itself stands on; or in a room, for a thing that stood on furniture, the nearest tops."""
    scene, thing = region.scene, region.object
    if region.relation in ("near", "between", *SIDES):
        support = supports_in(scene).of(region.landmarks[0])
        return [support.instance] if support and support.relation == "on" else []
    if not (region.room and thing) or on_floor(scene, thing):
        return []
    tops = nearest_tops(scene, region.focus.mean(axis=0))
    return [one for one in tops if region.room.contains(one.bounds.mean(axis=0))][:MOST_TOPS]


def nearest_tops(scene: Scene, point: Float[Array, "n"]) -> list[Instance]:
    """The furniture on which a thing may be left."""
    tops = [
        one for one in scene.storey if one.kind in TOPS and on_floor(scene, one) and one.size[2] < HIGHEST_SUPPORT_M
    ]
    return sorted(tops, key=lambda one: np.linalg.norm(point[:2] - point[:2].clip(*one.bounds[:, :2])))


def _in_region(query: TargetQuery, targets: Targets) -> Targets:
    """Those that look likely to meet the relation. The region itself is asked only about the few that are tried."""
    region, positions = query.region, targets.poses[:, :3]
    if region.room or not len(positions):
        return targets
    if region.relation == "between":
        off_m = from_middle_half(positions, region.landmarks)
        return Targets(targets.poses, targets.costs + 25 * off_m)[off_m < 0.25]
    gaps = query.landmark.cloud.distances(positions, NEAR_M)
    if region.relation in SIDES:
        ahead, aside = side_of(region.scene, query.landmark, region.relation).beyond(positions).T
        gaps[ahead < np.maximum(aside, 0) + 0.03] = np.inf
    return Targets(targets.poses, targets.costs + 25 * gaps)[np.isfinite(gaps)]


def _dropped(query: TargetQuery) -> Targets:
    """Let down from above until it lands on the landmark: best at its middle, and at a container's bottom."""
    landmark, shape, inside = query.landmark, query.shape, query.region.container is not None
    low, heights = _height_map(landmark.points, CELL_M)
    heights = maximum_filter(heights, 3)
    middle, half = landmark.bounds[:, :2].mean(axis=0), landmark.size[:2] / (2 if inside else 8)
    pitch = max(PITCH_M, half.max() / 8)
    positions = middle + np.mgrid[-8:9, -8:9].reshape(2, -1).T * pitch
    positions = positions[(np.abs(positions - middle) <= half).all(axis=1)]
    positions = np.array([query.region.point]) if query.region.point else positions
    points, rows = thin(shape.points[np.argsort(shape.points[:, 2])], 0.025), []
    for yaw in query.yaws:
        cells = ((positions[:, None] + turn_xy(points[:, :2], yaw) - low) / CELL_M).astype(int)
        x, y = np.moveaxis(cells.clip(0, np.array(heights.shape) - 1), -1, 0)
        rows.append(np.column_stack([positions, (heights[x, y] - points[:, 2]).max(axis=1), np.full(len(x), yaw)]))
    poses = np.concatenate(rows)
    below_top_m = landmark.bounds[1, 2] - poses[:, 2] + shape.rest_height_m
    costs = (15 if inside else 60) * np.linalg.norm(poses[:, :2] - middle, axis=1) - 60 * inside * below_top_m
    lands = below_top_m < landmark.size[2] + RESTING_M
    return Targets(poses, costs)[lands & ((below_top_m > RESTING_M) if inside else (below_top_m < HOLLOW_M))]


def _height_map(points: Float[Array, "n 3"], cell_m: float) -> tuple[Float[Array, "2"], Float[Array, "x y"]]:
    """Its corner, and the highest point in each cell. It has an empty border."""
    low = points[:, :2].min(axis=0) - 5 * cell_m
    cells = ((points[:, :2] - low) / cell_m).astype(int)
    heights = np.full(cells.max(axis=0) + 6, -9.0)
    np.maximum.at(heights, tuple(cells.T), points[:, 2])
    return low, heights
