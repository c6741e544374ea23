"""The last word on a route: its waypoints are interpolated as the model will see them, and tested frame by frame."""

import numpy as np
from jaxtyping import Float
from numpy import ndarray as Array

from ..motion.holds import Grasp, Hold, tilt_pivot, tilted
from ..motion.rotations import Z, from_stance, transform, turn_xy, unit
from ..motion.schedule import Phase, Schedule, Waypoints
from .footprints import WALKING
from .setting import Blocked, Setting
from .waypoints import Route, make_waypoints

SPEEDS = (1.0, 0.85, 0.72, 0.6)
"""A spline through waypoints cuts corners. Going slower puts the waypoints closer together."""
BODY_GIVE_M = 0.025
"""The footprint's discs are wider than the body by about this."""
OBJECT_SPARE_M = 0.012
LEAVING_REST_M = 0.04
"""An object may touch its neighbours until it has moved this far."""


def placed(points: Float[Array, "n 3"], pose: Float[Array, "4"]) -> Float[Array, "n 3"]:
    return from_stance(pose[[0, 1, 3]], points) + pose[2] * Z


def clear_waypoints(setting: Setting, route: Route, hold: Hold, grasp: Grasp) -> Waypoints:
    """Waypoints at the greatest speeds at which nothing is touched. Raises `Blocked` if there are none."""
    walk = transit = 0
    while max(walk, transit) < len(SPEEDS):
        waypoints = make_waypoints(route, hold, grasp, (SPEEDS[walk], SPEEDS[transit]))
        schedule = Schedule.through(waypoints, setting.shape, hold, grasp)
        approach = schedule.phase == Phase.APPROACH
        if WALKING.slack(setting.plan_before.space, schedule.person[approach]).min(initial=0) < -BODY_GIVE_M:
            walk += 1
        elif WALKING.slack(setting.space, schedule.person[~approach]).min() < -BODY_GIVE_M or _scrapes(
            setting, schedule
        ):
            transit += 1
        else:
            return waypoints
    raise Blocked(4, "the only way there is too tight to take without touching something")


def _scrapes(setting: Setting, schedule: Schedule) -> bool:
    """Whether the object, a little enlarged, passes through anything: upright, or at its tilt on the way."""
    grasp, poses = schedule.grasp, schedule.object_poses[schedule.contact][::2]
    upright = setting.shape.probes + OBJECT_SPARE_M * unit(setting.shape.probes * [1, 1, 0])
    pivot = tilt_pivot(schedule.hold, grasp.as_faced(setting.shape.points), grasp.as_faced(grasp.palms))
    leaning = turn_xy(tilted(grasp.as_faced(upright), pivot, grasp.tilt), grasp.heading)
    from_rest = np.minimum(*(np.linalg.norm(poses[:-1, :3, 3] - poses[end, :3, 3], axis=1) for end in (0, -1)))
    return any(
        (setting.obstacles.crossed(transform(poses, points)) & (from_rest > beyond)).any()
        for points, beyond in ((upright, LEAVING_REST_M), (leaning, 0.25))
    )
