"""Motion moved between the bundled skeleton, for which the model samples, and another of about its height.

SMPL-X has narrower hips, other feet, collars that rise, and knees and elbows that lie off the line of the limb.
Its rotations alone would put hands and feet centimetres from where the model meant them.
"""

from dataclasses import replace

import numpy as np
from jaxtyping import Bool, Float
from numpy import ndarray as Array
from scipy.ndimage import maximum_filter1d

from ..geometry.transforms import X, Z, about, frame, rotate, smooth, unit
from . import skeleton as sk
from .body import Body, bundled_at
from .far_reach import within_reach
from .footing import ground_under, sink_to_reach, sole_points
from .ik import ARMS, LEGS, Limbs, solve_limbs
from .kinematics import Poses

COLLAR_DROP = 0.75
"""A collar that rises at rest loses this share of its slope as the arm comes to hang."""
REACH_FRAMES = 12
"""About this long before contact, a hand stops following its own shoulder and makes for the same place."""
HIP_BAND_M = 0.1
GROUND_FRAMES = 8
"""The steps of a stair are smoothed over this long."""


def sampled_on(body: Body) -> Body:
    """The body that the model knows, at the same height."""
    return bundled_at(body.skeleton.height_m) if body.shaping or body.without_hair else body


def hinged(poses: Poses) -> Poses:
    """Hands and feet as they are, and knees and elbows no longer bent sideways, as `solve_limbs` leaves SMPL-X's."""
    solved = poses
    for limbs in (LEGS, ARMS):
        solved = _solved(solved, limbs, poses.joints[:, limbs.ends], poses)
    return solved


def retargeted(
    old: Poses,
    hand_contact: Bool[Array, "frames 2"],
    source: Body,
    target: Body,
    seated: Float[Array, "frames"] | float = 0.0,
) -> Poses:
    """Feet on the same spots, palms on the same spots while they hold, and knees as much bent unless `seated`."""
    holding = smooth(maximum_filter1d(hand_contact, 2 * REACH_FRAMES + 1, axis=0), REACH_FRAMES / 2.5)[..., None]
    grips, ankles = _same_palms(old, target.skeleton), _same_soles(old, target.skeleton)
    new = sink_to_reach(within_reach(_same_trunk(old, target.skeleton, seated), grips, holding[..., 0]), ankles)
    free = _same_swing(old, new, _half_width_m(target) - _half_width_m(source))
    return _solved(_solved(new, LEGS, ankles, old), ARMS, free + holding * (grips - free), old)


def _same_trunk(old: Poses, skeleton: sk.Skeleton, seated: Array | float) -> Poses:
    """Rigs disagree on where the pelvis is, so the hips are matched."""
    hips = old.joints[:, sk.HIPS].mean(axis=1)
    was, now = (one.rest_joints[sk.HIPS, 1].mean() for one in (old.skeleton, skeleton))
    above = hips[:, 2] - smooth(ground_under(old), GROUND_FRAMES)
    hips[:, 2] += (1 - seated) * (now + (above - was) * skeleton.leg_length_m / old.skeleton.leg_length_m - above)
    was, now = (np.arcsin(unit(one.offsets[sk.SHOULDERS])[:, 1]).clip(0) for one in (old.skeleton, skeleton))
    rotations = old.rotations.copy()
    rotations[:, sk.COLLARS] @= about(Z, -sk.OUTWARD * COLLAR_DROP * (now - was) * _hanging(old))
    return Poses(skeleton, hips - rotations[:, sk.PELVIS] @ skeleton.offsets[sk.HIPS].mean(axis=0), rotations)


def _hanging(poses: Poses) -> Float[Array, "frames 2"]:
    """1 for an upper arm that points down the trunk, and 0 for one that is level or higher."""
    in_chest = poses.rotations[:, sk.COLLARS] @ poses.rotations[:, sk.SHOULDERS]
    return (-sk.OUTWARD * in_chest[..., 1, 0]).clip(0)


def _same_soles(old: Poses, skeleton: sk.Skeleton) -> Float[Array, "frames 2 3"]:
    """Ankles that put each sole's middle over the same spot, and its lowest point as high."""
    was = sole_points(old)
    now = rotate(old.global_rotations[:, sk.ANKLES, None], np.stack([skeleton.heels, skeleton.offsets[sk.TOES]], 1))
    ankles = was.mean(axis=2) - now.mean(axis=2)
    ankles[..., 2] = was[..., 2].min(axis=2) - now[..., 2].min(axis=2)
    return ankles + (skeleton.toe_height_m - old.skeleton.toe_height_m) * Z


def _same_palms(old: Poses, skeleton: sk.Skeleton) -> Float[Array, "frames 2 3"]:
    return old.palms - rotate(old.global_rotations[:, sk.WRISTS], skeleton.palms)


def _same_swing(old: Poses, new: Poses, wider_m: float) -> Float[Array, "frames 2 3"]:
    """Wrists of arms that are as much bent, and hang as clear of the hips."""
    arms = old.joints[:, sk.WRISTS] - old.joints[:, sk.SHOULDERS]
    outward = (old.global_rotations[:, sk.SPINE[-1]] @ X)[:, None] * sk.OUTWARD[:, None]
    was, now = (np.linalg.norm(np.diff(one.joints[:, sk.SHOULDERS], axis=1), axis=2) / 2 for one in (old, new))
    aside = (_hanging(old) * (wider_m + was - now))[..., None] * outward
    scale = new.skeleton.arm_length_m / old.skeleton.arm_length_m
    return new.joints[:, sk.SHOULDERS] + scale * np.linalg.norm(arms, axis=2, keepdims=True) * unit(arms + aside)


def _half_width_m(body: Body) -> float:
    at_hips = np.abs(body.vertices[:, 1] - body.skeleton.rest_joints[sk.HIPS, 1].mean()) < HIP_BAND_M
    return float(np.ptp(body.vertices[at_hips, 0]) / 2)


def _hinges(skeleton: sk.Skeleton, limbs: Limbs) -> Float[Array, "2 3"]:
    """Square to the line from root to end, so that the end stays in the plane in which the limb bends."""
    return frame(skeleton.offsets[limbs.middles] + skeleton.offsets[limbs.ends], limbs.rest_hinges)[..., 1]


def _solved(poses: Poses, limbs: Limbs, targets: Float[Array, "frames 2 3"], like: Poses) -> Poses:
    """Limbs that end at `targets`, with the planes, twists and end rotations of `like`.

    What the two bones have along the hinge cancels, so they are solved without it.
    """
    skeleton, turned = poses.skeleton, like.global_rotations
    hinges, flat = _hinges(skeleton, limbs), skeleton.offsets.copy()
    for bones in (limbs.middles, limbs.ends):
        flat[bones] -= hinges * np.sum(flat[bones] * hinges, axis=1, keepdims=True)
    solved = solve_limbs(
        replace(poses, skeleton=replace(skeleton, offsets=flat)),
        replace(limbs, rest_hinges=hinges, twist_share=0.0),
        targets,
        turned[:, limbs.ends],
        rotate(turned[:, limbs.roots], _hinges(like.skeleton, limbs)),
    )
    rotations = solved.rotations.copy()
    if limbs.twist_share:
        lower, left = skeleton.offsets[limbs.ends], solved.global_rotations[:, limbs.middles].mT
        twist = frame(lower, rotate(left @ turned[:, limbs.middles], hinges)) @ frame(lower, hinges).mT
        rotations[:, limbs.middles] @= twist
        rotations[:, limbs.ends] = twist.mT @ rotations[:, limbs.ends]
    return replace(poses, rotations=rotations)
