"""A glTF room in the output, against the file that it came from."""

import json
from dataclasses import replace

import numpy as np
import pygltflib
import pytest
import trimesh
from numpy.testing import assert_allclose
from PIL import Image
from scipy.spatial import cKDTree

from chois_scene import load_scene
from chois_scene.body.body import bundled_body
from chois_scene.geometry.transforms import Y, Z, about, rigid, transform
from chois_scene.io.exports.file_frames import Y_UP_FROM_Z_UP
from chois_scene.io.exports.gltf import animation_glb


def block(low, high):
    return trimesh.creation.box(bounds=[low, high])


def at(x, y, z, turn=0.0, scale=1.0):
    return rigid(about(Y, turn) * scale, np.array([x, y, z], float))


def table_parts():
    legs = [block([x, 0, z], [x + 0.05, 0.7, z + 0.05]) for x in (0, 1.15) for z in (0, 0.65)]
    return [block([0, 0.7, 0], [1.2, 0.74, 0.7]), *legs]


@pytest.fixture(scope="module")
def source(tmp_path_factory):
    """With y up, its floor at 0.25, and one of each awkward kind of node."""
    scene, crate = trimesh.Scene(), block([0, 0, 0], [0.4, 0.4, 0.4])
    crate.visual = trimesh.visual.TextureVisuals(uv=crate.vertices[:, :2], image=Image.new("RGB", (4, 4), "red"))

    def add(name, mesh, matrix, parent=None):
        if mesh is None:
            return scene.graph.update(name, parent, matrix=matrix)
        return scene.add_geometry(mesh, name, name, parent, matrix)

    add("floor", block([0, 0.15, 0], [8, 0.25, 6]), np.eye(4))
    add("GRP_Props", None, at(1, 0.25, 1, 0.4, 0.9))
    add("box", crate, at(0.2, 0, 0, 0.3, [-1, 1.2, 1.1]), "GRP_Props")
    add("UCX_box", block([0, 0, 0], [0.41, 0.41, 0.41]), np.eye(4), "box")
    add("GRP_Squashed", None, at(3, 0.25, 1, 0.2, [1.5, 1, 0.8]))
    add("bin", block([0, 0, 0], [0.3, 0.5, 0.3]), np.eye(4), "GRP_Squashed")
    add("nightstand", block([0, 0, 0], [0.5, 0.5, 0.4]), at(5, 0.25, 1, 0.5))
    add("vase", block([0, 0, 0], [0.1, 0.3, 0.1]), at(0.2, 0.5, 0.1), "nightstand")
    for number, part in enumerate(table_parts()):
        add(f"Cube.00{number}", part, at(1, 0.25, 4))
    add("chairs", block([0, 0, 0], [0.45, 0.9, 0.45]) + block([1.5, 0, 0], [1.95, 0.9, 0.45]), at(4, 0.25, 4))
    scene.export(path := tmp_path_factory.mktemp("own") / "room.glb")
    gltf = pygltflib.GLTF2().load(path)
    gltf.cameras.append(pygltflib.Camera(type="perspective", perspective=pygltflib.Perspective(yfov=1.0, znear=0.1)))
    gltf.nodes.append(pygltflib.Node(name="Camera", camera=0))
    gltf.scenes[0].nodes.append(len(gltf.nodes) - 1)
    gltf.save(path)
    return path


def written(scene, names, short_run, path):
    """Each named thing goes its own way. Returns the last move of each, in the output's frame."""
    frames = len(short_run.motion.joints)
    share = np.linspace(0, 1, frames)
    moves = [rigid(about(Z, (k + 1) * share), np.outer(share, [0.3, k, 0.1])) for k in range(len(names))]
    poses = np.stack([move @ rigid(np.eye(3), scene[name].position) for name, move in zip(names, moves)], axis=1)
    tracks = replace(short_run.motion, object_names=np.array(names), object_poses=poses)
    path.write_bytes(animation_glb(scene, [(bundled_body(), tracks)]))
    return {name: move[-1] for name, move in zip(names, moves)}


def drawn(glb, frame):
    """The corners of every triangle that is not the person's, in the world."""
    matrices = glb.matrices(frame, by_number=True)
    corners = [
        transform(matrices[number], glb.read(one.attributes.POSITION)[glb.read(one.indices)[:, 0]])
        for number, node in enumerate(glb.gltf.nodes)
        if node.mesh is not None and node.skin is None
        for one in glb.gltf.meshes[node.mesh].primitives
    ]
    return transform(Y_UP_FROM_Z_UP.T, np.concatenate(corners))


@pytest.mark.parametrize("kinds", ["box bin nightstand table chair", "vase nightstand", "nightstand vase"])
def test_what_is_moved_moves_and_nothing_else(play, gltf_errors, source, short_run, tmp_path, kinds):
    scene = load_scene(source)
    names = [next(one.name for one in scene.instances if one.kind == kind) for kind in kinds.split()]
    moves = written(scene, names, short_run, tmp_path / "take.glb")
    glb = play(tmp_path / "take.glb")
    assert {"Camera", *(one.name for one in scene.instances)} <= glb.nodes.keys()
    for frame in (0, -1):
        wanted = [
            transform(moves[one.name] if frame and one.name in moves else np.eye(4), part.triangles.reshape(-1, 3))
            for one in scene.instances
            for part in one.parts
        ]
        wanted, found = np.concatenate(wanted), drawn(glb, frame)
        assert len(found) == len(wanted)
        assert max(cKDTree(a).query(b)[0].max() for a, b in ((wanted, found), (found, wanted))) < 1e-4
    shown = trimesh.load(tmp_path / "take.glb").graph  # as programs find a moved thing: by its name
    for name in names:
        below = shown.transforms.successors(name) & set(shown.nodes_geometry)
        assert len(below) == (5 if scene[name].kind == "table" else 1)
    assert gltf_errors(tmp_path / "take.glb") == []


def test_the_users_node_is_animated_in_its_parents_space(play, source, short_run, tmp_path):
    written(load_scene(source), ["box"], short_run, tmp_path / "take.glb")
    before, after = play(source), play(tmp_path / "take.glb")
    for old, new in zip(before.gltf.nodes, after.gltf.nodes):
        assert (old.name, old.children, old.camera) == (new.name, new.children, new.camera)
    assert before.gltf.materials == after.gltf.materials[: len(before.gltf.materials)]
    animated = {after.gltf.nodes[one.target.node].name for one in after.gltf.animations[0].channels}
    assert animated & set(before.nodes) == {"box"}
    assert_allclose(after.matrices(0)["box"], at(0, -0.25, 0) @ before.matrices()["box"], atol=1e-5)


def test_a_text_gltf_gives_one_file_with_its_images(play, gltf_errors, source, short_run, tmp_path):
    for name, content in trimesh.exchange.gltf.export_gltf(trimesh.load(source)).items():
        (tmp_path / name).write_bytes(content)
    header = json.loads((tmp_path / "model.gltf").read_bytes())
    Image.new("RGB", (4, 4), "blue").save(tmp_path / "my wood.png")
    (tmp_path / "model.gltf").write_text(json.dumps(header | {"images": [{"uri": "my%20wood.png"}]}))
    (out := tmp_path / "elsewhere").mkdir()
    written(load_scene(tmp_path / "model.gltf"), ["box"], short_run, out / "take.glb")
    assert "GRP_Props" in play(out / "take.glb").nodes
    assert (tmp_path / "my wood.png").read_bytes() in (out / "take.glb").read_bytes()
    assert gltf_errors(out / "take.glb") == []


def test_a_scene_that_has_outlived_its_file_is_written_from_its_instances(play, source, short_run, tmp_path):
    (copy := tmp_path / "room.glb").write_bytes(source.read_bytes())
    scene = load_scene(copy)
    copy.write_bytes(b"edited")
    written(scene, ["box"], short_run, tmp_path / "take.glb")
    assert {one.name for one in scene.instances} <= set(play(tmp_path / "take.glb").nodes)


def test_an_earlier_output_serves_as_the_room(play, gltf_errors, source, short_run, tmp_path):
    written(load_scene(source), ["box"], short_run, tmp_path / "first.glb")
    scene = load_scene(tmp_path / "first.glb")
    written(scene, ["box"], short_run, tmp_path / "second.glb")
    glb = play(tmp_path / "second.glb")
    assert [one.name for one in glb.gltf.animations] == ["interaction", "earlier interaction"]
    assert {"person", "person.001"} <= glb.nodes.keys()
    assert gltf_errors(tmp_path / "second.glb") == []
