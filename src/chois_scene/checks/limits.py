"""The limits that a motion must keep. `docs/formats.md` says what each measure is."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

DRAFT_LIMITS = {
    "foot_slip_cm_s": 10.0,
    "foot_skate_cm_s": 40.0,
    "foot_float_cm": 6.0,
    "foot_sunk_cm": 5.0,
    "foot_overhang_pct": 75.0,
    "foot_moved_cm": 8.0,
    "jerk_m_s3": 150.0,
    "pop_m_s2": 150.0,
    "unheld_pct": 10.0,
    "object_pop_m_s2": 60.0,
    "rest_gap_cm": 3.0,
    "rest_tilt_deg": 5.0,
    "body_scene_frames": 6.0,
    "object_scene_frames": 6.0,
    "body_object_pct": 5.0,
    "off_balance_cm": 15.0,
    "stooped_walk_m": 2.5,
    "overhang_cm": 3.0,
    "arm_object_cm": 3.0,
    "grasp_effort_pct": 150.0,
    "handle_slip_cm": 4.0,
    "grip_slip_cm": 4.0,
    "off_joint_cm": 2.0,
    "seat_depth_cm": 8.0,
    "seat_gap_cm": 5.0,
    "seat_slide_cm": 8.0,
    "gaze_off_deg": 30.0,
    "body_moved_cm": 6.0,
    "object_moved_cm": 6.0,
    "relation_missed": 0.0,
    "body_person_frames": 0.0,
    "body_load_frames": 0.0,
    "load_load_frames": 0.0,
}
"""Looser ones, beyond which a fault is plain to see."""

FINAL_LIMITS = DRAFT_LIMITS | {
    "foot_slip_cm_s": 3.0,
    "foot_skate_cm_s": 15.0,
    "foot_float_cm": 4.0,
    "foot_sunk_cm": 2.0,
    "foot_overhang_pct": 60.0,
    "jerk_m_s3": 85.0,
    "pop_m_s2": 70.0,
    "unheld_pct": 1.0,
    "object_pop_m_s2": 30.0,
    "rest_gap_cm": 1.5,
    "rest_tilt_deg": 2.0,
    "body_scene_frames": 0.0,
    "object_scene_frames": 0.0,
    "body_object_pct": 1.0,
    "off_balance_cm": 8.0,
    "stooped_walk_m": 2.0,
    "overhang_cm": 1.0,
    "arm_object_cm": 2.0,
    "grasp_effort_pct": 100.0,
    "handle_slip_cm": 2.0,
    "grip_slip_cm": 2.0,
    "off_joint_cm": 0.5,
    "seat_depth_cm": 4.0,
    "seat_gap_cm": 2.0,
    "seat_slide_cm": 3.0,
    "gaze_off_deg": 15.0,
}
"""What captured motion keeps. Demonstrations must keep them, and so must a run to exit 0."""

AIMS = FINAL_LIMITS | {"flesh_scene_cm": 1.5, "flesh_object_cm": 2.5}
"""What a take is sampled again for, though a miss of the last two fails no run."""

WINDOW_LIMITS = AIMS | {"foot_slip_cm_s": 10.0, "foot_skate_cm_s": 20.0, "foot_sunk_cm": math.inf}
"""For a window as it was sampled, whose feet the clean-up has yet to lock."""

COLLISIONS = frozenset({"body_scene_frames", "object_scene_frames", "flesh_scene_cm", "flesh_object_cm"})
"""Those that are judged alike in each window and in the whole take."""

SET_BY_THE_PLAN = frozenset({"arm_object_cm", "grasp_effort_pct", "stooped_walk_m", "overhang_cm", "relation_missed"})
"""Those that follow from the grasp, the way and the goal, and so differ little between takes."""


@dataclass(frozen=True)
class Check:
    name: str
    value: float
    limit: float

    @property
    def passed(self) -> bool:
        return bool(self.value <= self.limit)


def apply_limits(measures: Mapping[str, float], limits: Mapping[str, float]) -> list[Check]:
    return [Check(name, float(measures[name]), limit) for name, limit in limits.items() if name in measures]


def overall(steps: Sequence[Mapping[str, float]]) -> dict[str, float]:
    """The measures of a whole take from its steps': counts of frames add up, and of any other the worst stands."""
    names = dict.fromkeys(name for step in steps for name in step)
    values = {name: [step[name] for step in steps if name in step] for name in names}
    return {name: sum(own) if name.endswith("_frames") else max(own) for name, own in values.items()}


def excess(measures: Mapping[str, float], limits: Mapping[str, float]) -> float:
    """Zero if every limit is kept, and otherwise greater the more they are missed."""
    return sum(check.value / max(check.limit, 1.0) for check in apply_limits(measures, limits) if not check.passed)


def failures(measures: Mapping[str, float], limits: Mapping[str, float]) -> list[str]:
    return [check.name for check in apply_limits(measures, limits) if not check.passed]
