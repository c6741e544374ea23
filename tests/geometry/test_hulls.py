import numpy as np
import pytest
from scipy.spatial import ConvexHull

from chois_scene.geometry.hulls import hull_corners
from chois_scene.geometry.transforms import turn_xy


@pytest.mark.parametrize("seed", range(8))
def test_the_corners_enclose_what_qhulls_do_among_rounded_copies_and_points_in_line(seed):
    rng = np.random.default_rng(seed)
    points = turn_xy(0.01 * rng.integers(0, 12, (300, 2)), seed * 0.4)
    points = points + rng.normal(0, 1e-17, points.shape)
    x, y = hull_corners(points).T
    assert (x @ np.roll(y, -1) - y @ np.roll(x, -1)) / 2 == pytest.approx(ConvexHull(points).volume)


def test_points_in_a_line_have_its_ends_for_corners():
    assert hull_corners(np.outer([2, 0, 3, 1], [1.0, 0.0])).tolist() == [[0, 0], [3, 0]]
    assert np.unique(hull_corners(np.ones((5, 2)))).tolist() == [1]
