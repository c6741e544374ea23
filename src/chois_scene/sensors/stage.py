"""All that a run's cameras can see: the whole scene, what is moved in it, and the people, each with its id."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np
from jaxtyping import Float
from numpy import ndarray as Array
from scipy.sparse import csr_array

from ..body.body import Body
from ..body.kinematics import Poses
from ..body.skin import skin_of, stacked
from ..errors import InputError
from ..io.runs.replay import Replay
from ..rendering.raycast import MovingSurface, Surface
from ..rendering.surfaces import atlas_of
from ..scenes.scene import PERSON
from .keypoints import face_offsets, keypoints_of
from .textured import TexturedSurface

MOST_IDS = 2**16 - 1


class Actor:
    def __init__(self, body: Body, poses: Poses) -> None:
        skin = skin_of(body, np.arange(len(body.vertices)))
        self.body, self.poses, self.face = body, poses, face_offsets(body)
        self.keypoints = keypoints_of(poses, self.face)
        self._to_vertices, self._to_normals = csr_array(skin.shares), csr_array(skin.normals)

    def surface(self, frame: int) -> Surface:
        turns = stacked(self.poses.global_rotations[frame])
        vertices = self._to_vertices @ np.vstack([turns, self.poses.joints[frame]], dtype=np.float32)
        return Surface(
            vertices, self.body.faces, self.body.colours, self._to_normals @ turns, atlas=atlas_of(self.body)
        )


@dataclass(frozen=True)
class Stage:
    ids: Mapping[str, int]
    """By name, from 1. The people come first."""
    kinds: Mapping[int, str]
    still: TexturedSurface
    moved: Mapping[int, tuple[TexturedSurface, Float[Array, "frames 4 4"]]]
    actors: Mapping[int, Actor]
    watched: tuple[Actor, ...]
    """Those whom a camera is to see. One that follows a single person takes the first."""

    @classmethod
    def of(cls, replay: Replay) -> "Stage":
        scene, tracks = replay.scene, replay.object_poses
        kinds = {one.name: PERSON for one in replay.people} | {one.name: one.kind for one in scene.instances}
        if len(kinds) > MOST_IDS:
            raise InputError(f"The scene has {len(kinds)} instances, and a mask can tell {MOST_IDS} apart.")
        ids = {name: number for number, name in enumerate(kinds, 1)}
        still = TexturedSurface.of({ids[one.name]: one.parts for one in scene.instances if one.name not in tracks})
        moved = {ids[k]: (TexturedSurface.of({ids[k]: scene[k].own_parts()}), track) for k, track in tracks.items()}
        actors = {ids[one.name]: Actor(one.body, one.poses) for one in replay.people}
        return cls(ids, {ids[name]: kind for name, kind in kinds.items()}, still, moved, actors, (*actors.values(),))

    def watching(self, name: str) -> "Stage":
        """For a camera on that person alone. Raises `InputError`."""
        people = {known: self.actors[number] for known, number in self.ids.items() if number in self.actors}
        if name not in people:
            raise InputError(f"The run has nobody called {name!r} for a camera to go with. It has {', '.join(people)}.")
        return replace(self, watched=(people[name],))

    @property
    def lead(self) -> Actor:
        return self.watched[0]

    def moving(self, frame: int) -> dict[int, Surface | MovingSurface]:
        """By id."""
        things = {k: MovingSurface(own, track[frame], np.zeros((0, 3))) for k, (own, track) in self.moved.items()}
        return {**things, **{number: actor.surface(frame) for number, actor in self.actors.items()}}
