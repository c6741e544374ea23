"""Each check passes on a finished run, and fails on the same run with its fault planted."""

from dataclasses import replace

import numpy as np
import pytest

from chois_scene.body.skeleton import ELBOWS
from chois_scene.checks.grasps import arms_in_object, grasp_effort
from chois_scene.checks.in_scene import body_in_scene, object_in_scene
from chois_scene.checks.limits import DRAFT_LIMITS, FINAL_LIMITS, failures
from chois_scene.checks.measures import body_measures, movement_between, object_measures
from chois_scene.checks.posture import posture_measures
from chois_scene.core.balance import InHand
from chois_scene.core.grasps import HOLDS
from chois_scene.core.load_bearing import Burden
from chois_scene.geometry.transforms import X, Y, Z, about, ease
from chois_scene.scenes.goals import GoalRegion
from chois_scene.scenes.obstacles import Obstacles


@pytest.fixture(scope="module")
def clean(headline_run, skeleton):
    return headline_run.motion.part(slice(None), skeleton, ["lamp"])


@pytest.fixture(scope="module")
def measure(apartment, clean):
    lamp = apartment["lamp"]
    obstacles, region = Obstacles(apartment, lamp), GoalRegion(apartment, lamp, "near", (apartment["shelf"],))

    def measure(motion):
        held = motion.poses, motion.object_poses, motion.hand_contact, np.arange(len(motion))
        return {
            **arms_in_object(motion.poses, motion.object_poses, lamp.shape),
            **grasp_effort(*held, Burden(lamp.shape, 20.0), HOLDS["carry"]),
            **body_measures(motion.poses),
            **object_measures(motion, lamp.shape),
            **posture_measures(motion.poses, InHand.of(motion, lamp.shape, 5.0)),
            **body_in_scene(motion.poses, obstacles),
            **object_in_scene(motion.object_poses, lamp.shape, obstacles),
            **movement_between(clean, motion, {"lamp": lamp.shape}),
            "relation_missed": not region.contains_end_of(motion),
        }

    return measure


def shifted(motion, body=0.0, thing=0.0):
    poses = motion.object_poses.copy()
    poses[:, :3, 3] += thing
    return replace(motion, poses=replace(motion.poses, pelvis=motion.poses.pelvis + body), tracks={"lamp": poses})


def tilted(motion, degrees):
    poses = motion.object_poses.copy()
    poses[:, :3, :3] = about(X, np.radians(degrees)) @ poses[:, :3, :3]
    return replace(motion, tracks={"lamp": poses})


def onto_the_body(motion):
    return shifted(motion, thing=(motion.poses.pelvis - motion.object_poses[:, :3, 3]) * [1, 1, 0])


def pitched(motion, degrees):
    """The whole body, about the pelvis."""
    rotations = motion.poses.rotations.copy()
    rotations[:, 0] = rotations[:, 0] @ about(X, np.radians(degrees))
    return replace(motion, poses=replace(motion.poses, rotations=rotations))


# Each takes the motion and a column of its frames' times in seconds.
FAULTS = {
    "foot_slip_cm_s": lambda m, t: shifted(m, body=0.15 * t * X),
    "foot_skate_cm_s": lambda m, t: shifted(m, body=0.6 * ease(t - 1) * X),
    "foot_float_cm": lambda m, t: shifted(m, body=0.07 * Z),
    "jerk_m_s3": lambda m, t: shifted(m, body=0.001 * np.cos(30 * np.pi * t) * Z),
    "pop_m_s2": lambda m, t: shifted(m, body=0.2 * (t > 2) * X),
    "unheld_pct": lambda m, t: shifted(m, body=0.6 * Y),
    "object_pop_m_s2": lambda m, t: shifted(m, thing=0.08 * (t > 8) * X),
    "rest_gap_cm": lambda m, t: shifted(m, thing=0.04 * ease(t - 8) * Z),
    "rest_tilt_deg": lambda m, t: tilted(m, 6 * ease(t[:, 0] - 8)),
    "body_scene_frames": lambda m, t: shifted(m, body=-0.3 * t * Y),
    "object_scene_frames": lambda m, t: shifted(m, thing=-0.3 * t * Y),
    "body_object_pct": lambda m, t: onto_the_body(m),
    "off_balance_cm": lambda m, t: pitched(m, 30),
    "stooped_walk_m": lambda m, t: shifted(pitched(m, 85), thing=0.5 * ease(t - 4) * Z),
    "overhang_cm": lambda m, t: tilted(m, 25 * ease(t[:, 0] - 8)),
    "arm_object_cm": lambda m, t: shifted(
        m, thing=(m.poses.joints[:, ELBOWS[0]] - m.object_poses[:, :3, 3]) * [1, 1, 0]
    ),
    "grasp_effort_pct": lambda m, t: tilted(
        shifted(m, thing=m.poses.palms[:, 0] - m.object_poses[:, :3, 3] + 0.6 * Y), 90
    ),
    "body_moved_cm": lambda m, t: shifted(m, body=0.07 * X),
    "object_moved_cm": lambda m, t: shifted(m, thing=0.07 * X),
    "relation_missed": lambda m, t: shifted(m, thing=m.object_poses[0, :3, 3] - m.object_poses[:, :3, 3]),
}


OF_RESTING = {"seat_depth_cm", "seat_gap_cm", "seat_slide_cm", "gaze_off_deg"}
"""Their faults are planted in `tests/pipeline/test_resting.py`."""
OF_UNEVEN_GROUND = {"foot_sunk_cm", "foot_overhang_pct", "foot_moved_cm"}
"""And theirs in `tests/body/test_footsteps.py`."""
OF_PEOPLE = {"body_person_frames", "body_load_frames", "load_load_frames", "grip_slip_cm"}
"""And theirs in `tests/pipeline/test_people.py` and `test_together.py`."""
OF_LINKS = {"handle_slip_cm", "off_joint_cm"}
"""And theirs in `tests/pipeline/test_doors.py`."""


def test_the_run_itself_passes_every_check(measure, clean):
    measures = measure(clean)
    assert measures.keys() >= FINAL_LIMITS.keys() - OF_RESTING - OF_UNEVEN_GROUND - OF_LINKS - OF_PEOPLE
    assert failures(measures, DRAFT_LIMITS) == []


@pytest.mark.parametrize(
    "check", [name for name in FINAL_LIMITS if name not in OF_RESTING | OF_UNEVEN_GROUND | OF_LINKS | OF_PEOPLE]
)
def test_a_planted_fault_fails_its_check(measure, clean, check):
    faulty = FAULTS[check](clean, np.arange(len(clean))[:, None] / 30)
    assert check in failures(measure(faulty), DRAFT_LIMITS)
