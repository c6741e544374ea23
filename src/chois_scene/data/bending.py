"""The offset that edits a captured reach to another height: how posture changes with depth in the captured lifts."""

from dataclasses import dataclass

import numpy as np
from jaxtyping import Float
from numpy import ndarray as Array

from ..body import skeleton as sk
from ..body.kinematics import Poses
from ..geometry.transforms import X, Y, about, heading_of, smooth, to_stance, turn_xy
from .takes import CapturedTake

DEEPEST_M = 0.92
"""A bend's depth is how far it takes the shoulders from where they are when standing."""


@dataclass(frozen=True)
class Bending:
    """Two polynomials in depth, for bending at the waist and at the knees.

    Each gives the pelvis's shift ahead and up, then the pitch of the pelvis and of the three spine joints.
    """

    coefficients: Float[Array, "style=2 power=2 6"]
    standing_height_m: float

    @classmethod
    def fit(cls, takes: list[CapturedTake]) -> "Bending":
        skeleton = takes[0].poses.skeleton
        picks = [_bends(take) for take in takes if take.activity == "lifting"]
        picks = [(depth, posture) for depth, posture in picks if depth.max(initial=0) > 0.6]
        picks.sort(key=lambda pick: -pick[1][pick[0].argmax(), 1] / pick[0].max())  # least sinking first
        styles = []
        for group in (picks[: len(picks) // 3], picks[-len(picks) // 3 :]):
            depth, posture = map(np.concatenate, zip(*group))
            styles.append(np.linalg.lstsq(_powers(depth), posture)[0])
        coefficients = np.array(styles)
        # Knees show every centimetre that the pelvis sinks, so a slight lean from the waist keeps its height.
        coefficients[0, :, 1] = [0.0, coefficients[0, :, 1].sum()]
        return cls(coefficients, skeleton.height_m)

    def apply(self, poses: Poses, heading: Array, was: Array, becomes: Array) -> Poses:
        """From one depth and squat to another. A squat is 0 at the waist and 1 at the knees. No limb is solved."""
        posture = self._posture(*becomes.T) - self._posture(*was.T)
        shift = np.column_stack([posture[:, 0], np.zeros(len(poses)), posture[:, 1]])
        rotations = poses.rotations.copy()
        rotations[:, sk.PELVIS] = about(turn_xy(Y, heading), posture[:, 2]) @ rotations[:, sk.PELVIS]
        rotations[:, sk.SPINE] = rotations[:, sk.SPINE] @ about(X, posture[:, 3:])
        scale = poses.skeleton.height_m / self.standing_height_m
        return Poses(poses.skeleton, poses.pelvis + scale * turn_xy(shift, heading), rotations)

    def read(self, poses: Poses, path: Float[Array, "frames 3"]) -> Float[Array, "frames 2"]:
        """The depth and squat of a body of any size."""
        scale, rest = poses.skeleton.height_m / self.standing_height_m, poses.skeleton.rest_joints @ sk.UPRIGHT.T
        ahead, _, up = (to_stance(path, poses.joints[:, sk.SHOULDERS].mean(axis=1)) - rest[sk.SHOULDERS].mean(axis=0)).T
        depth = np.hypot((ahead - 0.04).clip(0), (up + 0.03).clip(max=0)) / scale
        waist, knees = (_powers(depth.clip(0.2)) @ self.coefficients)[..., 1]
        squat = ((poses.pelvis[:, 2] - rest[sk.PELVIS, 2] + 0.03) / scale - waist) / (knees - waist)
        return smooth(np.column_stack([depth, squat.clip(-0.3, 1.3)]), 3.0)

    def _posture(self, depth: Array, squat: Array) -> Float[Array, "frames 6"]:
        waist, knees = _powers(depth) @ self.coefficients
        return waist + squat[:, None] * (knees - waist)


def _powers(depth: Float[Array, "frames"]) -> Float[Array, "frames 2"]:
    return np.column_stack([depth, depth**2])


def _bends(take: CapturedTake) -> tuple[Float[Array, "frames"], Float[Array, "frames 6"]]:
    """Depth and posture in the frames where the person bends straight ahead on both feet."""
    poses, rest = take.poses, take.poses.skeleton.rest_joints @ sk.UPRIGHT.T
    heading = heading_of(poses.global_rotations[:, sk.PELVIS, :, 0])
    feet = np.column_stack([poses.joints[:, sk.ANKLES, :2].mean(axis=1), heading])
    joints = to_stance(feet[:, None], poses.joints) - rest[: sk.BODY_JOINTS]
    shoulders = joints[:, sk.SHOULDERS].mean(axis=1)
    up = poses.rotations[:, sk.SPINE][..., 1]
    pelvis_up = turn_xy(poses.rotations[:, sk.PELVIS, :, 1], -heading)
    pitches = [np.arctan2(pelvis_up[:, 0], pelvis_up[:, 2]), np.arctan2(up[..., 2], up[..., 1])]
    posture = np.column_stack([joints[:, sk.PELVIS, [0, 2]], *pitches])
    bending = take.contact.all(axis=1) & (np.abs(shoulders[:, 1]) < 0.15) & (shoulders[:, 2] < -0.04)
    return np.linalg.norm(shoulders[bending], axis=1), posture[bending]
