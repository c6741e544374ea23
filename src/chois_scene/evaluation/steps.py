"""A job's motion cut into its steps, each with the scene as that step finds it."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property, reduce

import numpy as np
from numpy import ndarray as Array

from ..body.body import Body
from ..body.collision import CollisionSpheres, collision_spheres
from ..core.motion import Motion
from ..core.raising import raised_motion
from ..core.steps import ACTIONS, Step
from ..core.timeline import Timeline
from ..geometry.terrain import FLAT, Terrain
from ..geometry.transforms import Z
from ..io.runs.records import Record, WholeStep
from ..io.runs.stored_motion import Positions, Thing
from ..planning.skills.climb import flight_for
from ..scenes.flights import SAME_LEVEL_M, levels_of
from ..scenes.goals import Goal
from ..scenes.scene import Instance, Scene
from ..scenes.seats import with_seat_drawn_out
from ..scenes.space import terrain_along
from .resting import seat_timelines


@dataclass(frozen=True)
class JobFiles:
    record: Record
    motion: Motion
    body: Body | None
    """The bundled one is at its usual height. None if there is no skin to put on the motion."""
    things: dict[str, Thing]
    scene: Scene | None
    foreign: frozenset[str] = frozenset()
    """What other people move."""
    others: tuple["JobFiles", ...] = ()
    """Of the further people."""

    @property
    def people(self) -> tuple["JobFiles", ...]:
        return self, *self.others

    @property
    def spheres(self) -> CollisionSpheres:
        """At the person's own height. There are none without a `body`."""
        assert self.body
        return collision_spheres(self.body).scaled(self.motion.poses.skeleton.height_m / self.body.skeleton.height_m)


@dataclass(frozen=True)
class StepMotion:
    """One step of a motion."""

    step: WholeStep
    span: slice
    motion: Motion
    thing: Thing | None
    scene: Scene | None
    """As the step finds it."""
    on_seat: Timeline | None
    level_m: float
    """The height of the floor on which it starts."""
    handled: tuple[str, ...] = ()
    """All that is in the person's hands."""

    @property
    def moved(self) -> Instance | None:
        return next((self.scene[name] for name in self.motion.tracks), None) if self.scene else None

    @cached_property
    def on_floor(self) -> "StepMotion":
        """With the floor on which it starts at z = 0, and with the scene's terrain along its way."""
        if self.scene is None:
            return self
        scene, motion = self.scene.on_level(self.level_m), _lowered(self.motion, self.level_m)
        x, y, *height = self.step.goal.position
        goal = Goal((x, y), height[0] - self.level_m if height else None)
        if not self.step.relation and (flight := flight_for(scene, Step(self.step.action or "", None, None, ()), goal)):
            scene = flight.within(scene)
        terrain = terrain_along(scene, motion.poses.pelvis, motion.tracks)
        return replace(self, motion=motion, scene=scene if terrain is FLAT else replace(scene, terrain=terrain))

    @property
    def terrain(self) -> Terrain:
        return self.scene.terrain if self.scene else FLAT


def _lowered(motion: Motion, by_m: float) -> Motion:
    if isinstance(motion.poses, Positions):
        motion = replace(motion, poses=replace(motion.poses, given=motion.poses.given - by_m * Z))
    return raised_motion(motion, -by_m)


def step_motions(job: JobFiles) -> Iterator[StepMotion]:
    """What another person moves during a step is no part of its scene. The checks between people judge that."""
    scene, held, level_m = job.scene, dict[str, Array](), 0.0
    for step, span, on_seat in zip(job.record.steps, job.record.spans, seat_timelines(job.record.steps)):
        name = step.object or next(reversed(held), None)  # a step with no object of its own may keep hold of one
        others = {other: hands for other, hands in held.items() if other != name}
        touching = job.motion.hand_contact[span] & ~np.any([np.zeros(2, bool), *others.values()], axis=0)
        tracks = {name: job.motion.tracks[name][span]} if name else {}
        if step.partner is not None and (holding := np.flatnonzero(touching.any(axis=1))).size:
            own = np.arange(len(touching)).clip(holding[0], holding[-1])  # before and after, it is the partner's
            tracks = {one: track[own] for one, track in tracks.items()}
        motion = replace(job.motion[span], tracks=tracks, hand_contact=touching)
        foreign = {one: job.motion.tracks[one][span] for one in sorted(job.foreign - held.keys())}
        for one, track in foreign.items():
            scene = scene and scene.with_moved(one, track[0])
        passing = [one for one, track in foreign.items() if one != name and np.ptp(track, axis=0).any()]
        around = reduce(Scene.carrying, [*others, *passing], scene) if scene else None
        around = with_seat_drawn_out(around, on_seat) if around and on_seat else around
        thing, handled = job.things.get(name or ""), (*tracks, *others)
        yield StepMotion(step, span, motion, thing, around, on_seat, level_m, handled)
        if step.action == "walk" and abs(step.goal.position[-1] - level_m) > SAME_LEVEL_M:
            level_m = min(levels_of(scene), key=lambda one: abs(one - step.goal.position[-1])) if scene else level_m
        held = others if puts_down(step) or step.action == "give" or not name else others | {name: touching[-1]}
        riders = [one for one, track in job.motion.tracks.items() if np.ptp(track[span], axis=0).any()]
        for moved in dict.fromkeys((*others, *tracks, *(riders if _works_joint(step) or on_seat else ()))):
            scene = scene and scene.with_moved(moved, job.motion.tracks[moved][span][-1])


def puts_down(step: WholeStep) -> bool:
    action = ACTIONS.get(step.action or "")
    return not action or action.works_joint or (action.has_object and action.takes_goal)


def _works_joint(step: WholeStep) -> bool:
    return step.action in ACTIONS and ACTIONS[step.action].works_joint
