from dataclasses import replace

import numpy as np
import pytest
from numpy.testing import assert_allclose

from chois_scene.body import skeleton as sk
from chois_scene.body.body import bundled_body
from chois_scene.body.footing import plant_feet, sole_points
from chois_scene.body.retargeting import hinged, sampled_on
from chois_scene.body.smplx_body import load_body
from chois_scene.geometry.transforms import to_rotvec


@pytest.fixture(scope="module")
def motion(headline_run, skeleton):
    return headline_run.motion.part(slice(None), skeleton, ["lamp"])


@pytest.fixture(scope="module")
def body(model_file):
    return load_body(model_file)


def test_the_bundled_body_is_left_alone(motion):
    short = bundled_body().resized(1.6)
    assert sampled_on(short) is short and motion.retargeted(short, short) is motion


@pytest.mark.parametrize("arms", [0, -3], ids=["usual arms", "short arms"])
def test_palms_and_soles_land_where_rotations_alone_would_miss(motion, model_file, arms):
    body = load_body(model_file, [0, 0, 0, arms])
    old, held = motion.poses, motion.hand_contact

    def misses(new):
        was, now = sole_points(old), sole_points(new)
        lift = [soles[..., 2].min(axis=2) - one.skeleton.toe_height_m for soles, one in ((was, old), (now, new))]
        level = np.linalg.norm((now - was)[..., :2].mean(axis=2), axis=2)
        palms = np.linalg.norm(new.palms - old.palms, axis=2)[held]
        return np.array([palms.max(), level.max(), np.abs(np.subtract(*lift)).max()])

    assert (misses(motion.retargeted(sampled_on(body), body).poses) < [0.01, 0.003, 0.003]).all()
    assert (misses(replace(old, skeleton=body.skeleton)) > 0.02).all()


def test_the_height_of_the_floor_changes_nothing(motion, model_file):
    body = load_body(model_file, [0, 0, -3])
    upstairs = replace(motion, poses=replace(motion.poses, pelvis=motion.poses.pelvis + [0, 0, 3]))
    low, high = (one.retargeted(sampled_on(body), body).poses.joints for one in (motion, upstairs))
    assert_allclose(high, low + [0, 0, 3], atol=1e-6)


def test_there_and_back(motion, body):
    back = motion.retargeted(sampled_on(body), body).retargeted(body, sampled_on(body))
    assert np.linalg.norm(back.poses.joints - motion.poses.joints, axis=2).mean() < 0.005


def test_knees_do_not_bend_sideways_after_the_clean_up(motion, body):
    planted = replace(motion, poses=plant_feet(motion.retargeted(sampled_on(body), body).poses, motion.foot_contact))
    solved, ends = hinged(planted.poses), sk.TOES + sk.FINGER_JOINTS[:, 0, -1].tolist()
    assert np.degrees(np.abs(to_rotvec(solved.rotations[:, sk.KNEES])[..., 2])).max() < 1
    assert_allclose(solved.joints[:, ends], planted.poses.joints[:, ends], atol=0.002)
