"""How far a held object leans on the way. A path is searched for with little tilt, and more is taken where it fits."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from ..body.posture import STANDING_SHOULDER_M
from ..core.grasps import Grasp, tilt_pivot, tilted
from ..core.load_bearing import Burden, bearing
from ..geometry.transforms import Y, Z, about, turn_xy
from .grasp_search import RULES

TILTS_DEG = {"carry": (2.0, 42.0), "pull": (4.0, 28.0), "push": (0.2, 1.8)}
"""The least and the most that is drawn. Small tilts are the commoner."""
SHARES = (1.0, 0.7, 0.45)
REACH_M, FAR_EDGE_RISE_M = 0.6, 0.15
MOST_EFFORT = 0.6
"""Nobody tilts a load that then takes more than this share of their strength."""


def leanings(burden: Burden, grasp: Grasp, draw: float) -> Iterator[Grasp]:
    """The grasp with the tilt that `draw`, from 0 to 1, asks for, and then with less. Each clears the body."""
    least, most = np.radians(TILTS_DEG[grasp.hold.name])
    for share in SHARES:
        tilt = float(share * (least + (most - least) * draw**1.6))
        if tilt <= grasp.tilt or grasp.hold.name == "push":
            yield replace(grasp, tilt=tilt)
            return
        if leaning := _leaning(burden, replace(grasp, tilt=tilt)):
            yield leaning


def _leaning(burden: Burden, grasp: Grasp) -> Grasp | None:
    """As much farther off as keeps it clear of the body, if the hands still reach it there."""
    shape = burden.shape
    hold, points, palms = grasp.hold, grasp.as_faced(shape.coarse.points), grasp.as_faced(grasp.palms)
    pivot = tilt_pivot(hold, grasp.as_faced(shape.points), palms)
    points, palms = tilted(points, pivot, grasp.tilt), tilted(palms, pivot, grasp.tilt)
    points = points[np.abs(points[:, 1] + grasp.transit[1]) < 0.3] + grasp.transit
    rooms = hold.leg_room, *hold.size * np.array(RULES.front_room)
    room = np.interp(points[:, 2] / hold.size, RULES.front_heights, rooms)
    grip_m = grasp.transit[0] + palms[:, 0].mean()
    farther = max((room - points[:, 0]).max(), hold.size * RULES.nearest_grip - grip_m, 0.0)
    if hold.lifts:
        hands = (own[grasp.used] for own in (grasp.palms - grasp.slide_m * Z, grasp.normals, grasp.fingers))
        up = turn_xy(about(Y, grasp.tilt) @ Z, grasp.heading)
        strains = bearing(burden, *hands, up=up).effort > MOST_EFFORT
    else:
        strains = np.ptp(grasp.as_faced(shape.underside)[:, 0]) * np.sin(grasp.tilt) > FAR_EDGE_RISE_M
    drop_m = (STANDING_SHOULDER_M * hold.size - grasp.transit[2] - palms[:, 2].mean() + grasp.slide_m) * hold.lifts
    if strains or (farther > 0.01 and np.hypot(grip_m + farther, drop_m) > hold.size * REACH_M):
        return None
    return replace(grasp, transit=grasp.transit + [farther, 0, 0])
