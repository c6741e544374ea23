"""Clips of sitting, lying and waiting: captured pieces laid over a matched walk, whose feet stay where it stops."""

from dataclasses import replace

import numpy as np
from jaxtyping import Float
from numpy import ndarray as Array

from ..body import skeleton as sk
from ..body.collision import CollisionSpheres
from ..body.footing import sink_to_reach
from ..body.ik import ARMS, LEGS, hinges_of, solve_limbs
from ..body.kinematics import Poses
from ..core.constraints import WAYPOINT_FRAMES, RootPath
from ..core.drawing_in import DRAWN_IN_M
from ..core.grasps import WALK
from ..core.motion import Motion
from ..core.seating import (
    PELVIS_ABOVE_M,
    SEATED_FRAME,
    TOUCH_FRAME,
    TURNED_FRAME,
    Seating,
    feet_up,
    lifted_feet,
    stages_of,
)
from ..core.steps import USUAL_HEIGHT_M
from ..core.timeline import Segment, Timeline
from ..geometry.transforms import (
    X,
    Y,
    Z,
    about,
    ease,
    from_stance,
    heading_of,
    orthonormalise,
    smooth,
    to_stance,
    turn_xy,
)
from ..planning.search.pacing import pace
from ..planning.skills import wait, walk
from ..scenes.seats import MOST_LEAN, MOST_SLIDE_M, SEAT_HEIGHTS_M, farthest_back_m, sitting_depths
from .bearing import borne
from .demonstrations import TrainingClip
from .drawing_in import hands_on_sides, leaning_in, steps_after_chair
from .gaze import turn_head
from .locomotion import Locomotion, Wanted, _spread_jump
from .manner import Manner
from .on_seat import hand_on_belly, hands_on_lap, leaning_back, legs_on_bed, lying_flat, on_surface
from .random_tasks import PATH_RATE, random_path
from .resting_pieces import RestingPieces, seen_from

PAUSE_FRAMES = 16
"""The matched walk stands for twice this long where it stops. Its pose in the middle is kept for the whole rest."""
ASTRAY_M, KNEES_ASIDE_M = 0.13, (0.04, 0.27)
FADE_FRAMES, JOIN_FRAMES = 14, 14
LEANING_SHARE = 0.7
"""Of those who sit low enough to."""
DRAWING_IN_SHARE, DRAWING_IN_SEATS_M = 0.3, (0.36, 0.56)
"""Of those who sit, and the heights of their chairs."""
DEEPEST_LEANS = (0.3, 0.45, 0.72), (0.95, 0.8, 0.4)
"""By the seat's height: how far the trunk leans on the way, in radians, to stay over the feet."""


def resting_clip(
    kind: str,
    height_m: float,
    pieces: RestingPieces,
    locomotion: Locomotion,
    spheres: CollisionSpheres,
    rng: np.random.Generator,
) -> TrainingClip | None:
    """`kind` is `sitting`, `lying` or `idling`, and `spheres` are of a body of that height.

    None if the walk stops in the middle of a step, or with the feet so turned that the seated knees cross.
    """
    size, manner = height_m / USUAL_HEIGHT_M, Manner.draw(rng)
    arriving, leaving = _walks(rng)
    stance = Timeline((arriving,)).root[-1]
    frames = WAYPOINT_FRAMES * int(rng.integers(*{"sitting": (1, 6), "lying": (1, 4), "idling": (4, 9)}[kind]))
    seating = None if kind == "idling" else _random_seating(stance, height_m, kind == "lying", rng)
    rest = (
        [seating.entering(), seating.staying(frames), seating.leaving()] if seating else [wait.segment(stance, frames)]
    )
    timeline = Timeline.sequence([arriving, *rest, leaving])
    span = slice(arriving.last_frame, timeline.segments[-1].first_frame + 1)
    walking, contact = _walking(timeline, span, locomotion, height_m, manner, rng)
    if np.abs(to_stance(stance, walking.joints[span.start + PAUSE_FRAMES, sk.ANKLES])[:, 0]).max() > size * ASTRAY_M:
        return None

    if seating:
        own = _on_seat(seating, frames, pieces, spheres, rng)
    else:
        feet = walking.joints[span.start + PAUSE_FRAMES, sk.ANKLES, :2].mean(axis=0)
        own = _placed(_standing(pieces, frames + 1, rng, size), np.append(feet, stance[2]))
    share = ease(np.minimum(np.arange(len(own)), np.arange(len(own))[::-1]) / FADE_FRAMES)
    captured = walking.with_frames(span, walking[span].towards(own, share[:, None]))
    stages, steps = stages_of(timeline), np.zeros(3)
    captured = leaning_back(captured, seating, stages, spheres) if seating else captured
    if seating and seating.drawing_in:
        captured, steps = leaning_in(captured, seating, stages, rng), steps_after_chair(seating, stages)
    poses = _over_feet(captured, walking, feet_up(timeline), steps)
    if seating:
        left, right = to_stance(stance, poses.joints[span.start + SEATED_FRAME, sk.KNEES])[:, 1] / size
        if not (KNEES_ASIDE_M[0] < min(left, -right) and max(left, -right) < KNEES_ASIDE_M[1]):
            return None
        poses = legs_on_bed(poses, captured, seating, stages, rng) if seating.lying else poses
        poses = hands_on_lap(poses, captured, seating, stages, spheres)
        poses = hand_on_belly(poses, seating, stages, spheres) if seating.lying else poses
        poses = hands_on_sides(poses, seating, stages) if seating.drawing_in else poses
        contact = contact & ~lifted_feet(timeline)
    return TrainingClip(timeline, replace(Motion.of(poses, {}), foot_contact=contact), manner.code)


def _walks(rng: np.random.Generator) -> tuple[Segment, Segment]:
    """Up to a place, mostly with a turn at the end, and away from it. Either may be a stand on the spot."""
    path, turn = random_path(rng, WALK, np.zeros(3), rng.uniform(0.3, 1.2)), rng.uniform(-np.pi, np.pi)
    steps = np.tile([rng.uniform(-0.2, 0.3), rng.uniform(-0.25, 0.25), turn], (PATH_RATE, 1)) / PATH_RATE
    path = np.vstack([path, path[-1] + np.cumsum(turn_xy(steps, path[-1, 2] + np.cumsum(steps[:, 2])), axis=0)])
    ways = path, random_path(rng, WALK, path[-1], rng.uniform(0.3, 1.2))
    arriving, leaving = (
        walk.segment(pace(way, WALK, rng.uniform(0.85, 1.2)) if rng.random() < moving else path[[-1, -1]])
        for way, moving in zip(ways, (0.85, 0.55))
    )
    return arriving, leaving


def _random_seating(stance: Array, height_m: float, lying: bool, rng: np.random.Generator) -> Seating:
    size = height_m / USUAL_HEIGHT_M
    low, high = SEAT_HEIGHTS_M
    surface_m = rng.triangular(0.27, 0.44, 0.7) if lying else rng.triangular(low - 0.05, 0.33, high + 0.06)
    surface_m = np.clip(surface_m, low - 0.01, high + 0.01)
    if at_table := not lying and rng.random() < DRAWING_IN_SHARE:
        surface_m = rng.uniform(*DRAWING_IN_SEATS_M)
    behind_m = sitting_depths(surface_m)[1] + rng.uniform(-0.06, 0.04)
    on_bed = (size * rng.uniform(0.05, 0.3), rng.choice([-1, 1]) * np.pi / 2) if lying else None
    seating = Seating("seat", tuple(stance), size * behind_m, size * surface_m, height_m, on_bed)
    if at_table:
        distance_m = rng.triangular(DRAWN_IN_M[0], DRAWN_IN_M[1], DRAWN_IN_M[1] + 0.02)
        return replace(seating, drawing_in=(size * distance_m, size * rng.uniform(0.145, 0.265)))
    if lying or not (room_m := farthest_back_m(surface_m) - behind_m) > 0 or rng.random() > LEANING_SHARE:
        return seating
    slid_m = min(room_m, MOST_SLIDE_M) * min(rng.uniform(0, 1.6), 1.05)
    return replace(seating, leaning=(size * slid_m, max(rng.uniform(-0.08, MOST_LEAN + 0.04), 0.0)))


def _walking(
    timeline: Timeline, rest: slice, locomotion: Locomotion, height_m: float, manner: Manner, rng: np.random.Generator
) -> tuple[Poses, Array]:
    """Along the timeline, but standing in one pose through the `rest`."""
    root, frames, size = timeline.root.copy(), np.arange(len(timeline)), height_m / locomotion.skeleton.height_m
    root[rest] = root[rest.start]
    path = np.delete(root, slice(rest.start + PAUSE_FRAMES, rest.stop - PAUSE_FRAMES), axis=0)
    take, _ = locomotion.along(Wanted(path / [size, size, 1], *np.zeros((3, len(path)))), manner, rng)
    knots = 0, rest.start + PAUSE_FRAMES, rest.stop - PAUSE_FRAMES - 1, frames[-1]
    times = np.interp(frames, knots, (0, knots[1], knots[1], len(path) - 1))
    take = take.at(np.where(np.abs(times - knots[1]) < PAUSE_FRAMES, smooth(times, 4.0), times)).resized(height_m)
    contact = take.contact | ((frames > rest.start + 6) & (frames < rest.stop - 6))[:, None]
    standing = Timeline((Segment("walk", (RootPath.through(root, apart=1),)),))
    poses = borne(take.poses, contact, standing, manner)
    return turn_head(poses, take.poses, standing, manner, rng), contact


def _over_feet(poses: Poses, walking: Poses, raised: Array, steps: Array) -> Poses:
    ankles, hinges = walking.joints[:, sk.ANKLES] + steps, hinges_of(walking, LEGS)
    poses = sink_to_reach(poses, np.where(raised[:, None, None], poses.joints[:, sk.KNEES], ankles))
    poses = solve_limbs(poses, LEGS, ankles, walking.global_rotations[:, sk.ANKLES], hinges)
    poses.rotations[:, sk.TOES] = walking.rotations[:, sk.TOES]
    return poses


def _on_seat(
    seating: Seating, frames: int, pieces: RestingPieces, spheres: CollisionSpheres, rng: np.random.Generator
) -> Poses:
    """The trunk and arms from standing before the seat, through a stay of so many frames, to standing again."""
    size = seating.size
    ways = [_lowering(_nearest(own, seating, rng), seating, rng) for own in (pieces.descents, pieces.ascents)]
    if seating.lying:
        reclines = (_sized(pieces.reclines[k], size) for k in rng.integers(len(pieces.reclines), size=2))
        ways = [_joined([_turning(way, recline), recline]) for way, recline in zip(ways, reclines)]
    stages = np.r_[seating.way[:-1], np.full(frames, seating.way[-1]), seating.way[::-1]]
    stay = _idling(pieces.supine if seating.lying else pieces.seated, len(stages) - 2 * len(ways[0]) + 2, rng, size)
    own = _joined([ways[0], stay, ways[1][::-1]])
    own = on_surface(lying_flat(own, seating, stages, spheres, rng) if seating.lying else own, seating, stages, spheres)
    return _placed(own, seating.pelvis(stages.clip(TOUCH_FRAME)))


def _nearest(descents: list[Poses], seating: Seating, rng: np.random.Generator) -> Poses:
    """One that goes about as far down as is wanted."""
    drops = np.array([one.pelvis[0, 2] for one in descents])
    weights = np.exp(-(((drops - 0.82 + seating.surface_m / seating.size) / 0.13) ** 2))
    return _sized(descents[rng.choice(len(descents), p=weights / weights.sum())], seating.size)


def _lowering(descent: Poses, seating: Seating, rng: np.random.Generator) -> Poses:
    """Stretched to begin over the feet and to end on the seat."""
    size, frames = seating.size, np.arange(len(descent))
    drop_m = 0.985 * descent.skeleton.offsets[sk.PELVIS, 1] - seating.surface_m - size * PELVIS_ABOVE_M[0]
    up = smooth((descent.pelvis[:, 2] / descent.pelvis[:6, 2].mean()).clip(0, 1) * (frames < TOUCH_FRAME), 1.5)
    ahead = smooth(up * (0.55 + 0.45 * up), 2.5) * ease((TOUCH_FRAME + 6 - frames) / 10)
    sway = (descent.pelvis[:, 1] - smooth(descent.pelvis[:, 1], 8.0)) * up
    pelvis = np.column_stack([seating.behind_m * ahead, sway, drop_m * up])
    trunk = descent.joints[:, sk.NECK] - descent.pelvis
    pitch = np.arctan2(trunk[:, 0], trunk[:, 2])
    wanted = np.interp(seating.surface_m / size, *DEEPEST_LEANS) * rng.uniform(0.85, 1.15)
    lean = (wanted - pitch.max()) * smooth((pitch / pitch.max()).clip(0), 2.0) * ease(frames / 15)
    rotations = descent.rotations.copy()
    rotations[:, sk.PELVIS] = about(Y, lean) @ rotations[:, sk.PELVIS]
    rotations[:, sk.HIPS] = about(X, -lean)[:, None] @ rotations[:, sk.HIPS]
    return Poses(descent.skeleton, pelvis, rotations)


def _turning(descent: Poses, recline: Poses) -> Poses:
    """The descent, and then the trunk going over to the recline's first pose while the legs come up."""
    still = np.zeros(TURNED_FRAME - SEATED_FRAME + 1, int)
    between = descent[still - 1].towards(recline[still], ease(np.linspace(0, 1.5, len(still)))[:, None])
    return _joined([descent, between])


def _standing(pieces: RestingPieces, frames: int, rng: np.random.Generator, size: float) -> Poses:
    """One person's arms and head on another's hips and trunk. The arms hang as they did, however the chest tips."""
    body, upper = (_idling(own, frames, rng, size) for own in (pieces.shifting, pieces.gesturing))
    rotations, taken = body.rotations.copy(), [*sk.COLLARS, *sk.ELBOWS, *sk.WRISTS, sk.NECK, sk.HEAD]
    rotations[:, taken] = upper.rotations[:, taken]
    mixed = replace(body, rotations=rotations.copy())
    chests = [heading_of(one.global_rotations[:, sk.SPINE[-1], :, 0]) for one in (body, upper)]
    arms = about(Z, chests[0] - chests[1])[:, None] @ upper.global_rotations[:, sk.SHOULDERS]
    rotations[:, sk.SHOULDERS] = mixed.global_rotations[:, sk.COLLARS].mT @ arms
    mixed = replace(body, rotations=rotations)
    wrists = mixed.joints[:, sk.WRISTS].copy()
    out_m = [sk.OUTWARD * (one.joints[:, sk.WRISTS] - one.joints[:, sk.HIPS])[..., 1] for one in (upper, mixed)]
    wrists[..., 1] += sk.OUTWARD * smooth((out_m[0] - out_m[1]).clip(0), 3.0)  # a hip that juts takes the hand along
    return solve_limbs(mixed, ARMS, wrists, mixed.global_rotations[:, sk.WRISTS])


def _idling(pieces: list[Poses], frames: int, rng: np.random.Generator, size: float) -> Poses:
    """Stretches of one piece after another. Long ones are drawn more often, but not in proportion."""
    weights, parts = np.sqrt([len(one) for one in pieces]), list[Poses]()
    while (left := frames - 1 - sum(len(one) - 1 for one in parts)) > 0:
        piece = pieces[rng.choice(len(pieces), p=weights / weights.sum())]
        parts.append(_sized(piece[rng.integers(max(len(piece) - left, 1)) :][: left + 1], size))
    return _joined(parts)


def _joined(parts: list[Poses]) -> Poses:
    """The last frame of each part is the first of the next. The step between them is spread over both."""
    tracks = [np.column_stack([one.pelvis, one.rotations.reshape(len(one), -1)]) for one in parts]
    whole = np.vstack([*(track[:-1] for track in tracks), tracks[-1][-1:]])
    for join, before, after in zip(np.cumsum([len(one) - 1 for one in parts]), tracks, tracks[1:]):
        _spread_jump(whole, int(join), after[0] - before[-1], JOIN_FRAMES)
    whole = smooth(whole, 0.9)
    return Poses(parts[0].skeleton, whole[:, :3], orthonormalise(whole[:, 3:].reshape(len(whole), -1, 3, 3)))


def _sized(poses: Poses, size: float) -> Poses:
    return Poses(poses.skeleton.resized(size * USUAL_HEIGHT_M), size * poses.pelvis, poses.rotations)


def _placed(poses: Poses, stances: Float[Array, "*#frames 3"]) -> Poses:
    return replace(seen_from(-stances * Z, poses), pelvis=from_stance(stances, poses.pelvis))
