import numpy as np
import pytest
from scipy.spatial.distance import cdist

from chois_scene.geometry.cloud import Cloud
from chois_scene.geometry.shape import thin


@pytest.mark.parametrize("extent_m", [0.3, 3.0, 60.0])
def test_the_nearest_point_within_the_limit_is_found(extent_m):
    rng = np.random.default_rng(0)
    points = rng.uniform(-extent_m, extent_m, (300, 3)) * [1, 1, 0.1]
    queries = points[rng.integers(300, size=4000)] + rng.normal(size=(4000, 3)) * rng.choice([0.05, 0.3, 9], (4000, 1))
    limits, truth = rng.uniform(0, 0.3, 4000), cdist(queries, points)
    gaps, nearest = Cloud(points).nearest(queries, limits)
    within = truth.min(axis=1) < limits
    assert 500 < within.sum() < 3500 and np.isinf(gaps[~within]).all()
    assert gaps[within] == pytest.approx(truth.min(axis=1)[within])
    assert (nearest == truth.argmin(axis=1))[within].all()


@pytest.mark.parametrize("limit_m", [0.05, 0.2, np.inf])
def test_tracks_that_come_and_go_get_the_answers_of_single_queries(limit_m):
    rng = np.random.default_rng(0)
    wall = np.mgrid[0:1:0.03, 0:1, 0:1:0.03].reshape(3, -1).T
    points = np.vstack([wall, wall[:99], np.ones((99, 3)), rng.uniform(0, 1, (200, 3)) + [0, 1, 0], [[1e4, 0, 0]]])
    tracks = rng.uniform(0, 1, (30, 3)) + rng.normal(0, 0.03, (80, 30, 3)).cumsum(axis=0)
    limits, cloud = limit_m * rng.uniform(0.5, 1, (80, 30)), Cloud(points)
    truth = cdist(tracks.reshape(-1, 3), points).min(axis=1).reshape(limits.shape)
    (gaps, nearest), within = cloud.nearest(tracks, limits), truth < limits
    assert within.any() and (cloud.touches(tracks, limits) == within).all()
    assert gaps == pytest.approx(np.where(within, truth, np.inf))
    assert np.linalg.norm(points[nearest] - tracks, axis=2)[within] == pytest.approx(truth[within])


def test_all_the_points_round_a_place_are_found():
    points = np.random.default_rng(0).uniform(0, 1, (3000, 3))
    wanted = points[np.linalg.norm(points - points[0], axis=1) <= 0.3]
    assert sorted(Cloud(points).around(points[0], 0.3).tolist()) == sorted(wanted.tolist())


@pytest.mark.parametrize("value", [np.nan, np.inf])
def test_a_query_that_is_no_number_does_not_pass_for_clear(value):
    with pytest.raises(ValueError, match="finite"):
        Cloud(np.eye(3)).touches(np.array([[0, value, 0]]), 0.1)


def test_an_empty_cloud_has_nothing_near():
    assert np.isinf(Cloud(np.zeros((0, 3))).nearest(np.zeros((2, 4, 3)), 1.0)[0]).all()


@pytest.mark.parametrize("spacing_m", [1 / 8, 1 / 16, 1 / 32], ids=["all cells", "most cells", "few cells"])
def test_thinning_keeps_the_first_point_of_each_cell(spacing_m):
    points = np.random.default_rng(0).uniform(0, 1, (5000, 3))
    firsts = np.unique((points - points.min(axis=0)) // spacing_m, axis=0, return_index=True)[1]
    assert (thin(points, spacing_m) == points[firsts]).all()
