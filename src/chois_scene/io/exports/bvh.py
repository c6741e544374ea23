"""`.bvh`: the person's skeleton and motion, with the objects' tracks in a JSON file beside it."""

import json
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from jaxtyping import Float
from numpy import ndarray as Array
from scipy.spatial.transform import Rotation

from ...body import skeleton as sk
from ...body.body import Body
from ...geometry.transforms import unit, wrap
from ...progress import Report
from ..runs.replay import Replay
from ..runs.stored import Tracks
from .file_frames import ExportNode, FileFrame
from .formats import file_of
from .glb import frame_of
from .joint_names import NAMES
from .options import ExportOptions
from .retiming import retimed

FORMAT = 1
OBJECTS_SUFFIX = ".objects.json"
ROOT_ORDER, JOINT_ORDER = "YXZ", "ZXY"
"""The root's heading comes first, so that its middle angle stays far from the gimbal's lock at 90 degrees."""


def write_bvh(replay: Replay, options: ExportOptions, path: Path, progress: Report) -> None:
    tracks, frame = retimed(replay.tracks, options.fps), frame_of(replay, options)
    objects = {"format": FORMAT, "fps": tracks.fps, "objects": _objects(replay, tracks, frame)}
    path.with_suffix(OBJECTS_SUFFIX).write_text(json.dumps(objects) + "\n", encoding="ascii")
    for one in replay.people:
        _write_person(one, options, frame, file_of(one, path))


def _write_person(replay: Replay, options: ExportOptions, frame: FileFrame, path: Path) -> None:
    tracks = retimed(replay.tracks, options.fps)
    body = replay.body.resized(replay.body.skeleton.height_m * frame.units_per_m)
    pelvis, quaternions = frame.person(tracks)
    orders = ["ZYX" if abs(frame.file_from_world[2, 2]) > abs(frame.file_from_world[1, 2]) else ROOT_ORDER]
    orders += [JOINT_ORDER] * (len(sk.PARENTS) - 1)
    angles = [_degrees(quaternions[:, joint], orders[joint]) for joint in depth_first()]
    lines = ["HIERARCHY", *_hierarchy(sk.PELVIS, body, NAMES[options.names], orders), "MOTION"]
    lines += [f"Frames: {len(pelvis)}", f"Frame Time: {1 / tracks.fps:.8f}"]
    np.savetxt(path, np.hstack([pelvis, *angles]), "%.5f", header="\n".join(lines), comments="")


def depth_first(joint: int = sk.PELVIS) -> list[int]:
    return [joint, *(below for child in sk.CHILDREN[joint] for below in depth_first(child))]


def _hierarchy(joint: int, body: Body, names: Sequence[str], orders: Sequence[str]) -> Iterator[str]:
    moves = ["Xposition", "Yposition", "Zposition"] if joint == sk.PELVIS else []
    channels = moves + [f"{axis}rotation" for axis in orders[joint]]
    offset = np.zeros(3) if moves else body.skeleton.offsets[joint]  # some readers add the root's, and others do not
    inner = [_offset(offset), f"CHANNELS {len(channels)} {' '.join(channels)}"]
    inner += [line for child in sk.CHILDREN[joint] for line in _hierarchy(child, body, names, orders)]
    if not sk.CHILDREN[joint]:
        inner += ["End Site", "{", "\t" + _offset(_tip(joint, body)), "}"]
    yield from (f"{'ROOT' if moves else 'JOINT'} {names[joint]}", "{", *(f"\t{line}" for line in inner), "}")


def _offset(vector: Float[Array, "3"]) -> str:
    return "OFFSET {:.6f} {:.6f} {:.6f}".format(*vector)


def _tip(joint: int, body: Body) -> Float[Array, "3"]:
    """From a last joint to the end of the skin that it moves: the crown, the toes or a fingertip."""
    along = np.eye(3)[1 if joint == sk.HEAD else 2] if joint < sk.BODY_JOINTS else unit(body.skeleton.offsets[joint])
    skin = body.vertices[((body.bones == joint) * body.weights).sum(axis=1) > 0.5] - body.skeleton.rest_joints[joint]
    return along * (skin @ along).max(initial=0.005 * body.skeleton.height_m)


def _degrees(xyzw: Float[Array, "frames 4"], order: str) -> Float[Array, "frames 3"]:
    """Euler angles that do not jump between frames, since players interpolate each on its own."""
    angles = Rotation.from_quat(xyzw).as_euler(order, suppress_warnings=True)
    twins = angles * [1, -1, 1] + np.pi  # the other three angles that give the same turn
    stay, swap = (np.abs(wrap(other[1:] - angles[:-1])).sum(axis=1) for other in (angles, twins))
    swapped = np.cumsum(np.append(False, swap < stay)) % 2 == 1
    return np.degrees(np.unwrap(np.where(swapped[:, None], twins, angles), axis=0))


def _objects(replay: Replay, tracks: Tracks, frame: FileFrame) -> list[dict[str, Any]]:
    """The same nodes as in a `.glb` with the same options. In the world frame, they need no scene."""
    poses = zip(replay.object_poses, tracks.object_poses.swapaxes(0, 1))
    nodes = [ExportNode(name, (), frame.axes, track) for name, track in poses]
    if frame.source:
        nodes = frame.nodes([frame.source[node.name] for node in nodes], tracks)
    return [
        {"name": node.name} | {key: (values.round(7) + 0.0).tolist() for key, values in vars(frame.track(node)).items()}
        for node in nodes
    ]
