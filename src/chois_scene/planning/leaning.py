"""How far a held object leans on the way. A path is searched for with little tilt, and more is taken where it fits."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from ..body.posture import STANDING_SHOULDER_M
from ..core.grasps import Grasp, tilt_pivot, tilted
from ..geometry.shape import Shape
from .grasp_search import RULES

TILTS_DEG = {"carry": (2.0, 42.0), "pull": (4.0, 28.0), "push": (0.2, 1.8)}
"""The least and the most that is drawn. Small tilts are the commoner."""
SHARES = (1.0, 0.7, 0.45)
REACH_M, FAR_EDGE_RISE_M = 0.6, 0.15
MOST_TORQUE_KG_M = 1.2
"""A tilt takes a lifted object's middle no farther out from under the hands than its mass allows."""


def leanings(shape: Shape, grasp: Grasp, mass_kg: float, draw: float) -> Iterator[Grasp]:
    """The grasp with the tilt that `draw`, from 0 to 1, asks for, and then with less. Each clears the body."""
    least, most = np.radians(TILTS_DEG[grasp.hold.name])
    for share in SHARES:
        tilt = float(share * (least + (most - least) * draw**1.6))
        if tilt <= grasp.tilt or grasp.hold.name == "push":
            yield replace(grasp, tilt=tilt)
            return
        if leaning := _leaning(shape, replace(grasp, tilt=tilt), mass_kg):
            yield leaning


def _leaning(shape: Shape, grasp: Grasp, mass_kg: float) -> Grasp | None:
    """As much farther off as keeps it clear of the body, if the hands still reach it there."""
    hold, points, palms = grasp.hold, grasp.as_faced(shape.coarse.points), grasp.as_faced(grasp.palms)
    pivot = tilt_pivot(hold, grasp.as_faced(shape.points), palms)
    points, palms, (middle,) = (tilted(own, pivot, grasp.tilt) for own in (points, palms, np.zeros((1, 3))))
    points = points[np.abs(points[:, 1] + grasp.transit[1]) < 0.3] + grasp.transit
    rooms = hold.leg_room, *hold.size * np.array(RULES.front_room)
    room = np.interp(points[:, 2] / hold.size, RULES.front_heights, rooms)
    grip_m = grasp.transit[0] + palms[:, 0].mean()
    farther = max((room - points[:, 0]).max(), hold.size * RULES.nearest_grip - grip_m, 0.0)
    if hold.lifts:
        strains = mass_kg * (middle[0] - palms[:, 0].mean()) > MOST_TORQUE_KG_M
    else:
        strains = np.ptp(grasp.as_faced(shape.underside)[:, 0]) * np.sin(grasp.tilt) > FAR_EDGE_RISE_M
    drop_m = (STANDING_SHOULDER_M * hold.size - grasp.transit[2] - palms[:, 2].mean() + grasp.slide_m) * hold.lifts
    if strains or (farther > 0.01 and np.hypot(grip_m + farther, drop_m) > hold.size * REACH_M):
        return None
    return replace(grasp, transit=grasp.transit + [farther, 0, 0])
