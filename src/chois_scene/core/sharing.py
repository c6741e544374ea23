"""What two people have their hands on at once: a load that they carry, or a thing that one hands to the other."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from jaxtyping import Float
from numpy import ndarray as Array

from ..geometry.transforms import X, turn_xy
from .constraints import Constraint, EntityPath
from .grasps import Grasp
from .steps import Step
from .timeline import Entity, Part, Timeline


def part_in(step: Step) -> Part | None:
    if step.partner is None:
        return None
    if step.bearers > 1:
        return Part.LEADS if step.leads else Part.FOLLOWS
    return Part.GIVES if step.leads else Part.RECEIVES


def shares_of(grasps: Sequence[Grasp]) -> Float[Array, "2"]:
    """Of a load's weight, for two who hold it from opposite sides. Whoever is nearer its centre of mass bears more."""
    arms_m = np.array([abs(one.as_faced(one.palms)[:, 0].mean()) for one in grasps]).clip(1e-6)
    return arms_m[::-1] / arms_m.sum()


def borne_at(grasp: Grasp) -> tuple[float, ...]:
    """Where one person's share of a load acts, in its own frame: the centre of mass, brought along to the hands."""
    return tuple(turn_xy(grasp.as_faced(grasp.palms).mean(axis=0) * [1, 0, 1], grasp.heading).tolist())


def as_borne(entity: Entity, own: Grasp, other: Grasp) -> Entity:
    """The load as one of its two bearers feels it."""
    return replace(entity, mass_kg=(entity.mass_kg or 0.0) * shares_of([own, other])[0], centre=borne_at(own))


def on_track(timeline: Timeline, track: Float[Array, "frames 4 4"]) -> Timeline:
    """With the path of its one entity, in every frame, as in another person's level `track` of it."""
    (planned,) = timeline.paths.values()
    poses = np.column_stack([track[:, :3, 3], planned[:, 3]])
    turns = turn_xy(track[:, :3, :3] @ X, -planned[:, 3])
    poses[:, 3] += np.arctan2(turns[:, 1], turns[:, 0])

    def exact(path: Constraint, first: int) -> Constraint:
        if not isinstance(path, EntityPath):
            return path
        frames = np.arange(path.frames[0], path.frames[-1] + 1)
        return replace(path, frames=frames, poses=poses[first + frames])

    segments = (
        replace(one, constraints=tuple(exact(path, one.first_frame) for path in one.constraints))
        for one in timeline.segments
    )
    return replace(timeline, segments=tuple(segments))
