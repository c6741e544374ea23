"""The training set: clips of every kind, drawn at random, of which only those that pass their checks are kept."""

from collections import Counter
from dataclasses import replace
from pathlib import Path

import numpy as np

from ..body import skeleton as sk
from ..body.body import bundled_body
from ..body.collision import CollisionSpheres, collision_spheres
from ..checks.grasps import arms_in_object
from ..checks.limits import DRAFT_LIMITS, FINAL_LIMITS, failures
from ..checks.measures import body_measures, object_measures, spheres_in_object
from ..checks.posture import posture_measures
from ..core.balance import InHand
from ..core.constraints import RootPath
from ..core.seating import feet_up
from ..core.steps import HEIGHTS_M
from ..geometry.terrain import HeightMap
from ..geometry.transforms import smooth, to_rotvec, to_stance
from ..interaction.denoiser import WINDOW_FRAMES
from ..planning.search.person import Person
from .bending import Bending
from .captured_steps import CapturedSteps
from .captures import read_captures
from .climbing import CLIMBING_LIMITS, climbing_clip, climbing_measures
from .demonstrations import TrainingClip, demonstrate, fitted
from .hindsight import as_captured, dips, with_box
from .in_hand import holding_something, with_both_hands_full
from .locomotion import Locomotion
from .manner import Manner
from .openings import opening_clip, opening_timeline
from .random_tasks import random_timeline
from .resting import resting_clip
from .resting_pieces import RestingPieces
from .retarget import retarget_all
from .takes import RETIMING, CapturedTake, carrying
from .together import shared_timeline

SHARES = {
    "matched": 0.44,
    "opening": 0.1,
    "together": 0.06,
    "climbing": 0.12,
    "sitting": 0.12,
    "lying": 0.03,
    "idling": 0.04,
    "lifting": 0.07,
    "reaching": 0.06,
    "stairs": 0.01,
    "walking": 0.03,
}
"""Of the clips. The `RESTING` kinds are made of captured pieces, and those after them are whole takes."""
RESTING = ("sitting", "lying", "idling")
HOLDING_SHARE = 0.25
"""How often someone who sits or waits has a small thing in hand."""
OFF_HAND_SHARE = 0.3
"""How often someone who has a small thing in one hand has another in the other."""
LIMITS = FINAL_LIMITS | {
    "hand_gap_cm": 1.2,
    "wrist_bend_deg": 100.0,
    "feet_astray_cm": 32.0,
    "flesh_object_cm": 3.0,
    "knee_sink_cm": 0.0,
    "stooped_walk_m": np.inf,  # the planner settles that
}
UNEDITED_LIMITS = {name: DRAFT_LIMITS[name] for name in ("foot_slip_cm_s", "foot_skate_cm_s")} | {
    name: FINAL_LIMITS[name] for name in ("jerk_m_s3", "pop_m_s2")
}
"""For a take that is only mirrored, retimed and resized. They find its glitches."""
LONGEST_CUT_FRAMES = 240
LOOSE_SHARE, LOOSE_SPREAD = 0.08, np.array([0.15, 0.15, 0.4])
"""How often the path that the model is given is only a guess, and how far off, in metres and radians."""
ATTEMPTS = 100


class Corpus:
    def __init__(self, takes: list[CapturedTake]) -> None:
        self.skeleton, self.locomotion, self.bending = takes[0].poses.skeleton, Locomotion(takes), Bending.fit(takes)
        whole = [take for take in takes if (len(dips(take)) if take.activity == "lifting" else len(take) > 90)]
        self._takes = {name: own for name in SHARES if (own := [one for one in whole if one.activity == name])}
        self._spheres = collision_spheres(bundled_body())
        self._pieces = RestingPieces.of(takes, self._spheres)
        self._takes = {
            name: own for name, own in self._takes.items() if name not in RESTING or self._pieces.serve(name)
        }
        self._steps = CapturedSteps(takes)
        self.dropped: Counter[str] = Counter()
        """How many drawn clips failed each check."""

    @classmethod
    def read(cls, folder: Path) -> "Corpus":
        return cls(retarget_all(read_captures(folder), bundled_body().skeleton))

    def clip(self, seed: int, index: int) -> TrainingClip:
        """The same for the same seed and index, whatever was drawn before."""
        rng, kinds = np.random.default_rng([seed, index]), ["matched", "opening", "together", *self._takes]
        kinds += ["climbing"] if self._steps.climbs else []
        shares = np.array([SHARES[kind] for kind in kinds])
        for attempt in range(ATTEMPTS):
            if attempt % 10 == 0:  # a small folder may have no sound take of some kind
                kind = kinds[rng.choice(len(kinds), p=shares / shares.sum())]
            if clip := self.draw(kind, rng):
                clip = with_both_hands_full(clip, rng) if rng.random() < OFF_HAND_SHARE else clip
                if not (failed := self.faults(clip)):
                    return _loosened(clip, rng) if rng.random() < LOOSE_SHARE and kind not in RESTING else clip
                self.dropped.update(failed)
        raise RuntimeError(f"No clip in {ATTEMPTS} passed its checks: {dict(self.dropped)}")

    def draw(self, kind: str, rng: np.random.Generator) -> TrainingClip | None:
        """Of a kind in `SHARES`, unchecked. None if what was drawn offers no grasp, or no lift."""
        height_m = rng.triangular(HEIGHTS_M[0] - 0.03, self.skeleton.height_m, HEIGHTS_M[1] + 0.03)
        if kind in ("matched", "together"):
            drawn = random_timeline if kind == "matched" else shared_timeline
            timeline = drawn(rng, height_m / self.skeleton.height_m)
            return demonstrate(timeline, height_m, self.locomotion, self.bending, rng) if timeline else None
        if kind == "climbing":
            return climbing_clip(height_m, self._steps, rng)
        if kind == "opening":
            timeline = opening_timeline(rng, Person(height_m))
            return opening_clip(timeline, height_m, self.locomotion, self.bending, rng) if timeline else None
        if kind in RESTING:
            spheres = self._spheres.scaled(height_m / self.skeleton.height_m)
            clip = resting_clip(kind, height_m, self._pieces, self.locomotion, spheres, rng)
            holds = kind != "lying" and rng.random() < HOLDING_SHARE
            return holding_something(clip, spheres, rng) if clip and holds else clip
        takes = self._takes[kind]
        weights = np.sqrt([len(take) for take in takes])
        take = takes[rng.choice(len(takes), p=weights / weights.sum())]
        times = np.arange(0, len(take) - 1, rng.uniform(*RETIMING))
        if kind != "lifting":
            times = times[rng.integers(max(len(times) - LONGEST_CUT_FRAMES, 1)) :][:LONGEST_CUT_FRAMES]
            times = np.pad(times, (0, max(WINDOW_FRAMES + 1 - len(times), 0)), mode="edge")
        take = (take.mirrored() if rng.random() < 0.5 else take).at(times).resized(height_m)
        if kind != "lifting":
            return as_captured(take, rng)
        if not (lift := with_box(take, rng)):
            return None
        take, timeline = lift
        return replace(fitted(timeline, take, carrying(take), self.bending, Manner.draw(rng)), manner=None)

    def faults(self, clip: TrainingClip) -> list[str]:
        poses = clip.motion.poses
        if len(poses) < WINDOW_FRAMES:
            return ["too_short"]
        if isinstance(clip.timeline.terrain, HeightMap):
            return failures(climbing_measures(clip, self._spheres), CLIMBING_LIMITS)
        if not np.any(clip.trunk_edit_m):
            return failures(body_measures(poses, feet_up=feet_up(clip.timeline)), UNEDITED_LIMITS)
        return failures(_measures(clip, self._spheres.scaled(poses.skeleton.height_m / self.skeleton.height_m)), LIMITS)


def _loosened(clip: TrainingClip, rng: np.random.Generator) -> TrainingClip:
    """With a path that wanders about the true one, as one that is guessed from an object's waypoints does."""
    timeline, segments = clip.timeline, []
    wander = smooth(rng.normal(size=(len(timeline) + 200, 3)), 30.0)[100:-100] * 10.3 * LOOSE_SPREAD
    for segment in timeline.segments:
        root, *others = segment.constraints
        if isinstance(root, RootPath):
            root = replace(root, stances=root.stances + wander[segment.first_frame + root.frames])
        segments.append(replace(segment, constraints=(root, *others)))
    return replace(clip, timeline=replace(timeline, segments=tuple(segments), guessed=frozenset({"root"})))


def _measures(clip: TrainingClip, spheres: CollisionSpheres) -> dict[str, float]:
    timeline, motion, poses = clip.timeline, clip.motion, clip.motion.poses
    between_feet = to_stance(timeline.root, poses.joints[:, sk.ANKLES, :2].mean(axis=1))
    measures = body_measures(poses)
    for name, entity in timeline.entities.items():
        measures |= object_measures(motion, entity.shape, put_down=not timeline.holding[-1])
        for grasp in (one.grasp for one in timeline.handlings[:1] if one.grasp.clearing is not None):
            measures["hand_gap_cm"] -= 100 * entity.shape.cloud.distances(grasp.palms).mean()  # fingertips hold it
        measures |= spheres_in_object(poses, motion.tracks[name], entity.shape, spheres)
        measures |= posture_measures(poses, InHand.of_entity(motion, entity))
        measures |= arms_in_object(poses, motion.tracks[name], entity.shape)
    return measures | {
        "wrist_bend_deg": np.degrees(np.linalg.norm(to_rotvec(poses.rotations[:, sk.WRISTS]), axis=-1).max()),
        "feet_astray_cm": 100 * np.linalg.norm(between_feet, axis=1).max(),
        "knee_sink_cm": 100 * (0.1 - poses.joints[:, sk.KNEES, 2].min()),
    }
