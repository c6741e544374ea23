import json

import numpy as np
import pytest
import trimesh
from numpy.testing import assert_allclose
from plyfile import PlyData, PlyElement

from chois_scene import InputError, load_scene
from chois_scene.geometry.transforms import Y, about
from chois_scene.io.exports.gltf import scene_glb
from chois_scene.scenes import open3d_extra
from chois_scene.scenes.space import Space

CLASSES = {"classes": [{"id": 40, "name": "floor"}, {"id": 20, "name": "chair"}], "id_to_label": [-2, 40, 0, 20, 20]}
FLOOR = np.mgrid[0:4:0.03, 0:3:0.03, 0:1].reshape(3, -1).T
FLOOR = FLOOR[(np.linalg.norm(FLOOR - [2, 1.5, 0], axis=1) > 0.4) & (np.abs(FLOOR - [0.7, 0.7, 0]).max(axis=1) > 0.2)]
CHAIR = np.mgrid[0:0.4:0.04, 0:0.4:0.04, 0:0.81:0.04].reshape(3, -1).T
SIZES = [len(FLOOR), len(CHAIR), len(CHAIR), 50]
POINTS = np.vstack([FLOOR, CHAIR + [0.5, 0.5, 0], CHAIR + [3, 2, 0]]) @ about(Y, np.radians(3)).T - [0, 0, 1.5]
POINTS = np.vstack([POINTS, np.zeros((50, 3))])
"""Two chairs on a floor with holes, tilted by 3 degrees and 1.5 m down, with stray points at the origin."""
CLASS_IDS, OBJECT_IDS = np.repeat([40, 20, 20, 0], SIZES).astype("u2"), np.repeat([1, 3, 4, 0], SIZES).astype("i4")


def write(folder, points=POINTS, names=True, **columns):
    rows = np.rec.fromarrays([*points.T, *columns.values()], names=[*"xyz", *columns])
    PlyData([PlyElement.describe(rows, "vertex")]).write(folder / "cloud.ply")
    if names:
        (folder / "habitat").mkdir()
        (folder / "habitat/info_semantic.json").write_text(json.dumps(CLASSES))
    return folder / "cloud.ply"


def names_in(scene):
    return [one.name for one in scene.instances if not one.derived]


@pytest.fixture
def open3d():
    module, problem = open3d_extra._imported()
    return module or pytest.skip(f"needs the open3d extra ({problem})")


def test_a_cloud_is_levelled_clustered_and_its_floor_closed(tmp_path):
    scene = load_scene(write(tmp_path, class_id=CLASS_IDS))
    assert names_in(scene) == ["chair_0", "chair_1", "floor_0"]
    assert_allclose(scene["floor_0"].bounds[:, 2], 0, atol=1e-4)
    assert_allclose(scene["chair_1"].bounds[:, 2], [0, 0.8], atol=1e-4)
    space, middle = Space.of(scene), scene["floor_0"].bounds.mean(axis=0)
    assert space.floor[space.grid.cells(middle)]
    assert scene["floor_patch"].cloud.tree.query([middle, scene["chair_0"].position * [1, 1, 0]])[0].max() < 0.04


@pytest.mark.parametrize(
    ("columns", "chairs"),
    [
        ({"label": CLASS_IDS}, ["chair_0", "chair_1"]),
        ({"scalar_Classification": CLASS_IDS.astype("f4")}, ["chair_0", "chair_1"]),
        ({"semantic": CLASS_IDS, "instance": OBJECT_IDS}, ["chair_3", "chair_4"]),
        ({"object_id": OBJECT_IDS}, ["chair_3", "chair_4"]),
    ],
)
def test_labels_are_read_under_their_usual_names(tmp_path, columns, chairs):
    scene = load_scene(write(tmp_path, **columns))
    assert [(one.name, len(one.parts[0].vertices)) for one in scene.instances if one.kind == "chair"] == [
        (name, len(CHAIR)) for name in chairs
    ]


def test_a_cloud_written_as_text_reads_like_a_binary_one(tmp_path):
    path = write(tmp_path, class_id=CLASS_IDS)
    PlyData(PlyData.read(path).elements, text=True).write(tmp_path / "text.ply")
    assert_allclose(load_scene(tmp_path / "text.ply")["chair_1"].points, load_scene(path)["chair_1"].points)


def test_instance_ids_part_objects_that_touch(tmp_path):
    ids = OBJECT_IDS + 10 * ((OBJECT_IDS == 4) & (POINTS[:, 1] > 2.18)).astype("i4")
    assert names_in(load_scene(write(tmp_path, class_id=CLASS_IDS, instance_id=ids)))[:3] == [
        f"chair_{number}" for number in (3, 4, 14)
    ]


@pytest.mark.parametrize(
    ("columns", "name"), [({"label": CLASS_IDS}, "class20_1"), ({"instance": OBJECT_IDS}, "object_4"), ({}, "object_1")]
)
def test_without_class_names_the_floor_is_found_and_a_table_names_the_rest(tmp_path, columns, name):
    (tmp_path / "labels.csv").write_text(f"name,label\n{name},Armchair\n")
    scene = load_scene(write(tmp_path, names=False, **columns), labels=tmp_path / "labels.csv")
    assert "info_semantic.json" in scene.warnings[0]
    assert scene[name].kind == "chair"
    assert scene[name].bounds[1, 2] == pytest.approx(0.8, abs=0.01)


@pytest.mark.parametrize("axes", [[[1, 0, 0], [0, 0, 1], [0, -1, 0]], [[1, 0, 0], [0, 0, -1], [0, 1, 0]]])
def test_a_cloud_in_millimetres_along_y_is_stood_up(tmp_path, axes):
    scene = load_scene(write(tmp_path, 1000 * POINTS @ np.transpose(axes), class_id=CLASS_IDS))
    assert_allclose(scene["chair_0"].bounds[:, 2], [0, 0.8], atol=1e-4)
    assert len(scene.warnings) == 2


def test_an_object_takes_the_wrongly_labelled_points_on_it(tmp_path):
    classes, chair = CLASS_IDS.copy(), np.flatnonzero(OBJECT_IDS == 3)
    classes[chair[CHAIR[:, 2] > 0.1][::7]], classes[chair[CHAIR[:, 2] > 0.1][3::7]] = 0, 40
    scene = load_scene(write(tmp_path, class_id=classes))
    assert [len(scene[name].parts[0].vertices) for name in ("chair_0", "chair_1")] == [len(CHAIR)] * 2
    assert {one.kind for one in scene.instances} == {"chair", "floor"}


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_class_names_as_windows_saves_them(tmp_path, encoding):
    cloud = write(tmp_path, class_id=CLASS_IDS)
    (tmp_path / "habitat/info_semantic.json").write_text(json.dumps(CLASSES), encoding=encoding)
    assert load_scene(cloud)["chair_0"].label == "chair"


@pytest.mark.parametrize("names", [True, False])
def test_a_cloud_with_no_floor_is_refused(tmp_path, names):
    with pytest.raises(InputError, match="has no floor"):
        load_scene(write(tmp_path, POINTS[len(FLOOR) :], names, class_id=CLASS_IDS[len(FLOOR) :]))


def test_the_real_cloud_is_level(shared):
    scene = load_scene(shared / "data/scenes/replica/apartment_0/semantic_cloud.ply")
    floor = np.concatenate([one.points for one in scene.instances if one.kind == "floor" and not one.derived])
    for half in (floor[:, 0] < np.median(floor[:, 0]), floor[:, 0] > np.median(floor[:, 0])):
        assert abs(np.median(floor[half, 2])) < 0.02
    assert 1.8 < scene["sofa_0"].size[:2].max() < 2.6
    assert scene.storey_heights == (0.0,)


def test_a_format_that_needs_open3d_says_how_to_install_it(tmp_path, monkeypatch):
    monkeypatch.setattr(open3d_extra, "_imported", lambda: (None, "No module named 'open3d'"))
    np.savetxt(tmp_path / "cloud.xyz", POINTS[:100])
    with pytest.raises(InputError, match=r"pip install '\.\[open3d\]'"):
        load_scene(tmp_path / "cloud.xyz")


@pytest.mark.parametrize("how", [{"write_ascii": True}, {}, {"compressed": True}])
def test_open3d_reads_a_pcd_with_its_labels_and_refuses_one_cut_short(open3d, tmp_path, how, capfd):
    cloud, path = open3d.t.geometry.PointCloud(POINTS.astype("f4")), write(tmp_path).with_suffix(".pcd")
    cloud.point["label"] = CLASS_IDS[:, None].astype("u4")
    cloud.point["colors"] = np.tile(np.array([10, 200, 30], "u1"), (len(POINTS), 1))
    open3d.t.io.write_point_cloud(str(path), cloud, **how)
    scene = load_scene(path)
    assert names_in(scene) == ["chair_0", "chair_1", "floor_0"]
    assert scene["chair_0"].parts[0].colors[0].tolist() == [10, 200, 30, 255]
    path.write_bytes(path.read_bytes()[: path.stat().st_size // 2])
    with pytest.raises(InputError, match="cut off"):
        load_scene(path)
    assert capfd.readouterr().out == ""


@pytest.mark.parametrize(("suffix", "more"), [("xyz", 0), ("xyzn", 3), ("xyzrgb", 3), ("pts", 0)])
def test_open3d_reads_clouds_of_plain_text(open3d, tmp_path, suffix, more):
    header = str(len(POINTS)) if suffix == "pts" else ""
    np.savetxt(tmp_path / f"cloud.{suffix}", np.pad(POINTS, ((0, 0), (0, more))), "%.5f", header=header, comments="")
    assert names_in(load_scene(tmp_path / f"cloud.{suffix}")) == ["object_0", "object_1", "floor_0"]


def test_open3d_draws_a_surface_over_the_points(open3d, tmp_path):
    (tmp_path / "scene.glb").write_bytes(scene_glb(load_scene(write(tmp_path, class_id=CLASS_IDS))))
    meshes = [one for one in trimesh.load_scene(tmp_path / "scene.glb").dump() if isinstance(one, trimesh.Trimesh)]
    assert max(mesh.area for mesh in meshes) == pytest.approx(len(FLOOR) * 0.03**2, rel=0.1)
