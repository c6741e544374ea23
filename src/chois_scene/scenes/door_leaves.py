"""Generated doors: a shut leaf with a handle on each face, and its hinge."""

import numpy as np
from trimesh import Trimesh

from ..core.joints import Joint
from ..geometry.transforms import Z, about, rigid
from .furniture import OAK, STEEL, block
from .scene import Instance

THICK_M, GAP_M, HANDLE_M = 0.04, 0.008, 1.02
WIDEST_TURN = np.radians(120)


def hung_leaf(
    name: str, hinge: tuple[float, float], latch: tuple[float, float], opens_left: bool, height_m: float = 2.02
) -> Instance:
    """Between two points on z = 0, which lie in the face of the wall towards which it opens.

    `opens_left` is as seen from the hinge towards the latch. Both points are on the inside of the frame.
    """
    x, y = np.subtract(latch, hinge)
    width_m = float(np.hypot(x, y))
    slab = block((GAP_M, width_m - GAP_M), (-THICK_M, 0.0), (GAP_M, height_m - GAP_M), OAK)
    parts = (slab, *_lever(width_m - 0.07, 0.0, 1.0), *_lever(width_m - 0.07, -THICK_M, -1.0))
    leaf = Instance(name, "door", parts, fixed=True, front=np.pi / 2, joint=Joint(False, np.zeros(3), Z, WIDEST_TURN))
    mirror = np.diag([1.0, 1.0 if opens_left else -1.0, 1.0])
    return leaf.transformed(rigid(about(Z, np.arctan2(y, x)) @ mirror, np.array([*hinge, 0.0])))


def _lever(x: float, face: float, outward: float) -> list[Trimesh]:
    heights = HANDLE_M - 0.01, HANDLE_M + 0.01
    return [
        block((x - 0.01, x + 0.01), (face, face + 0.04 * outward), heights, STEEL),
        block((x - 0.11, x + 0.01), (face + 0.04 * outward, face + 0.058 * outward), heights, STEEL),
    ]
