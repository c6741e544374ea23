"""Rules out the draws that nobody could do, by the scene's geometry alone and with no search.

A task that is merely hard is still drawn: one with a long way, a tight turn or an awkward hold.
"""

import json
from collections.abc import Sequence
from functools import lru_cache

import numpy as np
from scipy.ndimage import label
from scipy.spatial import cKDTree

from ..core.load_bearing import Burden
from ..core.steps import Step
from ..pipeline.bodies import chosen_height_m, chosen_traits
from ..planning.handholds import is_small
from ..planning.primitives import TargetQuery, propose
from ..planning.search.person import Person
from ..planning.seat_choice import Choice, seats_beside
from ..planning.seating import Seat
from ..planning.skills.draw_out import drawn_out_poses
from ..planning.spots import spots
from ..scenes.goals import GoalRegion
from ..scenes.grid import CELL_M
from ..scenes.labels import SEATS
from ..scenes.loading import load_scene
from ..scenes.mass import mass_kg
from ..scenes.movable import on_floor, why_fixed, why_not_lifted
from ..scenes.scene import Instance, Scene
from ..scenes.seats import FURNITURE
from ..scenes.space import FAR_M, Space
from .jobs import BatchJob

YAWS = np.arange(24) * np.pi / 12
ROUND_THE_GOAL_M = 2.0
CARRIED_BAND, SLID_BAND = (1.0, 1.5), (0.3, 0.45)
"""The heights at which a way is measured. What is lifted may go over low furniture."""
AT_AN_END_M = 0.8
STOREYS_AT_ONCE = 3


class Screen:
    """It keeps only the last few storeys that it read, since the draws come from a few at a time."""

    def __init__(self) -> None:
        self._scene = lru_cache(maxsize=STOREYS_AT_ONCE)(
            lambda source, reading: load_scene(source, **json.loads(reading))
        )

    def why_ruled_out(self, job: BatchJob) -> str | None:
        assert job.options
        traits = chosen_traits(job.options)
        person = Person(chosen_height_m(job.options, traits))
        scene = self._scene(job.entry.scene, json.dumps(job.options.reading, sort_keys=True, default=str))
        return why_hopeless(job.sampled_steps, scene, person)


def why_hopeless(steps: Sequence[Step], scene: Scene, person: Person) -> str | None:
    """Each step is judged in the scene as it first stands. One that moves an added object passes."""
    names = {one.name for one in scene.instances}
    for step in (one for one in steps if one.relation and (not one.object or one.object in names)):
        if step.action in ("sit", "lie"):
            why = _why_no_seat(step, scene, person)
        else:
            why = _why_not_moved(step, GoalRegion.named(scene, step)) if step.object else None
        if why:
            return why
    return None


def _why_not_moved(step: Step, region: GoalRegion) -> str | None:
    thing = region.object
    assert thing
    if region.contains(thing.pose):
        return "it is there already"
    if not (region.cupboard or _has_free_place(step, region, thing)):
        return "there is no free place for it there"
    return None if _fits_some_way(step, region, thing) else "it is wider than every way there"


def _has_free_place(step: Step, region: GoalRegion, thing: Instance) -> bool:
    focus, margin_m = region.focus, ROUND_THE_GOAL_M + 2 * thing.shape.radius_m
    space = Space.of(region.scene).cropped(focus.min(axis=0) - margin_m, focus.max(axis=0) + margin_m, thing)
    small = is_small(Burden(thing.shape, mass_kg(thing), thing.kind), thing.extent)
    query = TargetQuery(region, space, thing.shape, YAWS, focus[0], small)
    if small and next(spots(query, step.level, np.zeros((0, 3))), None) is not None:
        return True
    return not (region.container or step.level) and len(propose(query).costs) > 0


def _fits_some_way(step: Step, region: GoalRegion, thing: Instance) -> bool:
    """With its narrow side first, and with no room for the hands."""
    scene = region.scene
    slid = step.action in ("push", "pull") or why_not_lifted(scene, thing)
    space = Space.of(scene, without=thing).passable
    room_m, band = thing.extent[1] / 2, SLID_BAND if slid else CARRIED_BAND
    wide = space.distances(band, min(room_m + CELL_M, FAR_M)) >= room_m
    parts = label(wide, np.ones((3, 3)))[0]

    def parts_at(points: np.ndarray) -> np.ndarray:
        (x0, x1), (y0, y1) = space.grid.cells(
            np.array([points.min(axis=0) - AT_AN_END_M, points.max(axis=0) + AT_AN_END_M])
        )
        cells = np.argwhere(wide[x0 : x1 + 1, y0 : y1 + 1]) + [x0, y0]
        gaps_m = cKDTree(points).query(space.grid.centres(cells), distance_upper_bound=AT_AN_END_M)[0]
        return parts[tuple(cells[np.isfinite(gaps_m)].T)]

    here, there = parts_at(thing.position[None, :2]), parts_at(region.focus)
    return not len(here) or not len(there) or bool(np.isin(there, here).any())


def _why_no_seat(step: Step, scene: Scene, person: Person) -> str | None:
    named = scene[step.landmarks[0]]
    if step.action == "lie":
        bed = Seat(scene, named, person)
        fits = any(True for _, seating in bed.seatings() for _ in bed.lyings(seating))
        return None if fits else "it has no room to lie on"
    choices = [Choice(named)]
    if step.relation == "near":
        furniture = [one for one in scene.storey if one.kind in FURNITURE and on_floor(scene, one)]
        choices = [Choice(seat, named) for seat in seats_beside(scene, named, furniture)]
    fits = any(_has_room(choice, scene, person) for choice in choices)
    return None if fits else "it has no room to sit on, nor to be drawn out"


def _has_room(choice: Choice, scene: Scene, person: Person) -> bool:
    if any(choice.allows(perch) for perch, _ in Seat(scene, choice.seat, person).seatings()):
        return True
    movable = choice.seat.kind in SEATS and not why_fixed(scene, choice.seat)
    return movable and next(drawn_out_poses(scene, person, choice), None) is not None
