"""A run on the stage, at any frame. The live page and the exported one both draw through this."""

from dataclasses import dataclass

import numpy as np
from jaxtyping import Float
from numpy import ndarray as Array
from viser import ViserServer

from ..body import skeleton as sk
from ..geometry.transforms import unit
from .figure import Figure
from .marks import Contacts, add_faults, add_paths, add_waypoints, group
from .showing import Showing
from .stage import WORLD, Stage

TAKE = f"{WORLD}/take"
LOOK_AT = np.array([0.0, 0.0, 0.8])
DISTANCE_M, ELEVATION, FIELD_OF_VIEW = 5.4, np.radians(30), np.radians(40)
WATCHED = [*sk.WRISTS, *sk.ANKLES, *sk.KNEES, sk.PELVIS]


@dataclass(frozen=True)
class Switches:
    follow: bool = True
    walls: bool = False
    paths: bool = True
    waypoints: bool = True
    contacts: bool = False
    failed_checks: bool = True
    shadows: bool = False


class Performer:
    def __init__(self, stage: Stage, showing: Showing) -> None:
        self.showing, self._stage, api = showing, stage, stage.api
        replay, steps = showing.replay, showing.record.steps
        self._object_poses = replay.object_poses
        stage.set_scene(replay.scene, self._object_poses, {name for step in steps for name in step.landmarks})
        self._root = group(api, TAKE)
        self._figure = Figure(api, f"{TAKE}/person", replay.body)
        names = "paths", "waypoints", "contacts", "failed_checks"
        self._groups = {name: group(api, f"{TAKE}/{name}") for name in names}
        self._by_step = []
        for number, step in enumerate(steps):
            for name, add in (("paths", add_paths), ("waypoints", add_waypoints)):
                own = group(api, f"{TAKE}/{name}/step_{number + 1}", visible=False)
                self._by_step.append((number, own))
                add(api, own.name, step)
        self._contacts = Contacts(api, f"{TAKE}/contacts", showing)
        add_faults(api, f"{TAKE}/failed_checks", showing)

    def pose(self, frame: int, switches: Switches) -> None:
        self._figure.pose(self.showing.replay.poses, frame)
        self._contacts.pose(frame)
        self._stage.place({name: poses[frame] for name, poses in self._object_poses.items()})
        if switches.follow:
            self._stage.centre_on(self.showing.focus[frame])
        for name, handle in self._groups.items():
            handle.visible = getattr(switches, name)
        step = self.showing.step_at(frame)
        for number, handle in self._by_step:
            handle.visible = number == step

    def remove(self) -> None:
        self._root.remove()

    def clearest_eye(self) -> Float[Array, "3"]:
        """From the followed point: where furniture hides least of the person, who is best seen from ahead and aside."""
        replay, frames = self.showing.replay, np.linspace(0, self.showing.frames - 1, 40).astype(int)
        points = replay.poses.joints[frames][:, WATCHED]
        holding = replay.tracks.hand_contact[frames].any(axis=1)
        ahead = replay.poses.global_rotations[frames, sk.PELVIS, :2, 2]

        def cost(eye: Array) -> float:
            eyes = np.broadcast_to((self.showing.focus[frames] + eye)[:, None], points.shape)
            hidden = self._stage.hidden(points.reshape(-1, 3), eyes.reshape(-1, 3)) / points[..., 0].size
            return 3 * hidden + np.average(np.abs(ahead @ unit(eye[:2]) - 0.4), weights=1 + 2 * holding)

        return min((eye_at(angle) for angle in np.radians(np.arange(10, 360, 20))), key=cost)


def eye_at(angle: float, elevation: float = ELEVATION, distance_m: float = DISTANCE_M) -> Float[Array, "3"]:
    level = np.cos(elevation)
    return LOOK_AT + distance_m * np.array([level * np.cos(angle), level * np.sin(angle), np.sin(elevation)])


def aim_camera(server: ViserServer, eye: Float[Array, "3"]) -> None:
    """For pages that are yet to open."""
    camera = server.initial_camera
    camera.position, camera.look_at, camera.fov, camera.near = eye, LOOK_AT, FIELD_OF_VIEW, 0.1
