"""What the people who are planned already mean for the next: where things end up, and what is theirs."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import accumulate

import numpy as np
from trimesh.creation import cylinder

from ...core.plan import PlannedStep
from ...core.seating import TOUCH_FRAME, seating_of
from ...core.steps import person_name
from ...geometry.transforms import rigid
from ...scenes.scene import Instance, Scene
from .idling import Role
from .occupancy import Cylinders
from .schedule import seconds_of

SEATED_M = 0.2, 0.6
"""The radius and height of what marks a place on a seat as taken."""
Places = list[tuple[int, Cylinders]]
"""To be planned round, each with the number of the person who takes it up."""


def scene_after(scene: Scene, roles: Sequence[Role]) -> Scene:
    """With everything where those people leave it. What they have moved is reserved, but for doors and drawers."""
    reserved = dict[str, str]()
    for number, role in enumerate(roles):
        scene = scene.at(role.last_state.on_level(0.0))
        for timeline in (one.timeline for one in role.steps):
            reserved |= dict.fromkeys(timeline.paths.keys() - timeline.jointed, f"{person_name(number)} takes it")
            if seating := seating_of(timeline):
                reserved[seating.seat] = f"{person_name(number)} uses it"
    return replace(scene, reserved=reserved, first=scene.first or scene)


def on_seats(roles: Sequence[Role]) -> Iterator[tuple[int, Cylinders]]:
    """For each seat that is used, the person's number and their place on it, before and after any drawing in."""
    for number, role in enumerate(roles):
        for seating, level_m in {(seating_of(one.timeline), one.timeline.terrain.level_m) for one in role.steps}:
            if seating:
                (x, y, _), bottom = seating.pelvis(seating.way[-1:])[0], level_m + seating.surface_m
                yield number, np.array([[x, y, SEATED_M[0], bottom, bottom + SEATED_M[1]]])
                if seating.drawing_in:  # the scene has the chair only where it ends
                    x, y, _ = seating.pelvis(np.array([TOUCH_FRAME]))[0]
                    yield number, np.array([[x, y, np.sqrt(2) * seating.drawing_in[1], level_m, bottom + SEATED_M[1]]])


def with_people(scene: Scene, places: Places) -> Scene:
    """With an obstacle for each numbered person, named for them so that a refusal says who is in the way."""
    for number in sorted({number for number, _ in places}):
        own = np.concatenate([cylinders for whose, cylinders in places if whose == number]).tolist()
        parts = tuple(
            cylinder(radius, top - bottom, 16, transform=rigid(np.eye(3), np.array([x, y, (bottom + top) / 2])))
            for x, y, radius, bottom, top in own
        )
        scene = scene.with_instance(Instance(person_name(number), "person", parts, added=True, fixed=True))
    return scene


def earliest_starts(steps: Sequence[PlannedStep], before: Sequence[Role]) -> list[int]:
    """For each step, the second by which the others have done with whatever one moves and the other relies on."""
    done = [pair for role in before for pair in zip(accumulate(map(seconds_of, role.steps)), role.steps)]
    return [
        max((end for end, other in done if _moved(other) & _used(one) or _moved(one) & _used(other)), default=0)
        for one in steps
    ]


def _moved(planned: PlannedStep) -> set[str]:
    """Also a chair that is drawn in or pushed back, but not what merely stays in hand."""
    return {*planned.timeline.riders, *(planned.timeline.paths if planned.step.object else ())}


def _used(planned: PlannedStep) -> set[str]:
    seating = seating_of(planned.timeline)
    return {*_moved(planned), *planned.step.landmarks, *([seating.seat] if seating else [])}
