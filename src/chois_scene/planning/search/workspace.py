"""The part of the scene that one step searches, and the object in it."""

from collections.abc import Hashable
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from itertools import pairwise

import numpy as np
from jaxtyping import Bool, Float
from numpy import ndarray as Array
from scipy.ndimage import binary_dilation

from ...core.grasps import Grasp, Hold
from ...core.load_bearing import Burden
from ...core.timeline import Timeline
from ...geometry.shape import Shape, thin
from ...geometry.terrain import Terrain
from ...geometry.transforms import placed
from ...scenes.goals import GoalRegion
from ...scenes.grid import CELL_M
from ...scenes.mass import mass_kg
from ...scenes.obstacles import Obstacles
from ...scenes.scene import Instance, Scene
from ...scenes.space import Space, terrain_along
from ..blocked import NO_ROOM, Blocked, HowFar
from ..primitives import Targets
from ..task import Task
from .corridors import Stop, corridor, floor_plan
from .floorplan import FloorPlan
from .lattice import HEADINGS, TURN, Lattice
from .person import Person

SHORT_DETOUR_M, LONG_DETOUR_M = 1.6, 7.0
"""How much longer than the shortest a way may be, in a quick search and in a thorough one."""
WALK_UP_M = 2.6
"""Unless told where to start, the person starts about this far away."""
MARGIN_M = 1.1
"""The space reaches this far beyond where the person may stand, for what they hold."""
CLOSE_UP_M = 1.4
VACATED_CELLS = 22
"""A corridor grows this far into the floor that the object stood on."""


@dataclass(frozen=True)
class Workspace:
    """Without the object that is to be moved."""

    plan: FloorPlan
    obstacles: Obstacles
    walkable: Bool[Array, "x y"]
    """Where the person may walk with empty hands."""
    corridor: Bool[Array, "x y"]
    """Where they may go with the object."""
    scene: Scene
    lattices: dict[Hashable, tuple[Grasp, Lattice]] = field(default_factory=dict)
    targets: dict[Hashable, Targets] = field(default_factory=dict)
    stances: dict[Hashable, tuple[Grasp, Array | Blocked]] = field(default_factory=dict)
    """These three are kept for every hold of the step, and for every way of trying it."""

    @classmethod
    def whole(cls, scene: Scene, without: Instance, person: Person) -> "Workspace":
        plan = FloorPlan(Space.of(scene, without), person)
        return cls(plan, Obstacles(scene, without), plan.free, plan.free, scene)

    @property
    def space(self) -> Space:
        return self.plan.space

    def may_touch(self, places: Float[Array, "*batch 3"], within_m: Float[Array, "*batch"]) -> Bool[Array, "*batch"]:
        """A `MayTouch`, by the plan of all that is up to the places' height."""
        room_m = self.space.clearance((0.0, float(np.ceil(2 * (places[..., 2] + within_m).max()) / 2)))
        return np.less(room_m[self.space.grid.cells(places)], within_m + CELL_M)

    def space_for(self, hold: Hold) -> Space:
        """What is lifted goes over sills, and what is slid does not."""
        return self.space.passable if hold.lifts else self.space


def workspace_for(task: Task, regions: list[GoalRegion], thorough: bool) -> tuple[Workspace, list[GoalRegion]]:
    """Round the ways to the regions, and those of them that can be walked to. Raises `Blocked` if none can."""
    config, stance, instance = task.config, task.state.stance, regions[0].object
    detour_m = LONG_DETOUR_M if thorough else SHORT_DETOUR_M
    plan, beside = floor_plan(task.scene, config.person), partial(Stop.beside, task.scene, person=config.person)
    start = beside(np.array([stance[:2]]), within_m=0.1) if stance else None
    source = beside(thin(instance.points[:, :2], 0.05)) if instance else start
    if instance and source and not np.isfinite(source.walk_m.min()):
        raise Blocked(HowFar.TO_THE_OBJECT, NO_ROOM, instance.position)
    via, ways, failures = [beside(np.array([point])) for point in task.via], [], []
    for region in regions:
        stops = [*([source] if source else []), *via, beside(region.focus, next(iter(region.landmarks), None))]
        try:
            stretches = pairwise(stops if len(stops) > 1 else stops * 2)
            cells = [corridor(plan, *stretch, detour_m, config.pathfinder) for stretch in stretches]
            ways.append((region, stops[0], np.logical_or.reduce(cells)))
        except Blocked as reason:
            failures.append(reason)
    if not ways:
        raise failures[0]
    first = ways[0][1]
    walk = corridor(plan, start, first, detour_m, config.pathfinder) if start else first.walk_m <= WALK_UP_M
    way = np.any([cells for _, _, cells in ways], axis=0)
    return _cropped(task, instance, walk, way), [region for region, _, _ in ways]


def _cropped(task: Task, without: Instance | None, walk: Array, way: Array) -> Workspace:
    """`walk` and `way` are cells of the whole floor plan, on which the object still stands."""
    scene, config = task.scene, task.config
    whole = floor_plan(scene, config.person)
    spots = whole.centres(walk | way)
    low, high = spots.min(axis=0) - MARGIN_M, spots.max(axis=0) + MARGIN_M
    space = Space.of(scene).cropped(low, high, without)
    plan = FloorPlan(config.inflation.applied_to(space) if config.inflation else space, config.person)
    inside = [one for one in scene.storey if ((one.bounds[0, :2] < high) & (one.bounds[1, :2] > low)).all()]
    cells = whole.cells(plan.centres(np.ones_like(plan.free)))
    walk, way, was_free = (mask[cells].reshape(plan.free.shape) for mask in (walk, way, whole.free))
    way = binary_dilation(way, iterations=VACATED_CELLS, mask=plan.free & ~was_free)
    return Workspace(plan, Obstacles(scene, without, inside), (walk | way) & plan.free, way & plan.free, scene)


@dataclass(frozen=True)
class Load:
    """An object that is to be picked up, at rest in its workspace."""

    workspace: Workspace
    instance: Instance
    pose: Float[Array, "4"]
    """Its position and yaw, which an earlier hold of the same step may have changed."""

    @property
    def shape(self) -> Shape:
        return self.instance.shape

    @property
    def yaws(self) -> Float[Array, "headings"]:
        """Those that it can be turned to on a lattice, whichever grasp holds it."""
        return self.pose[3] + TURN * np.arange(HEADINGS)

    @property
    def yaws_key(self) -> int:
        """Equal for loads that have the same `yaws`, in any order."""
        return round(100 * self.pose[3] / TURN) % 100

    @property
    def burden(self) -> Burden:
        return Burden(self.shape, mass_kg(self.instance), self.instance.kind)

    @property
    def person(self) -> Person:
        return self.workspace.plan.person

    @cached_property
    def floor_plan(self) -> FloorPlan:
        """With the object where it is."""
        return self.workspace.plan.with_points(placed(self.shape.points, self.pose))

    @cached_property
    def close_up(self) -> Space:
        """Just round the object, where distance fields are cheap."""
        reach = self.shape.radius_m + CLOSE_UP_M
        return self.workspace.space.cropped(self.pose[:2] - reach, self.pose[:2] + reach, None)

    def terrain_along(self, path: Float[Array, "n 3"]) -> Terrain:
        return terrain_along(self.workspace.scene, path, [self.instance.name])

    def after(self, timeline: Timeline) -> "Load":
        return replace(self, pose=timeline.paths[self.instance.name][-1])
