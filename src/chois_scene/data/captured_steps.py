"""Captured steps on stairs, over obstacles and on the level, each warped on to the footholds that it suits best."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from jaxtyping import Float
from numpy import ndarray as Array

from ..body import skeleton as sk
from ..body.footing import plant_feet, sink_to_reach, sole_points
from ..body.footsteps import Footstep
from ..body.ik import LEGS, solve_limbs
from ..body.kinematics import Poses
from ..body.treading import Treads, trodden
from ..geometry.terrain import Terrain
from ..geometry.transforms import Z, about, ease, from_stance, lengths, orthonormalise, smooth, to_stance, wrap
from .hindsight import runs
from .takes import CapturedTake, stoop_m

ACTIVITIES = ("stairs", "stepping", "walking")
WEIGHTS = np.array([9.0, 9.0, 3.0, 3.0, 0.6, 0.6, 0.03, 7.0])
"""Of what a step is matched by: two rises, two lengths, two turns, its frames, and the height of what it clears."""
SAME_TAKE_BONUS, JUMP_COST, LUCK = 0.15, 1.5, 0.1
JOIN_FRAMES = 12, 12, 7, 7, 9
"""A jump is spread over so many frames each way, for each of what `_warped` returns."""
USUAL_LIFT_M = 0.09
"""A swinging sole rises about this far when there is nothing to clear."""


@dataclass(frozen=True)
class CapturedStep:
    """From one foot's landing to the other's."""

    take: CapturedTake
    feet: tuple[Footstep, Footstep, Footstep]
    """Where the swinging foot leaves, where the other stands, and where it lands."""
    clears_m: float


class CapturedSteps:
    def __init__(self, takes: Sequence[CapturedTake]) -> None:
        takes = [one for take in takes if take.activity in ACTIVITIES for one in (take, take.mirrored())]
        self.steps = [step for take in takes for step in _steps_of(take)]
        self._keys = np.array([_key(step.feet, step.clears_m) for step in self.steps])
        self._ends = np.array([[_posture(step.take, foot) for foot in step.feet[1:]] for step in self.steps])
        self._sides = np.array([step.feet[1].side for step in self.steps])

    @property
    def climbs(self) -> bool:
        """Whether any goes up and any down."""
        return bool(self.steps) and self._keys[:, 1].max() > 0.1 and self._keys[:, 1].min() < -0.1

    def through(self, feet: Sequence[Footstep], terrain: Terrain, rng: np.random.Generator) -> CapturedTake:
        """From the landing of the second footstep to that of the last, for a body of the takes' own size."""
        pieces, last = list[tuple[Array, ...]](), -2
        for wanted in zip(feet, feet[1:], feet[2:]):
            line = np.linspace(wanted[0].stance, wanted[2].stance, 30)
            clears_m = max(terrain.height(line).max() - max(one.height_m for one in wanted), 0.0)
            costs = np.sum((WEIGHTS * (self._keys - _key(wanted, clears_m))) ** 2, axis=1)
            costs += LUCK * rng.random(len(costs)) + 1e3 * (self._sides != wanted[1].side)
            costs -= SAME_TAKE_BONUS * (np.arange(len(costs)) == last + 1)
            costs += JUMP_COST * np.sum((self._ends[:, 0] - self._ends[last, 1]) ** 2, axis=1) * bool(pieces)
            last = int(costs.argmin())
            pieces.append(_warped(self.steps[last], wanted))
        skeleton, joined = self.steps[0].take.poses.skeleton, map(_joined, zip(*pieces), JOIN_FRAMES)
        pelvis, rotations, ankles, soles, hinges = (smooth(track, 1.1) for track in joined)
        poses = sink_to_reach(Poses(skeleton, pelvis, orthonormalise(rotations)), ankles)
        poses = solve_limbs(poses, LEGS, ankles, orthonormalise(soles), hinges)
        treads = Treads.of([feet], feet[-1].lands)[feet[1].lands :]
        poses = trodden(poses, treads, treads.down, terrain)
        return CapturedTake("matched", "stairs", plant_feet(poses, treads.down, terrain=terrain), treads.down, terrain)


def _key(feet: Sequence[Footstep], clears_m: float) -> Float[Array, "8"]:
    stances = np.array([one.stance for one in feet])
    rises, ahead = np.diff([one.height_m for one in feet]), np.diff(to_stance(stances[1], stances[:, :2])[:, 0])
    return np.r_[rises, ahead, wrap(np.diff(stances[:, 2])), feet[2].lands - feet[1].lands, clears_m]


def _posture(take: CapturedTake, foot: Footstep) -> Float[Array, "12"]:
    """As a foot lands: the head, the wrists and that foot, from the pelvis."""
    joints = to_stance(foot.stance, take.poses.joints[foot.lands])
    return (joints[[sk.HEAD, *sk.WRISTS, sk.ANKLES[foot.side]]] - joints[sk.PELVIS]).ravel()


def _steps_of(take: CapturedTake) -> Iterator[CapturedStep]:
    """Those in which the feet take turns, and the person is upright and goes forwards."""
    poses, heading, stoop = take.poses, take.path[:, 2], stoop_m(take.poses)
    lowest, feet = sole_points(poses)[..., 2].min(axis=2) - poses.skeleton.toe_height_m, []
    for side, run in ((foot, own) for foot in (0, 1) for own in runs(take.contact[:, foot], 6)):
        middle = run[len(run) // 2]
        stance = np.append(poses.joints[middle, sk.ANKLES[side], :2], heading[middle])
        feet.append(Footstep(side, stance, float(np.median(lowest[run, side])), int(run[0]), int(run[-1])))
    feet.sort(key=lambda one: one.lands)
    for left, stays, lands in zip(feet, feet[1:], feet[2:]):
        frames, key = slice(stays.lands, lands.lands + 1), _key((left, stays, lands), 0.0)
        in_turn = (
            left.side == lands.side != stays.side and stays.lands <= left.lifts < lands.lands - 6 < stays.lifts - 3
        )
        if in_turn and stays.lands and key[6] < 45 and key[2:4].min() > -0.05 and key[2:4].sum() > 0.15:
            over_m = lowest[frames, left.side].max() - max(one.height_m for one in (left, stays, lands))
            if stoop[frames].max() < 0.22 and np.abs(key[4:6]).max() < 0.8:
                yield CapturedStep(take, (left, stays, lands), max(over_m - USUAL_LIFT_M, 0.0))


def _warped(step: CapturedStep, wanted: Sequence[Footstep]) -> tuple[Array, ...]:
    """The pelvis, the rotations, and the ankles, feet and knees' hinges in the world, with the last frame too."""
    own, side = step.feet, wanted[0].side
    marks = [[feet[1].lands, max(feet[0].lifts, feet[1].lands + 1), feet[2].lands] for feet in (wanted, own)]
    poses = step.take.at(np.interp(np.arange(marks[0][0], marks[0][2] + 1), marks[0], marks[1])).poses
    turn = wanted[1].stance[2] - own[1].stance[2]

    def moved(points: Array) -> Array:
        return (
            from_stance(wanted[1].stance, to_stance(own[1].stance, points)) + (wanted[1].height_m - own[1].height_m) * Z
        )

    places = [np.array([[*one.stance[:2], one.height_m] for one in feet]) for feet in (wanted, own)]
    misses = np.column_stack(
        [places[0] - moved(places[1]), [wrap(a.stance[2] - b.stance[2] - turn) for a, b in zip(wanted, own)]]
    )
    ankles = moved(poses.joints[:, sk.ANKLES])
    gone = np.cumsum(lengths(np.diff(poses.joints[:, sk.TOES[side]], axis=0, prepend=poses.joints[:1, sk.TOES[side]])))
    swing = misses[0] + np.outer(gone / gone[-1], misses[2] - misses[0])
    body = (misses[0] + np.outer(np.linspace(0, 1, len(poses)), misses[2] - misses[0])) / 2
    ankles[:, side] += swing[:, :3]
    turns = about(Z, turn + swing[:, 3:] * (np.arange(2) == side))
    rotations = poses.rotations.copy()
    rotations[:, sk.PELVIS] = about(Z, turn + body[:, 3]) @ rotations[:, sk.PELVIS]
    hinges = (turns @ poses.global_rotations[:, sk.HIPS])[..., 0]
    return moved(poses.pelvis) + body[:, :3], rotations, ankles, turns @ poses.global_rotations[:, sk.ANKLES], hinges


def _joined(pieces: Sequence[Array], reach: int) -> Array:
    """End to end, with half of each jump eased in before it and half eased out after."""
    track, frame = np.concatenate([one[:-1] for one in pieces]), 0
    frames = np.arange(len(track))
    for before, after in pairwise(pieces):
        frame += len(before) - 1
        share = ease((frames - frame + reach + 0.5) / (2 * reach)) - (frames >= frame)
        track += np.multiply.outer(share, after[0] - before[-1])
    return track
