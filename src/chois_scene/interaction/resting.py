"""The clean-up's part for a seat: the body is brought the last centimetres on to its surface, and kept in place."""

from dataclasses import replace

import numpy as np
from jaxtyping import Float
from numpy import ndarray as Array

from ..body import skeleton as sk
from ..body.collision import CollisionSpheres
from ..body.footing import sink_to_reach
from ..body.ik import LEGS, solve_limbs
from ..body.kinematics import Poses
from ..core.seating import SEATED_FRAME, TOUCH_FRAME, TURNED_FRAME, SeatContact, Seating, stages_of
from ..core.timeline import Timeline
from ..geometry.transforms import X, Z, about, ease, smooth
from ..scenes.seats import SeatTop

SINK_M = 0.012
"""How far the flesh gives under the body's weight."""
EASING_FRAMES = 16
MOST_M = 0.1
"""A body that is farther than this from where it should rest stays so, and fails its checks."""
BACK, LOWER_LEGS = sk.SPINE[1:], [list(side) for side in zip(sk.KNEES, sk.ANKLES, sk.TOES)]
LEVERS = ((BACK, sk.SPINE[0], 0.26), ([sk.HEAD], sk.NECK, 0.15))
"""What rests when lying, the joint that lays it down, and about how far it is from that."""


def clearances(poses: Poses, bones: list[int], seat: SeatTop, spheres: CollisionSpheres) -> Float[Array, "frames"]:
    """How far these parts of the body are above the seat. Negative if they are in it, and infinite beyond its edge."""
    own = spheres.without([bone for bone in range(sk.BODY_JOINTS) if bone not in bones])
    centres = own.centres(poses)
    return (centres[..., 2] - own.radii - seat.under(centres)).min(axis=1)


def rested(poses: Poses, timeline: Timeline, seat: SeatTop, spheres: CollisionSpheres) -> Poses:
    stages, frames = stages_of(timeline), np.arange(len(poses))
    on, places = np.flatnonzero(stages >= TOUCH_FRAME), seat_places(timeline)
    shift = places[on] - poses.pelvis[on]
    shifted = Poses(poses.skeleton, poses.pelvis[on] + shift * [1, 1, 0], poses.rotations[on])
    shift[:, 2] = _rise(shifted, [sk.PELVIS], seat, spheres, 1.0)
    shift = np.column_stack([np.interp(frames, on, axis.clip(-MOST_M, MOST_M)) for axis in shift.T])
    shift = smooth(shift * ease(1 + (stages - TOUCH_FRAME) / EASING_FRAMES)[:, None], 1.2)
    raised = ease((stages - SEATED_FRAME) / EASING_FRAMES)[:, None, None]
    ankles, feet = poses.joints[:, sk.ANKLES] + raised * shift[:, None], poses.global_rotations[:, sk.ANKLES]
    poses = replace(poses, pelvis=poses.pelvis + shift)
    if stages.max() <= SEATED_FRAME:
        return solve_limbs(sink_to_reach(poses, ankles), LEGS, ankles, feet)
    return _laid_down(solve_limbs(poses, LEGS, ankles, feet), stages, seat, spheres)


def seat_places(timeline: Timeline) -> Float[Array, "frames 3"]:
    """Where the pelvis is planned to be, in the frames in which it is on a seat."""
    places = np.zeros((len(timeline), 3))
    for contact in timeline.constraints(SeatContact):
        inside = contact.frames >= 0
        places[contact.frames[inside]] = contact.world_from_joint[inside, :3, 3]
    return places


def _laid_down(poses: Poses, stages: Array, seat: SeatTop, spheres: CollisionSpheres) -> Poses:
    """The back, the head and the legs out of the bed, and once the person lies, on it."""
    down, up = ease(4 * Seating.shares(stages)[2] - 2.5), ease((stages - TURNED_FRAME + 25) / 15)
    for bones, joint, lever_m in LEVERS:
        rotations, rise = poses.rotations.copy(), smooth(up * _rise(poses, bones, seat, spheres, down), 2.5)
        rotations[:, joint] = rotations[:, joint] @ about(X, rise / lever_m)
        poses = replace(poses, rotations=rotations)
    rises = np.column_stack([up * _rise(poses, leg, seat, spheres, down) for leg in LOWER_LEGS])
    ankles = poses.joints[:, sk.ANKLES] + smooth(rises, 2.5)[..., None] * Z
    return solve_limbs(poses, LEGS, ankles, poses.global_rotations[:, sk.ANKLES])


def _rise(poses: Poses, bones: list[int], seat: SeatTop, spheres: CollisionSpheres, down: Array | float) -> Array:
    """To rest on the seat. Of a gap, only the share `down` is closed."""
    gaps = clearances(poses, bones, seat, spheres) + SINK_M
    gaps = np.where(np.isfinite(gaps), gaps, 0.0).clip(-MOST_M, MOST_M)
    return -np.minimum(gaps, down * gaps)
