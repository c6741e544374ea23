"""Run by Blender, in its own Python: converts a rigged FBX to glTF, in its rest pose. The arguments are FBX and GLB."""

import sys

import bpy
import numpy as np

if __name__ == "__main__":
    fbx, glb = sys.argv[sys.argv.index("--") + 1 :]
    vars(np).setdefault("bool", bool)  # Blender 3.4's exporter uses it, and Debian 12's NumPy lacks it
    bpy.ops.wm.read_factory_settings(use_empty=True)
    bpy.ops.import_scene.fbx(filepath=fbx, use_anim=False)
    bpy.ops.export_scene.gltf(filepath=glb, export_animations=False)
