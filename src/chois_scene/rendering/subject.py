"""What a film shows, and which points of it the camera must keep in sight."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from jaxtyping import Bool, Float, Int
from numpy import ndarray as Array

from ..body import skeleton as sk
from ..body.body import Body
from ..body.kinematics import Poses
from ..geometry.transforms import Z, lengths, rigid, transform
from ..scenes.scene import STOREY_HEIGHT_M, Scene
from .raycast import Surface
from .surfaces import surface_of
from .viewpoints import WATCHED

AT_HAND_M = 1.3
"""An object belongs in the frame when its middle is this near to the person."""
OBJECT_POINTS = 6


@dataclass(frozen=True, eq=False)
class FilmSubject:
    scene: Scene
    """As it first stands."""
    body: Body
    poses: Poses
    object_poses: dict[str, Float[Array, "frames 4 4"]]
    step: Int[Array, "frames"]
    holding: Bool[Array, "frames"]
    fps: int
    landmarks: frozenset[str] = frozenset()
    others: tuple[tuple[Body, Poses], ...] = ()
    """Further people. The cuts and the storey that is shown follow the first."""

    @property
    def people(self) -> list[tuple[Body, Poses]]:
        return [(self.body, self.poses), *self.others]

    def present(self, frame: int) -> dict[int, Poses]:
        """Those who are on the storey, by their number."""
        here = (k for k, (_, poses) in enumerate(self.people) if not k or _on_storey(poses.pelvis[frame, 2]))
        return {k: self.people[k][1] for k in here}

    @cached_property
    def things(self) -> dict[str, Surface]:
        """Each moved object in its own frame."""
        return {name: surface_of(self.scene[name].own_parts()) for name in self.object_poses}

    def part(self, frames: slice, floor_m: float) -> "FilmSubject":
        """Some frames on one storey, with its floor at z = 0 and without the objects that are on another."""
        drop, scene = rigid(np.eye(3), -floor_m * Z), self.scene.on_level(floor_m)
        tracks = {name: drop @ track[frames] for name, track in self.object_poses.items()}
        heights = {name: track[:, 2, 3] for name, track in tracks.items()}
        here = {name: tracks[name] for name, z in heights.items() if z.max() > -1.0 and z.min() < STOREY_HEIGHT_M}
        people = [(body, replace(one[frames], pelvis=one.pelvis[frames] - floor_m * Z)) for body, one in self.people]
        cut = replace(self, scene=scene, object_poses=here, step=self.step[frames], holding=self.holding[frames])
        return replace(cut, poses=people[0][1], others=tuple(people[1:]))

    def moving(self, frames: range) -> list[str]:
        return [name for name, poses in self.object_poses.items() if np.ptp(poses[frames], axis=0).max() > 1e-4]

    def watched(self, frames: Iterable[int]) -> list[Float[Array, "n 3"]]:
        """For each frame, points that should not be hidden."""
        own = {name: self.scene[name].shape.sample(OBJECT_POINTS) for name in self.object_poses}
        return [
            np.vstack(
                [*(one.joints[frame, WATCHED] for one in self.present(frame).values()), *self._at_hand(own, frame)]
            )
            for frame in frames
        ]

    def outlines(self, frames: Iterable[int]) -> list[Float[Array, "n 3"]]:
        """For each frame, points whose bounds are those of the people and of what is at hand."""
        points = {name: self.scene[name].shape.points for name in self.object_poses}
        directions = np.mgrid[-1:2, -1:2, -1:2].reshape(3, -1)
        own = {name: one[(one @ directions).argmax(axis=0)] for name, one in points.items()}
        return [
            np.vstack([*(_with_crown(one, frame) for one in self.present(frame).values()), *self._at_hand(own, frame)])
            for frame in frames
        ]

    def _at_hand(self, own: dict[str, Array], frame: int) -> list[Array]:
        poses = {name: track[frame] for name, track in self.object_poses.items()}
        spots = np.array([one.pelvis[frame, :2] for one in self.present(frame).values()])
        near = [name for name, pose in poses.items() if lengths(pose[:2, 3] - spots).min() < AT_HAND_M]
        return [transform(poses[name], own[name]) for name in near]


def _on_storey(pelvis_m: float) -> bool:
    return -0.5 < pelvis_m < STOREY_HEIGHT_M


def _with_crown(poses: Poses, frame: int) -> Float[Array, "53 3"]:
    crown = poses.joints[frame, sk.HEAD] + 0.2 * poses.global_rotations[frame, sk.HEAD, :, 1]
    return np.vstack([poses.joints[frame], crown])
