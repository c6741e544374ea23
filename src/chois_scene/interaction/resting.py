"""The clean-up's part for a seat: the body is brought the last centimetres on to its surface, and kept in place."""

from dataclasses import replace

import numpy as np
from jaxtyping import Float
from numpy import ndarray as Array
from scipy.ndimage import maximum_filter1d

from ..body import skeleton as sk
from ..body.collision import CollisionSpheres
from ..body.footing import sink_to_reach
from ..body.ik import ARMS, LEGS, solve_limbs
from ..body.kinematics import Poses
from ..core.seating import SEATED_FRAME, TOUCH_FRAME, TURNED_FRAME, SeatContact, Seating, seat_shifts, stages_of
from ..core.timeline import Timeline
from ..geometry.transforms import X, Z, about, ease, smooth, unit
from ..scenes.seats import SeatTop

SINK_M = 0.012
"""How far the flesh gives under the body's weight."""
FINGERS_M = 0.02
"""A hand on a bed is kept this far above it, for its relaxed fingers."""
EASING_FRAMES, PASSES = 16, 3
MOST_M = 0.1
"""A body that is farther than this from where it should rest stays so, and fails its checks."""
DRAWN_UP_M, TOE_ROOM_M, SOFA_ARM_M = np.arange(0, 0.121, 0.01), 0.005, 0.08
"""Feet are drawn up so far, to keep the second from whatever rises above the seat by the third."""
UNDERSIDE = unit(np.array([(0, 0, -1), *((x, y, -1) for x in (-1, 0, 1) for y in (-1, 0, 1) if x or y)], float))
"""Points of a unit sphere, the lowest first."""
BACK, LOWER_LEGS = sk.SPINE[1:], [list(side) for side in zip(sk.KNEES, sk.ANKLES, sk.TOES)]
LEVERS = (BACK, {sk.PELVIS: 1.0}, 0.34), ([sk.HEAD], {sk.SPINE[-1]: 0.4, sk.NECK: 0.6, sk.HEAD: -0.7}, 0.16)
"""What rests when lying, the joints that lay it down, and about how far that takes it for each radian."""


def clearances(poses: Poses, bones: list[int], seat: SeatTop, spheres: CollisionSpheres) -> Float[Array, "frames"]:
    """How far these parts of the body are above the seat. Negative if they are in it, and infinite beyond its edge."""
    own = spheres.without([bone for bone in range(sk.BODY_JOINTS) if bone not in bones])
    under = UNDERSIDE if bones == [sk.HEAD] else UNDERSIDE[:1]  # a head may rest on the edge of a pillow
    points = own.centres(poses)[:, :, None] + own.radii[:, None, None] * under
    return (points[..., 2] - seat.under(points)).min(axis=(1, 2))


def rested(poses: Poses, timeline: Timeline, seat: SeatTop, spheres: CollisionSpheres) -> Poses:
    stages, frames = stages_of(timeline), np.arange(len(poses))
    on, places = np.flatnonzero(stages >= TOUCH_FRAME), seat_places(timeline)
    shift = places[on] - poses.pelvis[on]
    on_seat = poses.pelvis[on] + shift * [1, 1, 0] - seat_shifts(timeline)[on]
    shifted = Poses(poses.skeleton, on_seat, poses.rotations[on])
    shift[:, 2] = _rise(shifted, [sk.PELVIS], seat, spheres, 1.0)
    raised = ease((stages - SEATED_FRAME) / EASING_FRAMES)[:, None, None]
    ankles = poses.joints[on][:, sk.ANKLES] - seat_shifts(timeline)[on, None] + raised[on] * shift[:, None]
    sat = solve_limbs(replace(shifted, pelvis=on_seat + shift * Z), LEGS, ankles)
    beside = clearances(sat, [sk.SPINE[0], *sk.HIPS], seat, spheres)  # thighs and loins may sink further
    shift[:, 2] += (-beside - 2.5 * SINK_M).clip(0, 2.5 * SINK_M)
    shift = np.column_stack([np.interp(frames, on, axis.clip(-MOST_M, MOST_M)) for axis in shift.T])
    shift = smooth(shift * ease(1 + (stages - TOUCH_FRAME) / EASING_FRAMES)[:, None], 1.2)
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


def seat_places_and_shares(timeline: Timeline) -> tuple[Float[Array, "frames 3"], Float[Array, "frames 1"]]:
    """`seat_places`, and a share that is 1 on the seat and fades to 0 just before and after."""
    stages = stages_of(timeline)
    return seat_places(timeline), ease(1 + (stages - TOUCH_FRAME) / EASING_FRAMES)[:, None]


def _laid_down(poses: Poses, stages: Array, seat: SeatTop, spheres: CollisionSpheres) -> Poses:
    """The back, the head and the limbs out of the bed, and once the person lies, all but the hands on it."""
    down, up = ease(4 * Seating.shares(stages)[2] - 2.5), ease((stages - TURNED_FRAME + 25) / 15)
    ankles, feet = poses.joints[:, sk.ANKLES], poses.global_rotations[:, sk.ANKLES]
    for bones, joints, lever_m in PASSES * LEVERS:
        rotations, rise = poses.rotations.copy(), smooth(up * _rise(poses, bones, seat, spheres, down), 2.5)
        for joint, share in joints.items():
            rotations[:, joint] = rotations[:, joint] @ about(X, share * rise / lever_m)
        poses = replace(poses, rotations=rotations)
    landed = ease((stages - TURNED_FRAME + 5) / 15)
    poses = solve_limbs(poses, LEGS, ankles, feet)
    poses = solve_limbs(poses, LEGS, ankles + _drawing_up(poses, landed, seat, spheres), feet)
    for _ in range(PASSES):
        rises = np.column_stack([up * _rise(poses, leg, seat, spheres, landed) for leg in LOWER_LEGS])
        ankles = poses.joints[:, sk.ANKLES] + smooth(rises, 2.5)[..., None] * Z
        poses = solve_limbs(poses, LEGS, ankles, feet)
    turning = ease((stages - SEATED_FRAME) / 15)
    rises = np.column_stack([turning * _rise(poses, [wrist], seat, spheres, 0.0, -FINGERS_M) for wrist in sk.WRISTS])
    wrists = poses.joints[:, sk.WRISTS] + smooth(rises, 2.5)[..., None] * Z
    return solve_limbs(poses, ARMS, wrists, poses.global_rotations[:, sk.WRISTS])


def _drawing_up(poses: Poses, landed: Array, seat: SeatTop, spheres: CollisionSpheres) -> Float[Array, "frames 2 3"]:
    """How the ankles move so that the toes clear a sofa's arm. Feet that lie well on it stay there."""
    back = unit((poses.joints[:, sk.HIPS] - poses.joints[:, sk.ANKLES]) * [1, 1, 0] + 1e-9)
    frames, drawn_m = np.flatnonzero(landed)[::3], np.zeros((len(poses), 2))
    for side, (_, *foot) in enumerate(LOWER_LEGS if len(frames) else ()):
        centres = spheres.centres(poses[frames])[:, np.isin(spheres.bones, foot)]
        tried = centres + (DRAWN_UP_M - TOE_ROOM_M)[:, None, None, None] * back[frames, side, None]
        clear = seat.under(tried).max(axis=2) < seat.under(poses.pelvis[frames]) + SOFA_ARM_M
        drawn_m[frames, side] = DRAWN_UP_M[clear.argmax(axis=0)]
    return (landed[:, None] * smooth(maximum_filter1d(drawn_m, 2 * sk.FPS, axis=0), 8.0))[..., None] * back


def _rise(
    poses: Poses,
    bones: list[int],
    seat: SeatTop,
    spheres: CollisionSpheres,
    down: Array | float,
    sink_m: float = SINK_M,
) -> Array:
    """To rest on the seat. Of a gap, only the share `down` is closed."""
    gaps = clearances(poses, bones, seat, spheres) + sink_m
    gaps = np.where(np.isfinite(gaps), gaps, 0.0).clip(-MOST_M, MOST_M)
    return -np.minimum(gaps, down * gaps)
