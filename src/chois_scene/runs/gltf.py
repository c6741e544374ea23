"""A scene, and a person who moves something in it, as binary glTF. glTF's (x, y, z) is the world's (x, z, -y)."""

from collections.abc import Mapping
from copy import copy
from typing import Any

import numpy as np
import pygltflib as gl
import trimesh
from numpy import ndarray as Array

from ..motion import skeleton as sk
from ..motion.body import Body
from ..motion.rotations import from_quaternion, rigid, to_quaternion_track, transform
from ..scenes.axes import Z_UP_FROM_Y_UP
from ..scenes.colours import linear_from_srgb
from ..scenes.open3d_extra import surface_over
from ..scenes.parts import Part
from ..scenes.scene import Scene
from ..version import __version__
from .stored import Tracks

Y_UP_FROM_Z_UP = Z_UP_FROM_Y_UP.T
COMPONENTS = {"float32": gl.FLOAT, "uint8": gl.UNSIGNED_BYTE, "uint32": gl.UNSIGNED_INT}
ELEMENTS = {(): gl.SCALAR, (3,): gl.VEC3, (4,): gl.VEC4, (4, 4): gl.MAT4}


def scene_glb(scene: Scene) -> bytes:
    return _Document(scene, {}).to_bytes()


def animation_glb(scene: Scene, body: Body, tracks: Tracks) -> bytes:
    """`scene` is as it first stands."""
    object_poses = dict(zip(tracks.object_names.tolist(), tracks.object_poses.swapaxes(0, 1)))
    document = _Document(scene, {name: scene[name].position for name in object_poses})
    times = document.accessor(np.arange(len(tracks.joints)) / sk.FPS)
    document.gltf.animations.append(gl.Animation(name="interaction"))
    for node, instance in enumerate(scene.instances):
        if instance.name in object_poses:
            track = Y_UP_FROM_Z_UP @ object_poses[instance.name] @ Z_UP_FROM_Y_UP
            document.animate(node, times, translation=track[:, :3, 3], rotation=to_quaternion_track(track[:, :3, :3]))
    _add_person(document, body, tracks, times)
    return document.to_bytes()


class _Document:
    """Starts as the scene: node k is instance k, with a primitive for each of its parts."""

    def __init__(self, scene: Scene, pivots: Mapping[str, Array]) -> None:
        feet = {one.name: np.append(one.bounds[:, :2].mean(axis=0), one.bounds[0, 2]) for one in scene.instances}
        origins = transform(Y_UP_FROM_Z_UP, np.array(list((feet | dict(pivots)).values())))
        parts: dict[str, trimesh.parent.Geometry] = {
            f"{number}_{k}": part
            for number, (instance, origin) in enumerate(zip(scene.instances, origins))
            for k, part in enumerate(_drawn(instance.transformed(rigid(np.eye(3), -origin) @ Y_UP_FROM_Z_UP).parts))
        }
        # trimesh writes the geometry, materials and textures; its nodes, one for each part, are replaced.
        self.gltf = gltf = gl.GLTF2.load_from_bytes(trimesh.Scene(parts).export(file_type="glb"))
        self._blob = bytearray(gltf.binary_blob())
        _unshare_views(gltf)
        self.matte = len(gltf.materials)
        gltf.materials.append(gl.Material(name="matte", pbrMetallicRoughness=gl.PbrMetallicRoughness(metallicFactor=0)))
        meshes = [gl.Mesh(name=instance.name) for instance in scene.instances]
        for mesh in gltf.meshes:
            for primitive in mesh.primitives:
                primitive.material = self.matte if primitive.material is None else primitive.material
                meshes[int(mesh.name.split("_")[0])].primitives.append(primitive)
        gltf.meshes = meshes
        gltf.nodes = [gl.Node(name=mesh.name, mesh=k, translation=origins[k].tolist()) for k, mesh in enumerate(meshes)]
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

    def animate(self, node: int, times: int, **tracks: Array) -> None:
        """Also puts the node at rest in its first frame's pose."""
        animation = self.gltf.animations[0]
        for path, track in tracks.items():
            setattr(self.gltf.nodes[node], path, track[0].tolist())
            target = gl.AnimationChannelTarget(node=node, path=path)
            animation.channels.append(gl.AnimationChannel(sampler=len(animation.samplers), target=target))
            animation.samplers.append(gl.AnimationSampler(input=times, output=self.accessor(track)))

    def to_bytes(self) -> bytes:
        self.gltf.buffers[0].byteLength = len(self._blob)
        self.gltf.set_binary_blob(bytes(self._blob))
        return b"".join(self.gltf.save_to_bytes())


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


def _add_person(document: _Document, body: Body, tracks: Tracks, times: int) -> None:
    gltf, skeleton = document.gltf, body.skeleton
    person = len(gltf.nodes)
    joints = [person + 1 + joint for joint in range(len(sk.JOINT_NAMES))]
    gltf.scenes[0].nodes.append(person)
    gltf.nodes.append(gl.Node(name="person", mesh=len(gltf.meshes), skin=0, children=joints[:1]))
    gltf.meshes.append(gl.Mesh(name="person", primitives=[_skin(document, body)]))
    unbind = rigid(np.eye(3), -skeleton.rest_joints).mT  # glTF stores matrices by column
    gltf.skins.append(gl.Skin(joints=joints, skeleton=joints[0], inverseBindMatrices=document.accessor(unbind)))

    quaternions = tracks.rotations.copy()
    quaternions[:, sk.PELVIS] = to_quaternion_track(Y_UP_FROM_Z_UP[:3, :3] @ from_quaternion(quaternions[:, sk.PELVIS]))
    for joint, name in enumerate(sk.JOINT_NAMES):
        children = [joints[child] for child, parent in enumerate(sk.PARENTS) if parent == joint]
        gltf.nodes.append(gl.Node(name=name, children=children, translation=skeleton.offsets[joint].tolist()))
        document.animate(joints[joint], times, rotation=quaternions[:, joint])
    document.animate(joints[sk.PELVIS], times, translation=transform(Y_UP_FROM_Z_UP, tracks.joints[:, sk.PELVIS]))


def _skin(document: _Document, body: Body) -> Any:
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
