from dataclasses import replace

import numpy as np
import pytest
from numpy.testing import assert_allclose

from chois_scene.body import skeleton as sk
from chois_scene.body.body import bundled_body
from chois_scene.body.footing import plant_feet, sole_points
from chois_scene.body.retargeting import Retargeting
from chois_scene.body.smplx_body import load_body
from chois_scene.geometry.transforms import to_rotvec


@pytest.fixture(scope="module")
def motion(headline_run, skeleton):
    return headline_run.motion.part(slice(None), skeleton, "lamp")


@pytest.fixture(scope="module")
def fit(model_file):
    return Retargeting(load_body(model_file))


def test_the_bundled_body_is_left_alone(motion):
    fit = Retargeting(bundled_body().resized(1.6))
    assert fit.known is fit.body and fit.to_body(motion) is fit.to_known(motion) is fit.hinged(motion) is motion


@pytest.mark.parametrize("arms", [0, -3], ids=["usual arms", "short arms"])
def test_palms_and_soles_land_where_rotations_alone_would_miss(motion, model_file, arms):
    fit = Retargeting(load_body(model_file, [0, 0, 0, arms]))
    old, held = motion.poses, motion.hand_contact

    def misses(new):
        was, now = sole_points(old), sole_points(new)
        lift = [soles[..., 2].min(axis=2) - one.skeleton.toe_height_m for soles, one in ((was, old), (now, new))]
        level = np.linalg.norm((now - was)[..., :2].mean(axis=2), axis=2)
        palms = np.linalg.norm(new.palms - old.palms, axis=2)[held]
        return np.array([palms.max(), level.max(), np.abs(np.subtract(*lift)).max()])

    assert (misses(fit.to_body(motion).poses) < [0.01, 0.003, 0.003]).all()
    assert (misses(replace(old, skeleton=fit.body.skeleton)) > 0.02).all()


def test_there_and_back(motion, fit):
    back = fit.to_known(fit.to_body(motion))
    assert np.linalg.norm(back.poses.joints - motion.poses.joints, axis=2).mean() < 0.005


def test_knees_do_not_bend_sideways_after_the_clean_up(motion, fit):
    planted = replace(motion, poses=plant_feet(fit.to_body(motion).poses, motion.foot_contact))
    hinged, ends = fit.hinged(planted).poses, sk.TOES + sk.FINGER_JOINTS[:, 0, -1].tolist()
    assert np.degrees(np.abs(to_rotvec(hinged.rotations[:, sk.KNEES])[..., 2])).max() < 1
    assert_allclose(hinged.joints[:, ends], planted.poses.joints[:, ends], atol=0.002)
