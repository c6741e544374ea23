"""Sitting and looking, from the sentence to the stored run, and their limits against planted faults."""

from dataclasses import replace

import numpy as np
import pytest
from numpy.testing import assert_allclose

from chois_scene import plan
from chois_scene.body import skeleton as sk
from chois_scene.body.body import bundled_body
from chois_scene.body.collision import collision_spheres
from chois_scene.checks.limits import FINAL_LIMITS, failures
from chois_scene.checks.resting import gaze_measures, seat_measures
from chois_scene.core.phases import Phase
from chois_scene.core.seating import seating_of
from chois_scene.evaluation.findings import moment_of
from chois_scene.evaluation.presentation.focus import focus_of
from chois_scene.evaluation.results import open_job
from chois_scene.evaluation.scoring import score
from chois_scene.evaluation.step_checks import step_probes
from chois_scene.evaluation.steps import step_motions
from chois_scene.geometry.transforms import X, Y, Z, about
from chois_scene.io.runs.folders import read_folders
from chois_scene.scenes.furniture import WHITE, block
from chois_scene.scenes.scene import Instance
from chois_scene.scenes.seats import SeatTop


@pytest.fixture(scope="module")
def seated(make_run):
    return make_run("sit on the sofa, look at the shelf, then stand up", "apartment")


@pytest.fixture(scope="module")
def stored(seated, apartment):
    return open_job(read_folders([seated.folder])[0].jobs[0], apartment, [])


@pytest.fixture(scope="module")
def steps(seated, stored, apartment):
    """Each step's poses and timeline."""
    poses = stored.motion.poses
    return [(poses[span], one.timeline) for span, one in plan(plan=seated.folder, scene=apartment).spans]


def seat_faults(poses, timeline, scene):
    seating = seating_of(timeline)
    top = SeatTop(scene[seating.seat], seating.surface_m)
    return failures(seat_measures(poses, timeline, top, collision_spheres(bundled_body())), FINAL_LIMITS)


def test_the_person_sits_with_the_feet_down_and_stands_again(seated):
    motion = seated.motion
    assert seated.passed
    assert {Phase.SIT, Phase.LOOK, Phase.STAND} <= set(motion.phase)
    looking = motion.joints[motion.phase == Phase.LOOK]
    assert_allclose(looking[:, sk.PELVIS, 2], 0.45 + 0.13, atol=0.04)
    assert looking[:, sk.TOES, 2].max() < 0.07 and motion.joints[-1, sk.PELVIS, 2] > 0.88


@pytest.mark.parametrize(
    ("shift", "faults"),
    [(0 * Z, []), (-0.05 * Z, ["seat_depth_cm"]), (0.05 * Z, ["seat_gap_cm"]), (0.05 * X, ["seat_slide_cm"])],
)
def test_a_body_that_sinks_floats_or_slides_fails_that_limit(steps, apartment, shift, faults):
    poses, timeline = steps[1]
    moved = replace(poses, pelvis=poses.pelvis + np.linspace(0, 1, len(poses))[:, None] * shift)
    assert seat_faults(moved, timeline, apartment) == faults


def test_the_head_turns_to_the_thing_and_one_that_is_turned_away_fails(steps):
    poses, timeline = steps[1]
    assert not failures(gaze_measures(poses, timeline)[0], FINAL_LIMITS)
    rotations = poses.rotations.copy()
    rotations[:, sk.HEAD] @= about(Y, 0.5)
    assert failures(gaze_measures(replace(poses, rotations=rotations), timeline)[0], FINAL_LIMITS) == ["gaze_off_deg"]


def test_a_report_measures_the_seat_as_the_run_did(seated, stored):
    measures, own = score(stored)[0], seated.record["metrics"]["after_cleanup"]
    assert not measures["relation_missed"] and measures["goal_error_cm"] < 10 and not failures(measures, FINAL_LIMITS)
    assert measures["seat_depth_cm"] == pytest.approx(own["seat_depth_cm"], abs=0.5)


def test_someone_who_waits_shifts_their_weight_and_stirs_with_the_feet_planted(make_run, room):
    waiting = make_run("wait 12 seconds", room(), start=(3, 2, 0))
    travel_m = np.linalg.norm(np.ptp(waiting.motion.joints, axis=0), axis=1)
    assert waiting.passed and travel_m[sk.PELVIS] > 0.08 and travel_m[sk.WRISTS].min() > 0.1
    assert travel_m[sk.ANKLES].max() < 0.05


def test_a_lying_body_rests_on_the_bed_and_one_whose_back_or_leg_does_not_fails(make_run, apartment):
    lying = make_run("lie on the bed", "apartment")
    assert lying.passed
    stored = open_job(read_folders([lying.folder])[0].jobs[0], apartment, [])
    assert not failures(score(stored)[0], FINAL_LIMITS)
    poses, timeline = stored.motion.poses, plan(plan=lying.folder, scene=apartment).steps[0].timeline
    assert poses.global_rotations[-1, sk.SPINE[-1], 2, 2] > 0.9  # the chest faces up
    for joint, angle, fault in [(sk.HIPS[0], -0.15, "seat_gap_cm"), (sk.SPINE[0], -0.25, "seat_depth_cm")]:
        rotations = poses.rotations.copy()
        rotations[-10:, joint] @= about(X, angle)
        assert seat_faults(replace(poses, rotations=rotations), timeline, apartment) == [fault]
    rotations = poses.rotations.copy()
    rotations[-10:, sk.HIPS[0]] @= about(X, -0.15)
    raised = replace(stored, motion=replace(stored.motion, poses=replace(poses, rotations=rotations)))
    moment = moment_of("seat_gap_cm", step_probes(next(step_motions(raised)), raised), [stored.record])
    assert moment.frame >= len(poses) - 10 and "left leg" in focus_of("seat_gap_cm", raised, moment).subject


def test_a_chair_that_is_drawn_in_goes_with_the_hips_in_the_stored_run_and_its_report(make_run, room):
    legs = [block((x, x + 0.05), (y, y + 0.05), (0, 0.72), WHITE) for x in (3, 3.75) for y in (1.3, 2.65)]
    table = Instance("table", "table", (block((3, 3.8), (1.3, 2.7), (0.72, 0.75), WHITE), *legs))
    scene = room(chair=(2.1, 2)).with_instance(table)
    run = make_run("sit at the table", scene)
    stored = open_job(read_folders([run.folder])[0].jobs[0], scene, [])
    chair, joints = stored.motion.tracks["chair"][-130:, :2, 3], stored.motion.poses.joints[-130:]
    assert run.passed and chair[-1, 0] - chair[0, 0] > 0.25
    assert np.ptp(joints[:, sk.PELVIS, :2] - chair, axis=0).max() < 0.03
    assert_allclose(joints[-1, sk.ANKLES, 0] - joints[0, sk.ANKLES, 0], chair[-1, 0] - chair[0, 0], atol=0.12)
    assert not failures(score(stored)[0], FINAL_LIMITS)
