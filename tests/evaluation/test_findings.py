"""Which measure decides, when it is at its worst, and where to look for it."""

from dataclasses import replace

import numpy as np
import pytest

from chois_scene.body import skeleton as sk
from chois_scene.checks.limits import DRAFT_LIMITS, Check
from chois_scene.evaluation.findings import Severity, findings_of, moment_of
from chois_scene.evaluation.presentation.focus import FINDERS, focus_of
from chois_scene.evaluation.presentation.sentences import quantities
from chois_scene.evaluation.probes import Probe
from chois_scene.evaluation.results import open_job
from chois_scene.evaluation.scoring import score
from chois_scene.geometry.transforms import X, Z, about
from chois_scene.io.runs.folders import read_folders


def ranked(**measures):
    return [(one.check.name, one.check.limit, one.severity) for one in findings_of(measures)]


def test_the_gravest_fault_decides_and_names_the_limit_that_it_misses():
    assert ranked(jerk_m_s3=140, body_depth_cm=30, unheld_pct=11, body_scene_frames=18, goal_error_cm=10.5) == [
        ("goal_error_cm", 10, Severity.TASK_MISSED),
        ("body_scene_frames", 6, Severity.OVER_DRAFT),
        ("unheld_pct", 10, Severity.OVER_DRAFT),
        ("jerk_m_s3", 85, Severity.OVER_FINAL),
        ("body_depth_cm", 2, Severity.DEEP),
    ]


def test_with_no_fault_the_measure_nearest_to_its_limit_decides():
    found = ranked(jerk_m_s3=60, off_joint_cm=0.45, body_depth_cm=0.5, body_scene_frames=0)
    assert found == [("off_joint_cm", 0.5, Severity.WITHIN)]


def test_a_value_just_over_its_limit_does_not_read_as_the_limit():
    assert quantities(Check("foot_slip_cm_s", 3.004, 3)) == ("3.004 cm/s", "3 cm/s")
    assert quantities(Check("body_scene_frames", 1, 0)) == ("1 frame", "0 frames")


@pytest.mark.parametrize("count", [1, 2, 7, 64, 101])
@pytest.mark.parametrize("reduce", [np.max, np.sum, np.mean])
def test_a_peak_is_found_in_any_frame(count, reduce):
    for frame, values in enumerate(np.eye(count)):
        probe = Probe.of(lambda frames, values=values: {"x": reduce(values[frames])}, slice(50, 50 + count))
        assert probe.worst_frame("x") == 50 + frame


@pytest.fixture(scope="module")
def planted(headline_run, apartment):
    """The headline run with five faults, each at its own time."""
    job = open_job(read_folders([headline_run.folder])[0].jobs[0], apartment, [])
    poses, lamp = job.motion.poses, job.motion.object_poses.copy()
    pelvis, rotations = poses.pelvis.copy(), poses.rotations.copy()
    moving = np.flatnonzero(np.linalg.norm(np.diff(lamp[:, :3, 3], axis=0), axis=1) > 0.005)
    when = {"floor_depth_cm": 20, "pop_m_s2": 50, "unheld_pct": moving[len(moving) // 2], "rest_gap_cm": len(lamp) - 1}
    when["object_pop_m_s2"] = moving[len(moving) // 5]
    bump = np.hanning(21)[:, None]
    pelvis[10:31] -= 0.1 * bump * Z
    rotations[50, sk.ELBOWS[1]] @= about(Z, 1.5)
    away = lamp[when["unheld_pct"], :3, 3] - pelvis[when["unheld_pct"]]
    lamp[when["unheld_pct"] - 10 : when["unheld_pct"] + 11, :3, 3] += 0.5 * bump * away * [1, 1, 0]
    lamp[when["object_pop_m_s2"], :3, 3] += 0.045 * X
    lamp[-20:, 2, 3] += np.linspace(0, 0.025, 20)
    motion = replace(job.motion, poses=replace(poses, pelvis=pelvis, rotations=rotations)).with_object_poses(lamp)
    job = replace(job, motion=motion)
    return job, *score(job), when


@pytest.mark.parametrize(
    ("name", "within", "subject"),
    [
        ("floor_depth_cm", 2, "foot"),
        ("pop_m_s2", 1, "right wrist"),
        ("unheld_pct", 8, "hand"),
        ("object_pop_m_s2", 0, "object"),
        ("rest_gap_cm", 0, "base"),
    ],
)
def test_a_planted_fault_is_found_in_time_and_place(planted, name, within, subject):
    job, measures, probes, when = planted
    moment = moment_of(name, probes, [job.record])
    assert name in [one.check.name for one in findings_of(measures) if one.severity]
    assert abs(moment.frame - when[name]) <= within and moment.doing == "pull lamp near shelf"
    assert subject in focus_of(name, job, moment).subject


def test_every_measured_check_has_a_moment_and_any_ring_is_near_the_person(planted):
    job, measures, probes, _ = planted
    for name in measures.keys() & DRAFT_LIMITS:
        moment = moment_of(name, probes, [job.record])
        pelvis, focus = job.motion.poses.pelvis[moment.frame], focus_of(name, job, moment)
        assert not focus or np.linalg.norm(focus.point - pelvis) < 2.5, name
    assert {name for names in FINDERS.values() for name in names} <= {*DRAFT_LIMITS, *measures}


def test_a_bone_that_passes_through_furniture_is_ringed(planted, apartment):
    job = planted[0]
    pelvis, (low, high) = job.motion.poses.pelvis.copy(), apartment["sofa"].bounds
    pelvis[30:40, :2] = np.linspace(high[:2] - [0.6, -0.3], high[:2] - [1.4, 0.3], 10)  # clear of the wall and the lamp
    job = replace(job, motion=replace(job.motion, poses=replace(job.motion.poses, pelvis=pelvis)))
    probes = score(job)[1]
    for name in ("body_scene_frames", "body_depth_cm"):
        moment = moment_of(name, probes, [job.record])
        point = focus_of(name, job, moment).point
        assert moment.frame in range(30, 41) and (name != "body_depth_cm" or (point.clip(low, high) == point).all())
