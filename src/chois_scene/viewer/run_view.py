"""A run in the scene, at any frame. The live page and the exported one both draw through this."""

from dataclasses import dataclass

import numpy as np
from jaxtyping import Float
from numpy import ndarray as Array
from viser import FrameHandle, ViserServer

from ..body import skeleton as sk
from ..geometry.transforms import Z, unit
from ..io.runs.replay import Replay
from ..rendering.camera import Camera
from ..rendering.storeys import floors_shown
from .avatar import Avatar
from .marks import Contacts, add_faults, add_paths, add_waypoints, group
from .playback import Playback
from .scene_graph import WORLD, SceneGraph

TAKE = f"{WORLD}/take"
LOOK_AT = np.array([0.0, 0.0, 0.8])
DISTANCE_M, ELEVATION, FIELD_OF_VIEW = 5.4, np.radians(30), np.radians(40)
WATCHED = [*sk.WRISTS, *sk.ANKLES, *sk.KNEES, sk.PELVIS]


@dataclass(frozen=True)
class DisplayOptions:
    follow: bool = True
    walls: bool = False
    paths: bool = True
    waypoints: bool = True
    contacts: bool = False
    failed_checks: bool = True
    movable_things: bool = False
    shadows: bool = False


class RunView:
    def __init__(self, view: SceneGraph, playback: Playback, avatars: dict[str, Avatar] | None = None) -> None:
        """`avatars` are those that the page has, by name. It gets any more that are needed."""
        self.playback, self._view, api = playback, view, view.api
        replay = playback.replay
        self._object_poses = replay.object_poses
        self._named = {name for one in replay.people for step in one.record.steps for name in step.landmarks}
        view.set_scene(replay.scene, self._object_poses, self._named)
        avatars = {} if avatars is None else avatars
        for one in replay.people:
            avatars.setdefault(one.name, Avatar(api, f"{TAKE}/{one.name}")).show(one.body)
        self._avatars = [avatars[one.name] for one in replay.people]
        names = "paths", "waypoints", "contacts", "failed_checks"
        self._groups = {name: group(api, f"{TAKE}/{name}") for name in names}
        self._by_step, self._contacts = list[tuple[Replay, int, FrameHandle]](), list[Contacts]()
        for one in replay.people:
            self._add_marks(one, f"/{one.name}" if one.number else "")
        add_faults(api, f"{TAKE}/failed_checks", playback)

    def remove(self) -> None:
        for avatar in self._avatars:
            avatar.hide()
        for handle in self._groups.values():
            handle.remove()

    def _add_marks(self, person: Replay, under: str) -> None:
        api, floors = self._view.api, floors_shown(person.scene, person.poses.joints)
        for number, (step, span) in enumerate(zip(person.record.steps, person.record.spans)):
            waypoints = [step.positions(mover) for mover in (("person", "object") if step.object else ("person",))]
            for name, add in (("paths", add_paths), ("waypoints", add_waypoints)):
                own = group(api, f"{TAKE}/{name}{under}/step_{number + 1}", visible=False)
                own.position = floors[span.start] * Z
                self._by_step.append((person, number, own))
                add(api, own.name, waypoints)
        self._contacts.append(Contacts(api, f"{TAKE}/contacts{under}", person))

    def pose(self, frame: int, display: DisplayOptions) -> None:
        replay, floor_m = self.playback.replay, self.playback.floors[frame]
        for person, avatar, contacts in zip(replay.people, self._avatars, self._contacts):
            avatar.pose(person.poses, frame)
            contacts.pose(frame)
        if self._view.scene.level_m != floor_m:
            self._view.set_scene(replay.scene.on_level(floor_m), self._object_poses, self._named)
        poses, pelvis = {name: own[frame] for name, own in self._object_poses.items()}, replay.poses.pelvis[frame]
        self._view.place(poses, [name for name, pose in poses.items() if np.linalg.norm(pose[:3, 3] - pelvis) < 1.2])
        self._view.show_walls(display.walls)
        if display.follow:
            self._view.centre_on(self.playback.focus[frame])
        for name, handle in self._groups.items():
            handle.visible = getattr(display, name)
        for person, number, handle in self._by_step:
            handle.visible = number == int(person.tracks.step[frame])

    def clearest_eye(self) -> Float[Array, "3"]:
        """From the followed point: where furniture hides least of the person, who is best seen from ahead and aside."""
        replay, frames = self.playback.replay, np.linspace(0, self.playback.frames - 1, 40).astype(int)
        points = replay.poses.joints[frames][:, WATCHED]
        holding = replay.tracks.hand_contact[frames].any(axis=1)
        ahead = replay.poses.global_rotations[frames, sk.PELVIS, :2, 2]

        def cost(eye: Array) -> float:
            eyes = np.broadcast_to((self.playback.focus[frames] + eye)[:, None], points.shape)
            hidden = self._view.hidden(points.reshape(-1, 3), eyes.reshape(-1, 3)) / points[..., 0].size
            return 3 * hidden + np.average(np.abs(ahead @ unit(eye[:2]) - 0.4), weights=1 + 2 * holding)

        distance_m = DISTANCE_M + self.playback.spread_m
        return min((eye_at(angle, ELEVATION, distance_m) for angle in np.radians(np.arange(10, 360, 20))), key=cost)


def eye_at(angle: float, elevation: float = ELEVATION, distance_m: float = DISTANCE_M) -> Float[Array, "3"]:
    return Camera.orbiting(LOOK_AT, angle, elevation, distance_m).eye


def aim_camera(server: ViserServer, eye: Float[Array, "3"]) -> None:
    """For pages that are yet to open."""
    camera = server.initial_camera
    camera.position, camera.look_at, camera.fov, camera.near = eye, LOOK_AT, FIELD_OF_VIEW, 0.1
