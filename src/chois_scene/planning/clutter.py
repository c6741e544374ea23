"""What keeps a step from being done and could be moved first, and where to put it."""

from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Protocol

import numpy as np
from jaxtyping import Bool, Float
from numpy import ndarray as Array
from scipy.ndimage import label
from scipy.spatial import cKDTree

from ..core.plan import PlannedStep
from ..core.steps import ACTIONS, Name, Step
from ..geometry.shape import thin
from ..geometry.transforms import placed
from ..language.grounding.referents import Referents
from ..language.grounding.supports import TOPS
from ..scenes.goals import Goal, GoalRegion
from ..scenes.labels import BUILDING
from ..scenes.movable import on_floor, why_fixed, why_never_moved, why_not_lifted
from ..scenes.relations import wall_between
from ..scenes.rooms import IN_ITS_WALL_M, Room, rooms_holding
from ..scenes.scene import Instance, Moved, Scene
from ..scenes.space import Space
from ..scenes.support import supports_in
from .blocked import Blocked, HowFar, UnplannableError
from .goal_choice import box_gap_m
from .orders import named
from .primitives import HIGHEST_SUPPORT_M, TargetQuery, propose
from .search.corridors import Stop, floor_plan
from .search.person import LEGS

MOST_MOVED = 6
"""For the sake of one step."""
OBJECTS_TRIED, CHOICES_TRIED, PLACES_TRIED = 2, 2, 3
NEAR_M = 0.9
"""What may be in the way is looked for this near to the object, and to where the attempt failed."""
PERSON_M, OBJECT_M = 0.36, 0.08
"""A thing is in the way if it comes this near to the person's middle, or to the object's surface."""
PASSAGE_M = 0.42
"""Half the width of the way that is kept free for a later step."""
HANDY_M = 0.8
"""What is taken down to be stacked on, or filled, goes no higher."""
ELSEWHERE_M, SAME_HEIGHT_M = 0.45, 0.15
WORKING_ROOM_M = 0.8
"""Kept free round the things that are still to be moved."""
ROOMS_TRIED_FOR_TWO = 2
"""Two people and their load may need all of a room, so that clutter must go into the next."""
SOFT_M = 2.0
"""A table is worth this much more of a walk than a bed or a sofa."""
Circles = Float[Array, "circles 3"]
"""x, y and radius."""


class Trial(Protocol):
    def __call__(self, step: Step, scene: Scene, quick: bool = False) -> PlannedStep | None:
        """Plans a step in another scene, if it can be done there."""


@dataclass(frozen=True)
class Clutter:
    things: dict[str, str]
    """Why each must go, by name, from the top down."""
    step: Step
    """With names for the instances that it was found for."""
    way: Circles = field(default_factory=lambda: np.zeros((0, 3)))
    """That the step would take without them."""
    highest_m: float = HIGHEST_SUPPORT_M
    """Of the furniture that they may be put on."""

    @classmethod
    def of(cls, things: dict[str, str], planned: PlannedStep) -> "Clutter":
        return cls(things, named(planned.step), way_of(planned))

    def elsewhere_than(self, scene: Scene) -> "Clutter":
        """For when the step still fails with the things where that scene has them: lower, or on other floor."""
        left = [scene[name] for name in self.things]
        way = np.vstack([self.way, *([*one.position[:2], ELSEWHERE_M] for one in left)])
        return replace(self, way=way, highest_m=max(one.bounds[0, 2] for one in left) - SAME_HEIGHT_M)


def clutter_for(
    referents: Referents, error: UnplannableError, trial: Trial, loads_only: bool, stuck: Collection[str]
) -> Iterator[Clutter]:
    """For each object that the step may mean, few things whose removal lets it be done.

    What an earlier step has moved stays, since the user asked for it to be there. So does what the caller has
    meanwhile found to be `stuck`.
    """
    step, scene, hopeful = referents.step, error.scene, []
    for name in list(filter(None, () if step.object else error.failures))[:OBJECTS_TRIED]:  # a seat
        loads = _loads(scene, scene[name])
        loads = {load: why for load, why in loads.items() if _may_go(scene, [load])}
        if loads and (planned := trial(step, _without(scene, loads))):
            yield _fewest(Clutter.of(loads, planned), lambda names: trial(step, _without(scene, names)))
    if not loads_only and step.object and step.relation in ("on", "in") and error.how_far >= HowFar.ON_THE_WAY:
        yield from _landmarks_to_take_down(referents)
    for name, blocked in error.failures.items():
        thing = scene[name] if name and step.object else None
        loads = _loads(scene, thing) if thing and not thing.joint and why_fixed(scene, thing) else {}
        crowded = blocked.where is not None or blocked.how_far > HowFar.NOWHERE
        crowded &= not (blocked.placeless and step.relation == "on")  # no furniture round a full top is to blame
        if blocked.walled_off:
            continue
        if thing and not ACTIONS[step.action].works_joint and why_never_moved(scene, thing, step.bearers):
            continue
        if (loads or (crowded and not loads_only)) and _may_go(scene, loads):
            hopeful.append((thing, loads, blocked))
    for thing, loads, blocked in sorted(hopeful, key=lambda one: len(one[1]))[:OBJECTS_TRIED]:
        own = replace(step, object=Name(thing.name)) if thing else step
        if loads and (planned := trial(own, _without(scene, loads))):
            yield Clutter.of(loads, planned)
            continue
        near = [] if loads_only else _neighbours(scene, thing, blocked.where, _only_landmarks(referents))
        for _ in range(CHOICES_TRIED):
            free = [one for one in near if one.name not in stuck]
            if not (found := _blockers(own, scene, loads, free, partial(trial, quick=_is_none_at(blocked, free)))):
                break
            yield found
            if not any(name in stuck for name in found.things.keys() - loads):
                break


def _is_none_at(blocked: Blocked, things: list[Instance]) -> bool:
    """Whether the object got under way, and was stopped where none of the things is. Moving them then seldom helps."""
    if blocked.how_far < HowFar.ON_THE_WAY or blocked.where is None:
        return False
    return all(box_gap_m(one.bounds[:, :2], blocked.where[[[0, 1], [0, 1]]]) >= NEAR_M for one in things)


def _landmarks_to_take_down(referents: Referents) -> Iterator[Clutter]:
    """A box on a shelf has no room above it for another, and a basket on a counter may be too high to reach into."""
    scene, step = referents.scene, referents.step
    raised = [one for one in referents.landmarks()[0][0] if not (isinstance(one, Room) or on_floor(scene, one))]
    movable = [one for one in raised if _may_go(scene, [one.name, *_loads(scene, one)])]
    for one in sorted(movable, key=lambda one: abs(one.bounds[0, 2] - 1.0))[:OBJECTS_TRIED]:
        why = f"nothing can be put {step.relation} it where it stands"
        yield Clutter({one.name: why}, replace(step, landmarks=(Name(one.name),)), highest_m=HANDY_M)


def _loads(scene: Scene, thing: Instance) -> dict[str, str]:
    """What rests on it, and on those things in turn, from the top down."""
    found, waiting = dict[str, str](), [thing]
    while waiting:
        below = waiting.pop()
        for load, _ in supports_in(scene).loads(below):
            if load is not thing and load.name not in found and load.kind not in BUILDING:
                found[load.name] = f"it rests on {below.name!r}"
                waiting.append(load)
    return dict(reversed(found.items()))


def _may_go(scene: Scene, names: Collection[str]) -> bool:
    things = [scene[name] for name in names]
    return len(things) <= MOST_MOVED and not any(
        isinstance(one, Moved) or why_never_moved(scene, one) for one in things
    )


def _without(scene: Scene, names: Collection[str]) -> Scene:
    return replace(
        scene, instances=tuple(one for one in scene.instances if one.name not in names), first=scene.first or scene
    )


def _only_landmarks(referents: Referents) -> list[Instance]:
    """Those for which no other would do."""
    groups = [own[0] for own in referents.landmarks()]
    return [group[0] for group in groups if len(group) == 1 and not isinstance(group[0], Room)]


def _neighbours(scene: Scene, thing: Instance | None, where: Array | None, landmarks: list[Instance]) -> list[Instance]:
    """What could be moved: furniture round the object, its landmarks and the failure, and what stands beside it."""
    needed = [thing, *landmarks] if thing else landmarks
    boxes = [*(one.bounds[:, :2] for one in needed), *([] if where is None else [where[[[0, 1], [0, 1]]]])]
    near = [one for one in scene.storey if any(box_gap_m(one.bounds[:, :2], box) < NEAR_M for box in boxes)]
    near = [one for one in near if one.kind not in BUILDING and (on_floor(scene, one) or _crowds(one, thing))]
    piles = {one: [one.name, *_loads(scene, one)] for one in near}
    return [
        one for one, names in piles.items() if _may_go(scene, names) and not any(own.name in names for own in needed)
    ]


def _crowds(one: Instance, thing: Instance | None) -> bool:
    """Whether it stands on the same level as the thing, with no room for a hand between them."""
    level = thing and abs(one.bounds[0, 2] - thing.bounds[0, 2]) < SAME_HEIGHT_M
    return bool(thing and level and box_gap_m(one.bounds, thing.bounds) < OBJECT_M)


def _blockers(step: Step, scene: Scene, loads: dict[str, str], near: list[Instance], trial: Trial) -> Clutter | None:
    """Takes all of `near` away, and puts back those that the step then does not need gone."""

    def planned_without(names: Collection[str]) -> PlannedStep | None:
        gone = [one for name in names for one in (name, *_loads(scene, scene[name]))]
        return trial(step, _without(scene, [*loads, *gone]))

    if not near or not (planned := planned_without([one.name for one in near])):
        return None
    needed = [one for one in near if _is_in_the_way(one, planned)] or near
    needed.sort(key=lambda one: -one.size.prod())
    if not 0 < len(needed) <= MOST_MOVED:
        return None
    found = _fewest(Clutter.of({one.name: "it is in the way" for one in needed}, planned), planned_without)
    return replace(found, things=found.things | loads) if len(found.things) + len(loads) <= MOST_MOVED else None


def _fewest(clutter: Clutter, planned_without: Callable[[Collection[str]], PlannedStep | None]) -> Clutter:
    for name in clutter.things:
        fewer = {other: why for other, why in clutter.things.items() if other != name}
        if fewer and (planned := planned_without(fewer)):
            clutter = Clutter.of(fewer, planned)
    return clutter


def _is_in_the_way(thing: Instance, planned: PlannedStep) -> bool:
    timeline = planned.timeline
    if cKDTree(_roots(planned)[::3, :2]).query(thin(thing.points[:, :2], 0.04))[0].min() < PERSON_M:
        return True
    for name, path in timeline.paths.items():
        points = thin(timeline.entities[name].shape.points, 0.06)
        if any(thing.cloud.touches(placed(points, pose), OBJECT_M).any() for pose in path[::8]):
            return True
    return False


def _roots(planned: PlannedStep) -> Float[Array, "frames 3"]:
    """Of the person, and then of any partner."""
    return np.vstack([one.timeline.root for one in (planned, planned.other_part) if one])


def way_of(planned: PlannedStep) -> Circles:
    timeline = planned.timeline
    tracks = [(path, timeline.entities[name].shape.radius_m + 0.1) for name, path in timeline.paths.items()]
    tracks.insert(0, (_roots(planned), PASSAGE_M))
    return np.vstack([np.insert(track[::5, :2], 2, radius, axis=1) for track, radius in tracks])


def ways_aside(scene: Scene, name: str, clutter: Clutter) -> Iterator[tuple[Step, Goal | None]]:
    """Steps that take a thing out of the way, best first. What stood on something goes onto something."""
    thing, spared = scene[name], {clutter.step.object, *clutter.things}
    spared |= set() if clutter.step.object else set(clutter.step.landmarks)
    if not on_floor(scene, thing) and not why_not_lifted(scene, thing):
        tops = [one for one in scene.storey if one.kind in TOPS and one.name not in spared]
        tops = [
            one
            for one in tops
            if one.bounds[1, 2] < clutter.highest_m and thing not in dict(supports_in(scene).loads(one))
        ]
        gaps = {one: box_gap_m(one.bounds, thing.bounds) for one in tops if not _is_walled_off(scene, one, thing)}
        gaps = {one: gap + SOFT_M * (one.kind in ("bed", "sofa")) for one, gap in gaps.items()}
        for top in sorted(gaps, key=gaps.__getitem__)[:PLACES_TRIED]:
            yield Step("carry", Name(name), "on", (Name(top.name),)), None
    for room in _rooms_by(scene, thing)[: ROOMS_TRIED_FOR_TWO if clutter.step.bearers > 1 else 1]:
        region = GoalRegion(scene, thing, "in", (room,))
        query = TargetQuery(region, Space.of(scene, without=thing), thing.shape, thing.pose[3:], thing.position[:2])
        waiting = [scene[other] for other in clutter.things if other != name and not isinstance(scene[other], Moved)]
        kept = np.vstack([clutter.way, *([*one.position[:2], one.shape.radius_m + WORKING_ROOM_M] for one in waiting)])
        targets = propose(query, kept + [0, 0, thing.shape.radius_m])
        spots = targets.poses[
            (targets.costs + 3 * np.linalg.norm(targets.poses[:, :2] - query.anchor, axis=1)).argsort()
        ]
        walked = Stop.beside(scene, thin(thing.points[:, :2], 0.05)).walk_m
        spots = spots[_is_open_floor(query.space, spots, floor_plan(scene).centres(np.isfinite(walked)))]
        spots = spots[np.argsort(~np.isfinite(walked[floor_plan(scene).cells(spots)]), kind="stable")]
        step = Step("move", Name(name), "in", (Name(room.name),))
        if not on_floor(scene, thing):  # `in` would put it on furniture
            step = replace(step, relation=None, landmarks=())
        for _ in range(PLACES_TRIED):
            if len(spots):
                yield step, Goal((spots[0, 0], spots[0, 1]), spots[0, 2])
                spots = spots[np.linalg.norm(spots[:, :2] - spots[0, :2], axis=1) > 0.6]


def _is_open_floor(space: Space, spots: Float[Array, "n 4"], reached: Float[Array, "m 2"]) -> Bool[Array, "n"]:
    """Whether floor joins each spot to any that is reached. That inside a fridge or a wardrobe is free, but shut in."""
    parts = label(~space.passable.occupied(LEGS))[0]
    return np.isin(parts[space.grid.cells(spots)], parts[space.grid.cells(reached)]) | (not len(reached))


def _rooms_by(scene: Scene, thing: Instance) -> list[Room]:
    """Its own, and then those that open into that, nearest first. Nobody parks a chair in the bathroom."""
    own = rooms_holding(scene, thing)[:1]
    others = [one for room in own for one in scene.rooms if one.storey == room.storey and one is not room]
    others = [one for one in others if one.kind != "bathroom"]
    joined = [one for one in others if one.depth_m(own[0].doorways).max(initial=-np.inf) > -IN_ITS_WALL_M]
    return own + sorted(joined, key=lambda one: -one.depth_m(thing.position))


def _is_walled_off(scene: Scene, first: Instance, second: Instance) -> bool:
    return bool(wall_between(scene, None, first.position[None, :2], second.position[None, :2])[0])
