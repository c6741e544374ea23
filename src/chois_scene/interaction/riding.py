"""A slid object on uneven ground: it tips up on to a rug's edge, and rides on the rug."""

import numpy as np
from jaxtyping import Float
from numpy import ndarray as Array
from scipy.ndimage import maximum_filter1d

from ..geometry.shape import Shape, thin
from ..geometry.terrain import Terrain
from ..geometry.transforms import Z, from_rotvec, rigid, smooth, transform

RIDES_UP_TO_M = 0.06
"""What slides higher up than this is on furniture."""
EDGE_FRAMES = 3
"""A foot of the object starts to rise this long before it meets an edge."""


def riding(poses: Float[Array, "frames 4 4"], shape: Shape, terrain: Terrain) -> Float[Array, "frames 4 4"]:
    """Tilted as the ground under its base is, and set down on that."""
    base = shape.points[shape.points[:, 2] < 0.01 - shape.rest_height_m]
    base = transform(poses, thin(base, 0.03))
    ground = smooth(maximum_filter1d(terrain.height(base), 2 * EDGE_FRAMES + 1, axis=0), EDGE_FRAMES / 2)
    middles = base.mean(axis=1)
    arms = (base - middles[:, None])[..., :2]
    rises = (ground - ground.mean(axis=1, keepdims=True))[..., None]
    slopes = np.linalg.solve(arms.mT @ arms + 1e-3 * np.eye(2), arms.mT @ rises)[..., 0]
    tilts = from_rotvec(np.cross(np.pad(slopes, ((0, 0), (0, 1))), Z))
    tilted = rigid(tilts, middles - (tilts @ middles[..., None])[..., 0])
    sunk = (ground - (base @ tilted[:, :3, :3].mT + tilted[:, None, :3, 3])[..., 2]).max(axis=1)
    return rigid(np.eye(3), smooth(sunk, 1.0)[:, None] * Z) @ tilted @ poses
