"""Pieces of captured takes in which someone sits down, sits, lies back, lies, or stands idle.

Each faces along x. The pelvis of a seated or lying piece is at the origin, and the feet of a standing one are.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np
from jaxtyping import Bool, Float
from numpy import ndarray as Array
from scipy.ndimage import binary_closing, binary_opening, maximum_filter1d, minimum_filter1d
from scipy.spatial.distance import cdist

from ..body import skeleton as sk
from ..body.collision import CollisionSpheres
from ..body.kinematics import Poses
from ..core.seating import LYING_FRAME, SEATED_FRAME, TOUCH_FRAME, TURNED_FRAME
from ..geometry.transforms import Z, about, lengths, smooth, to_stance, unit
from .hindsight import runs
from .takes import CapturedTake, stoop_m

SHORTEST_IDLE_FRAMES = 75
TOUCHING_M = 0.012
"""The hips are on the seat once they are within this of their seated height."""
LIVELY_FRAMES, SHIFT_M, STIR_M = 110, 0.075, 0.07
"""Within so long, someone who idles shifts their hips by the first, or a hand by the second. Many captures do not.

The model is stiller than its clips, so from those it would learn what passes for a still picture.
"""
SWAY_M = np.array([0.05, 0.09])
"""The hips keep within this of the middle of the feet, ahead and aside, since the feet will be another take's."""


@dataclass(frozen=True)
class RestingPieces:
    descents: list[Poses]
    """From standing until `SEATED_FRAME`."""
    ascents: list[Poses]
    """Likewise, and so played backwards."""
    seated: list[Poses]
    reclines: list[Poses]
    """From sitting on the floor to lying on the back. Played backwards they get up, which no capture does calmly."""
    supine: list[Poses]
    shifting: list[Poses]
    """Standing, with the weight going from foot to foot."""
    gesturing: list[Poses]
    """Standing, with the hands free and astir."""

    @classmethod
    def of(cls, takes: list[CapturedTake], spheres: CollisionSpheres) -> "RestingPieces":
        sitting, lying, idling = (
            [one for take in takes if take.activity == activity for one in (take, take.mirrored())]
            for activity in ("sitting", "lying", "idling")
        )
        standing = [one for take in idling for one in _standing(take.poses)]
        return cls(
            descents=[one for take in sitting for one in _descents(take.poses)],
            ascents=[one for take in sitting for one in _descents(take.poses[::-1])],
            seated=[one for take in sitting for one in _seated(take.poses)],
            reclines=[one for take in lying for one in _reclines(take)],
            supine=[_about_pelvis(take.poses[run]) for take in lying for run in runs(_on_back(take.poses), 30)],
            shifting=[one[run] for one in standing for run in runs(_shifts(one), LIVELY_FRAMES)],
            gesturing=[part for one in standing for part in _gesturing(one, spheres)],
        )

    def serve(self, kind: str) -> bool:
        """Whether there are pieces enough for a clip of `sitting`, `lying` or `idling`."""
        sitting = [self.descents, self.ascents]
        needs = {"sitting": [*sitting, self.seated], "lying": [*sitting, self.reclines, self.supine]}
        return all(needs.get(kind, [self.shifting, self.gesturing]))


def seen_from(stances: Float[Array, "*#frames 3"], poses: Poses) -> Poses:
    rotations = poses.rotations.copy()
    rotations[:, sk.PELVIS] = about(Z, -stances[..., 2]) @ rotations[:, sk.PELVIS]
    return Poses(poses.skeleton, to_stance(stances, poses.pelvis), rotations)


def _about_pelvis(poses: Poses) -> Poses:
    stances = np.column_stack([poses.pelvis[:, :2], np.full(len(poses), np.median(poses.stances[:, 2]))])
    return replace(seen_from(stances, poses), pelvis=np.zeros((len(poses), 3)))


def _is_seated(poses: Poses) -> Bool[Array, "frames"]:
    still = lengths(np.gradient(smooth(poses.pelvis, 2.0), axis=0)) * sk.FPS < 0.15
    knees_m = to_stance(poses.stances, poses.joints[:, sk.KNEES].mean(axis=1))[:, 0]
    return binary_opening(still & (knees_m > 0.27 * poses.skeleton.leg_length_m), iterations=5)


def _descents(poses: Poses) -> Iterator[Poses]:
    """Those that begin upright, and are made on the spot."""
    heights, feet = poses.pelvis[:, 2], poses.joints[:, sk.ANKLES, :2].mean(axis=1)
    for run in runs(_is_seated(poses)):
        low = heights < heights[run[:10]].min() + TOUCHING_M
        touch = max(run[0] - 15, 0) + low[max(run[0] - 15, 0) :].argmax()
        if touch < TOUCH_FRAME - 12 or touch + 10 > len(poses) or not 0.42 < heights[touch] < 0.85:
            continue
        frames = (touch + np.arange(-TOUCH_FRAME, SEATED_FRAME - TOUCH_FRAME + 1)).clip(0, len(poses) - 1)
        piece, moved_m = poses[frames], lengths(feet[frames[15]] - feet[touch])
        leans = unit(piece.joints[:, sk.NECK] - piece.pelvis)[:, 2].min() < 0.94
        if leans and stoop_m(piece)[:6].max() < 0.09 and moved_m < 0.15 and np.ptp(piece.stances[12:, 2]) < 0.7:
            stances = np.column_stack([np.tile(poses.pelvis[touch, :2], (len(frames), 1)), piece.stances[:, 2]])
            stances[:, 2] = smooth(stances[:, 2], 8.0)
            piece = seen_from(stances, piece)
            yield replace(piece, pelvis=piece.pelvis - heights[touch] * Z)


def _seated(poses: Poses) -> Iterator[Poses]:
    """Upright, with both feet down, and with the hands low and near the body."""
    joints = to_stance(poses.stances[:, None], poses.joints) - poses.pelvis[:, None, 2:] * Z
    trunk, wrists = joints[:, sk.NECK], joints[:, sk.WRISTS]
    upright = (np.abs(trunk[:, 0]) < 0.13) & (np.abs(trunk[:, 1]) < 0.07)
    arms_in = (np.abs(joints[:, sk.ELBOWS + sk.WRISTS, 1]).max(axis=1) < 0.34) & (wrists[..., 0].min(axis=1) > 0.0)
    arms_in &= wrists[..., 2].max(axis=1) < 0.25
    feet_down = poses.joints[:, sk.ANKLES, 2].max(axis=1) < 0.14
    for run in runs(_is_seated(poses) & upright & arms_in & feet_down, SHORTEST_IDLE_FRAMES):
        if np.median(wrists[run, :, 2].min(axis=1)) < 0.1 and poses.pelvis[run[0], 2] > 0.45:
            yield _about_pelvis(poses[run])


def _on_back(poses: Poses) -> Bool[Array, "frames"]:
    """Flat, with the legs out."""
    joints, chest = poses.joints, poses.global_rotations[:, sk.SPINE[-1]]
    legs_m = lengths(joints[:, sk.ANKLES] - joints[:, sk.HIPS]).min(axis=1)
    return binary_closing((chest[:, 2, 2] > 0.85) & (legs_m > 0.9 * poses.skeleton.leg_length_m), iterations=3)


def _reclines(take: CapturedTake) -> Iterator[Poses]:
    poses = take.poses
    raised = unit(poses.joints[:, sk.NECK] - poses.pelvis)[:, 2] > 0.72
    for run in runs(_on_back(poses), 30):
        if len(sitting := np.flatnonzero(raised[: run[0]])) and 50 < run[0] - sitting[-1] < 140:
            piece = take.at(np.linspace(sitting[-1] - 3, run[0] + 10, LYING_FRAME - TURNED_FRAME + 1)).poses
            yield replace(seen_from(smooth(piece.stances, 12.0), piece), pelvis=np.zeros((len(piece), 3)))


def _standing(poses: Poses) -> Iterator[Poses]:
    """Upright and on the spot, as seen from between the feet."""
    ankles = poses.joints[:, sk.ANKLES]
    feet = smooth(np.column_stack([ankles[..., :2].mean(axis=1), poses.stances[:, 2]]), 20.0)
    for run in runs((_travel_m(ankles, 15).max(axis=1) < 0.08) & (stoop_m(poses) < 0.04), SHORTEST_IDLE_FRAMES):
        piece = seen_from(np.column_stack([feet[run, :2], smooth(feet[run, 2], 40.0)]), poses[run])
        sway = SWAY_M * np.tanh((piece.pelvis[:, :2] - [0.0, piece.pelvis[:, 1].mean() / 2]) / SWAY_M)
        yield replace(piece, pelvis=np.column_stack([sway, piece.pelvis[:, 2]]))


def _shifts(poses: Poses) -> Bool[Array, "frames"]:
    return _travel_m(poses.pelvis, LIVELY_FRAMES) > SHIFT_M


def _gesturing(poses: Poses, spheres: CollisionSpheres) -> Iterator[Poses]:
    """From hanging arms to hanging arms. They are near the body, but neither in it nor in a pocket."""
    elbows, wrists = (poses.joints[:, pair] - poses.pelvis[:, None] for pair in (sk.ELBOWS, sk.WRISTS))
    hanging = (wrists[..., 2] < 0.0) & (sk.OUTWARD * (elbows - wrists)[..., 1] < 0.03)
    free = (hanging.any(axis=1) | (wrists[..., 0] > 0.12).all(axis=1)) & (np.abs(wrists[..., :2]) < 0.35).all(
        axis=(1, 2)
    )
    hands, trunk = np.isin(spheres.bones, sk.ELBOWS + sk.WRISTS), np.isin(spheres.bones, [0, *sk.HIPS, *sk.SPINE])
    touching_m = spheres.radii[hands, None] + spheres.radii[trunk]
    depths = [(touching_m - cdist(one[hands], one[trunk])).max() for one in spheres.centres(poses[::10])]
    clear = np.repeat(depths, 10)[: len(poses)] < 0.035
    for run in runs(free & clear & (_travel_m(wrists, LIVELY_FRAMES).max(axis=1) > STIR_M), SHORTEST_IDLE_FRAMES):
        if len(down := run[hanging[run].all(axis=1)]) and down[-1] - down[0] > SHORTEST_IDLE_FRAMES:
            yield poses[down[0] : down[-1]]


def _travel_m(points: Float[Array, "frames *batch n"], frames: int) -> Float[Array, "frames *batch"]:
    """The diagonal of the box that each stays in, for so many frames round each."""
    return lengths(maximum_filter1d(points, frames, axis=0) - minimum_filter1d(points, frames, axis=0))
