"""Captured walking along any path, for demonstrations: motion matching with a beam search."""

from dataclasses import dataclass

import numpy as np
from jaxtyping import Bool, Float, Int
from numpy import ndarray as Array
from scipy.ndimage import map_coordinates, median_filter, minimum_filter1d

from ..body import skeleton as sk
from ..body.kinematics import Poses
from ..checks.gait import gait_measures
from ..geometry.transforms import Z, about, ease, from_stance, heading_of, orthonormalise, smooth, to_stance
from .retarget import RetargetedCapture

WALKING_KINDS = {"walk", "back", "side", "turn", "slow", "mixed_directions", "idle"}


@dataclass(frozen=True)
class Matching:
    stretch_frames: int = 8
    """The search may change take this often."""
    look_ahead_frames: int = 20
    beam: int = 48
    shortlist: int = 1500
    stride_scales: tuple[float, float] = (0.5, 1.08)
    turn_scales: tuple[float, float] = (0.7, 1.25)
    jump_cost: float = 0.02
    pose_weight: float = 1.6
    retiming: tuple[float, float] = (0.87, 1.15)
    """Takes are slowed or hurried towards `usual_cadence`, by at most this, which keeps them human."""
    usual_cadence: float = 110
    """Steps a minute. People who handle things take short, quick steps."""
    path_sigma_frames: float = 9.0


MATCHING = Matching()


class Locomotion:
    """Every usable frame of walking, and its mirror image, relative to the smoothed path of its take."""

    def __init__(self, takes: list[RetargetedCapture]) -> None:
        takes = [_retimed(take) for take in takes if take.kind in WALKING_KINDS]
        self.skeleton = takes[0].poses.skeleton
        columns = zip(*(_describe(version) for take in takes for version in (take, _mirrored(take))))
        self._local, self._contact, self._pose, course, oddness, usable = map(np.concatenate, columns)
        self._starts = np.flatnonzero(usable & (np.arange(len(usable)) % 2 == 0))
        self._slot = np.full(len(usable) + MATCHING.stretch_frames, -1)
        self._slot[self._starts] = np.arange(len(self._starts))
        self._course, self._oddness = course[self._starts], oddness[self._starts]
        self._travel = np.sum(self._course[:, :4] ** 2, axis=1) + 1e-6
        self._turn = np.sum(self._course[:, 4:] ** 2, axis=1) + 1e-6

    def along(
        self, path: Float[Array, "frames 3"], skeleton: sk.Skeleton, rng: np.random.Generator
    ) -> tuple[Poses, Bool[Array, "frames 2"]]:
        """Poses that follow `path` from standing to standing, and their foot contacts. The feet still slide."""
        stretch, scale = MATCHING.stretch_frames, skeleton.height_m / self.skeleton.height_m
        lead = 2 * stretch
        padded = np.pad(path / [scale, scale, 1], ((lead, lead), (0, 0)), mode="edge")
        starts = self._search(_course(padded)[::stretch], rng)
        frames = (starts[:, None] + np.arange(stretch)).ravel()
        local = self._local[frames].astype(float)
        for k in np.flatnonzero(np.diff(starts) != stretch) + 1:
            _spread_jump(local, int(k) * stretch, self._local[starts[k]] - self._local[starts[k - 1] + stretch])

        kept = slice(lead, lead + len(path))
        local = smooth(local, 0.45)[kept]
        contact = median_filter(self._contact[frames], size=(5, 1), mode="nearest")[kept]
        rotations = orthonormalise(local[:, 3:].reshape(len(path), -1, 3, 3))
        rotations[:, 0] = about(Z, path[:, 2]) @ rotations[:, 0]
        return Poses(skeleton, from_stance(path, scale * local[:, :3]), rotations), contact

    def _search(self, courses: Float[Array, "stretches 6"], rng: np.random.Generator) -> Int[Array, "stretches"]:
        """The first captured frame of each stretch."""
        taste = np.repeat(rng.uniform(0, 0.008, len(self._starts) // 100 + 1), 100)[: len(self._starts)]
        bias = (self._oddness + taste).astype(np.float32)
        trail: list[tuple[Array, Array]] = []
        beam, total = np.zeros(0, int), np.zeros(0)
        for course in courses:
            cost = self._misfit(course) + bias
            options = np.argpartition(cost, MATCHING.shortlist)[: MATCHING.shortlist]
            reached, parent = cost[options], np.zeros(len(options), int)
            if trail:
                ends = self._starts[beam] + MATCHING.stretch_frames
                onward = self._slot[ends]
                options = np.union1d(options, onward[onward >= 0])
                a, b = self._pose[ends], self._pose[self._starts[options]]
                gap = np.sum(a**2, axis=1)[:, None] + np.sum(b**2, axis=1) - 2 * a @ b.T
                jump = (MATCHING.jump_cost + MATCHING.pose_weight * gap) * (onward[:, None] != options)
                parent = (total[:, None] + jump).argmin(axis=0)
                reached = total[parent] + jump[parent, np.arange(len(options))] + cost[options]
            best = np.argsort(reached)[: MATCHING.beam]
            beam, total = options[best], reached[best]
            trail.append((beam, parent[best]))
        chosen, k = [], 0
        for beam, parent in reversed(trail):
            chosen.append(beam[k])
            k = parent[k]
        return self._starts[chosen[::-1]]

    def _misfit(self, course: Float[Array, "6"]) -> Float[Array, "starts"]:
        """How far each start's course is from the wanted one, once its strides and turns are scaled."""
        cost = np.full(len(self._starts), course @ course)
        for part, size, limits in (
            (slice(0, 4), self._travel, MATCHING.stride_scales),
            (slice(4, 6), self._turn, MATCHING.turn_scales),
        ):
            overlap = self._course[:, part] @ course[part]
            scale = (overlap / size).clip(*limits)
            cost += size * (scale**2 + 0.12 * (1 - scale) ** 2) - 2 * scale * overlap
        return cost / (0.25 + 0.75 * course @ course)  # a small miss matters more at a crawl


def _course(path: Float[Array, "frames 3"]) -> Float[Array, "frames 6"]:
    """The mean velocity and turn rate over the next stretch and over the look-ahead, weighted for comparison."""
    travel, turn = [], []
    for span, weight in ((MATCHING.stretch_frames, 1.0), (MATCHING.look_ahead_frames, 0.6)):
        ahead = path[np.minimum(np.arange(len(path)) + span, len(path) - 1)]
        travel.append(to_stance(path, ahead[:, :2]) * weight * sk.FPS / span)
        turn.append(0.3 * (ahead[:, 2:] - path[:, 2:]) * weight * sk.FPS / span)
    return np.concatenate(travel + turn, axis=1).astype(np.float32)


def _describe(take: RetargetedCapture) -> tuple[Array, ...]:
    """Per frame: the pose relative to the path, contacts, what a jump must match, course, oddness and usability."""
    poses = take.poses
    heading = heading_of(poses.global_rotations[:, sk.PELVIS, :, 0])
    path = smooth(np.column_stack([poses.pelvis[:, :2], heading]), MATCHING.path_sigma_frames)
    rotations = poses.rotations.copy()
    rotations[:, 0] = about(Z, -path[:, 2]) @ rotations[:, 0]
    joints = to_stance(path[:, None], poses.joints)
    local = np.column_stack([joints[:, 0], rotations.reshape(len(path), -1)])

    limbs = joints[:, [sk.PELVIS, *sk.ANKLES, *sk.TOES]].reshape(len(path), -1) * np.tile([0.7, 0.7, 1.4], 5)
    upper = joints[:, [sk.HEAD, *sk.WRISTS]].reshape(len(path), -1)
    pose = np.column_stack([limbs, 4 * np.gradient(limbs, axis=0), 0.3 * upper, 0.1 * smooth(take.contact, 1.5)])

    course = _course(path)
    still = np.exp(-np.sum(course**2, axis=1) / 0.02)
    stagger, width = (joints[:, sk.ANKLES[0]] - joints[:, sk.ANKLES[1]])[:, :2].T
    gaze = (about(Z, -path[:, 2]) @ poses.global_rotations[:, sk.HEAD])[:, :, 2]
    oddness = still * (0.5 * stagger**2 + (width - 0.24) ** 2 + 0.03 * ~take.contact.all(axis=1))
    oddness += 0.03 * (1 - gaze[:, 0]) + 0.6 * (0.09 - width).clip(0)  # looking away; crossing the feet
    cadence = smooth(np.abs(np.gradient(take.contact.astype(float), axis=0)).sum(axis=1), 20) * sk.FPS / 2
    oddness += 0.06 * (1 - still) * (1.5 - cadence).clip(0)
    oddness += (poses.skeleton.offsets[0, 1] - 0.03 - smooth(joints[:, 0, 2], 8)).clip(0) ** 2 * 8

    acceleration = np.linalg.norm(np.gradient(np.gradient(poses.joints, axis=0), axis=0), axis=-1).max(axis=1)
    sound = (take.lean < 0.3) & (acceleration * sk.FPS**2 < 45) & (joints[:, sk.WRISTS, 2].max(axis=1) < 1.02)
    sound &= np.abs(joints[:, sk.WRISTS, 1]).max(axis=1) < 0.36
    sound[:8] = sound[-MATCHING.look_ahead_frames :] = False
    usable = minimum_filter1d(sound, MATCHING.stretch_frames + 1, origin=-(MATCHING.stretch_frames // 2))
    return local.astype(np.float32), take.contact, pose.astype(np.float32), course, oddness, usable


def _spread_jump(track: Array, frame: int, jump: Array, reach: int = 9) -> None:
    """Remove a step at `frame` by easing half of it in before and half of it out after."""
    near = np.arange(max(frame - reach, 0), min(frame + reach, len(track)))
    track[near] += (ease((near - frame + reach + 0.5) / (2 * reach)) - (near >= frame))[:, None] * jump


def _mirrored(take: RetargetedCapture) -> RetargetedCapture:
    across_body, across_world = np.diag([-1.0, 1, 1]), np.diag([1.0, -1, 1])
    rotations = across_body @ take.poses.rotations[:, sk.MIRRORED[: sk.BODY_JOINTS]] @ across_body
    rotations[:, 0] = across_world @ across_body @ rotations[:, 0]
    poses = Poses(take.poses.skeleton, take.poses.pelvis @ across_world, rotations)
    return RetargetedCapture(take.kind, poses, take.contact[:, ::-1], take.lean)


def _retimed(take: RetargetedCapture) -> RetargetedCapture:
    gait = gait_measures(take.poses.joints, np.ones(len(take.poses), bool))
    rate = np.clip(MATCHING.usual_cadence / gait.get("cadence_per_min", MATCHING.usual_cadence), *MATCHING.retiming)
    times = np.arange(0, len(take.poses) - 1, rate)
    columns = np.column_stack([take.poses.pelvis, take.poses.rotations.reshape(len(take.poses), -1)])
    played = np.stack([map_coordinates(column, [times], mode="nearest") for column in columns.T], axis=1)
    poses = Poses(take.poses.skeleton, played[:, :3], orthonormalise(played[:, 3:].reshape(len(times), -1, 3, 3)))
    nearest = np.round(times).astype(int)
    return RetargetedCapture(take.kind, poses, take.contact[nearest], take.lean[nearest])
