"""The real motions of a run's people, as the checks between people take them."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np
from jaxtyping import Bool, Int
from numpy import ndarray as Array

from ..body.body import Body
from ..body.collision import collision_spheres
from ..body.kinematics import Poses
from ..checks.crowd import Figure, MovedThing, touches
from ..core.motion import Motion
from ..core.plan import Plan
from ..core.seating import seating_of
from ..io.runs.recording import in_one_scene
from ..io.runs.stored import Tracks
from ..scenes.scene import Scene


@dataclass(frozen=True)
class Performance:
    """One person's motion so far. They are taken to stay as it leaves them."""

    plan: Plan
    """Only the steps that have motion."""
    body: Body
    tracks: Tracks


@dataclass(frozen=True)
class Company:
    performances: Mapping[int, Performance]
    """By the person's number."""
    scene: Scene
    """As the run begins."""

    def touches_of(
        self, number: int, plan: Plan, body: Body, motion: Motion, first: int
    ) -> dict[str, Bool[Array, "n"]]:
        """For a motion of that person in the world's frame, from the run's frame `first` on."""
        frames, others, loads = first + np.arange(len(motion)), dict[int, Figure](), dict[str, MovedThing]()
        joined = in_one_scene([(one.plan, one.tracks) for one in self.performances.values()])
        for (k, one), tracks in zip(self.performances.items(), joined):
            if k != number:
                own = frames.clip(0, len(tracks.joints) - 1)
                figure = _figure(one.plan, one.body, tracks.part(own, one.body.skeleton, ()).poses, own)
                others[k] = replace(figure, joints=tracks.joints[own])
        for k, name in enumerate(joined[0].object_names.tolist()):
            track = joined[0].object_poses[frames.clip(0, len(joined[0].object_poses) - 1), k]
            loads[name] = MovedThing(self.scene[name].shape, track.astype(float))
        loads |= {name: MovedThing(self.scene[name].shape, track) for name, track in motion.tracks.items()}
        figure = _figure(plan, body, motion.poses, frames)
        return touches(replace(figure, moves={k: one for k, one in figure.moves.items() if k in loads}), others, loads)

    def touches_by_person(self) -> list[dict[str, Bool[Array, "frames"]]]:
        return [
            self.touches_of(number, one.plan, one.body, one.tracks.part(slice(None), one.body.skeleton, ()), 0)
            for number, one in self.performances.items()
        ]


def _figure(plan: Plan, body: Body, poses: Poses, frames: Int[Array, "n"]) -> Figure:
    step = np.searchsorted(plan.first_frames, frames.clip(0), side="right") - 1
    moved = [[*one.timeline.all_entities, *one.timeline.riders] for one in plan.steps]
    seats = [[seating.seat] if (seating := seating_of(one.timeline)) else [] for one in plan.steps]
    used = [[*one.step.landmarks, *seat] for one, seat in zip(plan.steps, seats)]
    return Figure.of(poses, collision_spheres(body), step, moved, used, [one.partner for one in plan.steps])
