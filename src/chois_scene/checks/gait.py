"""How someone steps, and how an object leans: the figures by which motion is set beside real capture."""

from itertools import pairwise

import numpy as np
from jaxtyping import Bool, Float
from numpy import ndarray as Array
from scipy.ndimage import find_objects, label
from scipy.signal import detrend

from ..body import skeleton as sk
from ..geometry.transforms import smooth

SWINGING_M_S, LEAST_STRIDE_M = 0.2, 0.1
"""A foot is in the air while both its joints go faster than the first, and has made a stride if it got so far."""
LONGEST_STEP_S = 1.5
"""A longer time from one foot's landing to the other's is a pause."""


def gait_measures(joints: Float[Array, "frames joints 3"], counted: Bool[Array, "frames"]) -> dict[str, float]:
    """Medians over the steps that end in a `counted` frame. There are none with fewer than two such steps."""
    swings, steps = _swings(joints), []
    for (before, other), (swing, side) in pairwise(swings):
        seconds = (swing.stop - before.stop) / sk.FPS
        if side == other or not 0.2 < seconds < LONGEST_STEP_S or not counted[swing.stop]:
            continue
        ankle = joints[swing.start : swing.stop + 1, sk.ANKLES[side]]
        pelvis = joints[before.stop : swing.stop + 1, sk.PELVIS]
        stride, speed = (float(np.linalg.norm((track[-1] - track[0])[:2])) for track in (ankle, pelvis))
        speed /= seconds
        heights = joints[:, [sk.ANKLES[side], sk.TOES[side]], 2]
        lifts = heights[swing].max(axis=0) - heights[min(before.start, swing.start) : swing.stop + 1].min(axis=0)
        bob = np.ptp(detrend(pelvis[:, 2]))
        steps.append([60 / seconds, speed, stride, stride / np.sqrt(speed), 100 * bob, *100 * lifts])
    names = "cadence_per_min", "speed_m_s", "stride_m", "stride_at_1_m_s", "bob_cm", "heel_lift_cm", "toe_lift_cm"
    return dict(zip(names, np.median(steps, axis=0).tolist())) if len(steps) > 1 else {}


def tilt_deg(rotations: Float[Array, "frames 3 3"], counted: Bool[Array, "frames"]) -> float:
    """The median lean of an object from how it first stood."""
    return float(np.degrees(np.median(np.arccos((rotations[counted, 2] @ rotations[0, 2]).clip(-1, 1)))))


def _swings(joints: Float[Array, "frames joints 3"]) -> list[tuple[slice, int]]:
    """Each swing's frames and side, in the order of landing."""
    feet = smooth(joints[:, [sk.ANKLES, sk.TOES], :2], 1.0)
    moving = np.linalg.norm(np.diff(feet, axis=0), axis=-1).min(axis=1) * sk.FPS > SWINGING_M_S
    swings = [
        (run, side)
        for side in (0, 1)
        for (run,) in find_objects(label(moving[:, side])[0])
        if np.linalg.norm(feet[run.stop, 0, side] - feet[run.start, 0, side]) > LEAST_STRIDE_M
    ]
    return sorted(swings, key=lambda swing: swing[0].stop)
