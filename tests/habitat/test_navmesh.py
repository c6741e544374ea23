import struct

import numpy as np
import pytest
from numpy.testing import assert_allclose

from chois_scene import InputError
from chois_scene.scenes.axes import Z_UP_FROM_Y_UP
from chois_scene.scenes.readers.navmesh import navmeshes_beside, read_navmesh

TILE, VERTICES = 104, 204
POLYGONS = VERTICES + 8 * 12
"""Offsets in a file of version 2 with two squares."""


@pytest.mark.parametrize("version", [1, 2])
def test_polygons_neighbours_and_radius_are_read(tmp_path, write_navmesh, version):
    navmesh = read_navmesh(write_navmesh(tmp_path / "a.navmesh", ["..x."], version, radius=0.25, unwalkable="x"))
    assert navmesh.radius_m == 0.25
    assert_allclose(navmesh.corners[2, :4], [[3, 0.1, 0], [4, 0.1, 0], [4, 0.1, -1], [3, 0.1, -1]])
    assert navmesh.neighbours[:, :4].tolist() == [[-1, 1, -1, -1], [-1, -1, -1, 0], [-1] * 4]
    assert navmesh.islands.tolist() == [0, 0, 1]


def test_the_floor_leaves_out_table_tops_other_storeys_and_pockets(tmp_path, write_navmesh):
    path = write_navmesh(tmp_path / "a.navmesh", ["......tttttuuuuu ."], heights={"t": 0.8, "u": 2.7})
    floor = read_navmesh(path).transformed(np.diag([0.5, 1, 1, 1]) @ Z_UP_FROM_Y_UP).on_floor()
    assert floor.areas.sum() == pytest.approx(3)
    assert floor.corners[..., 0].max() == 3


@pytest.mark.parametrize(
    ("offset", "patch", "cause"),
    [
        (0, b"glTF", "other kind of file"),
        (4, struct.pack("<i", 3), "version 3"),
        (8, struct.pack("<i", 2_000_000_000), "2000000000 tiles"),
        (TILE, b"XXXX", "not one of Detour's"),
        (TILE + 24, struct.pack("<i", 2_000_000_000), "claims 2000000008 items"),
        (TILE + 28, struct.pack("<i", -1), "cannot hold"),
        (TILE + 64, struct.pack("<f", np.nan), "radius is nan"),
        (VERTICES, struct.pack("<f", np.nan), "not finite"),
        (VERTICES, struct.pack("<f", 500), "limit is 60 m"),
        (POLYGONS + 4, struct.pack("<H", 8), "does not exist"),
        (POLYGONS + 16, struct.pack("<H", 3), "does not exist"),
        (POLYGONS + 30, b"\x07", "corners"),
    ],
)
def test_a_damaged_file_is_refused_with_its_cause(tmp_path, write_navmesh, offset, patch, cause):
    path = write_navmesh(tmp_path / "a.navmesh", [".."])
    data = path.read_bytes()
    path.write_bytes(data[:offset] + patch + data[offset + len(patch) :])
    with pytest.raises(InputError, match=rf"a\.navmesh.*{cause}"):
        read_navmesh(path)


@pytest.mark.parametrize("kept", [0, 20, 120, -1])
def test_a_file_cut_short_is_refused(tmp_path, write_navmesh, kept):
    path = write_navmesh(tmp_path / "a.navmesh", [".."])
    path.write_bytes(path.read_bytes()[:kept])
    with pytest.raises(InputError, match="cut off" if kept else "empty"):
        read_navmesh(path)


@pytest.mark.parametrize(
    ("scene", "navmesh", "found"),
    [
        ("room/habitat/mesh_semantic.ply", "room/habitat/mesh_semantic.navmesh", True),
        ("room/cloud.ply", "room/habitat/mesh_semantic.navmesh", True),
        ("room/home.v2.glb", "room/home.v2.navmesh", True),
        ("room/home.glb", "room/other.navmesh", False),
        ("room/home.glb", "room/mesh_semantic.navmesh", False),
    ],
)
def test_a_scene_finds_its_own_navmesh_and_no_other(tmp_path, write_navmesh, scene, navmesh, found):
    path = write_navmesh(tmp_path / navmesh, ["."])
    assert navmeshes_beside(tmp_path / scene) == ([path] if found else [])


def test_a_scene_instance_prefers_its_own_navmesh_to_the_one_it_asks_for(dataset, write_navmesh):
    bare = write_navmesh(dataset.root / "navmeshes/bare.navmesh", ["."])
    scene = dataset.scene(navmesh_instance="bare_navmesh")
    assert navmeshes_beside(scene) == [dataset.navmesh, bare]
    dataset.navmesh.unlink()
    assert navmeshes_beside(scene) == [bare]


def test_real_files_of_both_versions(shared):
    old = read_navmesh(shared / "data/scenes/habitat/apartment_1.navmesh")
    new = read_navmesh(shared / "data/scenes/replica_cad/navmeshes/v3_sc0_staging_00.navmesh")
    assert (len(old.corners), len(new.corners)) == (78, 49)
    assert_allclose([old.radius_m, new.radius_m], [0.1, 0.3], atol=1e-6)
