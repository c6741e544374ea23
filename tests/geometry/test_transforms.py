import numpy as np
from numpy.testing import assert_allclose
from scipy.spatial.transform import Rotation

from chois_scene.geometry import transforms as r


def test_stance_frames_undo_each_other():
    stances, points = np.random.default_rng(0).normal(size=(2, 20, 3))
    assert_allclose(r.to_stance(stances, r.from_stance(stances, points)), points, atol=1e-12)


def test_a_stance_has_x_ahead_and_y_to_the_left():
    facing_north = np.array([1.0, 2.0, np.pi / 2])
    assert_allclose(r.from_stance(facing_north, np.array([[1.0, 0, 5], [0, 1, 5]])), [[1, 3, 5], [0, 2, 5]], atol=1e-12)


def test_quaternion_tracks_keep_their_sign_through_whole_turns():
    matrices = r.about(r.Z, np.linspace(0, 4 * np.pi, 50))
    track = r.to_quaternion_track(matrices)
    assert (np.sum(track[1:] * track[:-1], axis=1) > 0.9).all()
    assert_allclose(r.from_quaternion(track), matrices, atol=1e-12)


def test_blending_takes_the_short_way():
    halfway = r.blend(r.about(r.Z, 3.0), r.about(r.Z, -3.0), np.array(0.5))
    assert_allclose(halfway, r.about(r.Z, np.pi), atol=1e-12)


def test_a_rotation_vector_survives_its_matrix_also_near_a_half_turn():
    axes = r.unit(np.random.default_rng(0).normal(size=(50, 3)))
    vectors = np.linspace(0, np.pi - 1e-6, 50)[:, None] * axes
    assert_allclose(r.to_rotvec(r.from_rotvec(vectors)), vectors, atol=1e-9)


def test_rotations_are_scipys_to_the_last_digits_also_for_tiny_angles():
    rng = np.random.default_rng(0)
    rotvecs = np.vstack([np.zeros(3), rng.normal(size=(999, 3)) * 10 ** rng.uniform(-5, 1, (999, 1))])
    assert_allclose(r.from_rotvec(rotvecs), Rotation.from_rotvec(rotvecs).as_matrix(), rtol=0, atol=1e-15)
