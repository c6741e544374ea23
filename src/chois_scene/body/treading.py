"""How far the feet must move to stand on their footholds, and to swing clear of the ground between them."""

from collections.abc import Sequence
from dataclasses import dataclass, fields
from functools import cached_property
from itertools import pairwise

import numpy as np
from jaxtyping import Bool, Float
from numpy import ndarray as Array
from scipy.ndimage import distance_transform_edt
from scipy.sparse import csr_array

from ..geometry.terrain import FLAT, Terrain
from ..geometry.transforms import X, Z, ease, from_stance, lengths, smooth, turn_xy, unit
from .footing import TOE_LENGTH_M, sink_to_reach, sole_points
from .footsteps import Footstep, SampledGait, footsteps, hurdle_m
from .ik import LEGS, solve_limbs
from .kinematics import Poses
from .skeleton import ANKLES, TOES, Skeleton

Soles = Float[Array, "frames 2 heel_toe 3"]
FADE_FRAMES = 14
"""A correction grows over this long before the first footstep, and fades as slowly after the last."""
CLEARANCE_M, CLEAR_AFTER_FRAMES = 0.03, 4
"""A swinging foot passes this far from the ground, once it has been in the air so long."""
DODGES_M = np.linspace(-0.12, 0.12, 13)
"""A foot that is in a riser may get out by going back or on, as well as up."""
SWING_PLAY_M, HURDLING_PLAY_M = 0.05, 0.02
RISING_SHARE, WAITING_SHARE = 0.36, 0.08
"""Of a swing over a hurdle, at each of its ends: for the foot to rise, and before it leaves its place."""
LOOKS_M = np.arange(-0.25, 0.56, 0.025)
"""Ahead of a heel: where the ground is looked at, to tell whether a dodge could make any difference."""
HEEL_M, PASSES = 0.025, 10


@dataclass(frozen=True)
class Treads:
    """Footsteps, frame by frame and side by side."""

    down: Bool[Array, "frames 2"]
    swinging: Bool[Array, "frames 2"]
    """Between two of them. A foot that is neither is free."""
    stances: Float[Array, "frames 2 3"]
    """In a swing, about as far from one to the next as a foot has come by then."""
    heights: Float[Array, "frames 2"]
    """Of the foothold. Over a hurdle, the least that the sole should have."""
    hurdling: Bool[Array, "frames 2"]
    """In a swing over something that stands on the floor, such as a sill."""

    @classmethod
    def of(cls, stretches: Sequence[Sequence[Footstep]], frames: int, terrain: Terrain = FLAT) -> "Treads":
        down, spanned, hurdling = np.zeros((3, frames, 2), bool)
        stances, heights = np.zeros((frames, 2, 3)), np.zeros((frames, 2))
        for own in ([one for one in steps if one.side == side] for steps in stretches for side in (0, 1)):
            for step in own:
                at = slice(max(step.lands, 0), max(step.lifts + 1, 0)), step.side
                down[at], stances[at], heights[at] = True, step.stance, step.height_m
                spanned[max(own[0].lands, 0) : max(step.lifts, 0), step.side] = True
            for left, step in pairwise(own):
                between = np.arange(max(left.lifts + 1, 0), min(step.lands, frames))
                swing, time = (between, step.side), (between - left.lifts) / (step.lands - left.lifts)
                if (top_m := hurdle_m(left.stance, step.stance, terrain)) > -np.inf:  # the foot goes up, and then on
                    ground_m = left.height_m + time * (step.height_m - left.height_m)
                    risen = ease(np.minimum(time, 1 - time) / RISING_SHARE)
                    hurdling[swing], heights[swing] = True, ground_m + risen * (top_m + CLEARANCE_M - ground_m)
                    time = (time - WAITING_SHARE) / (1 - 2 * WAITING_SHARE)
                stances[swing] = left.stance + np.outer(ease(time), step.stance - left.stance)
        return cls(down, spanned & ~down, stances, heights, hurdling)

    @classmethod
    def along(
        cls,
        root: Float[Array, "frames 3"],
        terrain: Terrain,
        size: float,
        lead_in: bool = False,
        gait: SampledGait | None = None,
    ) -> "Treads":
        return cls.of(footsteps(root, terrain, size, lead_in, gait), len(root), terrain)

    @classmethod
    def under(cls, sampled: Poses, root: Float[Array, "frames 3"], terrain: Terrain, size: float) -> "Treads":
        """Those that are nearest to where a whole motion has put its feet."""
        gait = SampledGait(sampled.joints[:, ANKLES], len(sampled))
        return cls.along(root, terrain, size, gait=gait)

    def __getitem__(self, frames: slice) -> "Treads":
        return Treads(*(getattr(self, field.name)[frames] for field in fields(self)))

    def contact(self, otherwise: Array) -> Array:
        return np.where(self.down | self.swinging, self.down, otherwise)

    def pushes(self, soles: Soles, skeleton: Skeleton) -> Soles:
        """Heel and toe go over their places, and the lower of them down on to it. Swings share what their ends need."""
        ahead = np.outer([skeleton.heels[0, 2], skeleton.offsets[TOES[0], 2]], X[:2])
        places = from_stance(self.stances[:, :, None], ahead)
        wanted = np.zeros_like(soles)
        wanted[..., :2] = places[:, :, 1:] - soles[:, :, 1:, :2]
        left = turn_xy(np.array([0.0, 1.0]), self.stances[..., 2])
        askew = np.sum((soles[:, :, 1] - soles[:, :, 0])[..., :2] * left, axis=-1)
        wanted[:, :, 0, :2] += (askew - askew.clip(-0.04, 0.04))[..., None] * left
        wanted[..., 2] = (self.heights + skeleton.toe_height_m - soles[..., 2].min(axis=2))[..., None]
        return np.stack(
            [(own @ wanted[:, side].reshape(-1, 6)).reshape(-1, 2, 3) for side, own in enumerate(self._shares)], 1
        )

    @cached_property
    def _shares(self) -> list[csr_array]:
        """For each side: how much of the correction in each frame on a foothold goes to every frame."""
        frames, shares = np.arange(len(self.down)), []
        for down, swinging in zip(self.down.T, self.swinging.T):
            known = frames[down] if down.any() else frames[:1]
            place = np.interp(frames, known, np.arange(len(known)))
            ends, gone = known[[place.astype(int), np.ceil(place).astype(int)]], place % 1
            later, faded = gone**2 * (3 - 2 * gone), ease(1 - distance_transform_edt(~(down | swinging)) / FADE_FRAMES)
            weights = (down.sum() > 1) * faded * [1 - later, later]
            shares.append(csr_array((weights.ravel(), (np.tile(frames, 2), ends.ravel())), (len(frames),) * 2))
        return shares

    def pacing(self, soles: Soles, skeleton: Skeleton) -> Float[Array, "frames 2 3"]:
        """For swinging feet that are behind, ahead or below a hurdle, and would have to make it up in a few frames."""
        toes = from_stance(self.stances, skeleton.offsets[TOES[0], 2] * X[:2])
        misses, play_m = toes - soles[:, :, 1, :2], np.where(self.hurdling, HURDLING_PLAY_M, SWING_PLAY_M)
        shifts = misses * (self.swinging * (1 - play_m / lengths(misses).clip(play_m)))[..., None]
        rises = self.hurdling * (self.heights + skeleton.toe_height_m - soles[..., 2].min(axis=2)).clip(0)
        return np.dstack([shifts, rises])


def sole_line(soles: Soles, skeleton: Skeleton) -> Float[Array, "frames 2 points 3"]:
    """Points of the skin from heel to tip. The toes bend, so they stay level under a raised heel."""
    heel, toe = soles[:, :, :1], soles[:, :, 1:]
    along = unit(toe - heel)
    line = heel - HEEL_M * along + np.linspace(0, 1, 8)[:, None] * (toe - heel + HEEL_M * along)
    line[..., 0, 2] = np.maximum(line[..., 0, 2], heel[..., 0, 2])
    tips = toe + TOE_LENGTH_M * np.array([[0.5], [1.0]]) * np.concatenate([along[..., :2], along[..., 2:].clip(0)], -1)
    return np.concatenate([line, tips], axis=2) - skeleton.toe_height_m * Z


def clearing(
    soles: Soles, down: Bool[Array, "frames 2"], terrain: Terrain, skeleton: Skeleton, passes: int = PASSES
) -> Array:
    """The least smooth move of each swinging foot that takes it round steps and over what lies there."""
    line = sole_line(soles, skeleton)
    aloft = np.column_stack([distance_transform_edt(np.pad(~own, 1))[1:-1] for own in down.T])
    free, spare = ease(aloft / 2.5)[..., None], CLEARANCE_M * ease((aloft - 1) / CLEAR_AFTER_FRAMES)
    moves, pushes, lifted = np.zeros((*down.shape, 3)), np.zeros((*down.shape, 3)), ~down
    line, spare = line[lifted], spare[lifted]
    ahead = unit((line[:, -1] - line[:, 0]) * [1, 1, 0] + 1e-9)
    ground = terrain.height(line[:, :1] + LOOKS_M[:, None] * ahead[:, None])
    rough, over_level = np.ptp(ground, axis=1) > 0, line[..., 2].min(axis=1) - ground[:, 0]
    by_edge = lifted.copy()
    by_edge[lifted], line, spare, ahead = rough, line[rough], spare[rough], ahead[rough]
    dodges, margin = DODGES_M[:, None, None] * ahead, (spare[:, None] * ahead)[:, None]
    for _ in range(passes):
        pushes[lifted, 2] = (-over_level - moves[lifted, 2]).clip(0)
        if rough.any():
            points = line + (moves[by_edge] + dodges)[..., None, :]
            tops = np.maximum(terrain.height(points - margin), terrain.height(points + margin))
            edge = np.ptp(tops, axis=(0, 2)) > CLEARANCE_M / 2  # over nearly level ground, a foot swings as it will
            rises = ((tops - points[..., 2]).max(axis=-1) + spare * edge).clip(0)
            best = (rises**2 + DODGES_M[:, None] ** 2).argmin(axis=0)[None, :, None]
            pushes[by_edge] = np.take_along_axis(dodges + rises[..., None] * Z, best, axis=0)[0]
        moves += free * smooth(pushes, 1.6)
    return moves


def trodden(poses: Poses, treads: Treads, contact: Bool[Array, "frames 2"], terrain: Terrain) -> Poses:
    """With the feet on their footholds, and clear of the ground as they swing."""
    soles = sole_points(poses)
    moves = smooth(treads.pushes(soles, poses.skeleton)[:, :, 1], 0.6)
    moves += smooth(treads.hurdling[..., None] * treads.pacing(soles + moves[:, :, None], poses.skeleton), 1.0)
    moves += clearing(soles + moves[:, :, None], contact | treads.hurdling, terrain, poses.skeleton)
    ankles = poses.joints[:, ANKLES] + moves
    return solve_limbs(sink_to_reach(poses, ankles), LEGS, ankles, poses.global_rotations[:, ANKLES])
