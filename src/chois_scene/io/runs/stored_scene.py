"""A run's scene, read again as the run read it."""

import os
from dataclasses import dataclass

import numpy as np

from ...core.world import Addition
from ...errors import ChoisSceneError, InputError
from ...scenes.additions import add
from ...scenes.loading import load_scene
from ...scenes.scene import Scene
from .records import Reading, Record

SAME_PLACE_M = 0.01


@dataclass(frozen=True)
class SceneKey:
    """Equal for the runs that can share one loaded scene."""

    source: str
    reading: Reading

    @classmethod
    def of(cls, record: Record) -> "SceneKey":
        known = record.scene_path and os.path.exists(record.scene_path)  # noqa: PTH110 (it never raises)
        return cls(str(record.scene_path) if known else record.scene, record.options)

    def load(self) -> Scene:
        reading = self.reading.model_dump()
        return load_scene(self.source, recognise=dict(reading.pop("guesses")), **reading)


def furnished(scene: Scene, record: Record) -> Scene:
    """With the record's additions. Raises `InputError` if it is not the scene that the plan was made in."""
    if record.scene_sha256 and record.scene_sha256 != scene.sha256:
        raise InputError(f"The scene {record.scene} has changed since the run.")
    try:
        for one in record.added:
            scene = add(
                scene, Addition(one["name"], one["object"], one["height"], one["at"], one["up"], one.get("mass"))
            )
    except (ChoisSceneError, KeyError, TypeError, ValueError) as error:
        raise InputError(f"What was added to {record.scene} cannot be added again: {error}") from error
    names, seen = {instance.name for instance in scene.instances}, set()
    for step in record.steps:
        if missing := [
            name
            for name in (step.object, *step.landmarks)
            if name and name not in names and all(name != room.name for room in scene.rooms)
        ]:
            raise InputError(f"The scene {record.scene} has changed since the plan: it has no {missing[0]!r}.")
        if step.object and step.object not in seen and (start := step.waypoints[0].object):
            seen.add(step.object)
            if np.linalg.norm(scene[step.object].position - start.position) > SAME_PLACE_M:
                raise InputError(f"The scene {record.scene} has changed since the plan: {step.object!r} has moved.")
    return scene
