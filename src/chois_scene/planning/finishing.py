"""A step's final form. It is rounded as `plan.json` will store it, so that running that file gives the same motion."""

from dataclasses import replace
from typing import Any

import numpy as np
from jaxtyping import Bool, Float
from numpy import ndarray as Array

from ..core.constraints import Constraint, EntityPath, RootPath
from ..core.grasps import HOLDS, Grasp
from ..core.plan import PlannedStep
from ..core.steps import USUAL_HEIGHT_M
from ..core.timeline import Segment, Timeline
from ..core.world import WorldState
from ..geometry.transforms import wrap
from ..language.captions import caption_for
from ..scenes.goals import GoalRegion
from ..scenes.scene import Scene

DECIMALS, HEIGHT_DECIMALS = 4, 6
"""Of metres and degrees."""
ALIKE_M, ALIKE_DEG = 0.02, 2.0


def finished(planned: PlannedStep, state: WorldState, scene: Scene) -> PlannedStep:
    """Rounded, captioned, still holding what the person held, and bound to the scene as the step finds it."""
    timeline = _rounded(planned.timeline, scene)
    segments = (state.keeping_hold(_captioned(one, timeline, planned.step.action, scene)) for one in timeline.segments)
    fronts = GoalRegion.named(scene, planned.step).fronts
    return replace(planned, timeline=scene.bind(Timeline(tuple(segments))), fronts=fronts)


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
    return replace(segment, caption=caption_for(verb, scene[handling.entity].kind))


def _rounded(timeline: Timeline, scene: Scene) -> Timeline:
    x, y, heading = timeline.root.T
    root = np.column_stack([x.round(DECIMALS), y.round(DECIMALS), _angles(heading + (wrap(heading[0]) - heading[0]))])
    paths = {name: _rounded_path(path, scene[name].pose) for name, path in timeline.paths.items()}

    def constraint(one: Constraint, first: int) -> Constraint:
        if isinstance(one, RootPath):
            return replace(one, stances=root[first + one.frames])
        if isinstance(one, EntityPath):
            return replace(one, poses=paths[one.entity][first + one.frames], grasp=_rounded_grasp(one.grasp))
        return one

    def segment(one: Segment) -> Segment:
        contacts = [replace(touch, **_vectors(touch, "position", "normal", "fingers")) for touch in one.contacts]
        constraints = [constraint(own, one.first_frame) for own in one.constraints]
        return replace(one, constraints=tuple(constraints), contacts=tuple(contacts))

    return Timeline(tuple(map(segment, timeline.segments)))


def _rounded_path(path: Float[Array, "frames 4"], rest: Float[Array, "4"]) -> Float[Array, "frames 4"]:
    """Until it has moved, the entity is exactly where it rests."""
    yaws = _angles(path[:, 3])
    yaws += 2 * np.pi * np.round((rest[3] - yaws[0]) / (2 * np.pi))
    path = np.column_stack([path[:, :2].round(DECIMALS), path[:, 2].round(HEIGHT_DECIMALS), yaws])
    path[np.logical_and.accumulate(alike(path, rest))] = rest
    return path


def _rounded_grasp(grasp: Grasp) -> Grasp:
    size = np.round(grasp.hold.size * USUAL_HEIGHT_M, DECIMALS) / USUAL_HEIGHT_M
    heading, tilt = _angles(np.array([grasp.heading, grasp.tilt]))
    vectors = _vectors(grasp, "palms", "normals", "fingers", "stand_off", "transit")
    return Grasp(hold=HOLDS[grasp.hold.name].taken(grasp.hold.hands, size), heading=heading, tilt=tilt, **vectors)


def _vectors(owner: object, *names: str) -> dict[str, Any]:
    return {name: getattr(owner, name).round(DECIMALS) for name in names}


def _angles(radians: Array) -> Array:
    return np.radians(np.degrees(radians).round(DECIMALS))
