"""Run by Blender for `test_blender_addon.py`. The arguments: the add-on, the room, the run, a folder to write in."""

import json
import runpy
import sys

import bpy
import numpy as np

addon, room, run, out = sys.argv[sys.argv.index("--") + 1 :]
vars(np).setdefault("bool", bool)


def opened(path):
    bpy.ops.wm.read_factory_settings(use_empty=True)
    bpy.ops.import_scene.gltf(filepath=path)
    eye = next(one for one in bpy.context.scene.objects if one.type == "CAMERA").matrix_world.translation
    bpy.ops.object.light_add(location=eye)  # the room's only light goes with the lamp
    bpy.context.object.data.energy = 2000
    return bpy.context.scene


def render(scene, name, frame):
    scene.render.engine, scene.cycles.samples, scene.cycles.use_denoising = "CYCLES", 2, False
    scene.render.resolution_x, scene.render.resolution_y = 160, 90
    scene.camera = next(one for one in scene.objects if one.type == "CAMERA")
    scene.view_settings.exposure, scene.render.filepath = -4, f"{out}/{name}.png"
    scene.frame_set(frame)
    bpy.ops.render.render(write_still=True)


def render_without(scene, name, frame, moved=()):
    """The person and the `moved` things are left out, with all that hangs from them."""
    hidden = [one for one in scene.objects if one.type == "ARMATURE" or one.name in moved]
    hidden += [below for one in hidden for below in one.children_recursive]
    for one in hidden:
        one.hide_render = True
    render(scene, name, frame)
    for one in hidden:
        one.hide_render = False


with np.load(f"{run}/motion.npz") as motion:
    moved, last = motion["object_names"].tolist(), round((len(motion["joints"]) - 1) * 24 / 30)
render_without(scene := opened(f"{run}/animation.glb"), "first", 0)
render_without(scene, "last_unmoved", last, moved)
render(scene, "last", last)
render(scene := opened(room), "source", 0)
render_without(scene, "source_unmoved", 0, moved)

own = list(scene.objects)
for one, mode in zip(sorted(own, key=lambda one: one.name), ["ZXY", "AXIS_ANGLE", "QUATERNION", "XYZ"] * len(own)):
    one.rotation_mode = mode
modes = {one.name: one.rotation_mode for one in own}
runpy.run_path(addon)["register"]()
bpy.ops.import_scene.chois_scene_run(filepath=f"{run}/run.json")
(rig,) = (one for one in scene.objects if one.type == "ARMATURE")
found = {"matrices": [], "wrists": []}
for frame in (scene.frame_start, scene.frame_end):
    scene.frame_set(frame)
    found["matrices"].append({one.name: np.array(one.matrix_world).tolist() for one in own})
    found["wrists"].append(list(rig.matrix_world @ rig.pose.bones["left_wrist"].head))
render(scene, "keyed", last)
found |= {
    "modes_kept": modes == {one.name: one.rotation_mode for one in own},
    "keyed": sorted(one.name for one in own if one.animation_data),
    "new_meshes": [one.name for one in scene.objects if one not in own and one.type == "MESH" and one.visible_get()],
    "markers": [(one.frame, one.name) for one in scene.timeline_markers],
    "end": scene.frame_end,
}
with open(f"{out}/found.json", "w") as file:  # noqa: PTH123
    json.dump(found, file)
