"""One hand on a handle. The hand turns with a door, so there are several angles, to suit a push and a pull."""

from collections.abc import Iterator

import numpy as np

from ..body.skeleton import OUTWARD, SIDES
from ..core.grasps import HAND_CARRY, Grasp
from ..geometry.shape import Shape
from ..geometry.transforms import X, Y, Z, about, turn_xy
from ..scenes.handles import Handle

SPLAYS = np.radians([20.0, 55.0, -20.0])
"""How far the fingers point outwards from straight at the door, with the thumb up. The palm then faces it more."""
LEVER_ROLL, PALM_DOWN = np.radians(35), np.radians(85)
"""From the thumb up: for a lever or a knob that turns with a door, and for the handle of a drawer."""
SLOPES = (0.2, 0.75, 1.15, 1.8), (0.8, 0.36, 0.0, -0.55)
"""Heights, and how far down the fingers point there, as the forearm does."""
IN_FINGERS_M, OFF_PALM_M, BAR_M = 0.03, 0.024, 0.01
"""A handle's middle lies so far beyond the palm and before it, and so far under its surface."""
KNUCKLES_M, FARTHEST_M = 0.062, 0.04
"""A fist needs the first beyond its palm, which is never farther than the second from what it holds."""
WAY_IN = np.array([[0.01, 0.07]] * 2)
"""The empty hand's lift and draw, as in `core/clearing.py`."""


def handle_grasps(
    shape: Shape, handle: Handle, turns: bool, hands: str, size: float, height_m: float
) -> Iterator[Grasp]:
    """The likeliest first, for a link that `turns` or slides and a handle at that height above the ground."""
    out, inward = OUTWARD[SIDES.index(hands)], -turn_xy(X, handle.facing)
    roll = 0.0 if handle.upright else LEVER_ROLL if turns else PALM_DOWN
    splays = SPLAYS[1:2] if not handle.proud_m and handle.upright else SPLAYS if turns or handle.upright else [0.0]
    for splay in splays:
        heading = handle.facing + np.pi + out * splay
        axes = about(Z, heading) @ about(Y, np.interp(height_m / size, *SLOPES)) @ about(X, out * roll)
        fingers, normal = axes @ X, axes @ (-out * Y)
        palm = handle.position + BAR_M * inward - size * (IN_FINGERS_M * fingers + OFF_PALM_M * normal)
        from_face_m = handle.proud_m - (palm - handle.position) @ inward
        backs = np.linspace(0, max(size * KNUCKLES_M * (fingers @ inward) + 0.01 - from_face_m, 0.0), 8)
        gaps = shape.cloud.distances(palm - np.outer(backs, inward))
        palm -= backs[max(int((gaps <= FARTHEST_M).sum()) - 1, 0)] * inward
        palms, normals, along = (np.tile(row, (2, 1)) for row in (palm, normal, fingers))
        hold, nowhere = HAND_CARRY.taken(hands, size), np.zeros(3)
        yield Grasp(hold, heading, palms, normals, along, nowhere[:2], nowhere, 0.0, clearing=WAY_IN)
