"""A run's scene, read again as the run read it."""

import json
import os
from dataclasses import dataclass

import numpy as np

from ...core.world import Addition
from ...errors import ChoisSceneError, InputError
from ...scenes.additions import add
from ...scenes.loading import load_scene
from ...scenes.scene import FIRST_READER, Scene
from .records import Record

SAME_PLACE_M = 0.01


@dataclass(frozen=True)
class SceneKey:
    """Equal for the runs that can share one loaded scene."""

    source: str
    reading: str
    """The keywords of `load_scene`, as JSON."""

    @classmethod
    def of(cls, record: Record) -> "SceneKey":
        known = record.scene_path and os.path.exists(record.scene_path)  # noqa: PTH110 (it never raises)
        reading = record.options.reading(FIRST_READER) | {"recognise": record.options.guesses or {}}
        return cls(str(record.scene_path) if known else record.scene, json.dumps(reading))

    def load(self) -> Scene:
        return load_scene(self.source, **json.loads(self.reading))


def furnished(scene: Scene, record: Record) -> Scene:
    """With the record's additions. Raises `InputError` if it is not the scene that the plan was made in."""
    if record.scene_sha256 and record.scene_sha256 != scene.sha256:
        raise InputError(f"The scene {record.scene} has changed since the run.")
    try:
        for one in record.added:
            if not one.at:
                raise InputError(f"{one.object!r} has no place.")
            scene = add(scene, one.placed(Addition(one.name or one.object, one.object)))
    except (ChoisSceneError, ValueError) as error:
        raise InputError(f"What was added to {record.scene} cannot be added again: {error}") from error
    names, seen = {one.name for one in scene.instances} | {room.name for room in scene.rooms}, set()
    for step in (step for person in record.people for step in person.steps):
        if missing := [name for name in (step.object, *step.landmarks) if name and name not in names]:
            raise InputError(f"The scene {record.scene} has changed since the plan: it has no {missing[0]!r}.")
        if step.object and step.object not in seen and (start := step.waypoints[0].object):
            seen.add(step.object)
            if np.linalg.norm(scene[step.object].position - start.position) > SAME_PLACE_M:
                raise InputError(f"The scene {record.scene} has changed since the plan: {step.object!r} has moved.")
    return scene
