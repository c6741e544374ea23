import json

import numpy as np
import pytest
from numpy.testing import assert_allclose
from plyfile import PlyData, PlyElement

from chois_scene import InputError, load_scene
from chois_scene.motion.rotations import Y, about
from chois_scene.scenes.space import Space

CLASSES = {"classes": [{"id": 40, "name": "floor"}, {"id": 20, "name": "chair"}]}


@pytest.fixture
def cloud(tmp_path):
    """Two chairs on a floor with a hole, tilted by 3 degrees and 1.5 m down, with stray points at the origin."""
    floor = np.mgrid[0:4:0.03, 0:3:0.03, 0:1].reshape(3, -1).T
    floor = floor[np.linalg.norm(floor - [2, 1.5, 0], axis=1) > 0.4]
    chair = np.mgrid[0:0.4:0.04, 0:0.4:0.04, 0:0.81:0.04].reshape(3, -1).T
    points = np.vstack([floor, chair + [0.5, 0.5, 0], chair + [3, 2, 0]]) @ about(Y, np.radians(3)).T - [0, 0, 1.5]
    ids = np.repeat([40, 20, 0], [len(floor), 2 * len(chair), 50])
    rows = np.rec.fromarrays([*np.vstack([points, np.zeros((50, 3))]).T, ids.astype("u2")], names="x,y,z,class_id")
    PlyData([PlyElement.describe(rows, "vertex")]).write(tmp_path / "cloud.ply")
    (tmp_path / "habitat").mkdir()
    (tmp_path / "habitat/info_semantic.json").write_text(json.dumps(CLASSES))
    return tmp_path / "cloud.ply"


def test_a_cloud_is_levelled_clustered_and_its_floor_closed(cloud):
    scene = load_scene(cloud)
    assert [one.name for one in scene.instances] == ["chair_0", "chair_1", "floor_0", "floor_patch"]
    assert_allclose(scene["floor_0"].bounds[:, 2], 0, atol=1e-4)
    assert_allclose(scene["chair_1"].bounds[:, 2], [0, 0.8], atol=1e-4)
    space = Space.of(scene)
    assert space.floor[space.grid.cells(scene["floor_0"].bounds.mean(axis=0))]


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_class_names_as_windows_saves_them(cloud, encoding):
    (cloud.parent / "habitat/info_semantic.json").write_text(json.dumps(CLASSES), encoding=encoding)
    assert load_scene(cloud)["chair_0"].label == "chair"


def test_missing_class_names_are_asked_for_by_path(cloud):
    (cloud.parent / "habitat/info_semantic.json").unlink()
    assert "info_semantic.json" in load_scene(cloud).warnings[0]


def test_a_cloud_cut_short_is_refused(cloud):
    cloud.write_bytes(cloud.read_bytes()[:5000])
    with pytest.raises(InputError, match="not a readable PLY"):
        load_scene(cloud)


def test_the_real_cloud_is_level(shared):
    scene = load_scene(shared / "data/scenes/replica/apartment_0/semantic_cloud.ply")
    floor = np.concatenate([one.points for one in scene.instances if one.kind == "floor"])
    for half in (floor[:, 0] < np.median(floor[:, 0]), floor[:, 0] > np.median(floor[:, 0])):
        assert abs(np.median(floor[half, 2])) < 0.02
    assert 1.8 < scene["sofa_0"].size[:2].max() < 2.6
