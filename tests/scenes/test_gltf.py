"""glTF is read as its specification has it."""

import base64
import json

import numpy as np
import pytest
import trimesh

from chois_scene import InputError, load_scene
from chois_scene.geometry.parts import area_of, triangles_of
from chois_scene.scenes.readers import isolation
from chois_scene.scenes.readers.nodes import read_nodes

PACKED = ["draco", "meshopt", "quantize", "instance"]
SQUARE = np.array([[0, 0, 0], [1, 0, 0], [1, 1, 0], [0, 1, 0]], "<f4")


def box_of(path):
    (box,) = [one for one in load_scene(path).instances if one.label == "box"]
    return box


def written(path, nodes, arrays=(SQUARE,), primitive=None, **more):
    """A glTF whose one mesh is a fan over the first of the arrays, each of which is an accessor."""
    header = {
        "asset": {"version": "2.0"},
        "scenes": [{"nodes": [0]}],
        "nodes": nodes,
        "meshes": [{"name": "Tile", "primitives": [{"attributes": {"POSITION": 0}, "mode": 6} | (primitive or {})]}],
        "buffers": [
            {"byteLength": rows.nbytes, "uri": f"data:;base64,{base64.b64encode(rows.tobytes()).decode()}"}
            for rows in arrays
        ],
        "bufferViews": [{"buffer": k, "byteLength": rows.nbytes} for k, rows in enumerate(arrays)],
        "accessors": [
            {"bufferView": k, "componentType": 5126, "count": len(rows), "type": f"VEC{rows.shape[1]}"}
            for k, rows in enumerate(arrays)
        ],
    }
    path.write_text(json.dumps(header | more))
    return path


@pytest.mark.parametrize("packing", PACKED)
def test_a_packed_file_is_the_plain_one(cases, packing):
    plain, packed = (load_scene(cases / f"three_chairs{name}.glb").instances for name in ("", f".{packing}"))
    plain, packed = (sorted(things, key=lambda one: one.bounds.round(1).tolist()) for things in (plain, packed))
    assert [one.label for one in packed] == [one.label for one in plain]
    assert np.allclose([one.bounds for one in packed], [one.bounds for one in plain], atol=0.002)


@pytest.mark.parametrize("packing", ["draco", "meshopt"])
def test_the_missing_extra_is_named(cases, packing, monkeypatch):
    monkeypatch.setattr(isolation, "find_spec", lambda module: None)
    with pytest.raises(InputError, match=f"(?i)compressed with {packing}, needs the `formats` extra"):
        load_scene(cases / f"three_chairs.{packing}.glb")


@pytest.mark.parametrize("name", ["sparse", "morph"])
def test_sparse_rows_and_default_morphs_stretch_the_box(cases, name):
    assert box_of(cases / "gltf" / f"{name}.gltf").size.max() == pytest.approx(1.2)


@pytest.mark.parametrize("name", ["fan", "camera_on_mesh", "no_position"])
def test_the_box_is_there(cases, name):
    assert np.allclose(box_of(cases / "gltf" / f"{name}.gltf").bounds, box_of(cases / "gltf" / "plain.gltf").bounds)


def test_a_skinned_prop_is_where_its_joint_is(cases):
    assert box_of(cases / "gltf" / "skin.gltf").bounds.mean(axis=0)[:2] == pytest.approx([-2, 2])


def test_unnamed_nodes_take_their_meshes_names(cases):
    names = [
        [one.name for one in load_scene(cases / "gltf" / f"{name}.gltf").instances]
        for name in ("names_on_meshes_only", "plain")
    ]
    assert names[0] == names[1]


def test_a_node_that_was_known_by_its_number_still_is(cases):
    path = cases / "gltf" / "names_on_meshes_only.gltf"
    assert len(load_scene(path, ignore="2").instances) == len(load_scene(path).instances) - 1
    assert "2" in [one.name for one in load_scene(path, reader=1).instances]


def test_a_hidden_node_is_left_out(cases):
    path = cases / "gltf" / "hidden.gltf"
    (hidden,) = {one.name for one in load_scene(path, reader=1).instances} - {
        one.name for one in load_scene(path).instances
    }
    assert len(load_scene(path, ignore=hidden).instances) == len(load_scene(path).instances)


def test_an_unknown_required_extension_is_refused_by_name(cases):
    path = cases / "gltf" / "unknown_required.gltf"
    with pytest.raises(InputError, match=json.loads(path.read_bytes())["extensionsRequired"][0]):
        load_scene(path)


@pytest.mark.parametrize(("mode", "order"), [(5, [0, 1, 3, 2]), (6, [0, 1, 2, 3])])
def test_strips_and_fans_cover_their_square_facing_one_way(tmp_path, mode, order):
    (node,) = read_nodes(written(tmp_path / "a.gltf", [{"mesh": 0}], [SQUARE[order]], {"mode": mode})).nodes
    assert area_of(triangles_of(node.parts)).sum() == pytest.approx(1)
    assert np.allclose(node.parts[0].face_normals, [0, 0, 1])


def test_what_is_below_a_hidden_node_is_hidden(tmp_path):
    hidden = {"children": [2], "extensions": {"KHR_node_visibility": {"visible": False}}}
    path = written(tmp_path / "a.gltf", [{"name": "A", "mesh": 0, "children": [1]}, hidden, {"name": "B", "mesh": 0}])
    assert [node.name for node in read_nodes(path).nodes] == ["A"]


def test_a_nodes_morph_weights_override_its_meshs(tmp_path):
    nodes = [{"name": "A", "mesh": 0, "children": [1]}, {"name": "B", "mesh": 0, "weights": [2]}]
    primitive = {"attributes": {"POSITION": 0}, "mode": 6, "targets": [{"POSITION": 0}]}
    path = written(tmp_path / "a.gltf", nodes, meshes=[{"primitives": [primitive], "weights": [0.5]}])
    assert [node.bounds[1, 0] for node in read_nodes(path).nodes] == [1.5, 3]


def test_instances_are_placed_within_their_node(tmp_path):
    instancing = {"EXT_mesh_gpu_instancing": {"attributes": {"TRANSLATION": 1}}}
    node = {"name": "Tile", "mesh": 0, "scale": [2, 2, 2], "extensions": instancing}
    nodes = read_nodes(written(tmp_path / "a.gltf", [node], [SQUARE, 3 * SQUARE[:2]])).nodes
    assert {node.name: node.bounds[:, 0].tolist() for node in nodes} == {"Tile.001": [0, 2], "Tile.002": [6, 8]}


def test_a_texture_transform_is_applied(tmp_path):
    """The extension's own example turns by a quarter, anticlockwise in a picture whose v runs down."""
    transform = {"KHR_texture_transform": {"offset": [0, 1], "rotation": np.pi / 2, "scale": [0.5, 0.5]}}
    path = written(
        tmp_path / "a.gltf",
        [{"mesh": 0}],
        [SQUARE, SQUARE[:, :2]],
        {"attributes": {"POSITION": 0, "TEXCOORD_0": 1}, "material": 0},
        materials=[{"pbrMetallicRoughness": {"baseColorTexture": {"index": 0, "extensions": transform}}}],
        textures=[{}],
    )
    uv = read_nodes(path).nodes[0].parts[0].visual.uv
    assert np.allclose(uv * [1, -1] + [0, 1], [[0, 1], [0, 0.5], [0.5, 0.5], [0.5, 1]], atol=1e-6)


@pytest.mark.parametrize(("name", "accessor"), [("uv_u16", "TEXCOORD_0"), ("uv1", "TEXCOORD_1")])
def test_exported_texture_coordinates_are_the_sources(cases, cli, name, accessor):
    path = cases / "gltf" / f"{name}.gltf"
    header = json.loads(path.read_bytes())
    primitives = [one for mesh in header["meshes"] for one in mesh["primitives"] if accessor in one["attributes"]]
    entry = header["accessors"][primitives[0]["attributes"][accessor]]
    view = header["bufferViews"][entry["bufferView"]]
    data = base64.b64decode(header["buffers"][view["buffer"]]["uri"].partition(",")[2])
    dtype, one = ("<u2", 65535) if entry["componentType"] == 5123 else ("<f4", 1)
    source = np.frombuffer(data, dtype, 2 * entry["count"], view.get("byteOffset", 0)).reshape(-1, 2) / one
    assert cli("scene", path, "--export", "x.glb").exit_code == 0
    meshes = trimesh.load_scene("x.glb", process=False).geometry.values()
    (uv,) = [mesh.visual.uv for mesh in meshes if getattr(mesh.visual, "uv", None) is not None]
    assert np.allclose(uv * [1, -1] + [0, 1], source, atol=1e-6)


@pytest.mark.parametrize("name", ["cases/scenes/blender_room/room.glb", "data/scenes/wild/habitat_simple_room.glb"])
def test_a_plain_file_is_read_bit_for_bit_as_by_the_first_reader(shared, name):
    first, now = (read_nodes(shared / name, reader).nodes for reader in (1, 2))
    assert [node.lineage for node in now] == [node.lineage for node in first]
    for old, new in zip(first, now):
        assert np.array_equal(triangles_of(new.parts), triangles_of(old.parts))
        assert np.array_equal(new.frames, old.frames)
