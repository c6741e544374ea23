"""How far a plan has the person walk bent double, as they must to slide a low object."""

import numpy as np

from ..core.grasps import Grasp
from ..core.timeline import Handling, Timeline

STOOPED_BELOW_M = 0.68
"""Someone of the usual height who walks with their palms lower than this is bent double."""
STOOPED_EFFORT = 2.0
"""A second of that counts as this many of walking upright."""


def stoops(grasp: Grasp) -> bool:
    return bool(grasp.transit[2] + grasp.palms[:, 2].mean() < STOOPED_BELOW_M * grasp.hold.size)


def stooped_m(timeline: Timeline, handling: Handling) -> float:
    """The length of the person's way during one hold, if that has them stoop."""
    way = timeline.root[max(handling.moving[0], 0) : handling.moving[1] + 1, :2]
    return float(np.linalg.norm(np.diff(way, axis=0), axis=1).sum()) if stoops(handling.grasp) else 0.0
