"""What is drawn over the scene: a step's paths and waypoints, contacts, and failed checks."""

from collections.abc import Iterator, Sequence

import numpy as np
import trimesh
from jaxtyping import Float
from numpy import ndarray as Array
from viser import FrameHandle, SceneApi, SceneNodeHandle

from ..body import skeleton as sk
from ..core.constraints import WAYPOINT_FRAMES, interpolate
from ..geometry.transforms import Z, transform
from ..io.runs.replay import Replay
from ..io.text import printable
from ..scenes.furniture import Colour
from ..scenes.scene import Instance
from .layers import SceneLayer, joined
from .playback import Playback

PERSON, OBJECT, CONTACT, FAULT = (20, 100, 235), (240, 100, 10), (40, 230, 120), (255, 50, 60)
LIFT_M = 0.025
"""Marks on the floor lie this far above it, and so above a rug."""
LONGEST_LABEL = 60
Waypoints = Sequence[Float[Array, "waypoints n"]]
"""The person's, and then the object's if there is one. Each row begins with x and y."""


def group(api: SceneApi, path: str, visible: bool = True) -> FrameHandle:
    return api.add_frame(path, show_axes=False, visible=visible)


def add_label(api: SceneApi, path: str, text: str, position: Array) -> SceneNodeHandle:
    text = printable(text)
    shortened = text if len(text) <= LONGEST_LABEL else f"{text[:LONGEST_LABEL]}..."
    return api.add_label(path, shortened, position=position, anchor="bottom-center")


def add_paths(api: SceneApi, path: str, waypoints: Waypoints) -> None:
    for name, points, colour in _on_the_floor(waypoints):
        knots = WAYPOINT_FRAMES * np.arange(len(points))
        _add_line(api, f"{path}/{name}", interpolate(knots, points, np.arange(0, knots[-1] + 1, 3)), colour, 0.015)


def add_waypoints(api: SceneApi, path: str, waypoints: Waypoints) -> None:
    dot = trimesh.creation.cylinder(0.045, 0.004, sections=16)
    for name, points, colour in _on_the_floor(waypoints):
        dots = joined([trimesh.Trimesh(dot.vertices + point, dot.faces, process=False) for point in points])
        api.add_mesh_simple(
            f"{path}/{name}", *dots, color=colour, flat_shading=True, cast_shadow=False, receive_shadow=False
        )


def add_goal(api: SceneApi, path: str, moved: Instance, pose: Float[Array, "4 4"]) -> None:
    """The object's ghost where it is to end."""
    layer = SceneLayer([(moved.name, part) for part in moved.own_parts()])
    if layer.meshes:
        vertices, faces = joined([mesh for _, mesh in layer.meshes])
        api.add_mesh_simple(
            path, transform(pose, vertices), faces, color=OBJECT, opacity=0.55, flat_shading=True, cast_shadow=False
        )
    else:
        api.add_point_cloud(path, transform(pose, layer.points()[0]), OBJECT, point_size=0.02, precision="float32")


def add_faults(api: SceneApi, path: str, playback: Playback) -> None:
    """The way that the culprit goes in each fault's frames, with the check's name above."""
    for number, fault in enumerate(playback.faults):
        replay = next(one for one in playback.replay.people if one.name == fault.check.person)
        track = replay.object_poses[fault.object][:, :3, 3] if fault.object else replay.poses.pelvis
        spot = track[fault.middle] * [1, 1, 0]
        angles = np.linspace(0, 2 * np.pi, 49)
        ring = spot + np.stack([0.45 * np.cos(angles), 0.45 * np.sin(angles), np.full_like(angles, LIFT_M)], axis=1)
        _add_line(api, f"{path}/{number}/ring", ring, FAULT, 0.035)
        _add_line(api, f"{path}/{number}/way", track[fault.frames], FAULT, 0.035)
        add_label(api, f"{path}/{number}/name", str(fault), spot + (1.9 + 0.16 * number) * Z)


class Contacts:
    """A glow on each palm that holds, and a disc under each foot that is planted."""

    def __init__(self, api: SceneApi, path: str, replay: Replay) -> None:
        poses, tracks = replay.poses, replay.tracks
        soles = (poses.joints[:, sk.ANKLES] + 2 * poses.joints[:, sk.TOES]) / 3 * [1, 1, 0] + LIFT_M / 2 * Z
        self._places = np.concatenate([poses.palms, soles], axis=1).round(3)
        self._touching = np.concatenate([tracks.hand_contact, tracks.foot_contact], axis=1).astype(bool)
        shapes = {
            "hand": trimesh.creation.icosphere(2, 0.06),
            "foot": trimesh.creation.cylinder(0.15, 0.004, sections=24),
        }
        self._marks = [
            api.add_mesh_simple(
                f"{path}/{side}_{part}", shape.vertices, shape.faces, color=CONTACT, opacity=0.5, cast_shadow=False
            )
            for part, shape in shapes.items()
            for side in sk.SIDES
        ]

    def pose(self, frame: int) -> None:
        for mark, place, touching in zip(self._marks, self._places[frame], self._touching[frame].tolist()):
            mark.visible = touching
            if touching:
                mark.position = place


def _on_the_floor(waypoints: Waypoints) -> Iterator[tuple[str, Float[Array, "waypoints 3"], Colour]]:
    for rows, (name, lift_m, colour) in zip(
        waypoints, (("person", LIFT_M, PERSON), ("object", LIFT_M + 0.005, OBJECT))
    ):
        yield name, np.insert(rows[:, :2], 2, lift_m, axis=1), colour


def _add_line(api: SceneApi, path: str, points: Array, colour: Sequence[int], width_m: float) -> None:
    segments = np.stack([points[:-1], points[1:]], axis=1)
    moving = np.linalg.norm(points[1:] - points[:-1], axis=1) > 1e-4  # a segment of no length is drawn as a streak
    if moving.any():
        api.add_line_segments(path, segments[moving], np.array(colour, np.uint8), thickness=width_m)
