import io

import numpy as np
import pygltflib
import pytest
import trimesh
from numpy.testing import assert_allclose, assert_array_equal
from PIL import Image

from chois_scene import InputError, load_scene
from chois_scene.geometry.transforms import Z, transform
from chois_scene.io.exports.gltf import scene_glb
from chois_scene.rendering.scenery import scenery_of

FLOOR = ((0, 0, -0.1), (5, 4, 0))
SHELL = ["Cube.003", "Cube.003_floor", "Cube.003_ceiling"]


@pytest.fixture(scope="module")
def room(artists_room, tmp_path_factory):
    return artists_room(tmp_path_factory.mktemp("room") / "my room.glb")


@pytest.mark.parametrize("suffix", ["glb", "gltf", "obj"])
@pytest.mark.parametrize(("up", "scale"), [("y", 1), ("z", 1), ("y", 100), ("z", 1000)])
def test_the_axis_and_the_unit_are_found(artists_room, tmp_path, suffix, up, scale):
    scene = load_scene(artists_room(tmp_path / f"room.{suffix}", up, scale))
    assert_allclose(scene["Cube.004"].bounds, [[1, 2.5, 0], [1.4, 2.9, 0.4]], atol=1e-4)
    corner = scale * np.array([[6, 3.1, -4] if up == "y" else [6, 4, 3.1]])
    assert_allclose(transform(scene.world_from_scene, corner), [[6, 4, 2.6]], atol=1e-4)
    assert_allclose(scene.world_from_scene @ scene.scene_from_navmesh @ [1, 0.5, 2, 1], [1, -2, 0, 1], atol=1e-4)
    assert len(scene.warnings) == (up == "z") + (scale > 1)


def test_a_given_axis_and_unit_are_obeyed(artists_room, tmp_path):
    scene = load_scene(artists_room(tmp_path / "room.glb", "z", 1 / 0.3048), up="Z", unit="feet")
    assert_allclose(scene["Cube.003"].size, [6, 4, 2.6], atol=1e-4)
    assert scene.warnings == ()


def test_true_doubt_is_refused_with_the_option_that_settles_it(boxes, tmp_path):
    cube = boxes(tmp_path / "cube.obj", {"Cube": ((0, 0, 0), (3, 3, 3))})
    with pytest.raises(InputError, match="--up y or --up z"):
        load_scene(cube)
    assert load_scene(cube, up="y")["Cube_floor"].size.tolist() == [3, 3, 0]
    inches = boxes(tmp_path / "in.glb", {"Floor": FLOOR, "Chair": ((1, 1, 0), (1.4, 1.4, 0.9))}, 1 / 0.0254)
    with pytest.raises(InputError, match="--unit"):
        load_scene(inches)


@pytest.mark.parametrize("option", [{"up": "w"}, {"unit": "furlong"}, {"unit": "nan"}, {"storey": 1}, {"storey": -1}])
def test_an_option_that_cannot_be_is_refused(room, option):
    with pytest.raises(InputError, match=f"{next(iter(option))}.*{next(iter(option.values()))}"):
        load_scene(room, **option)


def test_a_shell_becomes_walls_floor_and_ceiling(room):
    scene = load_scene(room)
    assert [one.name for one in scene.instances] == [*SHELL, "Cube.004", "Cube.005", "Cube.010", "Cylinder.001"]
    assert [scene[name].kind for name in SHELL] == ["wall", "floor", "ceiling"]
    assert_allclose([scene[name].parts[0].area for name in SHELL], [52, 24, 24], atol=1e-4)
    assert_allclose(scene["Cube.005"].bounds[0], [3, 3.4, 0], atol=1e-5)
    assert scene.storey_heights == (0.0,)


def test_pictures_show_the_floors_texture_and_no_ceiling(room):
    scenery = scenery_of(load_scene(room))
    origins = np.array([[3.25, 1.25, 5], [3.75, 1.25, 5], [3.25, 1.75, 5]])
    depth, faces, weights = scenery.triangles.cast(origins, np.broadcast_to(-Z, origins.shape))
    assert_allclose(depth, 5, atol=1e-4)
    assert_allclose(scenery.sample(faces, weights)[0], [(240, 220, 180), (60, 110, 170), (200, 120, 60)], atol=1)


@pytest.mark.parametrize("suffix", ["glb", "obj"])
def test_textures_are_exported_once_and_unchanged(artists_room, tmp_path, suffix):
    scene = load_scene(artists_room(tmp_path / f"room.{suffix}"))
    gltf = pygltflib.GLTF2.load_from_bytes(scene_glb(scene))
    primitive = gltf.meshes[
        next(node.mesh for node in gltf.nodes if node.name in ("Cube.005", "Cube.004.001"))
    ].primitives[0]
    texture = gltf.textures[gltf.materials[primitive.material].pbrMetallicRoughness.baseColorTexture.index]
    view = gltf.bufferViews[gltf.images[texture.source].bufferView]
    picture = Image.open(io.BytesIO(gltf.binary_blob()[view.byteOffset :][: view.byteLength]))
    assert_array_equal(np.asarray(picture)[0, 0], (200, 120, 60))
    assert primitive.attributes.TEXCOORD_0 is not None
    assert sum(gltf.bufferViews[image.bufferView].byteLength == view.byteLength for image in gltf.images) == 1


def test_unnamed_walls_floors_rugs_and_ceilings_are_known_by_shape(boxes, tmp_path):
    named = {
        "Box001": FLOOR,
        "Box002": ((0, 0, 0), (5, 0.1, 2.5)),
        "Box003": ((0, 0, 2.5), (5, 4, 2.7)),
        "Plane": ((1, 1, 0), (3, 3, 0.01)),
        "Cube.001": ((3, 1, 0), (4.8, 3.1, 0.5)),
        "Cube.002": ((0, 2, 0), (0.6, 4, 2.3)),
    }
    scene = load_scene(boxes(tmp_path / "room.glb", named))
    assert [scene[name].kind for name in named] == ["floor", "wall", "ceiling", "rug", "cube", "cube"]
    assert scene.storey_heights == (0.0,)


SEAT, BACK = ((1, 1, 0), (1.4, 1.4, 0.45)), ((1, 1, 0.45), (1.05, 1.4, 0.9))
BESIDE, APART = ((1.42, 1, 0), (1.8, 1.4, 0.9)), ((2.5, 1, 0), (2.9, 1.4, 0.9))


@pytest.mark.parametrize(
    ("nodes", "expected"),
    [
        ({"Chair.001/seat": SEAT, "Chair.001/back": BACK}, ["Chair.001"]),
        ({"Empty/Cube.001": SEAT, "Empty/Cube.002": BACK}, ["Empty"]),
        ({"Empty/Cube.001": SEAT, "Empty/Cube.002": APART}, ["Cube.001", "Cube.002"]),
        ({"Empty/Chair": SEAT}, ["Chair"]),
        ({"Chairs/Chair.001": SEAT, "Chairs/Chair.002": BESIDE}, ["Chair.001", "Chair.002"]),
        ({"Table/Top": SEAT, "Table/Chair": BESIDE}, ["Chair", "Table"]),
        ({"Lamp": SEAT, "Lamp/Shade": BACK}, ["Lamp"]),
        ({"Stool": SEAT, "Stool/Vase": BACK}, ["Stool", "Vase"]),
        ({"SM_Chair_01_Seat": SEAT, "SM_Chair_01_Back": BACK, "SM_Chair_02": BESIDE}, ["SM_Chair_01", "SM_Chair_02"]),
        ({"Desk": SEAT, "Desktop": BACK}, ["Desk", "Desktop"]),
    ],
)
def test_meshes_are_one_object_only_with_a_reason(boxes, tmp_path, nodes, expected):
    scene = load_scene(boxes(tmp_path / "room.glb", {"Floor": FLOOR, **nodes}))
    assert [one.name for one in scene.instances if one.kind != "floor"] == expected
    assert sum(len(one.parts) for one in scene.instances) == 1 + len(nodes)


def test_an_obj_keeps_its_names_materials_and_relative_indices(tmp_path):
    (tmp_path / "my room.mtl").write_text("newmtl 01\nKd 1 0 0\nnewmtl b\nKd 0 0 1\nmap_Kd C:\\maps\\gone.png\n")
    lines = ["mtllib my room.mtl", "v 0 0 0", "v 4 0 0", "v 4 0 -3", "v 0 0 -3", "g Floor", "usemtl b", "f -4 -3 -2 -1"]
    lines += ["v 1 0 -1", "v 2 0 -1", "v 1 1 -1", "g SM_FloorLamp_01", "usemtl 01", "f -3 -2 -1", "usemtl b", "f 5 7 6"]
    (tmp_path / "room.obj").write_bytes("\r\n".join(lines).encode())
    scene = load_scene(tmp_path / "room.obj")
    assert [(one.name, one.kind, len(one.parts)) for one in scene.instances] == [
        ("Floor", "floor", 1),
        ("SM_FloorLamp_01", "lamp", 2),
    ]
    assert_allclose(scene["Floor"].bounds, [[0, 0, 0], [4, 3, 0]])
    assert "gone.png" in scene.warnings[0]


def test_a_mesh_with_no_labels_in_a_ply_is_a_shell(tmp_path):
    trimesh.creation.box(bounds=[[0, 0, 1], [5, 4, 3.5]]).export(tmp_path / "room.ply")
    assert [one.kind for one in load_scene(tmp_path / "room.ply").instances] == ["wall", "floor", "ceiling"]


def test_ignored_nodes_go_before_the_size_is_judged(boxes, tmp_path):
    far = ((-500, -500, -9), (500, 500, 300))
    path = boxes(tmp_path / "room.glb", {"Floor": FLOOR, "Door/Leaf": SEAT, "Chair": APART, "Sky": far})
    assert [one.name for one in load_scene(path, ignore=["Sky", "Door"]).instances] == ["Chair", "Floor"]


def test_a_part_of_a_shell_can_be_ignored_and_an_unknown_name_lists_near_ones(room):
    assert "Cube.003_ceiling" not in [one.name for one in load_scene(room, ignore="Cube.003_ceiling").instances]
    with pytest.raises(InputError, match=r"'cube.05', which is not in the scene. Near names are 'Cube.005'"):
        load_scene(room, ignore="cube.05")


def test_the_only_floor_cannot_be_ignored(room):
    with pytest.raises(InputError, match="no floor after --ignore"):
        load_scene(room, ignore="Cube.003_floor")


def test_the_built_in_apartment_takes_ignore_but_no_frame(apartment):
    assert len(load_scene(ignore="lamp").instances) == len(apartment.instances) - 1
    with pytest.raises(InputError, match="Leave out --up"):
        load_scene(up="y")


def test_a_real_home_keeps_its_node_names(shared):
    scene = load_scene(shared / "data/scenes/homes/2-bedroom-apartment.glb")
    assert sum(one.label == "chair" for one in scene.instances) == 6
    assert scene["Corner sofa"].kind == "sofa"
    assert_allclose(scene["Round table"].bounds[:, 2], [0, 0.74], atol=1e-4)


@pytest.mark.parametrize("named", [True, False])
def test_each_storey_of_a_real_house_has_its_own_instances(shared, tmp_path, named):
    gltf = pygltflib.GLTF2().load(shared / "data/scenes/homes/3-bedroom-house-with-attic.glb")
    names = {node.name: node.name if named else f"Cube.{k:03}" for k, node in enumerate(gltf.nodes)}
    for node in gltf.nodes:
        node.name = names[node.name]
    gltf.save(tmp_path / "house.glb")
    lower, upper = (load_scene(tmp_path / "house.glb", storey=number) for number in (0, 1))
    assert_allclose([lower.storey_heights, upper.storey_heights], [(0, 2.62), (-2.62, 0)], atol=1e-6)
    assert_allclose(transform(upper.world_from_scene, np.array([[1, 2.62, 3]])), [[1, -3, 0]], atol=1e-6)
    assert {one.name for one in lower.storey} & {one.name for one in upper.storey} == {names["Staircase"]}
    assert [sum(one.kind == "floor" for one in scene.storey) for scene in (lower, upper)] == [4, 6]
    assert upper.storey_number == upper.storey_of(upper[names["Bath"]]) == 1
