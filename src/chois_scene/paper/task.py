"""The paper's task: four seconds of motion from a first frame, an object, a caption and four waypoints."""

from dataclasses import dataclass, replace

import numpy as np
from jaxtyping import Float
from numpy import ndarray as Array

from ..body import skeleton as sk
from ..body.body import bundled_at
from ..body.kinematics import Poses
from ..core.motion import Motion
from ..geometry.shape import Shape
from ..geometry.transforms import rotate

GIVEN_FRAMES = (0, 29, 59, 89, 119)
TASK_FRAMES = GIVEN_FRAMES[-1] + 1
KNUCKLES = sk.FINGER_JOINTS[:, sk.FINGERS.index("middle"), 0].tolist()
"""What the paper calls palms."""
PAPER_JOINTS = [*range(sk.BODY_JOINTS), *KNUCKLES]
USUAL_TRANS2JOINT = (0.0, 0.38, -0.01)


@dataclass(frozen=True)
class WindowTask:
    """The object's own frame has the world's axes in the first frame."""

    caption: str
    shape: Shape
    vertices: Shape
    """What the paper's model and measures take for the object's vertices."""
    waypoints: Float[Array, "5 3"]
    """The object's position in the `GIVEN_FRAMES`. Only the first and the last tell a height."""
    skeleton: sk.Skeleton
    first: Poses | None = None
    """One frame, if the person's is given."""
    trans2joint: tuple[float, ...] = USUAL_TRANS2JOINT
    """SMPL-X's translation less the pelvis's position, on which the paper centres a window."""
    reference: Float[Array, "3 3"] | None = None
    """The object's rotation for the published model's basis point set, if not that of the first frame."""
    entity: str = "object"
    """The object's name in the motion."""


def paper_joints(poses: Poses) -> Float[Array, "frames 24 3"]:
    knuckles = poses.joints[:, sk.WRISTS] + rotate(
        poses.global_rotations[:, sk.WRISTS], poses.skeleton.offsets[KNUCKLES]
    )
    return np.concatenate([poses.joints[:, : sk.BODY_JOINTS], knuckles], axis=1)


def to_bundled(motion: Motion) -> Motion:
    """From any skeleton of SMPL-X's layout to the bundled one of its height."""
    known = bundled_at(motion.poses.skeleton.height_m)
    return motion.retargeted(replace(known, skeleton=motion.poses.skeleton), known)


def from_bundled(motion: Motion, skeleton: sk.Skeleton) -> Motion:
    known = bundled_at(skeleton.height_m)
    return motion.retargeted(known, replace(known, skeleton=skeleton))
