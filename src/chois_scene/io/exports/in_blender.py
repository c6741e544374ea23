"""Run by Blender, in its own Python: converts a glTF animation to FBX. The arguments are GLB, FBX and FPS."""

import sys

import bpy
import numpy as np

T_POSE_FRAME = -10


def import_glb(path: str, fps: int) -> None:
    """Into an empty file, whose frames are then the animation's, from 0."""
    vars(np).setdefault("bool", bool)  # Blender 3.4's importer uses it, and Debian 12's NumPy lacks it
    bpy.ops.wm.read_factory_settings(use_empty=True)
    scene = bpy.context.scene
    scene.render.fps = fps
    bpy.ops.import_scene.gltf(filepath=path)
    scene.frame_start, scene.frame_end = 0, round(max(action.frame_range[1] for action in bpy.data.actions))


def expose_textures() -> None:
    """The FBX exporter sees only an image that is wired straight to the colour, and a tint comes between them."""
    for material in bpy.data.materials:
        tree = material.node_tree
        images = (
            [node for node in tree.nodes if node.type == "TEX_IMAGE" and node.label == "BASE COLOR"] if tree else []
        )
        for image in images:
            for shader in [node for node in tree.nodes if node.type == "BSDF_PRINCIPLED"]:
                tree.links.new(image.outputs["Color"], shader.inputs["Base Color"])


def export_fbx(path: str) -> None:
    scene = bpy.context.scene
    rigs = sorted((one for one in scene.objects if one.type == "ARMATURE"), key=lambda one: one.name)
    rigs[0].name = "Armature"  # Unreal makes an extra root bone of any other name
    # The bones' own transforms in the file are those of the current frame, and engines take them for the T-pose.
    for bone in (bone for rig in rigs for bone in rig.pose.bones):
        bone.location, bone.rotation_quaternion, bone.custom_shape = (0, 0, 0), (1, 0, 0, 0), None
        bone.keyframe_insert("location", frame=T_POSE_FRAME)
        bone.keyframe_insert("rotation_quaternion", frame=T_POSE_FRAME)
    scene.frame_set(T_POSE_FRAME)
    bpy.ops.export_scene.fbx(
        filepath=path,
        use_visible=True,  # later importers add a hidden shape to draw bones with
        apply_scale_options="FBX_SCALE_ALL",
        add_leaf_bones=False,
        bake_anim_use_all_actions=False,
        bake_anim_use_nla_strips=False,
        bake_anim_simplify_factor=0,
        mesh_smooth_type="FACE",
        path_mode="COPY",
        embed_textures=True,
    )


if __name__ == "__main__":
    glb, fbx, fps = sys.argv[sys.argv.index("--") + 1 :]
    import_glb(glb, int(fps))
    expose_textures()
    export_fbx(fbx)
