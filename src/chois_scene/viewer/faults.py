"""When a failed check fails. A run's record says only in which step, so that step is measured a second at a time."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from ..checks.in_scene import body_in_scene, object_crossings
from ..checks.measures import body_measures, object_measures
from ..checks.wording import failure_in_words
from ..core.motion import Motion
from ..io.runs.replay import Replay
from ..scenes.obstacles import Obstacles
from ..scenes.scene import PERSON, Scene

WINDOW_FRAMES, STRIDE_FRAMES = 30, 6
AT_THE_END = ("rest_gap_cm", "rest_tilt_deg", "relation_missed")
OF_THE_OBJECT = ("object_", "rest_", "relation_", "unheld_")


@dataclass(frozen=True)
class StoredCheck:
    name: str
    value: float
    limit: float
    passed: bool
    step: int = 0
    person: str = PERSON


@dataclass(frozen=True)
class Fault:
    check: StoredCheck
    frames: range
    """Its worst second, or the whole step if it belongs to no moment."""
    object: str | None
    """The instance that is at fault, or None for the person."""

    @property
    def middle(self) -> int:
        return self.frames[len(self.frames) // 2]

    def __str__(self) -> str:
        whose = "" if self.check.person == PERSON else f" for {self.check.person}"
        return failure_in_words(self.check.name, self.check.value, self.check.limit) + whose


def located(check: StoredCheck, replay: Replay) -> Fault:
    span, name = replay.record.spans[check.step], replay.record.steps[check.step].object
    whole, blamed = range(span.start, span.stop), name if check.name.startswith(OF_THE_OBJECT) else None
    if check.name in AT_THE_END:
        return Fault(check, whole[-WINDOW_FRAMES:], blamed)
    scene = replay.scene
    for moved, poses in replay.object_poses.items():
        scene = scene.with_moved(moved, poses[span.start])
    measure = _measure(check.name, scene, name, replay.tracks.part(span, replay.body.skeleton, filter(None, [name])))
    starts = range(0, max(1, len(whole) - WINDOW_FRAMES + 1), STRIDE_FRAMES)
    values = np.array([measure(slice(start, start + WINDOW_FRAMES)) for start in starts])
    worst = np.flatnonzero(values == values.max())
    return Fault(check, whole[starts[worst[len(worst) // 2]] :][:WINDOW_FRAMES] if values.any() else whole, blamed)


def _measure(check: str, scene: Scene, name: str | None, motion: Motion) -> Callable[[slice], float]:
    """Of some frames of a step's motion."""
    moved = scene[name] if name else None
    if check == "body_scene_frames":
        obstacles = Obstacles(scene, moved)
        return lambda frames: body_in_scene(motion.poses[frames], obstacles)[check]
    if check == "object_scene_frames" and moved:
        touching = object_crossings(
            motion.object_poses, motion.object_poses[[0, -1]], moved.shape, Obstacles(scene, moved)
        )
        return lambda frames: touching[frames].sum()
    if moved and check in object_measures(motion[:WINDOW_FRAMES], moved.shape):
        return lambda frames: object_measures(motion[frames], moved.shape)[check]
    return lambda frames: body_measures(motion.poses[frames]).get(check, 0.0)
