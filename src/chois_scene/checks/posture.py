"""Measures of how the person bears themselves: balance over the feet, and walking bent double.

They need only the joints' positions, so captures and other methods' runs are measured alike.
"""

import numpy as np
from jaxtyping import Float
from numpy import ndarray as Array
from numpy.typing import ArrayLike

from ..body import skeleton as sk
from ..body.kinematics import Poses
from ..core.balance import BALANCE_FRAMES, InHand, off_balance_m
from ..geometry.terrain import FLAT, Terrain
from ..geometry.transforms import smooth

BENT_DOUBLE_DEG = 60.0
"""From the vertical to the line from the pelvis to the neck."""


def posture_measures(
    poses: Poses, in_hand: InHand | None = None, terrain: Terrain = FLAT, seated: ArrayLike = False
) -> dict[str, float]:
    """An object that is only ever slid leaves no choice of posture, so stooping to hold it is not counted.

    Nor is anything in the frames in which the person is `seated`.
    """
    free, afoot = np.zeros(len(poses), bool), np.logical_not(seated)
    excused = in_hand.grounded if in_hand and in_hand.lifted.sum() < BALANCE_FRAMES else free
    return {
        "off_balance_cm": 100 * float((afoot * off_balance_m(poses, in_hand, terrain)).max()),
        "stooped_walk_m": float(stooped_steps_m(poses.joints)[~excused & afoot].sum()),
    }


def stooped_steps_m(joints: Float[Array, "frames joints 3"]) -> Float[Array, "frames"]:
    """How far the feet advance in each frame in which the trunk is bent double. A bend on the spot moves them none."""
    trunk = joints[:, sk.NECK] - joints[:, sk.PELVIS]
    bent = trunk[:, 2] < np.cos(np.radians(BENT_DOUBLE_DEG)) * np.linalg.norm(trunk, axis=1)
    feet = smooth(joints[:, sk.ANKLES, :2].mean(axis=1), 3.0)
    return bent * np.linalg.norm(np.gradient(feet, axis=0), axis=1)
