"""Where and when the feet are put down on uneven ground.

They follow from the root path and the sampled gait, so no plan stores them.
"""

from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np
from jaxtyping import Bool, Float, Int
from numpy import ndarray as Array
from scipy.ndimage import binary_closing, find_objects, label

from ..geometry.terrain import HeightMap, Terrain
from ..geometry.transforms import X, from_stance, lengths
from .skeleton import OUTWARD

SOLE_M = np.linspace(-0.07, 0.22, 16)
"""Ahead of the ankle, from heel to tip. This and the lengths below are of someone of the usual height."""
ANKLE_M = np.array([-0.05, 0.095])
"""From the root to an ankle that it passes over: ahead, and outwards."""
HALF_WIDTH_M, SPARE_M = 0.035, 0.02
BORNE_WITHIN_M, LEAST_BORNE = 0.025, 0.4
"""A foothold bears at least this share of the sole, and its middle."""
UNEVEN_M, RUN_UP_M = 0.045, 0.6
"""Footsteps are planned within the second of where the ground changes by more than the first."""
LEAD_IN_M = 1.3
HIGHEST_STEP_M = 0.28
STEP_FRAMES, USUAL_STEP_FRAMES = np.arange(11, 49), 20
SHORT_STOP_FRAMES = 41
"""The footsteps before and after a shorter stop are planned together."""
HURDLING_FRAMES, SAME_PLACE_M = 26, 0.1
NUDGES_M = 0.03 * np.mgrid[-2:3, -2:3].reshape(2, -1).T
EASY_STEP_M, LONGEST_STEP_M = 0.55, 0.9
LANDS_AT, DOUBLE_SUPPORT = 0.42, 0.22
"""A foot lands when the root has gone the first share of the step, and the other stays for the second of the next."""
GAIT_COSTS = 30.0, 8.0
"""Of a metre between a sampled ankle and its foothold: in a final frame, and in a draft."""
IN_STEP_M, STANDING_FRAMES = 0.14, 5
OVERHANG_COST, TREADING_COST, STRETCH_COST = 6.0, 5.0, 25.0


@dataclass(frozen=True)
class Footstep:
    side: int
    stance: Float[Array, "3"]
    """The ankle's x and y, and the foot's heading."""
    height_m: float
    lands: int
    lifts: int


@dataclass(frozen=True)
class SampledGait:
    """Footsteps that are out of step with the model's own walk would have to be joined to it by a lunge."""

    ankles: Float[Array, "frames 2 3"]
    """Of the path's first frames, or all."""
    final_frames: int
    """Any later ones are a draft, made with no footholds."""

    def costs(self, frames: Int[Array, "n"], places: Float[Array, "n 2 2"]) -> Float[Array, "n 2"]:
        """Negative where the foot stays at its place for some frames either side."""
        around = (frames + STANDING_FRAMES * np.array([[-1], [0], [1]])).clip(0, len(self.ankles) - 1)
        apart_m = lengths(self.ankles[around, :, :2] - places).max(axis=0)
        weights = np.select([frames < self.final_frames, frames < len(self.ankles)], GAIT_COSTS, 0.0)
        return weights[:, None] * (apart_m.clip(max=2 * IN_STEP_M) - IN_STEP_M)


def footsteps(
    root: Float[Array, "frames 3"],
    terrain: Terrain,
    size: float = 1.0,
    lead_in: bool = False,
    gait: SampledGait | None = None,
) -> list[list[Footstep]]:
    """For each stretch of the path that is uneven. It is empty if there is no way to step across it.

    With `lead_in`, it has the steps before and after too, which only set the rhythm.
    """
    stretches = _one_after_another(
        [footsteps_in(own, root, terrain, size, gait) for own in uneven_stretches(root, terrain)]
    )
    if lead_in or not stretches:
        return stretches
    near = near_unevenness(root, terrain, RUN_UP_M)

    def matters(steps: list[Footstep], k: int) -> bool:
        middle, same_foot = (steps[k].lands + steps[k].lifts) // 2, steps[k % 2 :: 2][max(k // 2 - 1, 0) : k // 2 + 2]
        hurdles = (hurdle_m(one.stance, other.stance, terrain) > -np.inf for one, other in pairwise(same_foot))
        return near[np.clip(middle, 0, len(root) - 1)] or any(hurdles)

    kept = [[k for k in range(len(steps)) if matters(steps, k)] for steps in stretches]
    return [steps[own[0] : own[-1] + 1] if own else [] for steps, own in zip(stretches, kept)]


def hurdle_m(first: Float[Array, "3"], last: Float[Array, "3"], terrain: Terrain) -> float:
    """The top of whatever stands on the floor between two stances of a foot. Minus infinity if nothing does."""
    soles = from_stance(np.linspace(first, last, 12)[:, None], np.outer(SOLE_M, X[:2]))
    tops = terrain.height(soles)
    return float(tops[tops > terrain.floor(soles) + UNEVEN_M].max(initial=-np.inf))


def _one_after_another(stretches: list[list[Footstep]]) -> list[list[Footstep]]:
    """After a short stop, a foot leaves the last foothold of one stretch in time for its first of the next."""
    for earlier, later in pairwise(stretches):
        for k, last in enumerate(earlier[-2:], max(len(earlier) - 2, 0)):
            for first in (one for one in later[:2] if one.side == last.side):
                swing_frames = STEP_FRAMES[0] * (lengths(first.stance[:2] - last.stance[:2]) > SAME_PLACE_M)
                earlier[k] = replace(last, lifts=int(max(min(last.lifts, first.lands - swing_frames), last.lands)))
    return stretches


def uneven_stretches(root: Float[Array, "frames 3"], terrain: Terrain) -> list[Int[Array, "n"]]:
    if not isinstance(terrain, HeightMap):
        return []
    moves = lengths(np.diff(root[:, :2], axis=0, prepend=root[:1, :2]))
    under_way = binary_closing(np.pad(moves > 1e-3, SHORT_STOP_FRAMES), np.ones(SHORT_STOP_FRAMES))
    near = near_unevenness(root, terrain, LEAD_IN_M) & under_way[SHORT_STOP_FRAMES:-SHORT_STOP_FRAMES]
    runs = [np.arange(run.start, run.stop) for (run,) in find_objects(label(near)[0])]
    return [run for run in runs if near_unevenness(root[run], terrain, RUN_UP_M).any()]


def near_unevenness(path: Float[Array, "n 3"], terrain: Terrain, within_m: float) -> Bool[Array, "n"]:
    """Which stances are within some travel of a step, a steep slope or something that is stepped over."""
    along = np.append(0.0, np.cumsum(lengths(np.diff(path[:, :2], axis=0))))
    fine = np.arange(0, along[-1] + 0.02, 0.02)
    stances = np.column_stack([np.interp(fine, along, column) for column in path.T])
    tracks = from_stance(stances[:, None], np.outer([-0.12, 0.0, 0.12], [0, 1]))
    tops, behind = terrain.height(tracks), (np.arange(len(fine)) - 15).clip(0)
    uneven = np.abs(tops - tops[behind]).max(axis=1) > UNEVEN_M
    edges = uneven & (np.abs(np.diff(tops, axis=0, prepend=tops[:1])).max(axis=1) > 0)
    places = fine[edges | (tops > terrain.floor(tracks)).any(axis=1)]
    return np.abs(along[:, None] - places).min(axis=1, initial=np.inf) < within_m


def footsteps_in(
    frames: Int[Array, "n"], root: Array, terrain: Terrain, size: float, gait: SampledGait | None = None
) -> list[Footstep]:
    """The cheapest series of alternate steps, by dynamic programming over the frames at which the root passes each."""
    ankles = from_stance(root[frames, None], size * ANKLE_M * np.column_stack([[1, 1], OUTWARD]))
    stances = np.concatenate([ankles, np.repeat(root[frames, None, 2:], 2, axis=1)], axis=-1)
    heights, costs = _footholds(stances, terrain, size)
    costs += gait.costs(frames, ankles) if gait else 0.0
    open_ends = min(USUAL_STEP_FRAMES, len(frames) // 3 + 1)
    total, before = np.full(costs.shape, np.inf), np.full(costs.shape, -1)
    total[:open_ends] = costs[:open_ends]
    thens = np.arange(len(frames))[:, None] - STEP_FRAMES
    possible, thens = thens >= 0, thens.clip(0)
    step_m = lengths(root[frames, None, :2] - root[frames[thens], :2]) / size
    effort = np.log(STEP_FRAMES / USUAL_STEP_FRAMES) ** 2 * 4 + STRETCH_COST * (step_m - EASY_STEP_M).clip(0) ** 2
    too_high = np.abs(heights[:, None] - heights[thens, ::-1]) > HIGHEST_STEP_M
    effort = np.where(too_high | ((step_m > LONGEST_STEP_M) | ~possible)[..., None], np.inf, effort[..., None])
    for first in range(STEP_FRAMES[0], len(frames), STEP_FRAMES[0]):  # no step is shorter, so these are independent
        now = slice(first, first + STEP_FRAMES[0])
        reached = total[thens[now], ::-1] + effort[now] + costs[now, None]
        better = reached.min(axis=1) < total[now]
        total[now][better] = reached.min(axis=1)[better]
        before[now][better] = np.take_along_axis(thens[now], reached.argmin(axis=1), axis=1)[better]
    total[:-open_ends] = np.inf
    if not np.isfinite(total.min()):
        return []
    chosen = [divmod(int(total.argmin()), 2)]
    while before[chosen[0]] >= 0:
        chosen.insert(0, (int(before[chosen[0]]), 1 - chosen[0][1]))
    passes = frames[[row for row, _ in chosen]].tolist()
    # A walk that begins or ends just by a hurdle has a step more, so that both feet cross it.
    for end, inner, outwards in ((0, 1, -1), (-1, -2, 1)) if len(chosen) > 1 else ():
        at_rest = end % len(frames), chosen[inner][1]
        if hurdle_m(stances[chosen[inner]], stances[at_rest], terrain) > -np.inf:
            heights[at_rest] = terrain.floor(stances[at_rest])
            chosen.insert(end * -len(chosen), at_rest)
            passes.insert(end * -len(passes), passes[end] + outwards * HURDLING_FRAMES)
    passes = np.r_[passes[0] - USUAL_STEP_FRAMES, passes, passes[-1] + USUAL_STEP_FRAMES * np.arange(1, 3)]
    lands = passes[:-1] + LANDS_AT * np.diff(passes)
    lifts = lands[1:-1] + DOUBLE_SUPPORT * np.diff(lands)[1:].clip(max=26)
    return [
        Footstep(one[1], _clear_of_hurdles(stances[one], heights[one], terrain), float(heights[one]), *times)
        for one, times in zip(chosen, np.rint([lands[:-2], lifts]).astype(int).T.tolist())
    ]


def _clear_of_hurdles(stance: Float[Array, "3"], height_m: float, terrain: Terrain) -> Float[Array, "3"]:
    """Moved a little, if that leaves room between the foot and what it stands beside. A foot's turn is not planned."""
    nudges = NUDGES_M[lengths(NUDGES_M).argsort()]
    outline = np.stack(np.meshgrid(np.linspace(-0.12, 0.26, 16), np.linspace(-0.09, 0.09, 5)), axis=-1).reshape(-1, 2)
    points = from_stance(stance, outline) + nudges[:, None]
    touches = terrain.height(points) > np.maximum(terrain.floor(points), height_m) + UNEVEN_M
    return stance + np.append(nudges[touches.sum(axis=1).argmin()], 0.0)


def _footholds(stances: Float[Array, "n 2 3"], terrain: Terrain, size: float) -> tuple[Array, Array]:
    """The height at which a foot would stand at each stance, and the cost of that: infinite if it cannot."""
    ahead = np.r_[size * SOLE_M[0] - SPARE_M, size * SOLE_M, size * SOLE_M[-1] + SPARE_M]
    sole = ahead[:, None, None] * X[:2] + np.outer([-1, 0, 1], [0, size * HALF_WIDTH_M])
    points = from_stance(stances[:, :, None, None], sole)
    under = terrain.height(points)
    heights = under[..., 1:-1, :].max(axis=(-2, -1))
    borne = under[..., 1:-1, 1] > heights[..., None] - BORNE_WITHIN_M
    costs = OVERHANG_COST * (1 - borne.mean(axis=-1)) ** 2 + 3.0 * (under.max(axis=(-2, -1)) > heights + 0.01)
    costs += TREADING_COST * (under > terrain.floor(points)).any(axis=(-2, -1))
    return heights, np.where((borne.mean(axis=-1) >= LEAST_BORNE) & borne[..., 7], costs, np.inf)
