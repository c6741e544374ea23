"""On a jointed figure whose balance can be worked out by hand."""

from dataclasses import replace

import numpy as np
import pytest

from chois_scene.body import skeleton as sk
from chois_scene.body.kinematics import Poses
from chois_scene.checks.limits import FINAL_LIMITS, failures
from chois_scene.checks.posture import posture_measures
from chois_scene.core.balance import GRAVITY_M_S2, InHand, balanced, centre_of_mass, off_balance_m
from chois_scene.core.motion import Motion
from chois_scene.geometry.shape import Shape
from chois_scene.geometry.transforms import X, Y, Z, about, ease, rigid

FRAMES = 150
SECONDS = np.arange(FRAMES)[:, None] / sk.FPS
CUBE = Shape(0.1 * np.mgrid[-1:2, -1:2, -1:2].reshape(3, -1).T)


@pytest.fixture
def figure(skeleton):
    def build(lean_deg=0.0, bend_deg=0.0, travel=0.0):
        """It faces along x. It leans as a whole, and bends above the pelvis."""
        rotations = np.tile(np.eye(3), (FRAMES, 52, 1, 1))
        rotations[:, sk.PELVIS] = about(Y, np.radians(lean_deg)) @ sk.UPRIGHT
        rotations[:, sk.SPINE[0]] = about(X, np.radians(bend_deg))
        return Poses(skeleton, np.zeros((FRAMES, 3)) + skeleton.offsets[0, 1] * Z + travel, rotations)

    return build


def holding(poses, place, mass_kg):
    track = rigid(np.tile(np.eye(3), (FRAMES, 1, 1)), poses.pelvis * [1, 1, 0] + place)
    return InHand.of(replace(Motion.of(poses, {"box": track}), hand_contact=np.ones((FRAMES, 2), bool)), CUBE, mass_kg)


def missed(poses, burden=None):
    return failures(posture_measures(poses, burden), FINAL_LIMITS)


def test_the_centre_of_mass_is_a_little_above_half_the_height(figure, skeleton):
    x, y, z = centre_of_mass(figure().joints)[0]
    assert abs(x) < 0.05 and abs(y) < 0.01 and 0.54 < z / skeleton.height_m < 0.6


@pytest.mark.parametrize("degrees", [-20, 20])
def test_someone_who_leans_as_a_plank_is_off_balance(figure, degrees):
    assert missed(figure()) == []
    assert missed(figure(lean_deg=degrees)) == ["off_balance_cm"]


def test_leaning_into_a_start_is_in_balance(figure):
    speeding_up = 0.5 * GRAVITY_M_S2 * np.tan(np.radians(20)) * SECONDS**2 * X
    assert off_balance_m(figure(lean_deg=20, travel=speeding_up))[20:-20].max() == 0


def test_a_heavy_load_at_arms_length_needs_a_lean_back(figure):
    place = 0.9 * X + Z
    assert missed(figure(), holding(figure(), place, 2.0)) == []
    assert missed(figure(), holding(figure(), place, 35.0)) == ["off_balance_cm"]
    assert missed(figure(lean_deg=-15), holding(figure(), place, 35.0)) == []


def test_an_object_on_the_floor_bears_whoever_leans_on_it(figure):
    poses = figure(lean_deg=20)
    assert missed(poses, holding(poses, X + 0.1 * Z, 20.0)) == []
    assert missed(poses, holding(poses, X + 0.5 * Z, 0.1)) == ["off_balance_cm"]


def test_a_lean_just_before_a_push_is_brought_within_the_limit(figure):
    poses = figure(lean_deg=30)
    upright, pushing = figure(), np.arange(FRAMES) >= 90
    poses = upright.towards(poses, ease((np.arange(FRAMES)[:, None] - 62) / 36))
    box = replace(holding(poses, X + 0.1 * Z, 20.0), grounded=pushing)
    assert missed(poses, box) == ["off_balance_cm"]
    assert missed(balanced(poses, box), box) == []


def test_only_metres_walked_bent_double_count(figure):
    def walked_m(bend_deg, speed):
        return posture_measures(figure(bend_deg=bend_deg, travel=speed * SECONDS * X))["stooped_walk_m"]

    assert walked_m(100, 0.6) == pytest.approx(3.0, abs=0.1)
    assert walked_m(100, 0.0) == walked_m(30, 0.6) == 0


def test_a_long_stooped_slide_fails_only_if_the_object_was_lifted_too(figure):
    poses = figure(bend_deg=100, travel=0.8 * SECONDS * X)
    assert missed(poses, holding(poses, 0.7 * X + 0.1 * Z, 4.0)) == []
    carried_at_first = 0.7 * X + (0.1 + 0.5 * ease(2 - 2 * SECONDS)) * Z
    assert "stooped_walk_m" in missed(poses, holding(poses, carried_at_first, 4.0))
