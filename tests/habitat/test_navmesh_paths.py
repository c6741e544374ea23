import csv
from functools import cache

import numpy as np
import pytest
from numpy.testing import assert_allclose

from chois_scene.planning.navmesh.funnel import pull_taut
from chois_scene.planning.navmesh.navmesh_paths import NavmeshPaths
from chois_scene.planning.navmesh.snapping import snap_ends
from chois_scene.scenes.axes import Z_UP_FROM_Y_UP
from chois_scene.scenes.readers.navmesh import read_navmesh

FAN = [[0, k, k + 1] for k in range(1, 5)]


@cache
def paths_on(file):
    return NavmeshPaths(read_navmesh(file).transformed(Z_UP_FROM_Y_UP))


def find(paths, start, end):
    spots = snap_ends(paths.navmesh, np.array(start, float), np.array(end, float))
    return spots and paths.between(*spots)


def length(path):
    return np.linalg.norm(np.diff(path, axis=0), axis=1).sum()


@pytest.fixture
def on_mesh(covered):
    def check(paths, path):
        points = np.linspace(path[:-1], path[1:], 200).reshape(-1, 2)
        return covered(paths.navmesh.corners[:, FAN].reshape(-1, 3, 3), points).all()

    return check


def test_the_funnel_bends_only_at_the_corners_in_the_way():
    portals = np.array([[[1, 3], [1, 1]], [[2, 5], [2, -5]], [[3, -1], [3, -3]], [[4, 5], [4, -5]]], float)
    assert_allclose(pull_taut(np.zeros(2), portals, np.array([5.0, 0])), [[0, 0], [1, 1], [3, -1], [5, 0]])


def test_a_path_takes_the_shorter_way_round(tmp_path, write_navmesh):
    paths = paths_on(write_navmesh(tmp_path / "a.navmesh", [".....", ".   .", ".   .", "....."]))
    assert_allclose(find(paths, (0.5, 1.9, 0), (4.5, 2, 0)), [[0.5, 1.9], [1, 1], [4, 1], [4.5, 2]], atol=1e-5)
    assert_allclose(find(paths, (0.5, 2.1, 0), (4.5, 2, 0)), [[0.5, 2.1], [1, 3], [4, 3], [4.5, 2]], atol=1e-5)


def test_ends_on_edges_and_corners_give_paths_on_the_mesh_as_long_either_way(tmp_path, write_navmesh, on_mesh):
    paths = paths_on(write_navmesh(tmp_path / "a.navmesh", ["..... ", ".  ...", "..  ..", " ....."]))
    for start, end in np.random.default_rng(0).integers(0, (13, 9, 1), (150, 2, 3)) / 2:
        there, back = find(paths, start, end), find(paths, end, start)
        assert on_mesh(paths, there)
        assert length(there) == pytest.approx(length(back), rel=0.02, abs=1e-4)


def test_of_two_storeys_an_end_snaps_to_the_one_at_its_height(tmp_path, write_navmesh):
    paths = paths_on(write_navmesh(tmp_path / "a.navmesh", ["..uu"], heights={"u": 2.7}))
    assert_allclose(find(paths, (1.5, 0.5, 2.7), (3.5, 0.5, 2.7)), [[2, 0.5], [3.5, 0.5]], atol=1e-5)


def test_every_recorded_query_agrees_with_detour(shared, on_mesh):
    with (shared / "data/scenes/habitat/detour_paths.tsv").open() as table:
        rows = list(csv.DictReader(table, delimiter="\t"))
    assert len(rows) == 150
    for row in rows:
        paths = paths_on(shared / "data/scenes" / row["navmesh"])
        ends = np.array([[float(row[f"{end}_{axis}"]) for axis in "xzy"] for end in ("start", "end")]) * [1, -1, 1]
        path = find(paths, *ends)
        assert (path is not None) == (row["reachable"] == "1"), row
        if path is not None:
            assert_allclose(path[[0, -1]], ends[:, :2], atol=1e-3)
            assert on_mesh(paths, path), row
            assert length(path) <= 1.02 * float(row["length_m"]), row
