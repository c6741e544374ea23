"""Run by Blender for `blender_round_trip.py`: imports a file with the default settings, and says where things are."""

import builtins
import json
import sys
from pathlib import Path

import bpy
import numpy as np

IMPORTERS = {".glb": bpy.ops.import_scene.gltf, ".fbx": bpy.ops.import_scene.fbx, ".bvh": bpy.ops.import_anim.bvh}
asked = json.loads(sys.argv[-1])
file = Path(asked["file"])

# Debian 12 runs Blender 3.4 on a newer NumPy and Python than its glTF and BVH importers were written for.
vars(np).setdefault("bool", bool)
plain_open = builtins.open
builtins.open = lambda file, mode="r", *more, **named: plain_open(file, mode.replace("U", ""), *more, **named)


def imported(**settings: bool) -> bpy.types.Object:
    bpy.ops.wm.read_factory_settings(use_empty=True)
    bpy.context.scene.render.fps = asked["fps"]
    IMPORTERS[file.suffix](filepath=str(file), **settings)
    (rig,) = (one for one in bpy.context.scene.objects if one.type == "ARMATURE")
    return rig


def joints(rig: bpy.types.Object) -> list[list[float]]:
    return [list(rig.matrix_world @ rig.pose.bones[name].head) for name in asked["joints"]]


def vertices(thing: bpy.types.Object) -> list[list[float]]:
    posed = thing.evaluated_get(bpy.context.evaluated_depsgraph_get())
    return [list(posed.matrix_world @ vertex.co) for vertex in posed.data.vertices]


rig, scene = imported(), bpy.context.scene
things = {name: scene.objects[name] for name in asked["objects"] if file.suffix != ".bvh"}
seen = {"joints": [], "skin": [], "objects": {name: [] for name in things}}
for frame in asked["frames"]:
    scene.frame_set(frame + (file.suffix != ".glb"))  # two importers put the time 0 at frame 1
    seen["joints"].append(joints(rig))
    seen["skin"] += [vertices(one) for one in scene.objects if one.type == "MESH" and one.find_armature()]
    for name, thing in things.items():
        seen["objects"][name].append(vertices(thing))
seen["rest"] = [[list(rig.matrix_world @ rig.data.bones[name].head_local) for name in asked["joints"]]]
if file.suffix == ".fbx":  # besides the bind pose, the nodes' own transforms
    seen["rest"].append(joints(imported(use_anim=False)))
Path(f"{file}.json").write_text(json.dumps(seen))
