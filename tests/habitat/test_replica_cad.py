import json
import socket

import numpy as np
import pytest
from numpy.testing import assert_allclose

from chois_scene import InputError, load_scene
from chois_scene.geometry.transforms import transform
from chois_scene.language.grounding.matching import ground
from chois_scene.planning.navmesh.pathfinders import pathfinder_for
from chois_scene.scenes.colours import vertex_colours
from chois_scene.scenes.readers.habitat_assets import MOST_PIECES
from chois_scene.scenes.readers.replica_cad import read_replica_cad

QUARTER_TURN = [np.sqrt(0.5), 0, np.sqrt(0.5), 0]
SCENES = [*(f"apt_{k}" for k in range(6)), *(f"v3_sc{k}_staging_00" for k in range(4)), "empty_stage"]


def floor_of(scene):
    return scene["floor"].parts[0].triangles


def test_instances_have_names_classes_poses_and_colours(dataset):
    cupboard = {"template_name": "cupboard", "translation": [4, 0, -3], "uniform_scale": 0.5}
    objects = {}, {"translation": [2, 0, -1], "rotation": QUARTER_TURN}
    scene = load_scene(dataset.scene(*objects, articulated_object_instances=[cupboard]))
    assert [(one.name, one.label, one.source_id, one.fixed) for one in scene.instances[1:]] == [
        ("item_0", "dining chair", "20", False),
        ("item_1", "dining chair", "20", False),
        ("cupboard_0", "cupboard", "cupboard", True),
    ]
    assert_allclose(scene["item_1"].bounds, [[2, 1, 0], [2.6, 1.4, 1]], atol=1e-6)
    assert_allclose(scene["cupboard_0"].bounds, [[3.75, 2.75, 0], [4.25, 3.25, 1]], atol=1e-6)
    assert_allclose(vertex_colours(scene["item_1"].parts[0])[0], [200, 40, 40], atol=4)
    assert scene.navmesh == dataset.navmesh


@pytest.mark.parametrize(
    ("config", "entry", "layout", "heights"),
    [
        ({}, {}, {}, (1.5, 2.5)),
        ({"COM": [0, 0.25, 0]}, {}, {}, (1.75, 2.75)),
        ({"COM": [0, 0.25, 0], "scale": [1, 2, 1]}, {"uniform_scale": 2}, {}, (1, 5)),
        ({}, {"translation_origin": "asset_local", "non_uniform_scale": [1, 3, 1]}, {}, (2, 5)),
        ({}, {"translation_origin": "unknown"}, {"translation_origin": "asset_local"}, (2, 3)),
        ({}, {"translation_origin": "COM"}, {"translation_origin": "asset_local"}, (1.5, 2.5)),
        ({"COM": [0, 0, 0], "up": [0, 0, 1], "front": [0, 1, 0]}, {}, {}, (2, 2.6)),
    ],
)
def test_the_translation_places_the_centre_of_mass_unless_told_otherwise(dataset, config, entry, layout, heights):
    dataset.item(**config)
    scene = read_replica_cad(dataset.scene({"translation": [1, 2, -1]} | entry, **layout))
    assert_allclose(scene["item_0"].bounds[:, 2], heights, atol=1e-6)


def test_the_stage_mesh_gives_floor_walls_and_ceiling(dataset):
    slab, wall, roof = ((0, 5), (-0.2, 0.05), (-4, 0)), ((0, 0.1), (0.05, 2.5), (-4, 0)), ((0, 5), (2.5, 2.6), (-4, 0))
    dataset.mesh("stages/shell.glb", slab, wall, roof)
    scene = read_replica_cad(dataset.scene({"translation": [2, 0.05, -2]}))
    assert scene.warnings == ()
    assert_allclose(scene["floor"].bounds, [[0, 0, -0.25], [5, 4, 0]], atol=1e-6)
    assert_allclose(scene["ceiling"].bounds[:, 2], [2.45, 2.55], atol=1e-6)
    assert scene["wall"].cloud.tree.query([0.1, 2, 1])[0] < 0.03
    assert_allclose(scene["item_0"].bounds[:, 2], [0, 1], atol=1e-6)
    assert_allclose(transform(scene.world_from_scene, np.array([[1, 0.05, -2]])), [[1, 2, 0]], atol=1e-6)


def test_without_it_the_floor_is_the_grown_navmesh_with_holes_for_walls_only(dataset, write_navmesh, covered):
    write_navmesh(dataset.navmesh, [".......", ". ... .", "......."])
    scene = read_replica_cad(dataset.scene({"translation": [1.3, 0, -1.8]}))
    assert_allclose(scene["floor"].bounds, [[-0.3, -0.3, 0], [7.3, 3.3, 0]], atol=0.03)
    assert covered(floor_of(scene), [[1.5, 1.5], [5.2, 1.5], [5.5, 1.5]]).tolist() == [True, True, False]
    assert (scene["floor"].parts[0].face_normals[:, 2] > 0.99).all()


def test_each_missing_asset_is_one_named_warning(dataset):
    (dataset.root / "objects/item.glb").unlink()
    opened = {"template_name": "cupboard", "initial_joint_pose": [0.5]}
    scene = read_replica_cad(dataset.scene({}, {}, {"template_name": "piano"}, articulated_object_instances=[opened]))
    assert [one.name for one in scene.instances] == ["floor", "cupboard_0"]
    names = "shell.glb", "item.glb", "piano.object_config.json", "initial_joint_pose"
    assert [name in warning for name, warning in zip(names, scene.warnings, strict=True)] == [True] * 4


def test_a_url_is_a_missing_asset_and_is_never_fetched(dataset):
    with socket.create_server(("127.0.0.1", 0)) as server:
        url = f"http://127.0.0.1:{server.getsockname()[1]}"
        dataset.item(render_asset=f"{url}/item.glb")
        visual = f'<visual><geometry><mesh filename="{url}/door.glb"/></geometry></visual>'
        robot = f'<!DOCTYPE robot SYSTEM "{url}/a.dtd"><robot><link name="a">{visual}</link></robot>'
        dataset.file("urdf/cupboard/cupboard.urdf").write_text(robot)
        scene = read_replica_cad(dataset.scene({}, articulated_object_instances=[{"template_name": "cupboard"}]))
        server.setblocking(False)
        with pytest.raises(BlockingIOError):
            server.accept()
    assert "item.glb is missing" in scene.warnings[1]
    assert "door.glb is missing" in scene.warnings[2]


@pytest.mark.parametrize(
    ("objects", "cause"),
    [
        ([{"translation": [0, np.nan, 0]}], "`translation`.*finite"),
        ([{"rotation": [0, 0, 0, 0]}], "zero norm"),
        ([{"rotation": [0, 0, 1]}], "not 4 finite numbers"),
        ([{"uniform_scale": 1e300}], "`uniform_scale`.*limit"),
        ([{"uniform_scale": 0}], "scale of zero"),
        ([{"template_name": None}], "not a readable scene instance"),
        ([{"translation": [900, 0, 0]}], "limit is 60 m"),
        ([{"uniform_scale": 50}] * 2, "m2 of surface"),
        ([{}] * (MOST_PIECES + 1), "limit of 10,000 parts"),
    ],
)
def test_a_bad_entry_is_refused_with_its_cause(dataset, objects, cause):
    with pytest.raises(InputError, match=rf"flat\.scene_instance\.json.*{cause}"):
        read_replica_cad(dataset.scene(*objects))


@pytest.mark.parametrize("damage", [lambda _: b"", lambda data: data[: len(data) // 2], lambda _: b"[1, 2]"])
@pytest.mark.parametrize(
    "pattern",
    ["*_instance.json", "*dataset_config.json", "item.*.json", "lexicon.json", "*.glb", "*.urdf", "*.navmesh"],
)
def test_any_file_that_is_empty_cut_off_or_of_another_kind_is_named(dataset, pattern, damage):
    scene = dataset.scene({}, articulated_object_instances=[{"template_name": "cupboard"}])
    (file,) = dataset.root.rglob(pattern)
    file.write_bytes(damage(file.read_bytes()))
    with pytest.raises(InputError, match=file.name):
        read_replica_cad(scene)


def test_a_scene_with_no_floor_or_outside_its_data_set_is_refused(dataset, tmp_path):
    dataset.navmesh.unlink()
    with pytest.raises(InputError, match="no floor: its stage mesh is missing"):
        read_replica_cad(dataset.scene({}))
    dataset.mesh("stages/shell.glb", ((0, 0.1), (0, 2.5), (0, 4)))
    with pytest.raises(InputError, match="no floor: no level surface"):
        read_replica_cad(dataset.scene({}))
    with pytest.raises(InputError, match="inside its data set"):
        read_replica_cad(dataset.scene({}).rename(tmp_path / "flat.scene_instance.json"))


@pytest.mark.parametrize("name", SCENES)
def test_real_scenes_load_whole_with_their_furniture_on_the_floor(shared, covered, name):
    path = shared / f"data/scenes/replica_cad/configs/scenes/{name}.scene_instance.json"
    scene, layout = load_scene(path), json.loads(path.read_bytes())
    entries = layout.get("object_instances", []) + layout.get("articulated_object_instances", [])
    bikes = [entry["template_name"] for entry in entries if "bike" in entry["template_name"]]
    links = [one for one in scene.instances if one.joint and one.joint.parent]
    assert len({one.name for one in scene.instances}) - len(links) == 1 + len(entries) - len(bikes)
    assert len(scene.warnings) == 1 + len(set(bikes))
    assert scene.navmesh.stem == name
    assert 55 < scene["floor"].parts[0].area < 70
    for one in scene.instances:
        if one.kind in {"chair", "sofa", "table", "fridge", "counter"}:
            assert abs(one.bounds[0, 2]) < 0.08, one.name
            assert covered(floor_of(scene), one.parts[0].vertices[::5]).all(), one.name


def test_a_real_scene_grounds_plain_words_and_has_a_way_between_them(shared):
    scene = load_scene(shared / "data/scenes/replica_cad/configs/scenes/apt_0.scene_instance.json")
    for word in ("chair", "sofa", "table", "rack", "fridge"):
        assert all(word in one.name for one in ground(word, scene)[0])
    ends = [ground(word, scene)[0][0].bounds.mean(axis=0)[:2] for word in ("rack", "sofa")]
    assert np.linalg.norm(pathfinder_for("navmesh", scene)(*ends)[[0, -1]] - ends, axis=1).max() < 1
