import numpy as np
import pytest

from chois_scene.evaluation.diversity import distances_cm, signature_of
from chois_scene.evaluation.estimates import mean_of, rate_change_of
from chois_scene.geometry.transforms import X, Z, turn_xy


def test_the_interval_of_a_mean_is_that_of_theory():
    values = np.random.default_rng(0).normal(5, 2, 400)
    found, half = mean_of(values.tolist()), 1.96 * values.std() / 20
    assert [found.low, found.high] == pytest.approx([values.mean() - half, values.mean() + half], abs=0.03)
    assert mean_of([3.0]).low is None and mean_of([3.0, 3.0]).low == 3


def test_the_interval_of_a_change_in_a_rate_covers_the_truth():
    draws = np.random.default_rng(0).choice([-1, 0, 1], (400, 40), p=[0.02, 0.9, 0.08])
    found = [rate_change_of(changes.tolist()) for changes in draws]
    assert 0.93 < np.mean([one.low <= 0.06 <= one.high for one in found]) < 1
    assert rate_change_of([0.0] * 10).high > 0.2


def test_diversity_ignores_place_and_heading(random_poses):
    joints = random_poses.joints[:, :22]
    first, elsewhere, higher = map(signature_of, (joints, turn_xy(joints, 2.0) + X, joints + 0.1 * Z))
    assert distances_cm([[first, elsewhere], [first, higher], [first]]) == pytest.approx([0, 0, 10, 10], abs=1e-3)
