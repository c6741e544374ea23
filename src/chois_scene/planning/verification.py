"""The last word on a route: its waypoints are interpolated as the model will see them, and tested frame by frame."""

import numpy as np
from jaxtyping import Float
from numpy import ndarray as Array

from ..motion.holds import Grasp, Hold, tilt_pivot, tilted
from ..motion.rotations import transform, turn_xy, unit
from ..motion.schedule import Handling, Phase, Waypoints
from .blocked import Blocked, Got
from .footprints import HOLDING, WALKING
from .setting import Setting
from .waypoints import Route, make_waypoints

SPEEDS = (1.0, 0.85, 0.72, 0.6)
"""A spline through waypoints cuts corners. Going slower puts the waypoints closer together."""
BODY_GIVE_M = 0.025
"""The footprint's discs are wider than the body by about this."""
OBJECT_SPARE_M = 0.012
LEAVING_REST_M = 0.04
"""An object may touch its neighbours until it has moved this far."""


def clear_waypoints(setting: Setting, route: Route, hold: Hold, grasp: Grasp) -> Waypoints:
    """Waypoints at the greatest speeds at which nothing is touched. Raises `Blocked` if there are none."""
    walk = transit = 0
    while max(walk, transit) < len(SPEEDS):
        waypoints = make_waypoints(route, hold, grasp, (SPEEDS[walk], SPEEDS[transit]))
        handling = Handling.through(waypoints, setting.shape, hold, grasp)
        approach, later = np.split(handling.person, [np.sum(handling.phase == Phase.APPROACH)])
        if len(touching := approach[WALKING.slack(setting.plan_before.space, approach) < -BODY_GIVE_M]):
            walk += 1
            continue
        touching = later[HOLDING.slack(setting.around.space, later) < -BODY_GIVE_M]
        touching = touching if len(touching) else _scrapes(setting, handling)
        if not len(touching):
            return waypoints
        transit += 1
    raise Blocked(Got.THERE, "the only way there is too tight to take without touching something", touching[0])


def _scrapes(setting: Setting, handling: Handling) -> Float[Array, "n 3"]:
    """Where the object, a little enlarged, passes through anything: upright, or at its tilt on the way."""
    grasp, poses, probes = handling.grasp, handling.object_poses[handling.contact][::2], setting.shape.probes
    upright = probes + OBJECT_SPARE_M * unit(probes * [1, 1, 0])
    pivot = tilt_pivot(handling.hold, grasp.as_faced(setting.shape.points), grasp.as_faced(grasp.palms))
    leaning = turn_xy(tilted(grasp.as_faced(upright), pivot, grasp.tilt), grasp.heading)
    spread = transform(poses, setting.shape.sample(20))
    from_rest = np.minimum(*(np.linalg.norm(spread[:-1] - spread[end], axis=2).mean(axis=1) for end in (0, -1)))
    for points, beyond in ((upright, LEAVING_REST_M), (leaning, 0.25)):
        if (crossed := setting.around.obstacles.crossed(transform(poses, points)) & (from_rest > beyond)).any():
            break
    return poses[:-1][crossed, :3, 3]
