"""Captured people along any path, bending where asked: motion matching over whole-body takes, with a beam search."""

from dataclasses import dataclass, fields

import numpy as np
from jaxtyping import Bool, Float, Int
from numpy import ndarray as Array
from scipy.interpolate import CubicSpline
from scipy.ndimage import median_filter, minimum_filter1d

from ..body import skeleton as sk
from ..body.kinematics import Poses
from ..geometry.transforms import Z, about, ease, from_stance, lengths, orthonormalise, smooth, to_stance
from .manner import Manner
from .takes import CapturedTake, carrying, stoop_m

MATCHED = ("walking", "idling", "lifting", "pushing", "reaching")
STRETCH_FRAMES = 8
"""The search may change take this often."""
LOOK_AHEAD_FRAMES = 20
BEAM, SHORTLIST = 40, 900
STRIDE_SCALES, TURN_SCALES = (0.45, 1.1), (0.6, 1.3)
COURSE_WEIGHT, JUMP_COST, POSE_WEIGHT = 1.5, 0.025, 1.6
STOOP_WEIGHT, SQUAT_WEIGHT, CADENCE_WEIGHT, STAGGER_WEIGHT = 2.0, 0.15, 1.5, 1.0
TOO_LOW_COST = 1.2
"""For each metre that a capture stoops more than is wanted."""
BUSY_COST, CARRYING_BONUS = 0.5, 0.025
"""Of arms that are busy where they should hang, and for hands that carry where they should."""
POOL_SHARE, POOL_BLOCK = 0.3, 60
"""Each clip draws on this share of the plain walking and standing, in runs of so many starts, and on all the rest."""


@dataclass(frozen=True)
class Wanted:
    """Frame by frame, for a body of the takes' own size."""

    path: Float[Array, "frames 3"]
    stoop_m: Float[Array, "frames"]
    engaged: Float[Array, "frames"]
    """From 0 with the hands free, to 1 with them on an object."""
    lifted: Float[Array, "frames"]
    """1 where two hands carry."""


@dataclass(frozen=True)
class _Starts:
    """The frames at which a stretch may begin, with what the search compares."""

    frame: Int[Array, "n"]
    course: Float[Array, "n 6"]
    stoop: Float[Array, "n 2"]
    pose: Float[Array, "n d"]
    """What a jump must match."""
    oddness: Float[Array, "n"]
    cadence: Float[Array, "n"]
    still: Float[Array, "n"]
    stagger_m: Float[Array, "n"]
    squat: Float[Array, "n"]
    busy: Float[Array, "n"]
    carrying: Float[Array, "n"]

    def __getitem__(self, rows: Array) -> "_Starts":
        return _Starts(*(getattr(self, field.name)[rows] for field in fields(self)))


class Locomotion:
    """Every sound frame of the takes and their mirror images, relative to the smoothed path of its take."""

    def __init__(self, takes: list[CapturedTake]) -> None:
        takes = [one for take in takes if take.activity in MATCHED for one in (take, take.mirrored())]
        self.skeleton, self._contact = takes[0].poses.skeleton, np.concatenate([take.contact for take in takes])
        local, starts = zip(*map(_describe, takes, np.cumsum([0, *map(len, takes)])))
        self._local = np.concatenate(local)
        self._starts = _Starts(*(np.concatenate([getattr(one, own.name) for one in starts]) for own in fields(_Starts)))

    def along(self, wanted: Wanted, manner: Manner, rng: np.random.Generator) -> tuple[CapturedTake, Array]:
        """From standing to standing, and how much the captured hands carry in each frame. The feet still slide."""
        lead, frames = 2 * STRETCH_FRAMES, np.arange(len(wanted.path))
        times = (np.arange(manner.rate * len(frames) + 2 * lead) - lead) / manner.rate
        tracks = np.column_stack([wanted.path, wanted.stoop_m, wanted.engaged, wanted.lifted])
        tracks = CubicSpline(frames, tracks)(times.clip(0, frames[-1]))
        starts = self._search(Wanted(tracks[:, :3], *tracks[:, 3:].T), manner, rng)
        matched = (starts[:, None] + np.arange(STRETCH_FRAMES)).ravel()
        local = self._local[matched].astype(float)
        for k in np.flatnonzero(np.diff(starts) != STRETCH_FRAMES) + 1:
            jump = self._local[starts[k]] - self._local[starts[k - 1] + STRETCH_FRAMES]
            _spread_jump(local, int(k) * STRETCH_FRAMES, jump)

        played = lead + manner.rate * frames
        local = CubicSpline(np.arange(len(local)), smooth(local, 0.45))(played)
        contact = median_filter(self._contact[matched], size=(5, 1), mode="nearest")[played.round().astype(int)]
        rotations = orthonormalise(local[:, 4:].reshape(len(frames), -1, 3, 3))
        rotations[:, 0] = about(Z, wanted.path[:, 2]) @ rotations[:, 0]
        poses = Poses(self.skeleton, from_stance(wanted.path, local[:, 1:4]), rotations)
        return CapturedTake("matched", "walking", poses, contact), local[:, 0].clip(0, 1)

    def _search(self, wanted: Wanted, manner: Manner, rng: np.random.Generator) -> Int[Array, "stretches"]:
        """The first captured frame of each stretch."""
        every = self._starts
        luck = np.repeat(rng.random(len(every.frame) // POOL_BLOCK + 1), POOL_BLOCK)[: len(every.frame)]
        pool = every[(luck < POOL_SHARE) | (every.stoop.max(axis=1) > 0.12) | (every.carrying > 0.3)]
        slot = np.full(len(self._local) + STRETCH_FRAMES, -1)
        slot[pool.frame] = np.arange(len(pool.frame))
        bias = pool.oddness + 0.02 * luck[np.searchsorted(every.frame, pool.frame)].astype(np.float32)
        bias += CADENCE_WEIGHT * (1 - pool.still) * (pool.cadence * manner.rate / manner.cadence - 1) ** 2
        bias += SQUAT_WEIGHT * pool.stoop[:, 0] * (pool.squat - manner.squat) ** 2
        at_object = STAGGER_WEIGHT * (pool.stagger_m - manner.stagger_m) ** 2
        sizes = np.sum(pool.course[:, :4] ** 2, axis=1) + 1e-6, np.sum(pool.course[:, 4:] ** 2, axis=1) + 1e-6
        rows = slice(None, None, STRETCH_FRAMES)
        engaged, lifted = (_over_stretch(own)[rows].mean(axis=1) for own in (wanted.engaged, wanted.lifted))

        trail: list[tuple[Array, Array]] = []
        beam, total = np.zeros(0, int), np.zeros(0)
        for k, (course, stoop) in enumerate(zip(_course(wanted.path)[rows], _over_stretch(wanted.stoop_m)[rows])):
            cost = (
                COURSE_WEIGHT * _misfit(pool.course, sizes, course) + bias + BUSY_COST * (1.03 - engaged[k]) * pool.busy
            )
            cost += engaged[k] * np.exp(-np.sum(course[:2] ** 2) / 0.03) * at_object
            cost += TOO_LOW_COST * (pool.stoop[:, 0] - stoop[0] - 0.01).clip(0)
            cost += STOOP_WEIGHT * ((pool.stoop[:, 0] - stoop[0]) ** 2 + (pool.stoop[:, 1] - stoop[1]) ** 2)
            cost -= CARRYING_BONUS * lifted[k] * pool.carrying
            options = np.argpartition(cost, min(SHORTLIST, len(cost) - 1))[:SHORTLIST]
            reached, parent = cost[options], np.zeros(len(options), int)
            if trail:
                onward = slot[pool.frame[beam] + STRETCH_FRAMES]
                options = np.union1d(options, onward[onward >= 0])
                a, b = pool.pose[beam, 1], pool.pose[options, 0]
                gap = np.sum(a**2, axis=1)[:, None] + np.sum(b**2, axis=1) - 2 * a @ b.T
                jump = (JUMP_COST + POSE_WEIGHT * gap) * (onward[:, None] != options)
                parent = (total[:, None] + jump).argmin(axis=0)
                reached = total[parent] + jump[parent, np.arange(len(options))] + cost[options]
            best = np.argsort(reached)[:BEAM]
            beam, total = options[best], reached[best]
            trail.append((beam, parent[best]))
        chosen, k = [], 0
        for beam, parent in reversed(trail):
            chosen.append(beam[k])
            k = parent[k]
        return pool.frame[chosen[::-1]]


def _misfit(courses: Float[Array, "n 6"], sizes: tuple[Array, Array], course: Float[Array, "6"]) -> Float[Array, "n"]:
    """How far each course is from the wanted one, once its strides and turns are scaled."""
    cost = np.full(len(courses), course @ course)
    for part, size, limits in zip((slice(0, 4), slice(4, 6)), sizes, (STRIDE_SCALES, TURN_SCALES)):
        overlap = courses[:, part] @ course[part]
        scale = (overlap / size).clip(*limits)
        cost += size * (scale**2 + 0.1 * (1 - scale) ** 2) - 2 * scale * overlap
    return cost / (0.25 + 0.75 * course @ course)  # a small miss matters more at a crawl


def _course(path: Float[Array, "frames 3"]) -> Float[Array, "frames 6"]:
    """The mean velocity and turn rate over the next stretch and over the look-ahead, weighted for comparison."""
    travel, turn = [], []
    for span, weight in ((STRETCH_FRAMES, 1.0), (LOOK_AHEAD_FRAMES, 0.6)):
        ahead = _later(path, span)
        travel.append(to_stance(path, ahead[:, :2]) * weight * sk.FPS / span)
        turn.append(0.3 * (ahead[:, 2:] - path[:, 2:]) * weight * sk.FPS / span)
    return np.concatenate(travel + turn, axis=1).astype(np.float32)


def _later(track: Array, frames: int) -> Array:
    return track[np.minimum(np.arange(len(track)) + frames, len(track) - 1)]


def _over_stretch(track: Float[Array, "frames"]) -> Float[Array, "frames 2"]:
    return np.column_stack([_later(track, 1), _later(track, STRETCH_FRAMES + 1)]).astype(np.float32)


def _describe(take: CapturedTake, first: int) -> tuple[Array, _Starts]:
    """Per frame, whether it carries and the pose relative to the path; and the starts, counted from `first`."""
    poses, path = take.poses, take.path
    rotations = poses.rotations.copy()
    rotations[:, 0] = about(Z, -path[:, 2]) @ rotations[:, 0]
    joints, stoop, holds = to_stance(path[:, None], poses.joints), stoop_m(poses), carrying(take)
    local = np.column_stack([holds, joints[:, 0], rotations.reshape(len(path), -1)]).astype(np.float32)

    limbs = joints[:, [sk.PELVIS, *sk.ANKLES, *sk.TOES]].reshape(len(path), -1) * np.tile([0.7, 0.7, 1.4], 5)
    upper = joints[:, [sk.HEAD, *sk.WRISTS]].reshape(len(path), -1) * np.repeat([0.5, 0.2, 0.2], 3)
    pose = np.column_stack([limbs, 4 * np.gradient(limbs, axis=0), upper, 0.1 * smooth(take.contact, 1.5)])

    course, bent = _course(path), ease((stoop - 0.1) / 0.15)
    still = np.exp(-np.sum(course**2, axis=1) / 0.04)
    stagger, width = (joints[:, sk.ANKLES[0]] - joints[:, sk.ANKLES[1]])[:, :2].T
    gaze = (about(Z, -path[:, 2]) @ poses.global_rotations[:, sk.HEAD])[:, :, 2]
    oddness = still * ((1 - bent) * (0.2 * stagger**2 + 0.6 * (width - 0.24) ** 2) + 0.02 * ~take.contact.all(axis=1))
    oddness += 0.03 * (1 - bent) * (1 - gaze[:, 0]) + 0.6 * (0.09 - width).clip(0)  # looking away; crossing the feet
    steps = np.abs(np.gradient(take.contact.astype(float), axis=0)).sum(axis=1) * 30 * sk.FPS
    cadence = smooth(steps * (1 - still), 15) / smooth(1 - still, 15).clip(0.05)
    squat = (poses.skeleton.offsets[0, 1] - joints[:, 0, 2]) / stoop.clip(0.15)
    arms = smooth(joints[:, sk.WRISTS] - joints[:, sk.SHOULDERS], 8.0)
    hanging = poses.skeleton.arm_length_m * np.column_stack([[0.14, 0.14], 0.13 * sk.OUTWARD, [-0.95, -0.95]])
    busy = ease((lengths(arms - hanging).max(axis=1) - 0.1) / 0.12)

    sound = _sound(take, joints)
    sound[:4] = sound[-STRETCH_FRAMES - 2 :] = False
    usable = minimum_filter1d(sound, STRETCH_FRAMES + 1, origin=-(STRETCH_FRAMES // 2))
    frames, ends = np.arange(len(take)), np.stack([pose, _later(pose, STRETCH_FRAMES)], axis=1)
    columns = course, _over_stretch(stoop.clip(0.04) - 0.04), ends, oddness, cadence, still, stagger
    starts = _Starts(first + frames, *(own.astype(np.float32) for own in (*columns, 1.3 * squat, busy, holds)))
    return local, starts[usable & (frames % 2 == 0)]


def _sound(take: CapturedTake, joints: Float[Array, "frames joints 3"]) -> Bool[Array, "frames"]:
    """Free of glitches, and of what nobody does while moving a thing: flinging an arm, lunging, kneeling, twisting."""
    acceleration = lengths(np.gradient(np.gradient(take.poses.joints, axis=0), axis=0)).max(axis=1) * sk.FPS**2
    wrists, (left, right) = joints[:, sk.WRISTS], joints[:, sk.SHOULDERS].swapaxes(0, 1)
    arms_down = (wrists[..., 2].max(axis=1) < 1.25) & (np.abs(wrists[..., 1]).max(axis=1) < 0.42)
    square = (np.abs(left - right)[:, [0, 2]].max(axis=1) < 0.14) & (np.abs(left + right)[:, 1] < 0.22)
    astride = np.abs(joints[:, sk.ANKLES, :2]).max(axis=(1, 2)) > 0.45 - 0.8 * stoop_m(take.poses).clip(0, 0.18)
    return (acceleration < 45) & arms_down & square & ~astride & (joints[:, sk.KNEES, 2].min(axis=1) > 0.22)


def _spread_jump(track: Array, frame: int, jump: Array, reach: int = 9) -> None:
    """Remove a step at `frame` by easing half of it in before and half of it out after."""
    near = np.arange(max(frame - reach, 0), min(frame + reach, len(track)))
    track[near] += (ease((near - frame + reach + 0.5) / (2 * reach)) - (near >= frame))[:, None] * jump
