"""Which shut door is next on a step's way. The regions of the floor plan are a graph, and the doors are its edges."""

from collections.abc import Iterable
from dataclasses import dataclass
from itertools import product

import numpy as np
from jaxtyping import Float
from numpy import ndarray as Array

from ..geometry.shape import thin
from ..geometry.transforms import X, lengths, turn_xy
from ..language.grounding.referents import Referents
from ..scenes.goals import Goal, GoalRegion, Point
from ..scenes.links import is_wide_open, own_front, poses_at, room_doors
from ..scenes.rooms import Room
from ..scenes.scene import Instance, Scene
from .search.corridors import Stop, floor_plan
from .search.floorplan import PITCH_M, FloorPlan
from .search.person import Person

MOST_CHOICES = 6
BEFORE_DOOR_M, AROUND_M, START_M = 0.6, 0.4, 2.0
"""A side of a door is the floor about a point this far before it. Someone who has no start begins the last from it."""
BESIDE_SHARE = 0.25
"""A thing is in each region that has this share of the most places beside it."""


@dataclass(frozen=True)
class NextDoor:
    door: Instance
    region: int
    """Of the floor plan: the side from which it is come to."""


def next_door(
    referents: Referents, stance: tuple[float, ...] | None, goal: Goal | None, via: Iterable[Point], person: Person
) -> NextDoor | None:
    """On the way with the fewest doors to any object that the step may mean, and on to its place."""
    scene, step = referents.scene, referents.step
    if not (doors := [one for one in room_doors(scene) if not is_wide_open(one)]):
        return None
    plan = floor_plan(scene, person)
    edges = [(*sides, door) for door in doors if (sides := _sides(plan, door))]
    edges += [(second, first, door) for first, second, door in edges]
    if not edges:
        return None
    things = [one for group in referents.objects()[:1] for one in group[:MOST_CHOICES] if one not in scene.carried]
    marks = [one for groups in referents.landmarks()[:1] for one in groups[0][:MOST_CHOICES]]
    stops = [_regions_at(plan, np.array([stance[:2]]), 2 * PITCH_M)] if stance else []
    stops += [_regions_beside(scene, things, person)] if things else []
    stops += [_regions_at(plan, np.array([point]), 1.0) for point in (*via, *([goal.point] if goal else []))]
    stops += [_regions_beside(scene, marks, person)] if marks and not goal and step.relation != "facing" else []
    if len(stops) == 1 and not stance and marks and isinstance(marks[0], Room):  # a walk into a room begins outside it
        stops.insert(0, {int(np.bincount(plan.regions[plan.free]).argmax())})
    ways = {region: list[NextDoor]() for region in (stops[0] if stops else ())}
    for stop in stops[1:]:
        ways = {region: way for region, way in _spread(ways, edges).items() if region in stop}
    shortest = min(ways.values(), key=len) if ways else []
    return shortest[0] if shortest else None


def doors_near(scene: Scene, position: list[float]) -> list[Instance]:
    """Those that are not wide open, and may be why something cannot get by there."""
    doors = [one for one in room_doors(scene) if not is_wide_open(one)]
    return [one for one in doors if lengths(one.points[:, :2] - position).min() < BEFORE_DOOR_M]


def places_before(scene: Scene, door: Instance, region: int, person: Person) -> Float[Array, "n 2"]:
    """Open floor in that region, a few steps from the door. The best comes first."""
    plan = floor_plan(scene, person)
    mask = plan.regions == region
    spots = plan.centres(mask)
    costs = np.abs(lengths(spots - door.position[:2]) - START_M) + 6 * (0.6 - plan.room[mask]).clip(0)
    return spots[np.argsort(costs, kind="stable")]


def _spread(ways: dict[int, list[NextDoor]], edges: list[tuple[int, int, Instance]]) -> dict[int, list[NextDoor]]:
    """The shortest way on from these to every region."""
    ways = dict(ways)
    for _, (here, there, door) in product(range(len(edges) // 2), edges):
        if here in ways and (there not in ways or len(ways[here]) + 1 < len(ways[there])):
            ways[there] = [*ways[here], NextDoor(door, here)]
    return ways


def _sides(plan: FloorPlan, door: Instance) -> tuple[int, int] | None:
    """The two regions that it parts, if it does."""
    shut = poses_at(door, np.zeros(1))[0]
    across = BEFORE_DOOR_M * turn_xy(X[:2], own_front(door) + shut[3])
    sides = [
        plan.regions[plan.around(point[None], AROUND_M) & plan.free] for point in (shut[:2] + across, shut[:2] - across)
    ]
    if not all(map(len, sides)):
        return None
    first, second = (int(np.bincount(side).argmax()) for side in sides)
    return (first, second) if first != second else None


def _regions_at(plan: FloorPlan, points: Float[Array, "n 2"], within_m: float) -> set[int]:
    """That of the free cell that is nearest to each point."""
    mask = plan.around(points, within_m, joined=False) & plan.free
    apart = lengths(plan.centres(mask)[:, None] - points)
    return set(plan.regions[mask][apart.argmin(axis=0)].tolist()) if mask.any() else set()


def _regions_beside(scene: Scene, things: list[Instance], person: Person) -> set[int]:
    plan, found = floor_plan(scene, person), set[int]()
    for thing in things:
        if isinstance(thing, Room):
            mask = plan.around(GoalRegion(scene, None, "in", (thing,)).focus, PITCH_M, joined=False) & plan.free
        else:
            mask = Stop.beside(scene, thin(thing.points[:, :2], 0.05), thing, person=person).cells
        counts = np.bincount(plan.regions[mask], minlength=1)
        found |= set(np.flatnonzero(counts > BESIDE_SHARE * counts.max()).tolist())
    return found
