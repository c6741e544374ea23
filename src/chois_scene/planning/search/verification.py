"""The last test of a route: its timeline is interpolated as the model will see it, and tested frame by frame."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial

import numpy as np
from jaxtyping import Bool, Float, Int
from numpy import ndarray as Array

from ...body.footsteps import footsteps_in, uneven_stretches
from ...core.constraints import WAYPOINT_FRAMES
from ...core.grasps import UPRIGHT_WITHIN_M, Grasp, tilt_pivot, tilted
from ...core.timeline import Handling, Segment, Timeline
from ...geometry.terrain import Terrain
from ...geometry.transforms import Y, about, lengths, transform, turn_xy, unit
from ...scenes.sweeps import swept_through
from ..blocked import HEMMED_IN, NO_ROOM_TO_LIFT, Blocked, HowFar
from ..leaning import leanings
from .floorplan import FloorPlan
from .pacing import Pacing
from .person import Person
from .uneven import riding_over
from .workspace import Load

SLOWER_SPEEDS = (1.2, 1.0, 0.85, 0.72, 0.6)
"""A spline through waypoints cuts corners. Going slower puts the waypoints closer together."""
STALLED_M = 0.04
"""A collision that moves less than this from one try to the next is then tried at the slowest pace."""
BODY_GIVE_M = 0.025
"""The footprint's discs are wider than the body by about this."""
START_GIVE_M = 0.05
"""A walk may start this much too near something, since whoever has just let go took up less room than a walker."""
OBJECT_SPARE_M = 0.012
LEAVING_REST_M = 0.04
"""An object may touch its neighbours until it has moved this far."""
BESIDE_REST_M = 0.6
TILT_SHARES = (1.0, 0.7, 0.45, 0.2)
TILT_SWAY = 1.25
"""A carried object sways up to this many times its tilt."""
TILTING_FRAMES = 30
"""It reaches its tilt this long after it is taken up, and starts to level as long before it is set down."""

Paced = Callable[[Grasp, Pacing], list[Segment]]
"""The segments of one hold."""


@dataclass(frozen=True)
class Collision:
    frame: int
    position: Float[Array, "n"]
    by_person: bool


def speeds_up_to(speed: float) -> list[float]:
    return [speed, *(slower for slower in SLOWER_SPEEDS if slower < speed - 0.05)]


def collision_free(load: Load, grasp: Grasp, paced: Paced, speed: float, tilt_draw: float | None) -> list[Segment]:
    """At the greatest speeds, overlaps and tilt at which nothing is touched. Raises `Blocked` if there are none.

    With no `tilt_draw`, the grasp keeps its own tilt.
    """

    def tried(grasp: Grasp, pacing: Pacing) -> tuple[Timeline, Handling, Collision | None]:
        timeline = Timeline.sequence(paced(grasp, pacing))
        timeline = riding_over(timeline, {load.instance.name: load.shape}, load.terrain_along(timeline.root))
        (handling,) = timeline.handlings
        return timeline, handling, first_collision(load, timeline, handling)

    pacing, level, earlier = Pacing(speed, speed), replace(grasp, tilt=0.0), None
    while collision := (plain := tried(grasp, pacing))[2]:
        # While the person stands still and lifts, their speed makes no difference.
        at_once = not pacing.overlaps[0] and plain[1].moving[0] <= collision.frame < plain[1].transit[0]
        if not at_once and (gentler := _gentler(pacing, plain[1], collision.frame)):
            stalled = earlier is not None and lengths(collision.position[:2] - earlier[:2]) < STALLED_M
            earlier, slower = collision.position, gentler.loaded < pacing.loaded
            pacing = replace(gentler, loaded=SLOWER_SPEEDS[-1]) if stalled and slower else gentler
        elif grasp.tilt and plain[1].contact.reach_frames and not (collision.by_person or tried(level, pacing)[2]):
            grasp = level
        elif at_once:
            raise Blocked(HowFar.HOLD_OF_IT, NO_ROOM_TO_LIFT if grasp.hold.lifts else HEMMED_IN, collision.position)
        else:
            reason = "the only way there is too tight to take without touching something"
            raise Blocked(HowFar.THERE, reason, collision.position)
    if tilt_draw is None or grasp.is_small or not plain[1].contact.reach_frames:  # what is in hand stays as it is held
        return paced(grasp, pacing)
    leaning = (tried(one, pacing) for one in leanings(load.burden, grasp, tilt_draw))
    timeline, handling, _ = next((one for one in leaning if not one[2]), plain)
    return paced(with_clear_tilt(load, timeline, handling), pacing)


def _gentler(pacing: Pacing, handling: Handling, frame: int) -> Pacing | None:
    """For a collision in that frame: with no walking during the nearer lift or lowering, or else slower."""
    lifting, lowering = pacing.overlaps
    if lifting and handling.moving[0] <= frame <= handling.transit[0] + WAYPOINT_FRAMES:
        return replace(pacing, overlaps=(False, lowering))
    if lowering and handling.transit[1] - WAYPOINT_FRAMES <= frame <= handling.moving[1]:
        return replace(pacing, overlaps=(lifting, False))
    if frame < handling.contact.first:
        return next((replace(pacing, empty=slower) for slower in speeds_up_to(pacing.empty)[1:]), None)
    return next((replace(pacing, loaded=slower) for slower in speeds_up_to(pacing.loaded)[1:]), None)


def walking_collision(plan: FloorPlan, stances: Float[Array, "frames 3"], first_frame: int = 0) -> Collision | None:
    slack, give = plan.person.walking.slack(plan.space.passable, stances, 0.0), np.full(len(stances), BODY_GIVE_M)
    give[:WAYPOINT_FRAMES] = np.clip(-slack[0], BODY_GIVE_M, START_GIVE_M)
    frames = np.flatnonzero(slack < -give)
    return Collision(first_frame + frames[0], stances[frames[0]], True) if len(frames) else None


def stumble(root: Float[Array, "frames 3"], terrain: Terrain, person: Person) -> Collision | None:
    """The first uneven stretch that no footsteps cross."""
    for frames in uneven_stretches(root, terrain):
        if not footsteps_in(frames, root, terrain, person.size):
            return Collision(frames[len(frames) // 2], root[frames[len(frames) // 2]], True)
    return None


def first_collision(load: Load, timeline: Timeline, handling: Handling) -> Collision | None:
    root, span, arrival = timeline.root, handling.span, _first_held(handling) - handling.contact.reach_frames
    if arrival and (collision := walking_collision(load.floor_plan, root[span.start : arrival], span.start)):
        return collision
    if collision := stumble(root, timeline.terrain, load.person):
        return collision
    space = load.workspace.space_for(handling.grasp.hold)
    slack = load.person.holding(handling.grasp.used).slack(space, root[arrival : span.stop])
    if len(frames := arrival + np.flatnonzero(slack < -BODY_GIVE_M)):
        return Collision(frames[0], root[frames[0]], True)
    frames = _scrapes(load, timeline, handling)
    return Collision(frames[0], timeline.paths[handling.entity][frames[0]], False) if len(frames) else None


def _scrapes(load: Load, timeline: Timeline, handling: Handling) -> Int[Array, "n"]:
    """When the object, a little enlarged, passes through anything: upright, or at its tilt on the way."""
    grasp, (poses, upright, from_rest) = handling.grasp, _held(load, timeline, handling)
    if grasp.is_small:  # it slides by its neighbours, so it is not enlarged
        crossed = load.workspace.obstacles.crossed(transform(poses, load.shape.probes))
        return _first_held(handling) + 2 * np.flatnonzero(crossed & (from_rest > LEAVING_REST_M))
    crossed = _crossed(load, grasp, poses, upright, from_rest)
    if (crossed & (from_rest < BESIDE_REST_M)).any():  # where it rests against something, it has no room to spare
        inner, outer = (transform(poses[[0, -1]], one) for one in (load.shape.probes, upright))
        against = load.workspace.obstacles.between(inner, outer).any(axis=0)
        snug = np.where(np.reshape(against, (-1, 1)), load.shape.probes, upright)
        if against.any():
            crossed = (crossed & (from_rest >= BESIDE_REST_M)) | _crossed(load, grasp, poses, snug, from_rest)
    return _first_held(handling) + 2 * np.flatnonzero(crossed)


def _crossed(load: Load, grasp: Grasp, poses: Array, upright: Array, from_rest: Array) -> Bool[Array, "moves"]:
    pivot = tilt_pivot(grasp.hold, grasp.as_faced(load.shape.underside), grasp.as_faced(grasp.palms))
    leaning = turn_xy(tilted(grasp.as_faced(upright), pivot, grasp.tilt), grasp.heading)
    tipped_at_once = not grasp.hold.lifts and grasp.transit[0] > grasp.stand_off[0] + 0.01
    tipped_m = LEAVING_REST_M if tipped_at_once else UPRIGHT_WITHIN_M
    swept = partial(swept_through, load.workspace.obstacles, poses, may_touch=load.workspace.may_touch)
    found = swept(upright) & (from_rest > LEAVING_REST_M)
    return found if found.any() else swept(leaning) & (from_rest > tipped_m)


def with_clear_tilt(load: Load, timeline: Timeline, handling: Handling) -> Grasp:
    """With less tilt, if the usual one would swing the object into what it is lifted from or set down beside."""
    grasp = handling.grasp
    if not grasp.hold.lifts:
        return grasp
    poses, upright, from_rest = _held(load, timeline, handling)
    frames, pivot = 2 * np.arange(len(poses)), grasp.as_faced(grasp.palms).mean(axis=0)
    frames = np.minimum(*(np.subtract(handling.moving, handling.contact.first)[:, None] - frames) * [[-1], [1]])
    tilts = TILT_SWAY * grasp.tilt * (frames / TILTING_FRAMES).clip(0, 1)
    for share in TILT_SHARES:
        leaning = turn_xy((grasp.as_faced(upright) - pivot) @ about(Y, -share * tilts).mT + pivot, grasp.heading)
        tracks = leaning @ poses[:, :3, :3].mT + poses[:, None, :3, 3]
        if not (load.workspace.obstacles.crossed(tracks) & (from_rest > LEAVING_REST_M)).any():
            return replace(grasp, tilt=share * grasp.tilt)
    return replace(grasp, tilt=0.0)


def _first_held(handling: Handling) -> int:
    return max(handling.contact.first, 0)


def _held(load: Load, timeline: Timeline, handling: Handling) -> tuple[Array, Array, Array]:
    """Every second pose of the held object; its probes, a little enlarged; and how far from rest each move begins."""
    poses = timeline.tracks[handling.entity][_first_held(handling) : handling.contact.last + 1 : 2]
    spread, probes = transform(poses, load.shape.sample(20)), load.shape.probes
    rests = spread[[0, -1] if handling.contact.withdraw_frames else [0]]
    from_rest = np.linalg.norm(spread[:-1] - rests[:, None], axis=3).mean(axis=2).min(axis=0)
    return poses, probes + OBJECT_SPARE_M * unit(probes * [1, 1, 0]), from_rest
