"""A big box is carried with the fingers under it and the arms outside it, and the checks notice if it is not."""

from dataclasses import replace

import numpy as np
import pytest
import torch
from numpy.testing import assert_allclose

import chois_scene
from chois_scene.body import skeleton as sk
from chois_scene.body.arms import swing
from chois_scene.body.fingers import finger_ends
from chois_scene.checks.grasps import arms_in_object, grasp_measures
from chois_scene.checks.limits import DRAFT_LIMITS, FINAL_LIMITS, failures, overall
from chois_scene.geometry.transforms import Z, rigid, transform
from chois_scene.interaction.chaining import sample_motion
from chois_scene.interaction.cleanup import clean_up
from chois_scene.interaction.elbows import elbows_clear_of


@pytest.fixture(scope="module")
def timeline(shared):
    return chois_scene.plan("carry the box near the sofa", scene=shared / "cases/scenes/bigbox.glb").steps[0].timeline


@pytest.fixture(scope="module")
def motion(denoiser, timeline, skeleton):
    return clean_up(sample_motion(denoiser, timeline, skeleton, torch.Generator().manual_seed(0)), timeline)


def test_it_keeps_the_limits(motion, timeline):
    measures = overall(grasp_measures(motion, timeline))
    assert measures.keys() == {"arm_object_cm", "grasp_effort_pct"}
    assert failures(measures, FINAL_LIMITS) == []


def test_the_fingers_are_above_the_floor_at_lift_off_and_under_the_box_on_the_way(motion, timeline):
    (handling,), points = timeline.handlings, timeline.entities["box"].shape.points
    tips, middle = finger_ends(motion.poses)[:, :, :4, -1], sum(handling.transit) // 2
    assert tips[list(handling.moving), ..., 2].min() > 0
    own = handling.grasp.as_faced(transform(np.linalg.inv(motion.object_poses[middle]), tips[middle]))
    assert own[..., 2].max() < points[:, 2].min()
    assert np.abs(own[..., 1]).max() < handling.grasp.as_faced(points)[:, 1].max()


def test_a_box_between_flat_palms_fails(motion, timeline):
    sunk = replace(motion, tracks={"box": motion.object_poses @ rigid(np.eye(3), -0.3 * Z)})
    assert "grasp_effort_pct" in failures(overall(grasp_measures(sunk, timeline)), DRAFT_LIMITS)


def test_elbows_in_the_box_fail_and_are_swung_out_with_the_hands_left_in_place(motion, timeline):
    frames, shape = slice(*timeline.handlings[0].transit), timeline.entities["box"].shape
    poses, track = motion.poses[frames], motion.object_poses[frames]
    turns = swing(poses.joints[:, sk.SHOULDERS], poses.joints[:, sk.WRISTS], np.radians(-85))
    world, rotations = poses.global_rotations, poses.rotations.copy()
    rotations[:, sk.SHOULDERS] = world[:, sk.COLLARS].mT @ turns @ world[:, sk.SHOULDERS]
    tucked = replace(poses, rotations=rotations)
    swung = elbows_clear_of(tucked, track, shape)
    assert failures(arms_in_object(tucked, track, shape), FINAL_LIMITS) == ["arm_object_cm"]
    assert arms_in_object(swung, track, shape)["arm_object_cm"] < 1
    assert_allclose(swung.palms, tucked.palms, atol=1e-5)
    assert elbows_clear_of(tucked, rigid(np.eye(3), 2 * Z) @ track, shape) is tucked
