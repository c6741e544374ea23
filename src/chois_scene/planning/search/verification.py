"""The last word on a route: its waypoints are interpolated as the model will see them, and tested frame by frame."""

from dataclasses import dataclass, replace

import numpy as np
from jaxtyping import Float, Int
from numpy import ndarray as Array

from ...core.holds import Grasp, Hold, tilt_pivot, tilted
from ...core.schedule import WAYPOINT_FRAMES, Handling, Phase, Waypoints
from ...geometry.transforms import Y, about, transform, turn_xy, unit
from ..blocked import Blocked, Got
from ..waypoints import Route, make_waypoints
from .floorplan import FloorPlan
from .workspace import Setting

SPEEDS = (1.0, 0.85, 0.72, 0.6)
"""A spline through waypoints cuts corners. Going slower puts the waypoints closer together."""
BODY_GIVE_M = 0.025
"""The footprint's discs are wider than the body by about this."""
START_GIVE_M = 0.05
"""A walk may start this much too near something, since whoever has just let go took up less room than a walker."""
OBJECT_SPARE_M = 0.012
LEAVING_REST_M = 0.04
"""An object may touch its neighbours until it has moved this far."""
TILT_SHARES = (1.0, 0.7, 0.45, 0.2)
TILT_SWAY = 1.25
"""A carried object sways up to this many times its tilt."""
TILTING_FRAMES = 30
"""It reaches its tilt this long after it is taken up, and starts to level as long before it is set down."""


def speeds_up_to(speed: float) -> list[float]:
    return [speed, *(slower for slower in SPEEDS if slower < speed - 0.05)]


def clear_waypoints(setting: Setting, route: Route, hold: Hold, grasp: Grasp) -> Waypoints:
    """Waypoints at the greatest speeds at which nothing is touched. Raises `Blocked` if there are none."""
    speeds, walk, transit = speeds_up_to(setting.config.speed), 0, 0
    while max(walk, transit) < len(speeds):
        waypoints = make_waypoints(route, hold, grasp, (speeds[walk], speeds[transit]))
        handling = Handling.through(waypoints, setting.shape, hold, grasp)
        touch = first_touch(setting, handling)
        if touch is None:
            return waypoints
        walking = handling.phase[touch.frame] == Phase.APPROACH
        walk, transit, where = walk + walking, transit + (not walking), touch.position
    raise Blocked(Got.THERE, "the only way there is too tight to take without touching something", where)


@dataclass(frozen=True)
class Touch:
    frame: int
    position: Float[Array, "n"]
    by_person: bool


def walker_touch(plan: FloorPlan, person: Float[Array, "frames 3"]) -> Touch | None:
    slack, give = plan.person.walking.slack(plan.space, person), np.full(len(person), BODY_GIVE_M)
    give[:WAYPOINT_FRAMES] = np.clip(-slack[0], BODY_GIVE_M, START_GIVE_M)
    frames = np.flatnonzero(slack < -give)
    return Touch(frames[0], person[frames[0]], True) if len(frames) else None


def first_touch(setting: Setting, handling: Handling) -> Touch | None:
    arrival = int(np.sum(handling.phase == Phase.APPROACH))
    if touch := walker_touch(setting.plan_before, handling.person[:arrival]):
        return touch
    holding = setting.config.person.holding(handling.grasp.used)
    frames = arrival + np.flatnonzero(holding.slack(setting.around.space, handling.person[arrival:]) < -BODY_GIVE_M)
    if len(frames):
        return Touch(frames[0], handling.person[frames[0]], True)
    frames = _scrapes(setting, handling)
    return Touch(frames[0], handling.object[frames[0]], False) if len(frames) else None


def _scrapes(setting: Setting, handling: Handling) -> Int[Array, "n"]:
    """When the object, a little enlarged, passes through anything: upright, or at its tilt on the way."""
    grasp, (poses, upright, from_rest) = handling.grasp, _held(setting, handling)
    pivot = tilt_pivot(handling.hold, grasp.as_faced(setting.shape.points), grasp.as_faced(grasp.palms))
    leaning = turn_xy(tilted(grasp.as_faced(upright), pivot, grasp.tilt), grasp.heading)
    for points, beyond in ((upright, LEAVING_REST_M), (leaning, 0.25)):
        if (crossed := setting.around.obstacles.crossed(transform(poses, points)) & (from_rest > beyond)).any():
            break
    return handling.contact_frames[0] + 2 * np.flatnonzero(crossed)


def with_clear_tilt(setting: Setting, waypoints: Waypoints, hold: Hold, grasp: Grasp) -> Grasp:
    """With less tilt, if the usual one would swing the object into what it is lifted from or set down beside."""
    if not hold.lifts:
        return grasp
    poses, upright, from_rest = _held(setting, Handling.through(waypoints, setting.shape, hold, grasp))
    frames, pivot = 2 * np.arange(len(poses)), grasp.as_faced(grasp.palms).mean(axis=0)
    tilts = TILT_SWAY * grasp.tilt * (np.minimum(frames, frames[::-1]) / TILTING_FRAMES).clip(0, 1)
    for share in TILT_SHARES:
        leaning = turn_xy((grasp.as_faced(upright) - pivot) @ about(Y, -share * tilts).mT + pivot, grasp.heading)
        tracks = leaning @ poses[:, :3, :3].mT + poses[:, None, :3, 3]
        if not (setting.around.obstacles.crossed(tracks) & (from_rest > LEAVING_REST_M)).any():
            return replace(grasp, tilt=share * grasp.tilt)
    return replace(grasp, tilt=0.0)


def _held(setting: Setting, handling: Handling) -> tuple[Array, Array, Array]:
    """Every second pose of the held object; its probes, a little enlarged; and how far from rest each move begins."""
    poses, probes = handling.object_poses[handling.contact][::2], setting.shape.probes
    spread = transform(poses, setting.shape.sample(20))
    from_rest = np.minimum(*(np.linalg.norm(spread[:-1] - spread[end], axis=2).mean(axis=1) for end in (0, -1)))
    return poses, probes + OBJECT_SPARE_M * unit(probes * [1, 1, 0]), from_rest
