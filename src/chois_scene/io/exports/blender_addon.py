"""A Blender add-on that puts a chois-scene run into the open scene: File > Import > chois-scene run.

It is also a script: `blender room.blend --python chois_scene_import.py -- RUN`. It runs in Blender's own Python, so it
is one file, and reads only the run folder.
"""

import json
import struct
import sys
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import bpy
import numpy as np
from bpy_extras.io_utils import ImportHelper
from mathutils import Matrix, kdtree

bl_info = {
    "name": "chois-scene run",
    "description": "Keys your own objects as a run moves them, and adds its people",
    "blender": (3, 4, 0),
    "location": "File > Import",
    "category": "Import-Export",
}

FORMAT = 1
SAME_M, SAME_SHARE, PROBES = 0.005, 0.9, 60
"""A mesh is part of a moved thing if this share of so many of its vertices are that near to the thing's."""
KEPT_UNITS = (".glb", ".gltf", ".obj", ".blend")
"""Blender has these files in their own units. It converts the others to metres."""
LEFT_OUT = "chois_scene_left_out"
Object = Any
Moves = dict[Object, np.ndarray]
"""For each object, and each frame: from where it stands in the scene to where it is then."""


def import_run(path: str) -> list[str]:
    """From a run's folder, or a file in it. Returns warnings. Raises `ValueError` before anything is changed."""
    folder, scene = Path(path) if Path(path).is_dir() else Path(path).parent, bpy.context.scene
    try:
        record, motion = json.loads((folder / "run.json").read_bytes()), dict(np.load(folder / "motion.npz"))
        if not (folder / "animation.glb").exists():
            raise ValueError(f"it has no animation.glb. Write one: chois-scene export {folder} {folder}/animation.glb")
        if record["format"] > FORMAT:
            raise ValueError("it is of a newer format, so write this add-on again with `chois-scene blender-addon`")
        glb, shapes = (
            (folder / "animation.glb").read_bytes(),
            [_vertices(folder / one["file"]) for one in record["objects"]],
        )
        people = [
            motion,
            *(dict(np.load(folder / f"people/{k + 1}.npz")) for k, _ in enumerate(record.get("also", ()))),
        ]
    except Exception as error:  # each reader has errors of its own
        raise ValueError(f"{folder} is not a run folder that can be read: {error}") from error
    blender_from_world = _frame(motion["world_from_scene"], Path(record["scene"]).suffix.lower() in KEPT_UNITS)
    frames = np.arange(len(motion["step"])) * scene.render.fps / scene.render.fps_base / motion["fps"]
    scene.frame_set(0)

    added, moves, missing = {one["name"] for one in record["added"]}, Moves(), []
    for thing, shape, poses in zip(record["objects"], shapes, motion["object_poses"].swapaxes(0, 1)):
        if thing["name"] not in added:
            first = blender_from_world @ poses[0]
            found = _objects_of(shape @ first[:3, :3].T + first[:3, 3], thing, SAME_M * np.linalg.norm(first[:3, 0]))
            moves.update(dict.fromkeys(found, blender_from_world @ poses @ np.linalg.inv(first)))
            missing += [] if found else [thing["name"]]
    _key(moves, frames)
    _add(glb, added | set(missing), blender_from_world, folder.name)
    for number, (own, steps) in enumerate(zip(people, [record, *record.get("also", ())])):
        for frame, words in _events(own, steps["steps"], motion["object_names"].tolist()):
            scene.timeline_markers.new(f"person_{number}: {words}" if number else words, frame=round(frames[frame]))
    scene.frame_start, scene.frame_end = 0, round(frames[-1])
    scene.frame_set(0)
    return [f"No object of its own stands where {name!r} starts, so a copy was added." for name in missing]


def _frame(world_from_scene: np.ndarray, kept_units: bool) -> np.ndarray:
    """The scene file's origin, with z up."""
    frame = np.eye(4)
    frame[:3, 3] = -world_from_scene[:3, 3]
    frame[:3] /= np.linalg.norm(world_from_scene[:3, 0]) if kept_units else 1.0
    return frame


def _vertices(ply: Path) -> np.ndarray:
    header, _, data = ply.read_bytes().partition(b"end_header\n")
    count, *fields = header.decode().split("element vertex ")[1].split("element")[0].splitlines()
    kinds = {"float": "<f4", "double": "<f8", "uchar": "u1"}
    rows = np.frombuffer(data, [(name, kinds[kind]) for _, kind, name in map(str.split, fields)], int(count))
    return np.column_stack([rows[axis] for axis in "xyz"]).astype(float)


def _objects_of(vertices: np.ndarray, thing: dict[str, Any], within: float) -> list[Object]:
    """By shape and place, since exporters and the reader rename things. An empty of the thing's name is its handle."""
    tree, bounds = kdtree.KDTree(len(vertices)), np.array([vertices.min(axis=0), vertices.max(axis=0)])
    for number, vertex in enumerate(vertices):
        tree.insert(vertex, number)
    tree.balance()
    parts, reached = set(), []
    for shown in bpy.context.evaluated_depsgraph_get().object_instances:
        for mesh in (shown.object.data, shown.object.original.data) if shown.object.type == "MESH" else ():
            probes = range(0, len(mesh.vertices), len(mesh.vertices) // PROBES + 1)
            near = [tree.find(shown.matrix_world @ mesh.vertices[k].co)[2] < within for k in probes]
            if near and np.mean(near) >= SAME_SHARE:
                parts.add((shown.parent if shown.is_instance else shown.object).original)
                reached += [shown.matrix_world @ vertex.co for vertex in mesh.vertices]
                break
    if not parts or np.abs([np.min(reached, axis=0), np.max(reached, axis=0)] - bounds).max() > 2 * within:
        return []
    named = bpy.context.scene.objects.get(thing["source_id"] or thing["name"])
    return [*parts, named] if named and named.type == "EMPTY" and parts <= set(named.children_recursive) else [*parts]


def _key(moves: Moves, frames: np.ndarray) -> None:
    """An object that its parent takes along needs no keys. Another thing that is its child is keyed to stay."""
    still = np.tile(np.eye(4), (len(frames), 1, 1))
    children = {child for one in moves for child in one.children_recursive if child.type == "MESH"}
    moves = {child: still for child in children if child.visible_get()} | moves
    rests = {one: np.array(one.matrix_world) for one in bpy.context.scene.objects}
    for one, own in moves.items():
        above = one.parent
        while above and above not in moves:
            above = above.parent
        if not np.allclose(own, carried := moves.get(above, still)):
            parent = rests[one] @ np.linalg.inv(np.array(one.matrix_basis))
            _key_object(one, np.linalg.solve(carried @ parent, own @ rests[one]), frames)


def _key_object(one: Object, matrices: np.ndarray, frames: np.ndarray) -> None:
    """In its parent's space and its own rotation mode, in a new action. One that it had is kept in the file."""
    if one.animation_data and one.animation_data.action:
        one.animation_data.action.use_fake_user = True
    one.animation_data_create().action = bpy.data.actions.new(f"{one.name} in the run")
    unscale = Matrix.Diagonal([1 / side for side in one.scale])
    euler, quaternion = one.rotation_euler.copy(), one.rotation_quaternion.copy()
    for frame, matrix in zip(frames, map(Matrix, matrices.tolist())):
        turn, one.location = (matrix.to_3x3() @ unscale).to_quaternion(), matrix.translation - one.delta_location
        turn.make_compatible(quaternion)
        if one.rotation_mode == "QUATERNION":
            one.rotation_quaternion, path = turn, "rotation_quaternion"
        elif one.rotation_mode == "AXIS_ANGLE":
            one.rotation_axis_angle, path = (turn.angle, *turn.axis), "rotation_axis_angle"
        else:
            one.rotation_euler, path = turn.to_euler(one.rotation_mode, euler), "rotation_euler"
        euler, quaternion = one.rotation_euler.copy(), turn
        for keyed in ("location", path):
            one.keyframe_insert(keyed, frame=frame)


def _add(glb: bytes, names: set[str], blender_from_world: np.ndarray, title: str) -> None:
    """The people, and the things of those names, under one empty."""
    vars(np).setdefault("bool", bool)  # Blender 3.4's importer uses it, and Debian 12's NumPy lacks it
    before = set(bpy.data.objects)
    with TemporaryDirectory() as folder:
        (file := Path(folder, "people.glb")).write_bytes(_only(glb, names))
        bpy.ops.import_scene.gltf(filepath=str(file))
    new, root = set(bpy.data.objects) - before, bpy.data.objects.new(title, None)
    bpy.context.collection.objects.link(root)
    root.matrix_world = Matrix(blender_from_world.tolist())
    unwanted = {one for one in new if one.name.startswith(LEFT_OUT)}
    for one in new - unwanted:
        one.parent = one.parent or root
    bpy.data.batch_remove(unwanted)


def _only(glb: bytes, names: set[str]) -> bytes:
    """The file with its other nodes made bare, so that the room is not imported a second time."""
    end = 20 + struct.unpack_from("<I", glb, 12)[0]
    gltf = json.loads(glb[20:end])
    nodes, animation = gltf["nodes"], gltf["animations"][0]
    animated = {one["target"]["node"] for one in animation["channels"]}
    rigs = [k for k, one in enumerate(nodes) if "skin" in one and animated & set(gltf["skins"][one["skin"]]["joints"])]
    kept = [k for k, one in enumerate(nodes) if one.get("name") in names] + rigs
    kept += [joint for k in rigs for joint in gltf["skins"][nodes[k]["skin"]]["joints"]]
    for number in kept:
        kept += [child for child in nodes[number].get("children", ()) if child not in kept]
    parents, holders = {child: k for k, one in enumerate(nodes) for child in one.get("children", ())}, kept.copy()
    for number in holders:
        holders += [parents[number]] if number in parents else []
    for number, node in enumerate(nodes):
        if number not in kept:
            nodes[number] = {
                key: node[key] for key in node.keys() - {"mesh", "skin", "weights", "camera", "extensions"}
            }
            nodes[number]["name"] = node.get("name", "") if number in holders else LEFT_OUT
    used = sorted({nodes[k]["skin"] for k in rigs})
    for number in rigs:
        nodes[number]["skin"] = used.index(nodes[number]["skin"])
    animation["channels"] = [one for one in animation["channels"] if one["target"]["node"] in kept]
    text = json.dumps(gltf | {"animations": [animation], "skins": [gltf["skins"][k] for k in used]}).encode()
    text += b" " * (-len(text) % 4)
    return struct.pack("<4sIII4s", b"glTF", 2, 20 + len(text) + len(glb) - end, len(text), b"JSON") + text + glb[end:]


def _events(motion: dict[str, np.ndarray], steps: list[dict[str, Any]], things: list[str]) -> Iterator[tuple[int, str]]:
    for number, frame in zip(*np.unique(motion["step"], return_index=True)):
        step = steps[number]
        words = step["action"], step["object"], step["relation"], *step["landmarks"]
        yield frame, " ".join(word.replace("_", " ") for word in words if word)
    held = np.concatenate([[-1], motion["held_object"]])
    for frame in np.flatnonzero(np.diff(held)).tolist():
        if held[frame] >= 0:
            yield frame, f"release {things[held[frame]]}"
        if held[frame + 1] >= 0:
            yield frame, f"touch {things[held[frame + 1]]}"


class ImportRun(bpy.types.Operator, ImportHelper):
    """Key your own objects as a chois-scene run moves them, and add its people"""

    bl_idname, bl_label, bl_options = "import_scene.chois_scene_run", "Import run", {"UNDO"}
    filename_ext = ".json"

    def execute(self, context: Any) -> set[str]:
        try:
            for warning in import_run(self.filepath):
                self.report({"WARNING"}, warning)
        except ValueError as error:
            self.report({"ERROR"}, str(error))
            return {"CANCELLED"}
        return {"FINISHED"}


def _menu(menu: Any, context: Any) -> None:
    menu.layout.operator(ImportRun.bl_idname, text="chois-scene run (run.json)")


def register() -> None:
    bpy.utils.register_class(ImportRun)
    bpy.types.TOPBAR_MT_file_import.append(_menu)


def unregister() -> None:
    bpy.types.TOPBAR_MT_file_import.remove(_menu)
    bpy.utils.unregister_class(ImportRun)


if __name__ == "__main__":
    register()
    for run in sys.argv[sys.argv.index("--") + 1 :] if "--" in sys.argv else ():
        bpy.ops.import_scene.chois_scene_run(filepath=run)
