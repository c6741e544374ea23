"""`.xml`: a run as a MuJoCo model in the world frame, with a keyframe for each frame."""

import re
from pathlib import Path
from typing import Any
from xml.etree.ElementTree import Element, ElementTree, SubElement, indent

import numpy as np
from numpy import ndarray as Array
from trimesh import Trimesh

from ...body import skeleton as sk
from ...body.body import Body
from ...body.collision import collision_spheres
from ...core.balance import BODY_KG
from ...geometry.boxes import covering_boxes
from ...geometry.shape import tightest_rectangle
from ...geometry.transforms import to_quaternion_track, turn_xy
from ...progress import Report
from ...scenes.colours import vertex_colours
from ...scenes.mass import mass_kg
from ...scenes.scene import PERSON, Instance
from ..runs.replay import Replay
from .bvh import depth_first
from .options import ExportOptions
from .retiming import retimed

CELLS, CELL_RANGE_M = 16, (0.025, 0.06)
"""An instance collides as boxes, on a grid that has about so many cells along its longest side."""
THINNEST_M, FINGER_M = 0.004, 0.008
FINGER_KG = 0.01
DRAWN, COLLIDING = 2, 3
"""Groups of geoms. MuJoCo's viewer hides the second at first."""
GEOM_CLASSES: dict[str, dict[str, Any]] = {
    "drawn": {"type": "mesh", "contype": 0, "conaffinity": 0, "group": DRAWN, "mass": 0},
    "solid": {"type": "box", "group": COLLIDING},
}


def write_mjcf(replay: Replay, options: ExportOptions, path: Path, progress: Report) -> None:
    tracks, scene = retimed(replay.tracks, options.fps), replay.scene
    model = Element("mujoco", model="chois-scene")
    _add(model, "compiler", angle="radian")
    defaults = SubElement(model, "default")
    for name, settings in GEOM_CLASSES.items():
        _add(_add(defaults, "default", **{"class": name}), "geom", **settings)
    assets, world = SubElement(model, "asset"), SubElement(model, "worldbody")
    _add(world, "light", directional="true", dir=(0.3, 0.2, -1), castshadow="false")

    columns = []
    for number, person in enumerate(replay.people):
        own = retimed(person.tracks, options.fps)
        _add(_add(defaults, "default", **{"class": person.name}), "geom", **_colliding(number, len(replay.people)))
        _add_person(
            model, world, person.name, person.body, own.joints[0, sk.PELVIS], _wxyz(own.rotations[0, sk.PELVIS])
        )
        columns += [own.joints[:, sk.PELVIS], _wxyz(own.rotations[:, depth_first()]).reshape(len(own.joints), -1)]
    for name, poses in zip(replay.object_poses, tracks.object_poses.swapaxes(0, 1)):
        body = _add(world, "body", name=_name(name), pos=scene[name].position)
        columns.append(_add_joint(body, scene[name], poses))
        _add_instance(assets, body, scene[name], moves=True)
        if (joint := scene[name].joint) and joint.parent and not options.no_scene:
            _add(SubElement(model, "contact"), "exclude", body1=_name(name), body2=_name(joint.parent))
    for one in () if options.no_scene else scene.instances:
        if one.name not in replay.object_poses:
            _add_instance(assets, _add(world, "body", name=_name(one.name)), one, moves=False)
    keys = SubElement(model, "keyframe")
    for frame, qpos in enumerate(np.hstack(columns)):
        _add(keys, "key", time=frame / tracks.fps, qpos=qpos)
    indent(model, " ")
    ElementTree(model).write(path, "utf-8")


def _colliding(number: int, people: int) -> dict[str, Any]:
    """With the scene, whose bit is the lowest, and with the people before, but not with itself."""
    kind = {"contype": 1 | 2 << number} if people > 1 else {}
    return kind | {"conaffinity": (2 << number) - 2, "group": COLLIDING}


def _add_person(model: Element, world: Element, person: str, body: Body, position: Array, turn: Array) -> None:
    skeleton, spheres, bones = body.skeleton, collision_spheres(body), list[Element]()
    masses = BODY_KG * (skeleton.height_m / 1.72) ** 2 * spheres.radii**3 / np.sum(spheres.radii**3)
    names = [f"{person}/{joint}" for joint in sk.JOINT_NAMES]
    for joint, (name, parent) in enumerate(zip(names, sk.PARENTS)):
        if parent < 0:
            bones.append(_add(world, "body", name=name, pos=position, quat=turn, childclass=person))
        else:
            bones.append(_add(bones[parent], "body", name=name, pos=skeleton.offsets[joint]))
        _add(bones[-1], "joint", name=name, type="free" if parent < 0 else "ball")
        own = np.flatnonzero(spheres.bones == joint)
        for k in own:
            _add(bones[-1], "geom", pos=spheres.offsets[k], size=spheres.radii[k], mass=masses[k])
        if not len(own):
            _add(bones[-1], "geom", size=FINGER_M, mass=FINGER_KG)
    skin = _add(SubElement(model, "deformable"), "skin", name=person, vertex=body.vertices, face=body.faces)
    for name, rest, weights in zip(names, skeleton.rest_joints, body.dense_weights().T):
        if len(held := np.flatnonzero(weights)):
            _add(skin, "bone", body=name, bindpos=rest, bindquat=(1, 0, 0, 0), vertid=held, vertweight=weights[held])


def _add_joint(body: Element, instance: Instance, poses: Array) -> Array:
    """A door's hinge, a drawer's slide, or else a free joint. Returns its coordinates in each frame."""
    name, joint = _name(instance.name), instance.joint
    if not joint:
        _add(body, "freejoint", name=name)
        return np.hstack([poses[:, :3, 3], _wxyz(to_quaternion_track(poses[:, :3, :3]))])
    kind, limits = "slide" if joint.slides else "hinge", (-joint.value, joint.limit - joint.value)
    _add(body, "joint", name=name, type=kind, pos=joint.origin - instance.position, axis=joint.axis, range=limits)
    upright = np.column_stack([poses[:, :3, 3], np.arctan2(poses[:, 1, 0], poses[:, 0, 0])])
    return np.array([[joint.change(instance.pose, pose)] for pose in upright])


def _add_instance(assets: Element, body: Element, instance: Instance, moves: bool) -> None:
    parts, points = instance.own_parts() if moves else instance.parts, instance.points - moves * instance.position
    meshes = [part for part in parts if isinstance(part, Trimesh) and len(part.vertices) > 3 and part.area > 1e-8]
    for mesh in meshes:
        name = f"mesh{len(assets)}"
        _add(assets, "mesh", name=name, vertex=mesh.vertices, face=mesh.faces, inertia="shell")
        _add(body, "geom", mesh=name, rgba=[*vertex_colours(mesh).mean(axis=0) / 255, 1], **{"class": "drawn"})
    yaw = tightest_rectangle(points[:, :2])[0]
    boxes = covering_boxes(turn_xy(points, -yaw), float(np.clip(instance.size.max() / CELLS, *CELL_RANGE_M)))
    halves = np.ptp(boxes, axis=1).clip(THINNEST_M) / 2
    centres = np.column_stack([boxes[..., :2].mean(axis=1), boxes[:, 1, 2] - halves[:, 2]])  # tops stay where they are
    areas = np.sum(halves * np.roll(halves, 1, axis=1), axis=1)
    shared = {"class": "solid", "euler": (0, 0, yaw)} | ({} if meshes else {"group": DRAWN})
    for centre, half, share in zip(turn_xy(centres, yaw), halves, areas / areas.sum()):
        _add(body, "geom", pos=centre, size=half, **shared, **({"mass": share * mass_kg(instance)} if moves else {}))


def _add(parent: Element, tag: str, **attributes: Any) -> Element:
    return SubElement(parent, tag, {key: _text(value) for key, value in attributes.items()})


def _text(value: Any) -> str:
    return value if isinstance(value, str) else " ".join(f"{x:.7g}" for x in np.ravel(value).round(6).tolist())


def _wxyz(xyzw: Array) -> Array:
    return np.roll(xyzw, 1, axis=-1)


def _name(instance: str) -> str:
    """XML holds no control characters, and MuJoCo has its own `world`."""
    name = "".join(c if c.isprintable() else c.encode("unicode_escape").decode() for c in instance)
    return f"scene/{name}" if name == "world" or re.match(rf"{PERSON}(_\d)?/", name) else name
