"""A scene: named instances in the world frame (metres, z up, the working floor at z = 0)."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, lru_cache
from itertools import accumulate
from pathlib import Path
from typing import TYPE_CHECKING, Self

import numpy as np
from jaxtyping import Float
from numpy import ndarray as Array
from trimesh import PointCloud

from ..core.joints import Joint
from ..core.plan import PlannedStep
from ..core.tipping import laid_from_own
from ..core.world import WorldState
from ..geometry.cloud import Cloud
from ..geometry.parts import Part, bounds_of, placed, vertices_of
from ..geometry.sampling import surface_points
from ..geometry.shape import SPACING_M, Shape, tightest_rectangle
from ..geometry.terrain import FLAT, Terrain
from ..geometry.transforms import Z, rigid, transform, turn_xy, upright
from .labels import kind_of
from .levels import THICKEST_SLAB_M

if TYPE_CHECKING:
    from .rooms import Room

OBSTACLE_SPACING_M = 0.02
STOREY_HEIGHT_M = 2.3
"""Nothing above this is in a person's way, or on the working storey."""
FLUSH_M = 0.08
"""What ends this near to a floor's height is flush with it."""
PERSON = "person"
"""The name of the body's node in every export, which no instance may have."""
FIRST_READER = 1
"""Of the plans, runs and batches that name none."""
READER = 3
"""The version of the rules that make instances of a file. Plans and runs store it, since they name those instances.

Version 1 takes a file's objects as they come. Version 2 also corrects its scale, and splits, joins and renames things.
Version 3 makes each door and drawer an instance, with its joint.
"""


@dataclass(frozen=True, eq=False)
class Instance:
    name: str
    label: str
    """The class, in the source's own words."""
    parts: tuple[Part, ...]
    source_id: str | None = None
    """What the scene's file calls it: a node's name, or a class id. None if it was generated."""
    added: bool = False
    fixed: bool = False
    """Whether the source says that it cannot be moved, as of articulated furniture."""
    derived: bool = False
    """Whether reading the file made it: a patch over a scan's holes, or the floor or ceiling cut from a shell."""
    members: tuple[str, ...] = ()
    """The names of what was joined into this one, by a table of labels or by the reader."""
    front: float | None = None
    """The direction that it faces, if its source says."""
    pivot: Float[Array, "4 4"] | None = None
    """The world from the frame of its node, if its source has one for it."""
    groups: tuple[str, ...] = ()
    """The names of the nodes above it in its file, nearest first."""
    given_mass_kg: float | None = None
    """From the user or the scene's file, in place of the estimate."""
    guessed: bool = False
    """Whether its label comes from `--recognise`."""
    liquid: bool = False
    """Whether it is a body of water, which bears nothing."""
    shifted_from: "tuple[Instance, float] | None" = None
    """The instance that this is a copy of, so much higher. It keeps that one's very points."""
    joint: Joint | None = None
    """Of a door or a drawer, which is also called a link. Its `front` is the face towards which it opens."""

    @cached_property
    def kind(self) -> str:
        return kind_of(self.label)

    @property
    def scanned(self) -> bool:
        return isinstance(self.parts[0], PointCloud)

    @cached_property
    def bounds(self) -> Float[Array, "2 3"]:
        return bounds_of(self.parts)

    @property
    def size(self) -> Float[Array, "3"]:
        return self.bounds[1] - self.bounds[0]

    @cached_property
    def extent(self) -> Float[Array, "3"]:
        """Length, depth and height, however it is turned. The length is the longer side seen from above."""
        plan = vertices_of(self.parts)[:, :2]
        sides = np.ptp(turn_xy(plan, -tightest_rectangle(plan)[0]), axis=0)
        return np.array([sides.max(), sides.min(), self.size[2]])

    @cached_property
    def on_storey(self) -> bool:
        """Whether it rises from the working floor, or is part of it. What ends at it from below is not."""
        bottom, top = self.bounds[:, 2]
        in_floor = top > -FLUSH_M and (self.kind == "floor" or bottom > -THICKEST_SLAB_M)
        return bool(bottom < STOREY_HEIGHT_M and (top > FLUSH_M or in_floor))

    @cached_property
    def points(self) -> Float[Array, "n 3"]:
        """The instance's semantic points: its surface, about 2 cm apart."""
        if self.shifted_from:
            return self.shifted_from[0].points + self.shifted_from[1] * Z
        return surface_points(self.parts, OBSTACLE_SPACING_M)

    @cached_property
    def cloud(self) -> Cloud:
        return Cloud(self.points)

    @cached_property
    def _fine_points(self) -> Float[Array, "n 3"]:
        return surface_points(self.parts, SPACING_M)

    @cached_property
    def position(self) -> Float[Array, "3"]:
        if self.shifted_from:
            return self.shifted_from[0].position + self.shifted_from[1] * Z
        return self._fine_points.mean(axis=0)

    @cached_property
    def shape(self) -> Shape:
        return self.shifted_from[0].shape if self.shifted_from else Shape.centred(self._fine_points)

    @property
    def pose(self) -> Float[Array, "4"]:
        """The position and yaw of its own frame, whose axes are the world's as it first stood."""
        return np.append(self.position, 0.0)

    def own_parts(self) -> tuple[Part, ...]:
        """The parts in the instance's own frame, which is its shape's."""
        return self.transformed(rigid(np.eye(3), -self.position)).parts

    def transformed(self, matrix: Float[Array, "4 4"]) -> Self:
        front = self.front
        if front is not None:
            x, y = matrix[:2, :2] @ [np.cos(front), np.sin(front)]
            front = float(np.arctan2(y, x))
        pivot = None if self.pivot is None else matrix @ self.pivot
        parts, joint = tuple(placed(part, matrix) for part in self.parts), self.joint and self.joint.transformed(matrix)
        return replace(self, parts=parts, front=front, pivot=pivot, joint=joint, shifted_from=None)

    def shifted(self, up_m: float) -> Self:
        return replace(self.transformed(rigid(np.eye(3), up_m * Z)), shifted_from=(self, up_m))


@dataclass(frozen=True, eq=False, kw_only=True)
class Moved(Instance):
    """An instance after a step has moved it. It keeps its own frame, and its very points."""

    first: Instance
    world_from_object: Float[Array, "4 4"]
    tip: float | None = None
    """If it has been laid on its side. Its `shape` and `pose` then take that for upright."""

    @classmethod
    def of(cls, first: Instance, world_from_object: Float[Array, "4 4"], tip: float | None = None) -> "Moved":
        moved = first.transformed(world_from_object @ rigid(np.eye(3), -first.position))
        return cls(**vars(moved), first=first, world_from_object=world_from_object, tip=tip)

    @cached_property
    def points(self) -> Float[Array, "n 3"]:
        return transform(self.world_from_object, self.first.points - self.first.position)

    @cached_property
    def position(self) -> Float[Array, "3"]:
        return self.world_from_object[:3, 3]

    @cached_property
    def shape(self) -> Shape:
        return (
            self.first.shape if self.tip is None else Shape(transform(laid_from_own(self.tip), self.first.shape.points))
        )

    @property
    def pose(self) -> Float[Array, "4"]:
        turn = self.world_from_object @ laid_from_own(self.tip).T
        return np.append(self.position, np.arctan2(turn[1, 0], turn[0, 0]))

    def own_parts(self) -> tuple[Part, ...]:
        return self.first.own_parts()


@dataclass(frozen=True, eq=False)
class RoomMark:
    """A point that a file says is in a room of this name."""

    name: str
    position: Float[Array, "3"]


@dataclass(frozen=True, eq=False)
class Scene:
    source: str
    """What was given as `--scene`."""
    instances: tuple[Instance, ...]
    world_from_scene: Float[Array, "4 4"] = field(default_factory=lambda: np.eye(4))
    sha256: str | None = None
    """Of the scene's file; None for a generated scene."""
    navmesh: Path | None = None
    """The scene's own Habitat navmesh, if one lies beside it."""
    scene_from_navmesh: Float[Array, "4 4"] = field(default_factory=lambda: np.eye(4))
    """From Habitat's frame, which the navmesh is in, to the scene file's."""
    warnings: tuple[str, ...] = ()
    """What the user should know about how the file was read, such as a missing asset."""
    storey_heights: tuple[float, ...] = (0.0,)
    """The world z of every storey's floor, from the lowest up."""
    storey_number: int = 0
    """Which of them is the working storey."""
    uneven: bool = False
    """Whether it comes from a scan, as a mesh or a cloud, so that its floor is not quite flat."""
    room_marks: tuple[RoomMark, ...] = ()
    """In the scene file's own frame, so `world_from_scene` places them."""
    reader: int = READER
    read_with: Mapping[str, str | list[str]] = field(default_factory=dict)
    """Those of `up`, `unit`, `labels` and `ignore` that `load_scene` was given, as a run records them."""
    left_out: frozenset[str] = frozenset()
    """The nodes of its file that are in no instance: those ignored, colliders, and coarser levels of detail."""
    terrain: Terrain = FLAT
    """Flat, unless a flight is being climbed. `space.terrain_along` adds rugs and sills."""
    level_m: float = 0.0
    """How far this scene's z = 0 is above the run's. The floor that the person is on is always brought to z = 0."""
    unshifted: "Scene | None" = None
    """The scene in the run's own frame, if this one is not."""
    first: "Scene | None" = None
    """The scene before anything in it was moved, if anything has been."""
    carried: tuple[Instance, ...] = ()
    """What the person holds. It is found by name, but is not among the `instances`, and so is in nobody's way."""
    reserved: Mapping[str, str] = field(default_factory=dict)
    """The instances that another person of the run needs, each with the reason."""

    def __getitem__(self, name: str) -> Instance:
        """An instance, or else a room."""
        return self._by_name.get(name) or {room.name: room for room in self.rooms}[name]

    @cached_property
    def rooms(self) -> tuple["Room", ...]:
        """Those of every storey. They are found when first asked for."""
        from .rooms import rooms_of  # a room is an instance, so that module needs this one

        if not self.level_m:
            return rooms_of(self)
        return tuple(room.shifted(-self.level_m) for room in self.in_world.rooms)

    @cached_property
    def _by_name(self) -> dict[str, Instance]:
        """A thing that was joined from several nodes is also found by their names."""
        members = {name: instance for instance in self.instances for name in instance.members}
        return members | {instance.name: instance for instance in (*self.instances, *self.carried)}

    @property
    def storey(self) -> list[Instance]:
        """The instances on the working storey, and on any to which the terrain leads."""
        if not self.terrain.leads_to_m:
            return [instance for instance in self.instances if instance.on_storey]
        low, high = np.add(self.terrain.span_m, (-FLUSH_M, STOREY_HEIGHT_M))
        return [one for one in self.instances if one.bounds[0, 2] < high and one.bounds[1, 2] > low]

    @cached_property
    def scanned(self) -> bool:
        return any(instance.scanned for instance in self.instances)

    @property
    def step_over_m(self) -> float:
        """Whatever is lower than this is floor: a rug, or a scan's scatter."""
        return 0.1 if self.scanned else 0.06 if self.uneven else 0.04

    def storey_of(self, instance: Instance) -> int:
        """The number of the storey that an instance's middle is on, or whose floor it is."""
        height = instance.bounds[1, 2] if instance.kind == "floor" else instance.bounds[:, 2].mean()
        return max(0, int(np.searchsorted(self.storey_heights, height + FLUSH_M)) - 1)

    def with_instance(self, instance: Instance) -> "Scene":
        return replace(self, instances=(*self.instances, instance))

    def carrying(self, name: str) -> "Scene":
        others = tuple(one for one in self.instances if one.name != name)
        return replace(self, instances=others, carried=(*self.carried, self[name]), first=self.first or self)

    def weighing(self, name: str, mass_kg: float) -> "Scene":
        """With that mass for one instance, wherever it is moved to."""

        def changed(one: Instance) -> Instance:
            if isinstance(one, Moved):
                return Moved.of(replace(one.first, given_mass_kg=mass_kg), one.world_from_object, one.tip)
            return replace(one, given_mass_kg=mass_kg)

        instances = tuple(changed(one) if one.name == name else one for one in self.instances)
        return replace(self, instances=instances, first=self.first and self.first.weighing(name, mass_kg))

    def with_moved(self, name: str, world_from_object: Float[Array, "4 4"], tip: float | None = None) -> "Scene":
        first = self.first or self
        moved = Moved.of(first[name], np.asarray(world_from_object, float), tip)
        return replace(self, instances=tuple(moved if one.name == name else one for one in self.instances), first=first)

    def at(self, state: WorldState) -> "Scene":
        """With everything where that state has it, and the person's floor at z = 0.

        The planner tries steps with some things left out of the scene. Those stay out.
        """
        scene = self.on_level(state.level_m)
        for name, pose in state.poses.items():
            if name not in self._by_name:
                continue
            now, wanted = scene[name], upright(pose) @ laid_from_own(state.tips.get(name))
            if not (isinstance(now, Moved) and np.array_equal(now.world_from_object, wanted)):
                scene = scene.with_moved(name, wanted, state.tips.get(name))
        return scene

    def on_level(self, level_m: float) -> "Scene":
        """The same, with the floor whose world z this is at z = 0."""
        if (level_m := round(float(level_m), 4) + 0.0) == self.level_m:
            return self
        scene, drop = _on_level(self.in_world, level_m), rigid(np.eye(3), (self.level_m - level_m) * Z)
        for one in (one for one in (*self.instances, *self.carried) if isinstance(one, Moved)):
            scene = scene.with_moved(one.name, drop @ one.world_from_object, one.tip)
        return replace(scene, reserved=self.reserved, first=scene.first or scene) if self.reserved else scene

    @property
    def in_world(self) -> "Scene":
        """Before anything was moved, and in the run's own frame."""
        first = self.first or self
        return first.unshifted or first

    def during(self, steps: Sequence[PlannedStep]) -> Iterator[tuple["Scene", PlannedStep]]:
        """Each step, with the scene as that step finds it."""
        states = accumulate((step.timeline for step in steps[:-1]), WorldState.after, initial=WorldState())
        return zip(map(self.at, states), steps)


@lru_cache(maxsize=4)
def _on_level(scene: Scene, level_m: float) -> Scene:
    """A scene in the run's frame, moved so that a floor at this height lies at z = 0."""
    if not level_m:
        return scene
    heights = np.array(scene.storey_heights) - level_m
    return replace(
        scene,
        instances=tuple(one.shifted(-level_m) for one in scene.instances),
        world_from_scene=rigid(np.eye(3), -level_m * Z) @ scene.world_from_scene,
        storey_heights=tuple(heights.tolist()),
        storey_number=int(np.abs(heights).argmin()),
        level_m=level_m,
        unshifted=scene,
    )
