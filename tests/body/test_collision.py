import numpy as np
import pytest
from scipy.spatial.distance import cdist

from chois_scene.body import skeleton as sk
from chois_scene.body.body import bundled_body
from chois_scene.body.collision import collision_spheres
from chois_scene.body.kinematics import Poses
from chois_scene.body.people import body_of
from chois_scene.body.population import draw_traits
from chois_scene.geometry.cloud import Cloud


@pytest.mark.parametrize("height_m", [1.5, 1.95])
def test_the_spheres_follow_the_skin_in_any_pose(height_m, random_poses):
    body = bundled_body().resized(height_m)
    rotations = random_poses.rotations.copy()
    rotations[:, sk.BODY_JOINTS :] = np.eye(3)
    flesh, poses = collision_spheres(body), Poses(body.skeleton, random_poses.pelvis, rotations)
    skin, centres = body.skin(poses.joints[0], poses.global_rotations[0]), flesh.centres(poses)[:1]
    outside = (cdist(skin, centres[0]) - flesh.radii).min(axis=1)
    assert np.percentile(outside, 95) < 0.025
    assert np.percentile(flesh.depths(centres, Cloud(skin)), 90) < 0.02
    assert len(flesh.radii) < 200


def test_no_sphere_lies_in_the_open():
    body = bundled_body()
    flesh = collision_spheres(body)
    centres = body.skeleton.rest_joints[flesh.bones] + flesh.offsets
    face_m = body.vertices[body.vertices[:, 1] > body.skeleton.rest_joints[sk.NECK, 1], 2].max()
    assert (centres[:, 2] + flesh.radii)[flesh.bones == sk.HEAD].max() < face_m + 0.02


@pytest.mark.parametrize("height_m", [1.5, 1.95])
def test_a_resized_body_has_the_same_spheres_in_proportion(height_m):
    usual, resized = collision_spheres(bundled_body()), collision_spheres(bundled_body().resized(height_m))
    assert resized.radii == pytest.approx(usual.radii * height_m / 1.72)


def test_no_drawn_person_has_a_sphere_that_is_thicker_than_their_hand():
    for seed in range(12):
        spheres = collision_spheres(body_of(draw_traits(str(seed), {})))
        assert spheres.radii[np.isin(spheres.bones, sk.WRISTS)].max() < 0.04
