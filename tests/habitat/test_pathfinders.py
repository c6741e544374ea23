import sys

import numpy as np
import pytest
from numpy.testing import assert_allclose

from chois_scene import InputError
from chois_scene.geometry.transforms import Z, about, rigid, transform
from chois_scene.planning.navmesh.pathfinders import pathfinder_for
from chois_scene.scenes.axes import Z_UP_FROM_Y_UP
from chois_scene.scenes.scene import Scene

ROOMS = ["..... ..", ".ttt. ..", "..... .."]
"""A room with a table, and another that it does not join."""


@pytest.fixture
def scene(tmp_path, write_navmesh):
    navmesh = write_navmesh(tmp_path / "rooms.navmesh", ROOMS, heights={"t": 0.8})
    return Scene("rooms", (), Z_UP_FROM_Y_UP, navmesh=navmesh)


def test_paths_are_in_the_world_frame(tmp_path, write_navmesh):
    navmesh = write_navmesh(tmp_path / "a.navmesh", ["  .", "..."], heights={".": -1.4})
    world_from_scene = rigid(about(Z, 0.7), np.array([3, -2, 1.5]))
    scene = Scene("scan", (), world_from_scene, navmesh=navmesh, scene_from_navmesh=Z_UP_FROM_Y_UP)
    expected = transform(world_from_scene, np.array([[0.5, 0.5, 0], [2, 1, 0], [2.2, 1.9, 0]]))[:, :2]
    assert_allclose(pathfinder_for("navmesh", scene)(expected[0], expected[-1]), expected, atol=1e-5)


def test_an_end_inside_furniture_snaps_to_the_floor_and_not_to_its_top(scene):
    path = pathfinder_for("navmesh", scene)(np.array([2.5, 1.4]), np.array([4.5, 0.5]))
    assert_allclose(path, [[2.5, 1], [4.5, 0.5]], atol=1e-5)


def test_an_end_between_islands_takes_the_one_that_has_a_way(scene):
    path = pathfinder_for("navmesh", scene)(np.array([4.5, 0.5]), np.array([5.6, 0.5]))
    assert_allclose(path, [[4.5, 0.5], [5, 0.5]], atol=1e-5)


@pytest.mark.parametrize("end", [(6.1, 0.5), (0.5, -2.5)])
def test_there_is_no_way_to_another_island_or_far_off_the_mesh(scene, end):
    assert pathfinder_for("navmesh", scene)(np.array([0.5, 0.5]), np.array(end)) is None


def test_a_scene_without_a_navmesh_says_where_one_belongs(tmp_path):
    (tmp_path / "home.glb").touch()
    with pytest.raises(InputError, match=r"none at .*home\.navmesh"):
        pathfinder_for("navmesh", Scene(str(tmp_path / "home.glb"), ()))
    with pytest.raises(InputError, match=r"generated scene.*--planner grid"):
        pathfinder_for("habitat", Scene("apartment:3", ()))


def test_a_navmesh_that_misses_the_floor_is_refused(scene, write_navmesh):
    write_navmesh(scene.navmesh, ["...."], heights={".": 3.0})
    with pytest.raises(InputError, match="no walkable area at the height of the floor"):
        pathfinder_for("navmesh", scene)


def test_an_unknown_planner_lists_the_known(scene):
    with pytest.raises(InputError, match="navmesh, habitat"):
        pathfinder_for("detour", scene)


def test_habitat_is_asked_in_its_frame_and_answers_in_the_world(scene, habitat):
    habitat.via = [np.array([4, 0.1, -1], np.float32)]
    path = pathfinder_for("habitat", scene)(np.array([2.5, 1.4]), np.array([4.5, 2.5]))
    assert habitat.loaded == str(scene.navmesh)
    assert_allclose(habitat.asked, [[2.5, 0.1, -1], [4.5, 0.1, -2.5]], atol=1e-5)
    assert_allclose(path, [[2.5, 1], [4, 1], [4.5, 2.5]], atol=1e-5)


@pytest.mark.parametrize("script", [{"snaps": False}, {"via": None}, {"via": [np.array([2, 2.8, -1])]}])
def test_habitat_gives_no_way_without_a_snap_or_a_path_on_the_storey(scene, habitat, script):
    vars(habitat).update(script)
    assert pathfinder_for("habitat", scene)(np.array([0.5, 0.5]), np.array([4.5, 2.5])) is None


def test_a_file_that_habitat_rejects_is_refused_and_a_damaged_one_never_reaches_it(scene, habitat):
    habitat.loads = False
    with pytest.raises(InputError, match="Habitat cannot load"):
        pathfinder_for("habitat", scene)
    habitat.loaded = None
    scene.navmesh.write_bytes(scene.navmesh.read_bytes()[:300])
    with pytest.raises(InputError, match="cut off"):
        pathfinder_for("habitat", scene)
    assert habitat.loaded is None


def test_without_habitat_the_error_offers_the_other_planner(scene, monkeypatch):
    monkeypatch.setitem(sys.modules, "habitat_sim", None)
    with pytest.raises(InputError, match=r"habitat_sim.*--planner navmesh"):
        pathfinder_for("habitat", scene)
