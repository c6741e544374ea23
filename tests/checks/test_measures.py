"""Each measure is shown a fault of known size."""

import numpy as np
import pytest

from chois_scene.body.kinematics import Poses
from chois_scene.body.skeleton import UPRIGHT
from chois_scene.checks.in_scene import body_in_scene, object_in_scene
from chois_scene.checks.limits import DRAFT_LIMITS, failures
from chois_scene.checks.measures import body_measures, object_measures
from chois_scene.core.motion import Motion
from chois_scene.geometry.transforms import X, Y, Z, rigid
from chois_scene.scenes.obstacles import Obstacles

SECONDS = np.arange(61)[:, None] / 30


def gliding(skeleton, start, velocity, object_start):
    """A T-pose and an object that both move at one velocity for two seconds."""
    rotations = np.tile(np.eye(3), (61, 52, 1, 1))
    rotations[:, 0] = UPRIGHT
    poses = Poses(skeleton, start + UPRIGHT @ skeleton.offsets[0] + SECONDS * velocity, rotations)
    contact = np.ones((61, 2), bool)
    return Motion(poses, {"box": rigid(np.eye(3), object_start + SECONDS * velocity)}, contact, contact)


def test_gliding_and_floating(skeleton):
    measures = body_measures(gliding(skeleton, 0.08 * Z, 0.5 * X, Z).poses)
    assert [measures[name] for name in ("foot_slip_cm_s", "foot_float_cm")] == pytest.approx([50, 8], abs=0.01)
    assert failures(measures, DRAFT_LIMITS) == ["foot_slip_cm_s", "foot_skate_cm_s", "foot_float_cm"]


def test_an_object_that_moves_by_itself_through_the_floor_and_the_legs(skeleton, apartment):
    shape = apartment["box"].shape
    measures = object_measures(gliding(skeleton, 0 * Z, X, (shape.rest_height_m - 0.02) * Z), shape)
    assert [measures[name] for name in ("unheld_pct", "body_object_pct")] == [100, 100]
    assert measures["object_below_floor_cm"] == pytest.approx(2)


@pytest.mark.parametrize(("way", "through_wall"), [(X, True), (Y, False)])
def test_crossing_a_wall_and_hovering(skeleton, room, way, through_wall):
    scene = room(door_m=0.1, box=(2.5, 1), sofa=(6.4, 2))
    motion = gliding(skeleton, 2 * X + Y, way, scene["box"].position + 0.1 * Z)
    obstacles = Obstacles(scene, scene["box"])
    measures = body_in_scene(motion.poses, obstacles) | object_in_scene(
        motion.object_poses, scene["box"].shape, obstacles
    )
    assert (measures["body_scene_frames"] > 0) == (measures["object_scene_frames"] > 0) == through_wall
    assert measures["rest_gap_cm"] == pytest.approx(10, abs=0.01)


def test_a_measure_that_is_not_a_number_fails():
    assert failures({"jerk_m_s3": float("nan")}, DRAFT_LIMITS) == ["jerk_m_s3"]
