"""Closed-form inverse kinematics of both arms or both legs, with elbows and knees as hinges."""

from dataclasses import dataclass, replace

import numpy as np
from jaxtyping import Float
from numpy import ndarray as Array

from ..geometry.transforms import X, Y, about, frame, rotate, unit
from .kinematics import Poses
from .skeleton import ANKLES, ELBOWS, HIPS, KNEES, PARENTS, SHOULDERS, WRISTS


@dataclass(frozen=True)
class Limbs:
    """A left and a right chain of two bones."""

    roots: list[int]
    middles: list[int]
    ends: list[int]
    rest_hinges: Float[Array, "2 3"]
    """The axis about which each middle joint flexes, in the rest pose."""
    twist_share: float
    """How much of the end's twist the lower bone takes, as a forearm does."""


ARMS = Limbs(SHOULDERS, ELBOWS, WRISTS, np.stack([-Y, Y]), twist_share=0.55)
LEGS = Limbs(HIPS, KNEES, ANKLES, np.stack([X, X]), twist_share=0.0)

SOFT_REACH = 0.008
"""The last share of a limb's length is approached ever more slowly, so that a joint does not snap straight."""


def hinges_of(poses: Poses, limbs: Limbs) -> Float[Array, "frames 2 3"]:
    return rotate(poses.global_rotations[:, limbs.roots], limbs.rest_hinges)


def solve_limbs(
    poses: Poses,
    limbs: Limbs,
    targets: Float[Array, "frames 2 3"],
    end_rotations: Float[Array, "frames 2 3 3"] | None = None,
    hinges: Float[Array, "frames 2 3"] | None = None,
) -> Poses:
    """Poses whose wrists or ankles are at `targets`, or as near as the limbs reach.

    `end_rotations` are global; without them the ends line up with their lower bones.
    `hinges` are the wanted flexion axes; without them the limbs keep their planes.
    """
    upper_rest, lower_rest = poses.skeleton.offsets[limbs.middles], poses.skeleton.offsets[limbs.ends]
    upper_m, lower_m = np.linalg.norm(upper_rest, axis=-1), np.linalg.norm(lower_rest, axis=-1)
    span = targets - poses.joints[:, limbs.roots]
    distance = _soften(np.linalg.norm(span, axis=-1), upper_m + lower_m).clip(0.25 * (upper_m + lower_m))
    along, hinge, aside = np.moveaxis(frame(span, hinges_of(poses, limbs) if hinges is None else hinges), -1, 0)

    cos = ((upper_m**2 + distance**2 - lower_m**2) / (2 * upper_m * distance)).clip(-1, 1)[..., None]
    upper = cos * along + np.sqrt(1 - cos**2) * aside
    lower = unit(along * distance[..., None] - upper * upper_m[:, None])
    upper_world = frame(upper, hinge) @ frame(upper_rest, limbs.rest_hinges).mT
    lower_world = frame(lower, hinge) @ frame(lower_rest, limbs.rest_hinges).mT
    if end_rotations is None:
        end_rotations = lower_world
    elif limbs.twist_share:
        twist = _twist(lower_world.mT @ end_rotations, unit(lower_rest))
        lower_world = lower_world @ about(unit(lower_rest), limbs.twist_share * twist)

    rotations = poses.rotations.copy()
    rotations[:, limbs.roots] = poses.global_rotations[:, [PARENTS[root] for root in limbs.roots]].mT @ upper_world
    rotations[:, limbs.middles] = upper_world.mT @ lower_world
    rotations[:, limbs.ends] = lower_world.mT @ end_rotations
    return replace(poses, rotations=rotations)


def _soften(distance: Array, length: Array) -> Array:
    band = SOFT_REACH * length
    beyond = np.maximum(distance - (length - band), 0.0)
    return distance - beyond + band * np.tanh(beyond / band)


def _twist(rotations: Float[Array, "... 3 3"], axis: Float[Array, "... 3"]) -> Array:
    """The angle about `axis` in a swing-twist split."""
    skew = rotations - rotations.mT
    sine = np.stack([skew[..., 2, 1], skew[..., 0, 2], skew[..., 1, 0]], axis=-1)
    return 2 * np.arctan2(np.sum(sine * axis, axis=-1), 1 + np.trace(rotations, axis1=-2, axis2=-1))
