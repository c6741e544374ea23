"""The training set: demonstrations drawn at random, of which only those that pass the final checks are kept."""

from collections import Counter
from pathlib import Path

import numpy as np
from scipy.ndimage import binary_dilation

from ..body import skeleton as sk
from ..body.body import bundled_body
from ..body.collision import CollisionSpheres, collision_spheres
from ..checks.limits import FINAL_LIMITS, failures
from ..checks.measures import body_measures, object_measures, spheres_in_object
from ..core.motion import Motion
from ..core.steps import HEIGHTS_M
from ..core.timeline import Timeline
from ..geometry.transforms import to_rotvec, to_stance
from .bending import Bending
from .captures import read_clips
from .demonstrations import demonstrate
from .locomotion import Locomotion
from .random_tasks import random_timeline
from .retarget import retarget

LIMITS = FINAL_LIMITS | {
    "hand_gap_cm": 1.2,
    "wrist_bend_deg": 88.0,
    "feet_astray_cm": 30.0,
    "lunge_cm": 8.0,
    "flesh_object_cm": 2.5,
    "knee_sink_cm": 0.0,
}
LONGEST_REACH_FRAMES = 50
ATTEMPTS = 100


class Corpus:
    def __init__(self, motion_folder: Path) -> None:
        self.skeleton = bundled_body().skeleton
        takes = [retarget(clip, self.skeleton) for clip in read_clips(motion_folder)]
        self.locomotion, self.bending = Locomotion(takes), Bending.fit(takes)
        self._spheres = collision_spheres(bundled_body())
        self.dropped: Counter[str] = Counter()
        """How many drawn demonstrations failed each check."""

    def demonstration(self, seed: int, index: int) -> tuple[Timeline, Motion]:
        """The same for the same seed and index, whatever was drawn before."""
        rng = np.random.default_rng([seed, index])
        for _ in range(ATTEMPTS):
            height = rng.triangular(HEIGHTS_M[0] - 0.03, self.skeleton.height_m, HEIGHTS_M[1] + 0.03)
            size = height / self.skeleton.height_m
            timeline = random_timeline(rng, size)
            if timeline is None:
                continue
            motion = demonstrate(timeline, self.skeleton.resized(height), self.locomotion, self.bending, rng)
            failed = failures(_measures(timeline, motion, self._spheres.scaled(size)), LIMITS)
            if not failed:
                return timeline, motion
            self.dropped.update(failed)
        raise RuntimeError(f"No demonstration in {ATTEMPTS} passed its checks: {dict(self.dropped)}")


def _measures(timeline: Timeline, motion: Motion, spheres: CollisionSpheres) -> dict[str, float]:
    poses = motion.poses
    between_feet = to_stance(timeline.root, poses.joints[:, sk.ANKLES, :2].mean(axis=1))
    walking = ~binary_dilation(timeline.holding, iterations=LONGEST_REACH_FRAMES)
    measures = body_measures(poses)
    for name, entity in timeline.entities.items():
        measures |= object_measures(motion, entity.shape)
        measures |= spheres_in_object(poses, motion.tracks[name], entity.shape, spheres)
    return measures | {
        "wrist_bend_deg": np.degrees(np.linalg.norm(to_rotvec(poses.rotations[:, sk.WRISTS]), axis=-1).max()),
        "feet_astray_cm": 100 * np.linalg.norm(between_feet, axis=1).max(),
        "lunge_cm": 100 * (poses.skeleton.offsets[sk.PELVIS, 1] - poses.pelvis[walking, 2].min(initial=np.inf)),
        "knee_sink_cm": 100 * (0.1 - poses.joints[:, sk.KNEES, 2].min()),
    }
