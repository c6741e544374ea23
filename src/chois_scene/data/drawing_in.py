"""The edits that make a seated clip draw its chair in: no capture shows that."""

from dataclasses import replace

import numpy as np

from ..body import skeleton as sk
from ..body.ik import ARMS, hinges_of, solve_limbs
from ..body.kinematics import Poses
from ..core.drawing_in import SLIDE_FRAMES, strides
from ..core.seating import Seating
from ..geometry.transforms import X, Z, about, blend, ease, turn_xy, unit
from .on_seat import Stages

REACH_FRAMES, FOOT_LIFT_M = 19, 0.045
LEANS = 0.38, 0.5
"""The least and the most that the trunk leans ahead, in radians, to take weight off the chair."""
LEAN_SHARES = ([sk.PELVIS], 0.7), (sk.HIPS, -0.7), (sk.SPINE, 0.18), ([sk.HEAD], -0.3)


def leaning_in(poses: Poses, seating: Seating, stages: Stages, rng: np.random.Generator) -> Poses:
    ahead, _, up = turn_xy(poses.joints[:, sk.NECK] - poses.pelvis, -seating.stance[2]).T
    lean, rotations = _at_work(seating, stages) * (rng.uniform(*LEANS) - np.arctan2(ahead, up)), poses.rotations.copy()
    for joints, part in LEAN_SHARES:
        rotations[:, joints] @= about(X, part * lean)[:, None]
    return replace(poses, rotations=rotations)


def steps_after_chair(seating: Seating, stages: Stages) -> np.ndarray:
    """How far each foot is from where it stood."""
    assert seating.drawing_in
    shares, ahead = strides(seating.frames_at(stages))[..., None], turn_xy(X, seating.stance[2])
    return seating.drawing_in[0] * ease(shares) * ahead + seating.size * FOOT_LIFT_M * np.sin(np.pi * shares) ** 2 * Z


def hands_on_sides(poses: Poses, seating: Seating, stages: Stages) -> Poses:
    """They go out over the thighs before they go down."""
    share, wanted = _at_work(seating, stages)[:, None], seating.wrists(stages)
    wrists, hinges = poses.joints[:, sk.WRISTS], hinges_of(poses, ARMS)
    moves = wanted[..., :3, 3] - wrists
    wrists = wrists + moves * np.stack([share, share, share**2], axis=-1) + 0.1 * (share * (1 - share))[..., None] * Z
    elbows = turn_xy(np.column_stack([[-0.9, -0.9], 0.45 * sk.OUTWARD, [0.0, 0.0]]), seating.stance[2])
    hinges += share[..., None] * (unit(np.cross(elbows, wrists - poses.joints[:, sk.SHOULDERS])) - hinges)
    hands = blend(poses.global_rotations[:, sk.WRISTS], wanted[..., :3, :3], share**2 * np.ones(2))
    return solve_limbs(poses, ARMS, wrists, hands, hinges)


def _at_work(seating: Seating, stages: Stages) -> np.ndarray:
    frames = seating.frames_at(stages)
    return ease(1 + np.minimum(frames - SLIDE_FRAMES[0], SLIDE_FRAMES[1] - frames) / REACH_FRAMES)
