"""Edits that fit captured pieces to a seat or a bed: hips and back on it, legs up on to it, and hands out of it."""

from dataclasses import replace

import numpy as np
from jaxtyping import Float
from numpy import ndarray as Array
from scipy.ndimage import maximum_filter1d

from ..body import skeleton as sk
from ..body.collision import CollisionSpheres
from ..body.ik import ARMS, LEGS, hinges_of, solve_limbs
from ..body.kinematics import Poses
from ..core.seating import PELVIS_ABOVE_M, SEATED_FRAME, TOUCH_FRAME, TURNED_FRAME, Seating
from ..geometry.transforms import X, Y, Z, about, blend, ease, from_stance, lengths, smooth, to_stance, turn_xy, unit

SINK_M = 0.012
"""How far the flesh gives under the body's weight."""
PILLOWS_M = 0.0, 0.07
ANKLE_ABOVE_M = 0.075
"""Of a foot that rests on its heel or its sole."""
LAP_M = 0.17
"""Seated, the wrists keep within this of the middle, and so clear of arm rests."""
LEAN_SHARES = ([sk.PELVIS], 1.15), (sk.HIPS, -1.15), (sk.SPINE, -0.1), ([sk.NECK], -0.35), ([sk.HEAD], -0.3)
"""How much of the trunk's lean each joint turns back by."""
CHIN_IN = 0.2
"""The face of someone who lies is turned this far from straight up towards the feet."""
ON_BELLY_M, BELLY_STAGES = np.array([-0.08, -0.12, 0.225]), (178, 208)
"""Once the back is down, the right wrist comes this far from under the pelvis, and so on to the belly."""
Stages = Float[Array, "frames"]


def lowest(poses: Poses, spheres: CollisionSpheres, bones: list[int]) -> Float[Array, "frames"]:
    own = spheres.without([bone for bone in range(sk.BODY_JOINTS) if bone not in bones])
    return (own.centres(poses)[..., 2] - own.radii).min(axis=1)


def on_surface(poses: Poses, seating: Seating, stages: Stages, spheres: CollisionSpheres) -> Poses:
    """From a pelvis at the origin to one whose buttocks rest at the seat's height."""
    above = poses.pelvis[:, 2] - lowest(poses, spheres, [sk.PELVIS]) - SINK_M
    usual = seating.size * PELVIS_ABOVE_M[0]
    rise = seating.surface_m + usual + ease((stages - TOUCH_FRAME + 10) / 10) * (smooth(above, 1.5) - usual)
    return replace(poses, pelvis=poses.pelvis + np.outer(rise, Z))


def leaning_back(poses: Poses, seating: Seating, stages: Stages, spheres: CollisionSpheres) -> Poses:
    """The pelvis rolls back and the spine rounds. The head stays nearly level, and the hands slide up the thighs."""
    if not seating.leaning:
        return poses
    share, trunk = replace(seating, leaning=(0.0, 1.0)).lean(stages), poses.joints[:, sk.NECK] - poses.pelvis
    ahead, _, up = turn_xy(trunk, -seating.stance[2]).T
    lean = share * (seating.leaning[1] + np.median(np.arctan2(ahead, up)[share == 1]))
    rotations = poses.rotations.copy()
    for joints, part in LEAN_SHARES:
        rotations[:, joints] @= about(X, -part * lean)[:, None]
    leaned = replace(poses, rotations=rotations)
    sunk_m = lowest(poses, spheres, [sk.PELVIS]) - lowest(leaned, spheres, [sk.PELVIS])
    leaned = replace(leaned, pelvis=poses.pelvis + np.outer(sunk_m, Z))
    wrists = poses.joints[:, sk.WRISTS] + (leaned.joints - poses.joints)[:, sk.SHOULDERS] * [0.6, 0.6, 0.0]
    return solve_limbs(leaned, ARMS, wrists, poses.global_rotations[:, sk.WRISTS])


def lying_flat(
    poses: Poses, seating: Seating, stages: Stages, spheres: CollisionSpheres, rng: np.random.Generator
) -> Poses:
    """With the back level with the buttocks and the head on a pillow. The captured floors are not level."""
    down = ease(2.5 * seating.shares(stages)[2] - 0.5)
    for joints, bones, arm_m, above_m in (
        ([sk.PELVIS], sk.SPINE[1:], 0.33, 0.0),
        ([sk.PELVIS], sk.SPINE[1:], 0.33, 0.0),
        ([sk.SPINE[-1], sk.NECK], [sk.HEAD], 0.45, rng.uniform(*PILLOWS_M)),
    ):
        gap = lowest(poses, spheres, bones) - lowest(poses, spheres, [sk.PELVIS]) - above_m
        pitch = smooth(np.maximum(-gap, -gap.clip(max=0.25) * down) / (arm_m * seating.size), 3.0)
        rotations = poses.rotations.copy()
        rotations[:, joints] @= about(X, pitch)[:, None]
        poses = replace(poses, rotations=rotations)
    face = poses.global_rotations[:, sk.HEAD, :, 2]
    nod = CHIN_IN - np.median(np.arctan2(face[:, 0], face[:, 2])[down == 1])
    rotations = poses.rotations.copy()
    rotations[:, sk.HEAD] @= about(X, down * nod)
    return replace(poses, rotations=rotations)


def legs_on_bed(poses: Poses, captured: Poses, seating: Seating, stages: Stages, rng: np.random.Generator) -> Poses:
    """The feet go from the floor, up over the edge and round, to where the captured ones are on the bed."""
    assert seating.lying
    size, hips = seating.size, seating.pelvis(stages.clip(TOUCH_FRAME))[:, None]
    first = np.sign(seating.lying[1]) * sk.OUTWARD > 0
    swing = (stages[:, None] - SEATED_FRAME - rng.uniform(8, 11) * ~first) / (TURNED_FRAME - SEATED_FRAME)
    up, across = ease(swing / 0.55), ease(swing / 0.8)
    on_floor = to_stance(seating.pelvis(np.array([SEATED_FRAME])), poses.joints[:, sk.ANKLES])
    on_bed = to_stance(hips, captured.joints[:, sk.ANKLES])
    resting = seating.surface_m + size * ANKLE_ABOVE_M
    on_bed[..., 1] = smooth(on_bed[..., 1].clip(-0.2 * size, 0.2 * size), 2.0)
    on_bed[..., 0] = np.maximum(on_bed[..., 0], 0.58 * size)
    reach_m = 0.985 * poses.skeleton.leg_length_m + to_stance(hips, poses.joints[:, sk.HIPS])[..., 0]
    on_bed[..., 0] = smooth(on_bed[..., 0] + (reach_m - on_bed[..., 0]) * ease(5 * on_bed[..., 0] / reach_m - 3.8), 2.0)
    ankles = on_floor + across[..., None] * (on_bed - on_floor)
    arc = size * np.sin(np.pi * swing.clip(0, 1)) ** 2
    ankles[..., 0] += 0.12 * arc
    ankles[..., 2] = on_floor[..., 2] + up * (resting - on_floor[..., 2]) + 0.07 * arc
    hinges = hinges_of(poses, LEGS) @ about(Z, seating.stance[2] - hips[:, 0, 2])
    targets = from_stance(hips, ankles)
    loose = solve_limbs(poses, LEGS, targets, hinges=hinges).global_rotations[:, sk.ANKLES] @ about(X, 0.45)
    feet = blend(poses.global_rotations[:, sk.ANKLES], loose, ease(swing / 0.4))
    return solve_limbs(poses, LEGS, targets, feet, hinges)


def hands_on_lap(poses: Poses, captured: Poses, seating: Seating, stages: Stages, spheres: CollisionSpheres) -> Poses:
    """Hands that were near the captured thighs go with the edited ones, and none is in the thighs or the seat."""
    hips, size = seating.pelvis(stages.clip(TOUCH_FRAME))[:, None], seating.size
    near_seat, turned = ease((stages - 14) / 22)[:, None], ease((stages - SEATED_FRAME) / 24)[:, None]
    wrists, thighs = captured.joints[:, sk.WRISTS], captured.joints[:, sk.KNEES] - captured.joints[:, sk.HIPS]
    from_hips = wrists - captured.joints[:, sk.HIPS]
    along = (np.sum(from_hips * thighs, axis=-1) / np.sum(thighs**2, axis=-1)).clip(0, 1)[..., None]
    on_thigh = ease((0.3 * size - lengths(from_hips - along * thighs)) / 0.12) * near_seat * (1 - turned)
    moved = poses.joints - captured.joints
    wrists = to_stance(hips, wrists + moved[:, sk.HIPS] + on_thigh[..., None] * along * moved[:, sk.KNEES])
    shoulders = to_stance(hips, poses.joints[:, sk.SHOULDERS])
    low = near_seat * (1 - turned) * ease((poses.pelvis[:, 2:] + 0.29 * size - wrists[..., 2]) / 0.12)
    wrists[..., 1] -= low * sk.OUTWARD * (sk.OUTWARD * wrists[..., 1] - LAP_M * size).clip(0)
    behind_m = (
        np.maximum(size * (0.14 - 0.08 * seating.lean(stages))[:, None], shoulders[..., 0] - 0.04) - wrists[..., 0]
    )
    wrists[..., 0] += smooth(ease(stages / 22)[:, None] * (1 - turned) * behind_m.clip(0), 2.0)
    wrists += turned[..., None] * (_propping(wrists, shoulders, seating, poses.skeleton.arm_length_m) - wrists)
    wrists, hinges = from_stance(hips, wrists), hinges_of(poses, ARMS)
    elbows = turn_xy(np.column_stack([[-0.7, -0.7], 0.7 * sk.OUTWARD, [-0.3, -0.3]]), hips[..., 2])
    hinges += turned[..., None] * (unit(np.cross(elbows, wrists - poses.joints[:, sk.SHOULDERS])) - hinges)

    on_lap = about(Z, hips[..., 2] - 1.75 * sk.OUTWARD) @ sk.UPRIGHT
    on_lap = about(turn_xy(Y, hips[..., 2]), 0.3 + _slopes(poses)) @ on_lap
    hands = blend(captured.global_rotations[:, sk.WRISTS], on_lap, 0.75 * low * on_thigh)
    flat = about(turn_xy(Y, hips[..., 2]), 0.1) @ about(Z, hips[..., 2] - 1.3 * sk.OUTWARD) @ sk.UPRIGHT
    hands = blend(hands, flat, 0.8 * turned * np.ones(2))
    solved = solve_limbs(poses, ARMS, wrists, hands, hinges)
    for _ in range(2):
        lifts = np.column_stack([_lift(solved, side, seating, 1 - turned[:, 0], spheres) for side in (0, 1)])
        wrists = wrists + (near_seat * smooth(maximum_filter1d(lifts, 3, axis=0), 2.5))[..., None] * Z
        solved = solve_limbs(poses, ARMS, wrists, hands, hinges)
    return solved


def hand_on_belly(poses: Poses, seating: Seating, stages: Stages, spheres: CollisionSpheres) -> Poses:
    hips, size = seating.pelvis(stages), seating.size
    share = ease((stages - BELLY_STAGES[0]) / np.ptp(BELLY_STAGES))
    wrists, hands, hinges = poses.joints[:, sk.WRISTS], poses.global_rotations[:, sk.WRISTS], hinges_of(poses, ARMS)
    move = from_stance(hips, size * ON_BELLY_M) + seating.surface_m * Z - wrists[:, 1]
    wrists[:, 1] += move * np.column_stack([share**2, share**2, ease(1.5 * share)])
    on_belly = about(Z, hips[:, 2] + 2.45) @ sk.UPRIGHT
    hands[:, 1] = blend(hands[:, 1], on_belly, share)
    pole = turn_xy(np.array([0.0, -0.75, -0.65]), hips[:, 2])
    hinge = unit(np.cross(pole, wrists[:, 1] - poses.joints[:, sk.SHOULDERS[1]]))
    hinges[:, 1] += share[:, None] * (hinge - hinges[:, 1])
    over_m = _over(solve_limbs(poses, ARMS, wrists, hands, hinges), 1, [sk.PELVIS, *sk.HIPS, *sk.SPINE], spheres)
    wrists[:, 1, 2] += ease(2 * share) * smooth(maximum_filter1d(over_m, 3), 2.5)
    return solve_limbs(poses, ARMS, wrists, hands, hinges)


def _propping(wrists: Array, shoulders: Array, seating: Seating, arm_m: float) -> Float[Array, "frames 2 3"]:
    """Wrists on the bed beside the hips, and far enough towards the feet that no elbow is sharply bent."""
    size, placed = seating.size, wrists.copy()
    placed[..., 1] = sk.OUTWARD * (sk.OUTWARD * wrists[..., 1]).clip(0.25 * size, 0.29 * size)
    placed[..., 2] = seating.surface_m + 0.04 + 0.3 * (wrists[..., 2] - seating.surface_m - 0.12).clip(0, 0.2)
    straight_m = arm_m * np.interp(shoulders[..., 2] - seating.surface_m, (0.15, 0.3), (0.98, 0.9))
    ahead_m = np.sqrt((straight_m**2 - lengths((placed - shoulders)[..., 1:]) ** 2).clip(0))
    placed[..., 0] = smooth(np.maximum(wrists[..., 0].clip(max=0.1), shoulders[..., 0] + ahead_m), 4.0)
    return placed


def _slopes(poses: Poses) -> Float[Array, "frames 2"]:
    """Of the thighs, downwards."""
    return np.arcsin(unit(poses.joints[:, sk.HIPS] - poses.joints[:, sk.KNEES])[..., 2])


def _lift(poses: Poses, side: int, seating: Seating, seated: Array, spheres: CollisionSpheres) -> Array:
    """How far a hand must rise to be above the seat and, while `seated`, above the thighs."""
    over_seat = seating.surface_m + 0.005 - lowest(poses, spheres, [sk.WRISTS[side]])
    return np.maximum(seated * _over(poses, side, sk.HIPS, spheres), over_seat)


def _over(poses: Poses, side: int, bones: list[int], spheres: CollisionSpheres) -> Array:
    """How far a hand must rise to be above these parts of the body."""
    centres, hand, parts = spheres.centres(poses), spheres.bones == sk.WRISTS[side], np.isin(spheres.bones, bones)
    apart = centres[:, hand, None] - centres[:, None, parts]
    room = (spheres.radii[hand, None] + spheres.radii[parts]) ** 2 - apart[..., 0] ** 2 - apart[..., 1] ** 2
    return np.where(room > 0, np.sqrt(room.clip(0)) - apart[..., 2], 0).max(axis=(1, 2)).clip(0, 0.1)
