"""No real `mesh_semantic.ply` can be shared, so these are written to its format from generated furniture."""

import shutil
import struct

import numpy as np
import pytest
from numpy.testing import assert_allclose
from plyfile import PlyData

from chois_scene import InputError, load_scene
from chois_scene.geometry.parts import with_faces
from chois_scene.geometry.transforms import Z, rigid, transform
from chois_scene.rendering.scenery import scenery_of
from chois_scene.scenes.furniture import WHITE, block
from chois_scene.scenes.scene import Instance

UPSTAIRS_M = 2.8


def piece(label, x, y, z):
    return Instance(label, label, (block(x, y, z, WHITE),))


@pytest.fixture(scope="module")
def house(scanner, room):
    """Object 1 is the floor, 2 a wall, 3 a chair, 4 a box. Upstairs, 6 to 8 are floor round a stairwell."""
    upstairs = [
        piece("floor", x, y, (2.7, UPSTAIRS_M)) for x, y in (((0, 5), (0, 4)), ((5, 7), (0, 1)), ((5, 7), (2, 4)))
    ]
    upstairs.append(piece("floor", (6.5, 7), (1, 2), (2.7, UPSTAIRS_M)))
    stairs = piece("stair", (5.2, 6.3), (1.1, 1.9), (0, 2.0))
    stool = room(stool=(2, 2))["stool"].transformed(rigid(np.eye(3), UPSTAIRS_M * Z))
    return [*scanner.with_ceiling(room(door_m=1.0, chair=(1, 1), box=(2, 3)).instances, 2.5), *upstairs, stairs, stool]


@pytest.fixture(scope="module")
def folder(scanner, house, tmp_path_factory):
    folder = tmp_path_factory.mktemp("replica") / "room_9"
    scanner.write_replica(folder, house, 0.12)
    return folder


def drops(scene, points, without=None):
    origins = np.array(points, float)
    return scenery_of(scene, without).triangles.cast(origins, np.broadcast_to(-Z, origins.shape))[0]


@pytest.mark.parametrize("given", ["", "habitat", "habitat/mesh_semantic.ply"])
def test_a_mesh_is_named_and_levelled_however_it_is_given(scanner, house, folder, given):
    scene = load_scene(folder / given)
    assert [one.name for one in scene.instances[:5]] == ["floor_1", "wall_2", "chair_3", "box_4", "ceiling_5"]
    assert_allclose((scene.world_from_scene @ scanner.SCAN_FROM_WORLD)[2], [0, 0, 1, 0], atol=3e-3)
    assert_allclose(scene["chair_3"].bounds[:, 2], house[2].bounds[:, 2], atol=3e-3)
    assert_allclose(scene.storey_heights, [0, UPSTAIRS_M], atol=5e-3)


def test_triangles_text_and_mixed_faces_read_like_quads(scanner, house, tmp_path):
    paths = [tmp_path / name / "habitat/mesh_semantic.ply" for name in ("quads", "triangles", "text", "mixed")]
    for path in paths:
        scanner.write_replica(path.parents[1], [house[0], house[3]], 0.5, triangles=path is paths[1])
    content = PlyData.read(paths[0], mmap=False)
    PlyData(content.elements, text=True).write(paths[2])
    content["face"]["vertex_indices"][0] = content["face"]["vertex_indices"][0][:3]
    PlyData(content.elements).write(paths[3])
    for path in paths:
        assert load_scene(path)["box_2"].parts[0].area == pytest.approx(sum(p.area for p in house[3].parts), rel=1e-4)


def test_a_moved_object_leaves_floor_behind_and_pictures_have_no_ceiling(folder):
    scene = load_scene(folder)
    above = [[*scene["box_4"].bounds[:, :2].mean(axis=0), 5]]
    assert scene["floor_1"].cloud.tree.query([*above[0][:2], 0])[0] > 0.08
    assert_allclose(drops(scene, above, without=scene["box_4"]), 5, atol=0.01)


def test_an_object_on_a_table_leaves_the_table_whole(scanner, tmp_path):
    top = block((1, 2), (1, 2), (0.0, 0.7), WHITE).subdivide_to_size(0.06)
    top = with_faces(top, np.abs(top.triangles_center - [1.5, 1.5, 0.7]).max(axis=1) > 0.15)
    things = [Instance("table", "table", (top,)), piece("box", (1.35, 1.65), (1.35, 1.65), (0.7, 1.0))]
    scanner.write_replica(tmp_path, [piece("floor", (0, 3), (0, 3), (-0.1, 0)), *things], 0.1)
    scene = load_scene(tmp_path)
    above = [[*scene["box_3"].bounds[:, :2].mean(axis=0), 1.7]]
    assert_allclose(drops(scene, above, without=scene["box_3"]), 1.0, atol=0.01)


def test_the_upper_storey_comes_to_z_0_and_its_stairwell_stays_open(scanner, folder):
    scene = load_scene(folder, storey=1)
    assert {one.kind for one in scene.storey} == {"floor", "stool"}
    assert scene["stool_11"].bounds[0, 2] == pytest.approx(0, abs=5e-3)
    above = transform(scene.world_from_scene @ scanner.SCAN_FROM_WORLD, np.array([[5.75, 1.5, 3.8], [3, 3, 3.8]]))
    assert_allclose(drops(scene, above), [1.8, 1], atol=0.01)  # down the well, on to the stairs


def test_the_navmesh_beside_it_is_y_up(folder, tmp_path):
    copy = shutil.copytree(folder, tmp_path / "room")
    (copy / "habitat/mesh_semantic.navmesh").write_bytes(b"TESM")
    scene = load_scene(copy)
    assert scene.navmesh == copy / "habitat/mesh_semantic.navmesh"
    assert_allclose(transform(scene.scene_from_navmesh, np.array([[1.0, 3, -2]])), [[1, 2, 3]])


@pytest.mark.parametrize(
    ("name", "change", "cause"),
    [
        ("info_semantic.json", None, r"habitat.info_semantic\.json"),
        ("info_semantic.json", lambda data: data[:50], "does not list `classes`"),
        ("info_semantic.json", lambda data: data.replace(b'"floor"', b'"lawn"'), "no floor"),
        ("mesh_semantic.ply", None, "folder with no mesh_semantic.ply"),
        ("mesh_semantic.ply", lambda data: data[:-1000], "cut off before the end of its .* face rows"),
        ("mesh_semantic.ply", lambda data: data[:-6] + struct.pack("<iH", 2**30, 1), "vertices that do not exist"),
    ],
)
def test_a_damaged_download_is_refused_with_its_cause(folder, tmp_path, name, change, cause):
    path = shutil.copytree(folder, tmp_path / "room") / "habitat" / name
    path.write_bytes(change(path.read_bytes())) if change else path.unlink()
    with pytest.raises(InputError, match=cause):
        load_scene(tmp_path / "room")


def test_a_real_info_file_names_the_objects(scanner, house, shared, tmp_path):
    floors = [piece("floor", (0, 4), (0, 4), (-0.01, 0))] * 100  # whichever ids this room's floor has
    scanner.write_replica(tmp_path, [*floors[:11], house[3], *floors[12:]], 2.0)
    shutil.copyfile(
        shared / "data/scenes/replica/room_0/habitat/info_semantic.json", tmp_path / "habitat/info_semantic.json"
    )
    assert load_scene(tmp_path)["book_12"].size[2] == pytest.approx(house[3].size[2], abs=1e-3)
