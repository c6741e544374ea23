import numpy as np
from numpy.testing import assert_allclose

from chois_scene.body import skeleton as sk
from chois_scene.body.body import bundled_body
from chois_scene.geometry.transforms import Y, about


def test_the_body_is_a_symmetric_adult_in_a_t_pose():
    body = bundled_body()
    joints = body.skeleton.rest_joints
    assert joints.shape == (52, 3)
    assert_allclose([body.vertices[:, 1].min(), body.vertices[:, 1].max()], [0, 1.72], atol=0.005)
    assert_allclose(joints[sk.MIRRORED] * [-1, 1, 1], joints, atol=0.002)
    assert_allclose(joints[sk.WRISTS, 1], joints[sk.SHOULDERS, 1], atol=0.03)
    assert joints[sk.WRISTS[0], 0] > 0.6
    assert (joints[sk.TOES, 2] > joints[sk.ANKLES, 2]).all()


def test_the_skin_follows_a_rigid_move_of_the_skeleton():
    body, turn = bundled_body(), about(Y, 1.0)
    skinned = body.skin(body.skeleton.rest_joints @ turn.T + 2.0, np.tile(turn, (52, 1, 1)))
    assert_allclose(skinned, body.vertices @ turn.T + 2.0, atol=1e-4)
