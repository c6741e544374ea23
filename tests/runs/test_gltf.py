"""The animation is played here as the glTF specification says, and compared with `motion.npz`."""

import numpy as np
import pygltflib
import pytest
from numpy.testing import assert_allclose

from chois_scene import load_scene
from chois_scene.motion.body import bundled_body
from chois_scene.motion.kinematics import Poses
from chois_scene.motion.rotations import from_quaternion, rigid, transform
from chois_scene.runs.gltf import scene_glb

TYPES = {5126: "f4", 5121: "u1", 5125: "u4"}
WIDTHS = {"SCALAR": 1, "VEC3": 3, "VEC4": 4, "MAT4": 16}


@pytest.fixture(scope="module")
def gltf(headline_run):
    return pygltflib.GLTF2().load(headline_run.folder / "animation.glb")


def read(gltf, index):
    accessor = gltf.accessors[index]
    offset, width = gltf.bufferViews[accessor.bufferView].byteOffset + accessor.byteOffset, WIDTHS[accessor.type]
    return np.frombuffer(gltf.binary_blob(), TYPES[accessor.componentType], accessor.count * width, offset).reshape(
        -1, width
    )


def posed(gltf, frame):
    """Each node's matrix in the scene at a frame, or at rest if that is None."""
    local = [
        {"translation": node.translation or [0, 0, 0], "rotation": node.rotation or [0, 0, 0, 1]} for node in gltf.nodes
    ]
    (animation,) = gltf.animations
    for channel in animation.channels if frame is not None else []:
        sampler = animation.samplers[channel.sampler]
        assert read(gltf, sampler.input)[frame, 0] == pytest.approx(frame / 30)
        local[channel.target.node][channel.target.path] = read(gltf, sampler.output)[frame]
    matrices, waiting = {}, [(node, np.eye(4)) for node in gltf.scenes[gltf.scene].nodes]
    for node, parent in waiting:
        rotation, translation = (np.array(local[node][path], float) for path in ("rotation", "translation"))
        matrices[node] = parent @ rigid(from_quaternion(rotation), translation)
        waiting += [(child, matrices[node]) for child in gltf.nodes[node].children]
    return matrices


def to_world(points):
    return points[:, [0, 2, 1]] * [1, -1, 1]


@pytest.mark.parametrize("frame", [None, 0, 250, 300])
def test_the_skin_and_the_object_play_the_stored_motion(gltf, headline_run, apartment, frame):
    motion, body, matrices = headline_run.motion, bundled_body(), posed(gltf, frame)
    nodes, at = {node.name: number for number, node in enumerate(gltf.nodes)}, frame or 0
    skin, mesh = gltf.skins[0], gltf.meshes[gltf.nodes[nodes["person"]].mesh].primitives[0].attributes
    bones = (
        np.array([matrices[joint] for joint in skin.joints]) @ read(gltf, skin.inverseBindMatrices).reshape(-1, 4, 4).mT
    )
    blended = np.einsum("vk,vkij->vij", read(gltf, mesh.WEIGHTS_0), bones[read(gltf, mesh.JOINTS_0)])
    poses = Poses(body.skeleton, motion.joints[:, 0], from_quaternion(motion.rotations))
    played = to_world(transform(blended, read(gltf, mesh.POSITION)[:, None])[:, 0])
    assert_allclose(played, body.skin(poses.joints[at], poses.global_rotations[at]), atol=1e-3)

    primitives = gltf.meshes[gltf.nodes[nodes["lamp"]].mesh].primitives
    played = to_world(
        transform(matrices[nodes["lamp"]], np.vstack([read(gltf, p.attributes.POSITION) for p in primitives]))
    )
    own = np.vstack([part.vertices for part in apartment["lamp"].own_parts()])
    assert_allclose(played, transform(motion.object_poses[at, 0], own), atol=1e-4)


def test_an_exported_scene_loads_as_itself(apartment, tmp_path):
    (tmp_path / "home.glb").write_bytes(scene_glb(apartment))
    again = load_scene(tmp_path / "home.glb")
    assert {one.name for one in again.instances} == {one.name for one in apartment.instances}
    for instance in apartment.instances:
        assert_allclose(again[instance.name].bounds, instance.bounds, atol=1e-5)
