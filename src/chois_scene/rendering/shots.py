"""The camera work of a film: where to cut, where each shot is seen from, and how its frame follows the action."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from itertools import pairwise, product

import numpy as np
from jaxtyping import Float, Int
from numpy import ndarray as Array

from ..body import skeleton as sk
from ..geometry.transforms import smooth, unit
from .camera import Camera
from .cutaway import Cutaway
from .raycast import Surface
from .subject import FilmSubject

LOOKS = 24
"""A view is judged on so many frames of its shot."""
AZIMUTHS, ELEVATIONS = np.radians(np.arange(0, 360, 15) + 7), np.radians([19, 27, 35])
NEAREST_M, LENS = 8.0, 3.5
"""The camera is so many times as far off as the action is long, or someone who walks away would become too small."""
LEAST_SHOT_S = 2.5
CUT_COST = 0.14
"""A shot is cut in two if that lowers the cost of its views by this much."""
WIDEST, NEARER = 1.25, 1.08
"""It is also cut if it shows the first times as much as is usual, and either half is then nearer by the second."""


@dataclass(frozen=True)
class FilmConfig:
    size: tuple[int, int]
    pans: bool = True
    """Otherwise the frame is still within a shot, which packs into a far smaller GIF."""
    shown_m: float = 2.45
    """What the frame's shorter side shows at the person's distance, unless the action needs more."""
    margin: float = 0.06
    """The share of each side that the action keeps clear of."""
    footer_px: int = 0
    """It keeps clear of this much more at the bottom, for a caption."""
    pan_sigma_s: float = 0.7

    @property
    def longest_m(self) -> float:
        """How far the person may roam in one shot."""
        return 5.0 if self.pans else 3.0


@dataclass(frozen=True)
class Shot:
    frames: range
    camera: Camera
    corners: Int[Array, "frames 2"]
    """The camera's pixel at the top left of each frame."""


def shots_of(subject: FilmSubject, config: FilmConfig, furniture: list[Surface], cutaway: Cutaway) -> Iterator[Shot]:
    @cache
    def views(frames: range) -> list[tuple[float, Camera]]:
        watched = np.concatenate(subject.watched(looks := spread(frames, LOOKS)))
        low, high = watched[:, :2].min(axis=0), watched[:, :2].max(axis=0)
        target, distance = np.append((low + high) / 2, 0.9), max(NEAREST_M, LENS * float(np.linalg.norm(high - low)))
        cameras = [Camera.orbiting(target, *angles, distance) for angles in product(AZIMUTHS, ELEVATIONS)]
        return [(_cost(camera, subject, looks, watched, furniture, cutaway), camera) for camera in cameras]

    def cut(frames: range) -> list[range]:
        halves = frames[: len(frames) // 2], frames[len(frames) // 2 :]
        if len(halves[0]) < 1.5 * LEAST_SHOT_S * subject.fps:
            return [frames]
        whole, first, second = (min(cost for cost, _ in views(one)) for one in (frames, *halves))
        return [*cut(halves[0]), *cut(halves[1])] if (first + second) / 2 + CUT_COST < whole else [frames]

    ahead = np.zeros(3)  # a view like the last keeps the watcher's bearings
    for frames in (part for span in _spans(subject, config.longest_m) for part in cut(span)):
        camera = min(views(frames), key=lambda view: view[0] - 0.1 * view[1].ahead @ ahead)[1]
        ahead = camera.ahead
        yield from _close_shots(subject, _framed(subject, frames, camera, config), config)


def _close_shots(subject: FilmSubject, shot: Shot, config: FilmConfig) -> Iterator[Shot]:
    """A shot that is too wide to show the hands is cut in two, and both halves are seen from the same side."""
    frames, camera, halves = shot.frames, shot.camera, []
    if min(config.size) / camera.px_per_m > WIDEST * config.shown_m and len(frames) >= LEAST_SHOT_S * subject.fps:
        for half in (frames[: len(frames) // 2], frames[len(frames) // 2 :]):
            by = np.append(
                subject.poses.pelvis[half, :2].mean(axis=0) - subject.poses.pelvis[frames, :2].mean(axis=0), 0
            )
            halves.append(_framed(subject, half, Camera(camera.eye + by, camera.target + by), config))
    if halves and max(one.camera.px_per_m for one in halves) > NEARER * camera.px_per_m:
        yield from (part for half in halves for part in _close_shots(subject, half, config))
    else:
        yield shot


def spread(frames: range, count: int) -> Int[Array, "count"]:
    return np.linspace(frames[0], frames[-1], min(count, len(frames))).round().astype(int)


def _spans(subject: FilmSubject, longest_m: float) -> Iterator[range]:
    """A shot for each step that lasts, and more where the person goes far."""
    cuts, least = [0], LEAST_SHOT_S * subject.fps
    for first in (np.flatnonzero(np.diff(subject.step)) + 1).tolist():
        if first - cuts[-1] >= least and len(subject.step) - first >= least:
            cuts.append(first)
    for first, stop in pairwise([*cuts, len(subject.step)]):
        yield from _within(range(first, stop), subject.poses.pelvis[:, :2], longest_m)


def _within(frames: range, path: Float[Array, "frames 2"], longest_m: float) -> Iterator[range]:
    def reach(points: Array) -> Array:
        return np.linalg.norm(np.maximum.accumulate(points) - np.minimum.accumulate(points), axis=1)

    before, after = reach(path[frames]), reach(path[frames][::-1])[::-1]
    if before[-1] <= longest_m or len(frames) < 4:
        yield frames
        return
    cut = int(np.abs(before - after).argmin().clip(1, len(frames) - 1))
    yield from _within(frames[:cut], path, longest_m)
    yield from _within(frames[cut:], path, longest_m)


def _cost(
    camera: Camera, subject: FilmSubject, looks: Array, watched: Array, furniture: list[Surface], cutaway: Cutaway
) -> float:
    """Low if little is hidden or cut down, hands at work are seen from aside, and the way lies across the frame."""
    eye = camera.eye
    hidden = sum((one.cast(np.broadcast_to(eye, watched.shape), watched - eye)[0] < 0.99).mean() for one in furniture)
    walled, steep = cutaway.share_behind_walls(eye, watched[::5]), -camera.ahead[2]
    joints = subject.poses.joints[looks]
    to_eye = unit((eye - joints[:, sk.PELVIS])[:, :2])
    left = unit(np.subtract(*joints[:, sk.HIPS, :2].swapaxes(0, 1)))
    facing = to_eye[:, 0] * left[:, 1] - to_eye[:, 1] * left[:, 0]
    awkward = np.average((facing - 0.3) ** 2, weights=np.where(subject.holding[looks], 1.0, 0.2))
    in_depth = np.ptp(joints[:, sk.PELVIS, :2] @ unit(to_eye.mean(axis=0)))
    return float(4 * hidden + 0.25 * walled + 0.6 * steep + 0.5 * awkward + 0.04 * in_depth)


def _framed(subject: FilmSubject, frames: range, camera: Camera, config: FilmConfig) -> Shot:
    """The frame is as tight as keeps the action inside its margin in every frame."""
    seen = [camera.levelled().pixels(points) for points in subject.outlines(frames)]
    low, high = np.array([[one.min(axis=0), one.max(axis=0)] for one in seen]).swapaxes(0, 1)
    sigma = config.pan_sigma_s * subject.fps
    beyond = int(np.ceil(4 * sigma))  # the action goes on past a cut, so the pan does not slow down before it
    onward = np.pad((low + high) / 2, ((beyond, beyond), (0, 0)), "reflect", reflect_type="odd")
    centres = smooth(onward, sigma)[beyond:-beyond]
    if not config.pans:
        centres[:] = (low.min(axis=0) + high.max(axis=0)) / 2
    size = np.subtract(config.size, [0, config.footer_px])
    needed = np.maximum(high - centres, centres - low).max(axis=0)
    usual = min(config.size) / config.shown_m / camera.levelled().px_per_m
    focal_px = min(usual, ((0.5 - config.margin) * size / needed).min())
    return Shot(frames, camera.levelled(float(focal_px)), np.rint(focal_px * centres - size / 2).astype(int))
