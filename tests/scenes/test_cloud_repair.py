"""A cloud comes out with each thing whole and on its own, and without its noise."""

import json

import numpy as np
import pytest
import trimesh
from numpy.testing import assert_allclose
from plyfile import PlyData, PlyElement
from scipy.spatial import cKDTree

from chois_scene import load_scene, plan
from chois_scene.geometry.shape import thin
from chois_scene.planning.primitives import support_levels
from chois_scene.scenes.furniture import FURNITURE, Sizes
from chois_scene.scenes.readers.repair.noise import noise_m, smoothed

CLASSES = ["floor", "wall", "chair", "table", "sofa", "lamp", "box"]
REAL = "data/scenes/replica/apartment_0/semantic_cloud.ply"


def surface(mesh):
    return thin(trimesh.sample.sample_surface(mesh, int(mesh.area * 5000), seed=0)[0], 0.03)


def piece(kind, x, y):
    return kind, surface(trimesh.util.concatenate(FURNITURE[kind](Sizes()))) + [x, y, 0]


def sheet(kind, low, high):
    return kind, surface(trimesh.creation.box(bounds=[low, np.add(high, 1e-4)]))


def write(folder, *things, noise=0.0, boxes=()):
    """A floor of 5 by 4 m with a wall at y = 0, and more points by class. A class of None is unlabelled."""
    things = [sheet("floor", (0, 0, 0), (5, 4, 0)), sheet("wall", (0, 0, 0), (5, 0, 2.4)), *things]
    points = np.concatenate([own for _, own in things])
    points += np.random.default_rng(0).normal(0, noise, points.shape)
    classes = np.concatenate([[CLASSES.index(kind) + 1 if kind else 0] * len(own) for kind, own in things])
    rows = np.rec.fromarrays([*points.astype("f4").T, classes.astype("u2")], names=[*"xyz", "class_id"])
    PlyData([PlyElement.describe(rows, "vertex")]).write(folder / "cloud.ply")
    objects = [
        {
            "id": number,
            "class_id": CLASSES.index(kind) + 1,
            "oriented_bbox": {
                "abb": {"center": list(np.add(low, high) / 2), "sizes": list(np.subtract(high, low))},
                "orientation": {"rotation": [0, 0, 0, 1], "translation": [0, 0, 0]},
            },
        }
        for number, (kind, low, high) in enumerate(boxes)
    ]
    listed = [{"id": number, "name": name} for number, name in enumerate(CLASSES, 1)]
    (folder / "info_semantic.json").write_text(json.dumps({"classes": listed, "objects": objects}))
    return folder / "cloud.ply"


def of_kind(scene, kind):
    return sorted((one for one in scene.instances if one.kind == kind), key=lambda one: one.bounds[0, 1])


def chairs_in_a_row(count, gap_m):
    width = np.ptp(piece("chair", 0, 0)[1][:, 1])
    return [piece("chair", 2, 1 + number * (width + gap_m)) for number in range(count)]


@pytest.mark.parametrize(("count", "gap_m"), [(1, 0), (2, 0.08), (3, 0.0), (3, 0.03), (5, 0.01), (4, 0.05)])
def test_touching_chairs_are_told_apart(tmp_path, count, gap_m):
    row = chairs_in_a_row(count, gap_m)
    found = of_kind(load_scene(write(tmp_path, *row, noise=0.005)), "chair")
    assert_allclose(
        [one.bounds[:, 1] for one in found], [(own[:, 1].min(), own[:, 1].max()) for _, own in row], atol=0.1
    )


def test_large_things_stay_whole(tmp_path):
    scene = load_scene(write(tmp_path, piece("sofa", 1, 2), piece("table", 3.5, 2), noise=0.01))
    assert [len(of_kind(scene, kind)) for kind in ("sofa", "table")] == [1, 1]


def test_the_first_reader_keeps_its_clusters(tmp_path):
    assert len(of_kind(load_scene(write(tmp_path, *chairs_in_a_row(3, 0.05)), reader=1), "chair")) == 1


def test_the_names_of_split_things_can_be_ignored_and_labelled(tmp_path):
    cloud = write(tmp_path, *chairs_in_a_row(3, 0.05))
    before = load_scene(cloud)
    (tmp_path / "labels.csv").write_text("name,label\nchair_0,throne\n")
    after = load_scene(cloud, ignore="chair_2", labels=tmp_path / "labels.csv")
    assert ([one.name for one in of_kind(after, "chair")], after["chair_0"].label) == (["chair_1"], "throne")
    assert_allclose(after["chair_0"].bounds, before["chair_0"].bounds)


@pytest.mark.parametrize(("shift_m", "count"), [(0.0, 2), (0.1, 2), (3.0, 1)])
def test_boxes_split_what_shape_cannot_unless_they_are_of_another_frame(tmp_path, shift_m, count):
    corners = [((1, 1, 0), (2, 1.8, 0.75)), ((2, 1, 0), (2.9, 1.8, 0.75))]
    tables = [sheet("table", (1, 1, 0), (2.9, 1.8, 0.75))]
    boxes = [("table", np.add(low, [0, shift_m, 0]), np.add(high, [0, shift_m, 0])) for low, high in corners]
    assert len(of_kind(load_scene(write(tmp_path, *tables, boxes=boxes)), "table")) == count


def test_stray_points_do_not_narrow_a_passage(tmp_path):
    rng = np.random.default_rng(0)
    strays = (None, rng.uniform([0, 0.2, 0.2], [5, 4, 2], (150, 3)))
    flying = ("wall", rng.uniform([0, 0.07, 0.2], [5, 0.2, 2], (60, 3)))
    scene = load_scene(write(tmp_path, strays, flying, noise=0.01))
    points = np.concatenate([one.points for one in scene.instances])
    assert np.sum((points[:, 2] > 0.15) & (points[:, 1] > 0.05)) <= 0.03 * (150 + 60)


def test_noise_is_smoothed_and_a_clean_cloud_is_left_alone():
    _, clean = sheet("wall", (0, 0, 0), (3, 0, 2))
    noisy, classes = clean + np.random.default_rng(0).normal(0, 0.01, clean.shape), np.zeros(len(clean), int)
    assert smoothed(noisy, classes, noise_m(noisy))[:, 1].std() < 0.5 * noisy[:, 1].std()
    assert np.array_equal(smoothed(clean, classes, noise_m(clean)), clean)


def test_unlabelled_points_go_with_their_thing(tmp_path):
    _, box = piece("box", 2, 2)
    top = box[:, 2] > box[:, 2].max() - 0.01
    scene = load_scene(write(tmp_path, ("box", box[~top]), (None, box[top])))
    assert cKDTree(scene["box_0"].points).query(box[top])[0].mean() < 0.01
    assert not of_kind(scene, "unlabelled")


def test_a_lamp_whose_stem_was_missed_is_one_thing(tmp_path):
    _, lamp = piece("lamp", 2, 2)
    (found,) = of_kind(load_scene(write(tmp_path, ("lamp", lamp[(lamp[:, 2] < 0.3) | (lamp[:, 2] > 1)]))), "lamp")
    assert found.size[2] == pytest.approx(np.ptp(lamp[:, 2]), abs=0.05)


def test_a_chair_whose_legs_were_missed_can_be_moved(tmp_path):
    _, chair = piece("chair", 1, 2)
    scene = load_scene(write(tmp_path, ("chair", chair[chair[:, 2] > 0.3]), piece("sofa", 4, 2)))
    assert plan("carry the chair near the sofa", scene=scene).steps


def test_the_real_clouds_dining_chairs_and_glass_table_are_things_of_their_own(shared):
    scene = load_scene(shared / REAL)
    table = max(of_kind(scene, "table"), key=lambda one: one.extent[0])
    chairs = [one for one in of_kind(scene, "chair") if np.linalg.norm((one.position - table.position)[:2]) < 1.2]
    assert (len(of_kind(scene, "chair")), len(chairs)) == (11, 6)
    assert max(one.extent[0] for one in chairs) < 0.7
    assert support_levels(table)[0] == pytest.approx(0.75, abs=0.03)
    assert plan("put the box on the table", scene=scene, add="box").steps
