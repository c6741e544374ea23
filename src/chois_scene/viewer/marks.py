"""What is drawn over the scene: a step's paths and waypoints, contacts, and failed checks."""

from collections.abc import Sequence

import numpy as np
import trimesh
from jaxtyping import Float
from numpy import ndarray as Array
from viser import FrameHandle, SceneApi, SceneNodeHandle

from ..body import skeleton as sk
from ..core.constraints import interpolate
from ..evaluation.text import printable
from ..geometry.transforms import Z, about, rigid, transform
from ..io.runs.records import Step
from ..scenes.furniture import Colour
from ..scenes.scene import Scene
from .layers import SceneLayer, joined
from .playback import Playback

PERSON, OBJECT, CONTACT, FAULT = (20, 100, 235), (240, 100, 10), (40, 230, 120), (255, 50, 60)
LIFT_M = 0.025
"""Marks on the floor lie this far above it, and so above a rug."""
LONGEST_LABEL = 60


def group(api: SceneApi, path: str, visible: bool = True) -> FrameHandle:
    return api.add_frame(path, show_axes=False, visible=visible)


def add_label(api: SceneApi, path: str, text: str, position: Array) -> SceneNodeHandle:
    text = printable(text)
    shortened = text if len(text) <= LONGEST_LABEL else f"{text[:LONGEST_LABEL]}..."
    return api.add_label(path, shortened, position=position, anchor="bottom-center")


def add_paths(api: SceneApi, path: str, step: Step) -> None:
    knots = np.array([waypoint.frame for waypoint in step.waypoints])
    for name, (points, colour) in _tracks(step).items():
        _add_line(api, f"{path}/{name}", interpolate(knots, points, np.arange(0, step.frames, 3)), colour, 0.015)


def add_waypoints(api: SceneApi, path: str, step: Step) -> None:
    dot = trimesh.creation.cylinder(0.045, 0.004, sections=16)
    for name, (points, colour) in _tracks(step).items():
        dots = joined([trimesh.Trimesh(dot.vertices + point, dot.faces, process=False) for point in points])
        api.add_mesh_simple(
            f"{path}/{name}", *dots, color=colour, flat_shading=True, cast_shadow=False, receive_shadow=False
        )


def add_goal(api: SceneApi, path: str, step: Step, scene: Scene) -> None:
    """The object's ghost where it is to end."""
    if not step.object:
        return
    layer = SceneLayer([(step.object, part) for part in scene[step.object].own_parts()])
    pose = rigid(about(Z, np.radians(step.goal.yaw or 0.0)), np.array(step.goal.position))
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
        replay = playback.replay
        track = replay.object_poses[fault.object][:, :3, 3] if fault.object else replay.poses.pelvis
        spot = track[fault.middle] * [1, 1, 0]
        angles = np.linspace(0, 2 * np.pi, 49)
        ring = spot + np.stack([0.45 * np.cos(angles), 0.45 * np.sin(angles), np.full_like(angles, LIFT_M)], axis=1)
        _add_line(api, f"{path}/{number}/ring", ring, FAULT, 0.035)
        _add_line(api, f"{path}/{number}/way", track[fault.frames], FAULT, 0.035)
        add_label(api, f"{path}/{number}/name", str(fault), spot + (1.9 + 0.16 * number) * Z)


class Contacts:
    """A glow on each palm that holds, and a disc under each foot that is planted."""

    def __init__(self, api: SceneApi, path: str, playback: Playback) -> None:
        poses, tracks = playback.replay.poses, playback.replay.tracks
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


def _tracks(step: Step) -> dict[str, tuple[Float[Array, "waypoints 3"], Colour]]:
    tracks = {"person": (np.array([(*one.person.position, LIFT_M) for one in step.waypoints]), PERSON)}
    if step.object:
        places = [(*one.object.position[:2], LIFT_M + 0.005) for one in step.waypoints if one.object]
        tracks["object"] = np.array(places), OBJECT
    return tracks


def _add_line(api: SceneApi, path: str, points: Array, colour: Sequence[int], width_m: float) -> None:
    segments = np.stack([points[:-1], points[1:]], axis=1)
    moving = np.linalg.norm(points[1:] - points[:-1], axis=1) > 1e-4  # a segment of no length is drawn as a streak
    if moving.any():
        api.add_line_segments(path, segments[moving], np.array(colour, np.uint8), thickness=width_m)
