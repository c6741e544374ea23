import numpy as np
import pytest
from scipy.spatial.distance import cdist

from chois_scene.geometry.cloud import Cloud
from chois_scene.geometry.shape import thin


@pytest.mark.parametrize("extent_m", [0.3, 3.0, 60.0])
def test_the_voxels_hide_no_point_that_is_within_the_limit(extent_m):
    rng = np.random.default_rng(0)
    points = rng.uniform(-extent_m, extent_m, (300, 3)) * [1, 1, 0.1]
    queries = points[rng.integers(300, size=4000)] + rng.normal(size=(4000, 3)) * rng.choice([0.05, 0.3, 9], (4000, 1))
    limits, truth = rng.uniform(0, 0.3, 4000), cdist(queries, points)
    gaps, nearest = Cloud(points).nearest(queries, limits)
    within = truth.min(axis=1) < limits
    assert 500 < within.sum() < 3500 and np.isinf(gaps[~within]).all()
    assert gaps[within] == pytest.approx(truth.min(axis=1)[within])
    assert (nearest == truth.argmin(axis=1))[within].all()


def test_an_empty_cloud_has_nothing_near():
    assert np.isinf(Cloud(np.zeros((0, 3))).nearest(np.zeros((2, 4, 3)), 1.0)[0]).all()


@pytest.mark.parametrize("spacing_m", [1 / 8, 1 / 16, 1 / 32], ids=["all cells", "most cells", "few cells"])
def test_thinning_keeps_the_first_point_of_each_cell(spacing_m):
    points = np.random.default_rng(0).uniform(0, 1, (5000, 3))
    firsts = np.unique((points - points.min(axis=0)) // spacing_m, axis=0, return_index=True)[1]
    assert (thin(points, spacing_m) == points[firsts]).all()
