import numpy as np
import pytest

from chois_scene.body import skeleton as sk
from chois_scene.checks.gait import gait_measures, tilt_deg
from chois_scene.geometry.transforms import X, Z, about, ease, turn_xy


def walker(step_frames, stride_m, lift_m, bob_m):
    """Each foot stands for a step and a fifth, and swings for the rest of two."""
    cycles = np.arange(300)[:, None] / (2 * step_frames) + [0, 0.5]
    swing, joints = (cycles % 1 / 0.4).clip(0, 1), np.zeros((300, sk.BODY_JOINTS, 3))
    for feet, lift in ((sk.ANKLES, lift_m), (sk.TOES, lift_m / 2)):
        joints[:, feet, 0] = stride_m * (cycles // 1 + ease(swing) - [0, 0.5])
        joints[:, feet, 2] = lift * np.sin(np.pi * swing)
    joints[:, sk.PELVIS, 0] = stride_m * cycles[:, 0]
    joints[:, sk.PELVIS, 2] = 0.9 + bob_m / 2 * np.cos(4 * np.pi * (cycles[:, 0] - 0.4))
    return joints


@pytest.mark.parametrize(("step_frames", "stride_m"), [(15, 1.0), (20, 0.6)])
@pytest.mark.parametrize("heading", [0.0, 2.0])
def test_a_known_gait_is_measured_whichever_way_it_goes(step_frames, stride_m, heading):
    found = gait_measures(turn_xy(walker(step_frames, stride_m, 0.1, 0.02), heading), np.ones(300, bool))
    speed = stride_m * sk.FPS / (2 * step_frames)
    expected = [60 * sk.FPS / step_frames, speed, stride_m, stride_m / speed**0.5, 2, 10, 5]
    assert list(found.values()) == pytest.approx(expected, rel=0.1)


def test_gliding_and_uncounted_frames_have_no_steps():
    glider = np.arange(300)[:, None, None] * np.tile(0.02 * X, (sk.BODY_JOINTS, 1))
    assert gait_measures(glider, np.ones(300, bool)) == {}
    assert gait_measures(walker(15, 1.0, 0.1, 0.02), np.zeros(300, bool)) == {}


def test_tilt_is_from_the_first_pose_and_takes_no_account_of_turning():
    leans = np.radians([0, 40, 10, 10, 10])
    rotations = about(Z, np.arange(5.0)) @ about(X, leans + 1.0)
    assert tilt_deg(rotations, np.arange(5) > 0) == pytest.approx(10)
