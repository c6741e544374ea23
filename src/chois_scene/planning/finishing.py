"""A step's final form. It is rounded as `plan.json` will store it, so that running that file gives the same motion."""

from dataclasses import replace
from typing import Any

import numpy as np
from jaxtyping import Bool, Float
from numpy import ndarray as Array

from ..core.constraints import Constraint, EntityPath, JointPath, RiderPath, RootPath
from ..core.grasps import HAND_CARRY, HOLDS, Grasp
from ..core.plan import PlannedStep
from ..core.sharing import as_borne, part_in
from ..core.steps import USUAL_HEIGHT_M
from ..core.timeline import Entity, Segment, Timeline
from ..core.world import WorldState
from ..geometry.transforms import wrap
from ..language.captions import caption_for
from ..scenes.goals import GoalRegion
from ..scenes.links import riders_of
from ..scenes.mass import mass_kg
from ..scenes.scene import Scene
from ..scenes.space import terrain_along
from .search.uneven import riding_over

DECIMALS, HEIGHT_DECIMALS = 4, 6
"""Of metres and degrees."""
ALIKE_M, ALIKE_DEG = 0.02, 2.0


def finished(planned: PlannedStep, state: WorldState, scene: Scene) -> PlannedStep:
    """Rounded, captioned, still holding what the person held, and bound to the scene as the step finds it."""
    timeline = _rounded(planned.timeline, scene)
    state = replace(state, held=()) if timeline.contacts else state  # the step itself says what the hands do
    segments = (state.keeping_hold(_captioned(one, timeline, planned.step.action, scene)) for one in timeline.segments)
    whole, fronts = Timeline(tuple(segments)), GoalRegion.named(scene, planned.step).fronts
    things = {name: scene[name] for name in whole.paths}
    entities = {
        name: Entity(name, one.kind, one.shape, mass_kg(one), state.tips.get(name)) for name, one in things.items()
    }
    shapes = {name: one.shape for name, one in entities.items()}
    whole = riding_over(whole, shapes, terrain_along(scene, whole.root, entities))
    whole = replace(whole, riders={one.entity: scene[one.entity].pose for one in whole.constraints(RiderPath)})
    for name in whole.jointed:  # the joint bears its weight
        entities[name] = replace(entities[name], mass_kg=0.0)
        whole = replace(whole, riders={one.name: one.pose for one in riders_of(scene, scene[name])})
    if planned.other_part and planned.step.bearers > 1:
        own, other = (one.handlings[0].grasp for one in (whole, planned.other_part.timeline))
        entities = {name: as_borne(one, own, other) for name, one in entities.items()}
    whole = replace(whole, entities=entities, off_hand=state.off_hand, part=part_in(planned.step))
    return replace(planned, timeline=whole, fronts=fronts)


def alike(rows: Float[Array, "n d"], row: Float[Array, "d"], angled: bool = True) -> Bool[Array, "n"]:
    """Which of the rows are at the same place, and if `angled` have the same angle in their last column."""
    if not angled:
        return np.linalg.norm(rows - row, axis=1) < ALIKE_M
    return alike(rows[:, :-1], row[:-1], False) & (np.degrees(abs(wrap(rows[:, -1] - row[-1]))) < ALIKE_DEG)


def _captioned(segment: Segment, timeline: Timeline, action: str, scene: Scene) -> Segment:
    if not segment.contacts:
        return segment
    handling = next(one for one in reversed(timeline.handlings) if one.span.start <= segment.first_frame)
    verb = "turn" if action == "turn" and handling is timeline.handlings[-1] else handling.grasp.hold.name
    verb = action if timeline.jointed else verb
    return replace(segment, caption=caption_for(verb, scene[handling.entity].kind))


def _rounded(timeline: Timeline, scene: Scene) -> Timeline:
    root = rounded_rows(timeline.root + [0, 0, wrap(timeline.root[0, 2]) - timeline.root[0, 2]])
    paths = {name: _rounded_path(path, scene[name].pose) for name, path in timeline.paths.items()}

    def constraint(one: Constraint, first: int) -> Constraint:
        if isinstance(one, RootPath):
            return replace(one, stances=root[first + one.frames])
        if isinstance(one, EntityPath) and not isinstance(one, JointPath):
            return replace(one, poses=paths[one.entity][first + one.frames], grasp=rounded_grasp(one.grasp))
        return one

    def segment(one: Segment) -> Segment:
        contacts = [replace(touch, **_vectors(touch, "position", "normal", "fingers")) for touch in one.contacts]
        constraints = [constraint(own, one.first_frame) for own in one.constraints]
        return replace(one, constraints=tuple(constraints), contacts=tuple(contacts))

    return Timeline(tuple(map(segment, timeline.segments)))


def _rounded_path(path: Float[Array, "frames 4"], rest: Float[Array, "4"]) -> Float[Array, "frames 4"]:
    """Until it has moved, the entity is exactly where it rests."""
    path = rounded_rows(path)
    path[:, 3] += 2 * np.pi * np.round((rest[3] - path[0, 3]) / (2 * np.pi))
    path[np.logical_and.accumulate(alike(path, rest))] = rest
    return path


def rounded_rows(rows: Float[Array, "n d"]) -> Float[Array, "n d"]:
    """Of x, y, perhaps z, and an angle."""
    return np.column_stack([rows[:, :2].round(DECIMALS), rows[:, 2:-1].round(HEIGHT_DECIMALS), _angles(rows[:, -1])])


def rounded_stance(stance: Float[Array, "3"]) -> tuple[float, ...]:
    return tuple(rounded_rows(np.append(stance[:2], wrap(stance[2]))[None])[0].tolist())


def rounded_grasp(grasp: Grasp) -> Grasp:
    size = np.round(grasp.hold.size * USUAL_HEIGHT_M, DECIMALS) / USUAL_HEIGHT_M
    heading, tilt = _angles(np.array([grasp.heading, grasp.tilt]))
    vectors = _vectors(grasp, "palms", "normals", "fingers", "stand_off", "transit")
    hold = (HAND_CARRY if grasp.is_small else HOLDS[grasp.hold.name]).taken(grasp.hold.hands, size)
    vectors |= {} if grasp.clearing is None else _vectors(grasp, "clearing")
    return Grasp(hold=hold, heading=heading, tilt=tilt, slide_m=round(grasp.slide_m, DECIMALS), **vectors)


def _vectors(owner: object, *names: str) -> dict[str, Any]:
    return {name: getattr(owner, name).round(DECIMALS) for name in names}


def _angles(radians: Array) -> Array:
    return np.radians(np.degrees(radians).round(DECIMALS))
