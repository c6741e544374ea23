import numpy as np
import pytest

from chois_scene.geometry.rays import Triangles
from chois_scene.geometry.voxels import TriangleVoxels


@pytest.mark.parametrize("size_m", [0.05, 0.5, 3.0])
def test_no_ray_that_meets_a_triangle_is_ruled_out_and_most_others_are(size_m):
    rng, count = np.random.default_rng(0), int(1 + 2 / size_m**2)
    corners = rng.uniform(0, 3, (count, 1, 3)) + rng.uniform(0, size_m, (count, 3, 3))
    floor_and_wall = np.array([[0, 0, 0], [4, 0, 0], [0, 4, 0], [0, 1, 0], [4, 2.3, 0], [4, 2.3, 3]])
    meshes = [(one.reshape(-1, 3), np.arange(one.size // 3).reshape(-1, 3)) for one in (corners, floor_and_wall)]
    starts = rng.uniform(-0.5, 4, (200_000, 3))
    moves = rng.normal(size=starts.shape) * rng.choice([0.01, 0.05, 2], (len(starts), 1), p=[0.5, 0.45, 0.05])
    cut, kept = np.flatnonzero(Triangles(meshes).cut(starts, moves)), TriangleVoxels(meshes).may_cut(starts, moves)
    assert len(cut) > 500 and np.isin(cut, kept).all() and len(kept) < len(starts) / 4


def test_with_no_meshes_every_ray_is_ruled_out():
    assert not len(TriangleVoxels([]).may_cut(np.zeros((3, 3)), np.eye(3)))
