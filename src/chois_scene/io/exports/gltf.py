"""A scene, and the people who move things in it, as binary glTF."""

from collections.abc import Sequence
from copy import copy
from typing import Any

import numpy as np
import pygltflib as gl
import trimesh
from numpy import ndarray as Array

from ...body import skeleton as sk
from ...body.body import Body, CharacterFile
from ...core.steps import person_name
from ...geometry.parts import Part, placed
from ...geometry.transforms import rigid
from ...scenes.colours import linear_from_srgb
from ...scenes.open3d_extra import surface_over
from ...scenes.scene import Instance, Scene
from ...version import __version__
from ..runs.stored import Tracks
from .character_gltf import with_character
from .file_frames import Y_UP, ExportNode, FileFrame
from .gltf_files import ANIMATION
from .own_room.room import in_own_room

COMPONENTS = {"float32": gl.FLOAT, "uint8": gl.UNSIGNED_BYTE, "uint32": gl.UNSIGNED_INT}
ELEMENTS = {(): gl.SCALAR, (3,): gl.VEC3, (4,): gl.VEC4, (4, 4): gl.MAT4}


def scene_glb(scene: Scene) -> bytes:
    return _GltfWriter(Y_UP.nodes(scene.instances), Y_UP).to_bytes()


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
    document = _GltfWriter(nodes, frame)
    times = document.accessor(np.arange(len(people[0][1].joints)) / people[0][1].fps)
    document.gltf.animations.append(gl.Animation(name=ANIMATION))
    for node, one in enumerate(nodes):
        if len(one.poses) > 1:
            track = frame.track(one)
            document.animate(node, times, translation=track.translations, rotation=track.rotations)
    character = named if isinstance(named := people[0][0].shaping, CharacterFile) else None
    for number, (body, tracks) in list(enumerate(people))[bool(character) :]:
        joints = _add_person(document, body.resized(body.skeleton.height_m * frame.units_per_m), names, number)
        pelvis, quaternions = frame.person(tracks)
        for joint, node in enumerate(joints):
            document.animate(node, times, rests=not t_pose, rotation=quaternions[:, joint])
        document.animate(joints[sk.PELVIS], times, rests=not t_pose, translation=pelvis)
    glb = document.to_bytes()
    return with_character(glb, character, person_name(0), people[0][1], frame, not t_pose) if character else glb


class _GltfWriter:
    """Starts with the given nodes, in their order, each with a primitive for each of its parts."""

    def __init__(self, nodes: Sequence[ExportNode], frame: FileFrame) -> None:
        parts: dict[str, trimesh.parent.Geometry] = {
            f"{number}_{k}": placed(part, np.linalg.inv(one.pivot))
            for number, one in enumerate(nodes)
            for k, part in enumerate(_drawn(one.parts))
        }
        # trimesh writes the geometry, materials and textures; its nodes, one for each part, are replaced.
        blank = gl.GLTF2(buffers=[gl.Buffer()], scene=0)
        self.gltf = gltf = gl.GLTF2.load_from_bytes(trimesh.Scene(parts).export(file_type="glb")) if parts else blank
        self._blob = bytearray(gltf.binary_blob() or b"")
        _unshare_views(gltf)
        self.matte = len(gltf.materials)
        gltf.materials.append(gl.Material(name="matte", pbrMetallicRoughness=gl.PbrMetallicRoughness(metallicFactor=0)))
        meshes = [gl.Mesh(name=one.name) for one in nodes]
        for mesh in gltf.meshes:
            for primitive in mesh.primitives:
                primitive.material = self.matte if primitive.material is None else primitive.material
                meshes[int(mesh.name.split("_")[0])].primitives.append(primitive)
        gltf.meshes, gltf.nodes = meshes, [_node(one, number, frame) for number, one in enumerate(nodes)]
        gltf.scenes = [gl.Scene(nodes=list(range(len(meshes))))]
        gltf.asset.generator = f"chois-scene {__version__}"

    def accessor(self, values: Array, target: int | None = None, dtype: str = "float32") -> int:
        values = np.ascontiguousarray(values, dtype)
        self._blob += bytes(-len(self._blob) % 4)
        view = gl.BufferView(buffer=0, byteOffset=len(self._blob), byteLength=values.nbytes, target=target)
        self._blob += values.tobytes()
        rows = values.reshape(len(values), -1)
        self.gltf.accessors.append(
            gl.Accessor(
                bufferView=len(self.gltf.bufferViews),
                componentType=COMPONENTS[dtype],
                type=ELEMENTS[values.shape[1:]],
                count=len(values),
                min=rows.min(axis=0).tolist(),
                max=rows.max(axis=0).tolist(),
            )
        )
        self.gltf.bufferViews.append(view)
        return len(self.gltf.accessors) - 1

    def animate(self, node: int, times: int, rests: bool = False, **tracks: Array) -> None:
        """With `rests`, the node is also put at rest in its first frame's pose."""
        animation = self.gltf.animations[0]
        for path, track in tracks.items():
            if rests:
                setattr(self.gltf.nodes[node], path, track[0].tolist())
            target = gl.AnimationChannelTarget(node=node, path=path)
            animation.channels.append(gl.AnimationChannel(sampler=len(animation.samplers), target=target))
            animation.samplers.append(gl.AnimationSampler(input=times, output=self.accessor(track)))

    def to_bytes(self) -> bytes:
        self.gltf.buffers[0].byteLength = len(self._blob)
        self.gltf.set_binary_blob(bytes(self._blob))
        return b"".join(self.gltf.save_to_bytes())


def _node(one: ExportNode, mesh: int, frame: FileFrame) -> Any:
    track = frame.track(one)
    turn, scale = track.rotations[0].round(9).tolist(), track.scale.tolist()
    node = gl.Node(name=one.name, mesh=mesh, translation=track.translations[0].tolist())
    node.rotation, node.scale = None if turn == [0, 0, 0, 1] else turn, None if scale == [1, 1, 1] else scale
    return node


def _unshare_views(gltf: Any) -> None:
    """trimesh lets accessors with equal bytes share a view, which glTF allows only with a stride."""
    used = set()
    for accessor in gltf.accessors:
        if accessor.bufferView in used:
            gltf.bufferViews.append(copy(gltf.bufferViews[accessor.bufferView]))
            accessor.bufferView = len(gltf.bufferViews) - 1
        used.add(accessor.bufferView)


def _drawn(parts: tuple[Part, ...]) -> list[Part]:
    """The parts, and with Open3D a surface over each cloud, since few renderers draw points."""
    surfaces = [surface_over(part) for part in parts if isinstance(part, trimesh.PointCloud)]
    return [*parts, *(surface for surface in surfaces if surface is not None)]


def _add_person(document: _GltfWriter, body: Body, names: Sequence[str], number: int) -> list[int]:
    """In a T-pose. Returns the joints' nodes. Those of a further person have that person's name in front."""
    gltf, skeleton, own = document.gltf, body.skeleton, person_name(number)
    names = [f"{own}_{name}" for name in names] if number else names
    person = len(gltf.nodes)
    joints = [person + 1 + joint for joint in range(len(sk.JOINT_NAMES))]
    gltf.scenes[0].nodes.append(person)
    gltf.nodes.append(gl.Node(name=own, mesh=len(gltf.meshes), skin=len(gltf.skins), children=joints[:1]))
    gltf.meshes.append(gl.Mesh(name=own, primitives=[_skin(document, body)]))
    unbind = rigid(np.eye(3), -skeleton.rest_joints).mT  # glTF stores matrices by column
    gltf.skins.append(gl.Skin(joints=joints, skeleton=joints[0], inverseBindMatrices=document.accessor(unbind)))
    for joint, name in enumerate(names):
        children = [joints[child] for child in sk.CHILDREN[joint]]
        gltf.nodes.append(gl.Node(name=name, children=children, translation=skeleton.offsets[joint].tolist()))
    return joints


def _skin(document: _GltfWriter, body: Body) -> Any:
    weights = body.weights.astype(np.float32)
    attributes = gl.Attributes(
        POSITION=document.accessor(body.vertices, gl.ARRAY_BUFFER),
        NORMAL=document.accessor(
            trimesh.Trimesh(body.vertices, body.faces, process=False).vertex_normals, gl.ARRAY_BUFFER
        ),
        COLOR_0=document.accessor(linear_from_srgb(body.colours), gl.ARRAY_BUFFER),
        JOINTS_0=document.accessor(body.bones * (weights > 0), gl.ARRAY_BUFFER, "uint8"),
        WEIGHTS_0=document.accessor(weights / weights.sum(axis=1, keepdims=True), gl.ARRAY_BUFFER),
    )
    faces = document.accessor(body.faces.ravel(), gl.ELEMENT_ARRAY_BUFFER, "uint32")
    return gl.Primitive(attributes=attributes, indices=faces, material=document.matte)
