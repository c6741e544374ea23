"""What the seed and the mass add to a grasp, where it fits: more tilt, a heavy load held close, and uneven hands."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from ..body.posture import STANDING_SHOULDER_M
from ..body.skeleton import OUTWARD
from ..core.grasps import Grasp, tilt_pivot, tilted
from ..core.load_bearing import Burden, bearing
from ..geometry.shape import SPACING_M
from ..geometry.transforms import X, Y, Z, about, turn_xy
from .grasp_search import RULES, arm_depth_m, clears_head, room_ahead
from .tempo import share_of_limit

TILTS_DEG = {"carry": (7.0, 46.0), "pull": (4.0, 28.0), "push": (0.3, 3.0)}
"""The least and the most that is drawn. Small tilts are the commoner."""
SHARES = (1.0, 0.7, 0.45, 0.25)
REACH_M, FAR_EDGE_RISE_M = 0.6, 0.15
STAGGER_M, WIDE_M = 0.05, 0.5
"""On anything wider, a hand that went farther would bring its forearm into the object."""
LEAN_BACK, WAIST_M, NEARER_M = 0.22, 0.92, 0.1
"""The heaviest load takes the trunk back by the first for each metre above the second, and follows by the third."""
MOST_EFFORT = 0.6
"""Nobody tilts a load that then takes more than this share of their strength."""


def leanings(burden: Burden, grasp: Grasp, draw: float) -> Iterator[Grasp]:
    """The grasp with the tilt that `draw`, from 0 to 1, asks for, and then with less. Each clears the body."""
    least, most = np.radians(TILTS_DEG[grasp.hold.name])
    for share in SHARES:
        tilt = float(share * (least + (most - least) * draw**1.1))
        if grasp.hold.name == "push" or (tilt <= grasp.tilt and not grasp.hold.lifts):
            yield replace(grasp, tilt=tilt)
            return
        if leaning := _leaning(burden, replace(grasp, tilt=tilt)):
            yield leaning
    if grasp.hold.lifts and (level := _leaning(burden, replace(grasp, tilt=0.0))):
        yield level


def staggered(burden: Burden, grasp: Grasp, draw: float) -> Grasp:
    """With one of two opposed palms farther along its side, if that is as sheer there and the load no harder."""
    shape, normals = burden.shape, grasp.as_faced(grasp.normals)
    if not grasp.used.all() or normals[0] @ normals[1] > -0.9 or np.ptp(grasp.as_faced(grasp.palms)[:, 1]) > WIDE_M:
        return grasp
    along = turn_xy(X, grasp.heading) * STAGGER_M * (draw * OUTWARD[:, None]).clip(0)
    before, after = (grasp.palms - grasp.slide_m * Z + shift for shift in (0, along))
    beyond = grasp.palms + along + 0.04 * turn_xy(X, grasp.heading)
    sheer = shape.cloud.distances(np.vstack([grasp.palms + along, after, beyond])).max() < SPACING_M
    way = None if grasp.hold.lifts else turn_xy(-X if grasp.hold.gait.backs_up else X, grasp.heading)
    first, second = (bearing(burden, palms, grasp.normals, grasp.fingers, way).effort for palms in (before, after))
    return replace(grasp, palms=grasp.palms + along) if sheer and second <= first + 0.01 else grasp


def _leaning(burden: Burden, grasp: Grasp) -> Grasp | None:
    """As near as keeps it clear of the arms, and of a body that leans back against it, if the hands still reach."""
    shape = burden.shape
    hold, points, palms = grasp.hold, grasp.as_faced(shape.coarse.points), grasp.as_faced(grasp.palms)
    pivot = tilt_pivot(hold, grasp.as_faced(shape.points), palms)
    points, palms = tilted(points, pivot, grasp.tilt), tilted(palms, pivot, grasp.tilt)
    points = points[np.abs(points[:, 1] + grasp.transit[1]) < 0.3] + grasp.transit
    room = room_ahead(hold, points[:, 2])
    room -= (
        hold.lifts * LEAN_BACK * share_of_limit(grasp, burden.mass_kg) * (points[:, 2] - hold.size * WAIST_M).clip(0)
    )
    grip_m = grasp.transit[0] + palms[:, 0].mean()
    farther = max((room - points[:, 0]).max(), hold.size * RULES.nearest_grip - grip_m, -NEARER_M * hold.lifts)
    if hold.lifts:
        slid, normals, fingers = (
            own[grasp.used] for own in (grasp.palms - grasp.slide_m * Z, grasp.normals, grasp.fingers)
        )
        up = turn_xy(about(Y, grasp.tilt) @ Z, grasp.heading)
        strains = grasp.tilt > 0 and bearing(burden, slid, normals, fingers, up=up).effort > MOST_EFFORT
    else:
        strains = np.ptp(grasp.as_faced(shape.underside)[:, 0]) * np.sin(grasp.tilt) > FAR_EDGE_RISE_M
    drop_m = (STANDING_SHOULDER_M * hold.size - grasp.transit[2] - palms[:, 2].mean() + grasp.slide_m) * hold.lifts
    grip, palms = grasp.transit + palms.mean(axis=0), grasp.palms - grasp.slide_m * Z
    usual_m = arm_depth_m(shape, grasp, grasp.transit, palms) if hold.lifts else np.inf
    for shift_m in () if strains else farther + np.arange(0, NEARER_M + 0.01, 0.03):
        if shift_m > 0.01 and np.hypot(grip_m + shift_m, drop_m) > hold.size * REACH_M:
            break
        transit = grasp.transit + shift_m * X
        if hold.lifts:
            clear = arm_depth_m(shape, grasp, transit, palms, grasp.tilt) <= usual_m + 0.002
        else:
            clear = clears_head(points + shift_m * X, grip + shift_m * X, hold.size)
        if clear:
            return replace(grasp, transit=transit)
    return None
