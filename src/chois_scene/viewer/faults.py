"""When a failed check fails. A run's record says only in which step, so that step is measured a second at a time."""

from collections.abc import Callable
from dataclasses import dataclass

from ..evaluation.records import Record
from ..metrics.in_scene import body_in_scene, object_in_scene
from ..metrics.measures import body_measures, object_measures
from ..motion.motion import Motion
from ..pipeline.replay import Replay
from ..scenes.obstacles import Obstacles
from ..scenes.scene import Scene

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
        return f"{self.check.name} is {self.check.value:.1f} (limit {self.check.limit:g})"


def located(check: StoredCheck, replay: Replay, record: Record) -> Fault:
    span, name = record.spans[check.step], record.steps[check.step].object
    whole, blamed = range(span.start, span.stop), name if check.name.startswith(OF_THE_OBJECT) else None
    if check.name in AT_THE_END:
        return Fault(check, whole[-WINDOW_FRAMES:], blamed)
    scene = replay.scene
    for moved, poses in replay.object_poses.items():
        scene = scene.with_moved(moved, poses[span.start])
    measure, motion = _measure(check.name, scene, name), replay.tracks.part(span, replay.body.skeleton, name)
    starts = range(0, max(1, len(whole) - WINDOW_FRAMES + 1), STRIDE_FRAMES)
    values = {start: measure(motion[start : start + WINDOW_FRAMES]).get(check.name, 0.0) for start in starts}
    worst = [start for start, value in values.items() if value == max(values.values()) > 0]
    return Fault(check, whole[worst[len(worst) // 2] :][:WINDOW_FRAMES] if worst else whole, blamed)


def _measure(check: str, scene: Scene, name: str | None) -> Callable[[Motion], dict[str, float]]:
    moved = scene[name] if name else None
    obstacles = Obstacles(scene, moved)
    if check == "body_scene_frames":
        return lambda part: body_in_scene(part.poses, obstacles)
    if check == "object_scene_frames" and moved:
        return lambda part: object_in_scene(part.object_poses, moved.shape, obstacles)
    return lambda part: body_measures(part.poses) | (object_measures(part, moved.shape) if moved else {})
