"""A scene, and the people who move things in it, as binary glTF."""

from collections.abc import Sequence

import numpy as np
import trimesh
from numpy import ndarray as Array
from trimesh.exchange.gltf import export_glb

from ...body import skeleton as sk
from ...body.body import Body, CharacterFile
from ...core.steps import person_name
from ...geometry.parts import Part, placed
from ...geometry.transforms import rigid
from ...scenes.colours import linear_from_srgb
from ...scenes.open3d_extra import surface_over
from ...scenes.readers.gltf.document import FLOAT, UNSIGNED_BYTE, UNSIGNED_INT, GltfDocument, Json
from ...scenes.scene import Instance, Scene
from ...version import __version__
from ..runs.stored import Tracks
from .character_gltf import with_character
from .file_frames import Y_UP, ExportNode, FileFrame
from .gltf_files import ANIMATION, add_times, add_tracks, glb_bytes
from .own_room.room import in_own_room

ARRAY_BUFFER, ELEMENT_ARRAY_BUFFER = 34962, 34963
MATTE = {"name": "matte", "pbrMetallicRoughness": {"metallicFactor": 0}}
"""The last material of a file, for the people and for whatever has none."""


def scene_glb(scene: Scene) -> bytes:
    return glb_bytes(_document_of(Y_UP.nodes(scene.instances), Y_UP))


def animation_glb(
    scene: Scene,
    people: Sequence[tuple[Body, Tracks]],
    frame: FileFrame = Y_UP,
    names: Sequence[str] = sk.JOINT_NAMES,
    t_pose: bool = False,
) -> bytes:
    """`scene` is as it first stands. One that came from a glTF file keeps that file's nodes."""

    def with_people(instances: Sequence[Instance]) -> bytes:
        return nodes_glb(frame.nodes(instances, people[0][1]), people, frame, names, t_pose)

    return in_own_room(scene, people[0][1], frame, with_people) or with_people(scene.instances)


def nodes_glb(
    nodes: Sequence[ExportNode],
    people: Sequence[tuple[Body, Tracks]],
    frame: FileFrame,
    names: Sequence[str] = sk.JOINT_NAMES,
    t_pose: bool = False,
) -> bytes:
    """Every node is at rest in its first pose, or with `t_pose` the person's are as the skin was bound."""
    document = _document_of(nodes, frame)
    times = add_times(document, len(people[0][1].joints), people[0][1].fps)
    document.append("animations", {"name": ANIMATION, "channels": [], "samplers": []})
    for node, one in enumerate(nodes):
        if len(one.poses) > 1:
            track = frame.track(one)
            add_tracks(document, node, times, {"translation": track.translations, "rotation": track.rotations}, False)
    character = named if isinstance(named := people[0][0].shaping, CharacterFile) else None
    for number, (body, tracks) in list(enumerate(people))[bool(character) :]:
        joints = _add_person(document, body.resized(body.skeleton.height_m * frame.units_per_m), names, number)
        pelvis, quaternions = frame.person(tracks)
        for joint, node in enumerate(joints):
            add_tracks(document, node, times, {"rotation": quaternions[:, joint]}, not t_pose)
        add_tracks(document, joints[sk.PELVIS], times, {"translation": pelvis}, not t_pose)
    glb = glb_bytes(document)
    return with_character(glb, character, person_name(0), people[0][1], frame, not t_pose) if character else glb


def _document_of(nodes: Sequence[ExportNode], frame: FileFrame) -> GltfDocument:
    """With the given nodes, in their order, each with a primitive for each of its parts."""
    parts: dict[str, trimesh.parent.Geometry] = {
        f"{number}_{k}": placed(part, np.linalg.inv(one.pivot))
        for number, one in enumerate(nodes)
        for k, part in enumerate(_drawn(one.parts))
    }
    # trimesh writes the geometry, materials and textures; its nodes, one for each part, are replaced.
    document = GltfDocument.of_glb(export_glb(trimesh.Scene(parts)))
    _unshare_views(document)
    matte = document.append("materials", MATTE)
    meshes: list[Json] = [{"name": one.name, "primitives": []} for one in nodes]
    for mesh in document["meshes"]:
        meshes[int(mesh["name"].split("_")[0])]["primitives"] += [{"material": matte} | p for p in mesh["primitives"]]
    document.header.update(
        meshes=meshes,
        nodes=[_node(one, number, frame) for number, one in enumerate(nodes)],
        scenes=[{"nodes": list(range(len(nodes)))}],
        asset={"version": "2.0", "generator": f"chois-scene {__version__}"},
    )
    return document


def _node(one: ExportNode, mesh: int, frame: FileFrame) -> Json:
    track = frame.track(one)
    node = {"name": one.name, "mesh": mesh, "translation": track.translations[0].tolist()}
    if (turn := track.rotations[0].round(9).tolist()) != [0, 0, 0, 1]:
        node["rotation"] = turn
    if (scale := track.scale.tolist()) != [1, 1, 1]:
        node["scale"] = scale
    return node


def _unshare_views(document: GltfDocument) -> None:
    """trimesh lets accessors with equal bytes share a view, which glTF allows only with a stride."""
    used = set()
    for accessor in document["accessors"]:
        if accessor["bufferView"] in used:
            accessor["bufferView"] = document.append("bufferViews", {**document["bufferViews"][accessor["bufferView"]]})
        used.add(accessor["bufferView"])


def _drawn(parts: tuple[Part, ...]) -> list[Part]:
    """The parts, and with Open3D a surface over each cloud, since few renderers draw points."""
    surfaces = [surface_over(part) for part in parts if isinstance(part, trimesh.PointCloud)]
    return [*parts, *(surface for surface in surfaces if surface is not None)]


def _add_person(document: GltfDocument, body: Body, names: Sequence[str], number: int) -> list[int]:
    """In a T-pose. Returns the joints' nodes. Those of a further person have that person's name in front."""
    skeleton, own = body.skeleton, person_name(number)
    names = [f"{own}_{name}" for name in names] if number else names
    joints = [len(document["nodes"]) + 1 + joint for joint in range(len(sk.JOINT_NAMES))]
    unbind = document.add_accessor(rigid(np.eye(3), -skeleton.rest_joints).mT)  # glTF stores matrices by column
    skin = document.append("skins", {"joints": joints, "skeleton": joints[0], "inverseBindMatrices": unbind})
    mesh = document.append("meshes", {"name": own, "primitives": [_skin(document, body)]})
    document.roots.append(document.append("nodes", {"name": own, "mesh": mesh, "skin": skin, "children": joints[:1]}))
    for joint, name in enumerate(names):
        children = [joints[child] for child in sk.CHILDREN[joint]]
        document.append("nodes", {"name": name, "children": children, "translation": skeleton.offsets[joint].tolist()})
    return joints


def _skin(document: GltfDocument, body: Body) -> Json:
    def accessor(rows: Array, component: int = FLOAT, target: int = ARRAY_BUFFER) -> int:
        number = document.add_accessor(rows, component, bounded=True)
        document["bufferViews"][-1]["target"] = target
        return number

    weights = body.weights.astype(np.float32)
    attributes = {
        "POSITION": accessor(body.vertices),
        "NORMAL": accessor(trimesh.Trimesh(body.vertices, body.faces, process=False).vertex_normals),
        "COLOR_0": accessor(linear_from_srgb(body.colours)),
        "JOINTS_0": accessor(body.bones * (weights > 0), UNSIGNED_BYTE),
        "WEIGHTS_0": accessor(weights / weights.sum(axis=1, keepdims=True)),
    }
    faces = accessor(body.faces.ravel(), UNSIGNED_INT, ELEMENT_ARRAY_BUFFER)
    return {"attributes": attributes, "indices": faces, "material": len(document["materials"]) - 1}
