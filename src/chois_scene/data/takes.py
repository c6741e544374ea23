"""A captured take on the bundled skeleton, and the edits that keep it whole: mirrored, retimed and resized."""

from dataclasses import dataclass, replace

import numpy as np
from jaxtyping import Bool, Float
from numpy import ndarray as Array
from scipy.interpolate import CubicSpline

from ..body import skeleton as sk
from ..body.kinematics import Poses
from ..geometry.terrain import FLAT, Footholds, Terrain
from ..geometry.transforms import ease, heading_of, orthonormalise, smooth, to_stance

RETIMING = (0.87, 1.15)
"""Played slower or faster than this, a take no longer looks human."""
PATH_SIGMA_FRAMES = 9.0


@dataclass(frozen=True)
class CapturedTake:
    name: str
    activity: str
    poses: Poses
    contact: Bool[Array, "frames 2"]
    """Of the feet."""
    terrain: Terrain = FLAT

    def __len__(self) -> int:
        return len(self.poses)

    def __getitem__(self, frames: slice) -> "CapturedTake":
        return replace(self, poses=self.poses[frames], contact=self.contact[frames])

    @property
    def path(self) -> Float[Array, "frames 3"]:
        """Where the person stands: under the pelvis, but over the feet while a bend takes the pelvis back."""
        poses, feet = self.poses, self.poses.joints[:, sk.ANKLES, :2].mean(axis=1)
        bent = ease(stoop_m(poses) / 0.2)[:, None] * (self.activity != "sitting")
        places = poses.pelvis[:, :2] + bent * (feet - poses.pelvis[:, :2])
        return smooth(np.column_stack([places, heading_of(poses.rotations[:, sk.PELVIS, :, 0])]), PATH_SIGMA_FRAMES)

    def mirrored(self) -> "CapturedTake":
        across_body, across_world = np.diag([-1.0, 1, 1]), np.diag([1.0, -1, 1])
        rotations = across_body @ self.poses.rotations[:, sk.MIRRORED[: sk.BODY_JOINTS]] @ across_body
        rotations[:, 0] = across_world @ across_body @ rotations[:, 0]
        poses = Poses(self.poses.skeleton, self.poses.pelvis @ across_world, rotations)
        return replace(self, poses=poses, contact=self.contact[:, ::-1], terrain=self._terrain_by(across_world))

    def resized(self, height_m: float) -> "CapturedTake":
        scale = height_m / self.poses.skeleton.height_m
        poses = Poses(self.poses.skeleton.resized(height_m), scale * self.poses.pelvis, self.poses.rotations)
        return replace(self, poses=poses, terrain=self._terrain_by(scale * np.eye(3)))

    def at(self, times: Float[Array, "n"]) -> "CapturedTake":
        """Played at these of its frames, which need not be whole."""
        poses, frames = self.poses, np.arange(len(self))
        pelvis, rotations = (CubicSpline(frames, track)(times) for track in (poses.pelvis, poses.rotations))
        poses = Poses(poses.skeleton, pelvis, orthonormalise(rotations))
        return replace(self, poses=poses, contact=self.contact[np.round(times).astype(int)])

    def _terrain_by(self, matrix: Float[Array, "3 3"]) -> Terrain:
        return Footholds(points=self.terrain.points @ matrix) if isinstance(self.terrain, Footholds) else self.terrain


def stoop_m(poses: Poses) -> Float[Array, "frames"]:
    """How much nearer to the lower foot the shoulders are than when standing."""
    heights, rest = poses.joints[..., 2], poses.skeleton.rest_joints[:, 1]
    now = heights[:, sk.SHOULDERS].mean(axis=1) - heights[:, sk.ANKLES].min(axis=1)
    return rest[sk.SHOULDERS].mean() - rest[sk.ANKLES].mean() - now


def carrying(take: CapturedTake) -> Float[Array, "frames"]:
    """From 0 to 1, where both hands of someone who lifts are ahead of the hips and level with each other."""
    wrists, hips = (to_stance(take.path[:, None], take.poses.joints[:, pair]) for pair in (sk.WRISTS, sk.HIPS))
    ahead, apart = smooth((wrists - hips)[..., 0].min(axis=1), 6.0), smooth(np.ptp(wrists[..., 2], axis=1), 6.0)
    return ease((ahead - 0.1) / 0.1) * ease((0.25 - apart) / 0.12) * (take.activity == "lifting")
