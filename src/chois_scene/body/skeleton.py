"""SMPL-X's 52 joints. The rest pose is a T-pose with x to the left, y up and z ahead, standing on y = 0."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from jaxtyping import Float
from numpy import ndarray as Array

FPS = 30
SIDES = ("left", "right")
FINGERS = ("index", "middle", "pinky", "ring", "thumb")

_BODY = """pelvis left_hip right_hip spine1 left_knee right_knee spine2 left_ankle right_ankle spine3 left_foot
right_foot neck left_collar right_collar head left_shoulder right_shoulder left_elbow right_elbow left_wrist
right_wrist"""
JOINT_NAMES = (*_BODY.split(), *(f"{side}_{finger}{k}" for side in SIDES for finger in FINGERS for k in (1, 2, 3)))
BODY_JOINTS = 22

# Pairs are (left, right).
PELVIS, NECK, HEAD = 0, 12, 15
SPINE = [3, 6, 9]
HIPS, KNEES, ANKLES, TOES = [1, 2], [4, 5], [7, 8], [10, 11]
COLLARS, SHOULDERS, ELBOWS, WRISTS = [13, 14], [16, 17], [18, 19], [20, 21]
FINGER_JOINTS = np.arange(BODY_JOINTS, len(JOINT_NAMES)).reshape(2, len(FINGERS), 3)
OUTWARD = np.array([1.0, -1.0])
"""The sign of each side's lateral axis."""

PARENTS = (
    *(-1, 0, 0, 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 9, 9, 12, 13, 14, 16, 17, 18, 19),
    *(int(j) for wrist, hand in zip(WRISTS, FINGER_JOINTS) for finger in hand for j in (wrist, *finger[:2])),
)
CHILDREN = [[child for child, parent in enumerate(PARENTS) if parent == joint] for joint in range(len(PARENTS))]
MIRRORED = [
    JOINT_NAMES.index(name.replace("left", "right") if "left" in name else name.replace("right", "left"))
    for name in JOINT_NAMES
]

UPRIGHT = np.array([[0.0, 0.0, 1.0], [1.0, 0.0, 0.0], [0.0, 1.0, 0.0]])
"""The pelvis's rotation for someone who stands in a z-up frame and faces along its x."""


@dataclass(frozen=True)
class Skeleton:
    """Bone offsets in metres, each from its parent; the pelvis's is from the floor."""

    offsets: Float[Array, "52 3"]
    height_m: float
    palm_depth: float = 0.013
    """From the bones of a hand to the skin of its palm, as a share of the height."""

    @classmethod
    def through(cls, joints: Float[Array, "52 3"], height_m: float) -> "Skeleton":
        return cls(np.vstack([joints[0], joints[1:] - joints[list(PARENTS[1:])]]), height_m)

    def resized(self, height_m: float) -> "Skeleton":
        return Skeleton(self.offsets * height_m / self.height_m, height_m, self.palm_depth)

    @cached_property
    def rest_joints(self) -> Float[Array, "52 3"]:
        joints = self.offsets.copy()
        for joint, parent in enumerate(PARENTS[1:], start=1):
            joints[joint] += joints[parent]
        return joints

    @property
    def toe_height_m(self) -> float:
        return float(self.rest_joints[TOES, 1].mean())

    @property
    def leg_length_m(self) -> float:
        return self._span_m(KNEES, ANKLES)

    @property
    def arm_length_m(self) -> float:
        return self._span_m(ELBOWS, WRISTS)

    def _span_m(self, middles: list[int], ends: list[int]) -> float:
        """Of the shorter limb at rest. SMPL-X's knees and elbows lie off that line, and hinges cannot undo it."""
        return float(np.linalg.norm(self.offsets[middles] + self.offsets[ends], axis=1).min())

    @property
    def heels(self) -> Float[Array, "2 3"]:
        """From each ankle to the point that the heel rolls on, at the toe joint's height."""
        return self.offsets[TOES] * [0.0, 1.0, -0.3]

    @property
    def palms(self) -> Float[Array, "2 3"]:
        """From each wrist to the skin in the middle of its palm."""
        knuckles = self.offsets[FINGER_JOINTS[:, :4, 0]].mean(axis=1)
        return 0.8 * knuckles - [0.0, self.palm_depth * self.height_m, 0.0]
