import numpy as np
import pytest
from numpy.testing import assert_allclose

from chois_scene.body.ik import ARMS, LEGS, solve_limbs
from chois_scene.geometry.transforms import from_rotvec


@pytest.mark.parametrize("limbs", [ARMS, LEGS], ids=["arms", "legs"])
def test_ends_take_a_reachable_position_and_rotation_and_the_trunk_stays(random_poses, limbs):
    roots, ends = random_poses.joints[:, limbs.roots], random_poses.joints[:, limbs.ends]
    targets = roots + 0.7 * (ends - roots) + 0.03
    rotations = from_rotvec(np.random.default_rng(1).normal(0, 0.3, targets.shape))
    solved = solve_limbs(random_poses, limbs, targets, rotations)
    assert_allclose(solved.joints[:, limbs.ends], targets, atol=1e-9)
    assert_allclose(solved.global_rotations[:, limbs.ends], rotations, atol=1e-9)
    assert_allclose(solved.joints[:, [0, 9, 15]], random_poses.joints[:, [0, 9, 15]])


def test_an_arm_points_at_what_it_cannot_reach(random_poses):
    shoulders = random_poses.joints[:, ARMS.roots]
    solved = solve_limbs(random_poses, ARMS, shoulders + [3.0, 0, 0])
    assert_allclose(solved.joints[:, ARMS.ends], shoulders + [random_poses.skeleton.arm_length_m, 0, 0], atol=0.002)
