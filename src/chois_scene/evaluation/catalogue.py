"""The measures of a report, by name. `docs/reports.md` defines them in full."""

from dataclasses import dataclass

from ..checks.limits import DRAFT_LIMITS
from ..checks.wording import WORDS

LOWER, NEITHER, HIGHER = -1, 0, 1


@dataclass(frozen=True)
class Measure:
    label: str
    unit: str
    meaning: str
    digits: int = 2
    better: int = LOWER
    fault: str = ""
    """For one that has a limit: what a viewer sees when that is missed."""

    @property
    def heading(self) -> str:
        return f"{self.label} ({self.unit})" if self.unit else self.label


def _rate(label: str, meaning: str) -> Measure:
    return Measure(label, "%", meaning, 1, HIGHER)


CHECKS = {
    name: Measure(words.label, words.unit, words.definition, fault=words.fault)
    for name, words in WORDS.items()
    if name in DRAFT_LIMITS
}
RATES = {
    "planned": _rate("Planned", "The job was not refused or impossible, and did not break off."),
    "task_success": _rate("Task success", "Each step's relation holds, and it ends within 10 cm of its goal."),
    "clean_success": _rate("Clean success", "The job passed: task success, with every check within its draft limit."),
    "final_limits": _rate("Final limits kept", "Every check is within the limit that captured motion keeps."),
    "clear": _rate("Penetration under 2 cm", "Neither the skinned body nor the object is 2 cm in the scene."),
}
"""Each is 1 or 0 for a job, and 0 for one that gave no motion."""

PAPER = {
    "ts_cm": Measure("Ts", "cm", "The object's distance from its first waypoint."),
    "te_cm": Measure("Te", "cm", "The object's distance from its last waypoint."),
    "txy_cm": Measure("Txy", "cm", "Its mean level distance from the waypoints after the first."),
    "hfeet_cm": Measure("Hfeet", "cm", "The height at which the toe joints stand still.", better=NEITHER),
    "fs_cm": Measure("FS", "cm", "Sliding of ankles and toes in a frame, weighted by their nearness to the floor."),
    "contact": Measure("C%", "", "The share of frames with a palm within 5 cm of the object.", better=HIGHER),
    "phand_cm": Measure("Phand", "cm", "The mean depth of the hands' vertices in the object.", 3),
}
MOVING = {
    "txy_moving_cm": Measure("Txy under way", "cm", "Txy without the waypoints at which the object rests."),
    "contact_moving": Measure(
        "Contact while moving", "", "C% over the frames in which the object moves.", better=HIGHER
    ),
    "phand_moving_cm": Measure("Phand while moving", "cm", "Phand over those frames.", 3),
    "hand_depth_cm": Measure("Deepest hand vertex", "cm", "The greatest depth of a hand in the object."),
    "goal_error_cm": Measure(
        "Goal error",
        "cm",
        "The worst step's distance from its goal; on a walk, the pelvis's.",
        fault="A step ends away from its goal",
    ),
}
SCENE = {
    "deepest_cm": Measure(
        "Deepest penetration", "cm", "The greatest depth of the body or the object in the scene or its floor."
    ),
    "body_depth_cm": Measure(
        "Body in furniture or walls",
        "cm",
        "The skinned body's greatest depth.",
        fault="The body sinks into furniture or a wall",
    ),
    "floor_depth_cm": Measure(
        "Body in the floor",
        "cm",
        "The skinned body's greatest depth below the floor.",
        fault="The body sinks into the floor",
    ),
    "object_depth_cm": Measure(
        "Object in the scene",
        "cm",
        "The object's greatest depth, once it has left its place.",
        fault="The object sinks into furniture, a wall or the floor",
    ),
    "body_touch_pct": Measure("Frames with the body in", "%", "Those in which it is over 1 cm in the scene."),
    "object_touch_pct": Measure("Frames with the object in", "%", "The same for the object."),
}
SEAMS = {
    "seam_jump_cm": Measure("Jump at seams", "cm", "A joint's largest departure from steady movement near a seam."),
    "elsewhere_jump_cm": Measure("Jump elsewhere", "cm", "The same away from the seams, for comparison."),
}
CLEANUP = {name: CHECKS[name] for name in ("body_moved_cm", "object_moved_cm")}
TIME = {
    "duration_s": Measure("Length of motion", "s", "Frames over 30.", 1, NEITHER),
    "seconds": Measure("Time for a job", "s", "Wall time as its maker recorded it; not measured again.", 1, NEITHER),
}
MEASURES = RATES | PAPER | MOVING | SCENE | SEAMS | CLEANUP | TIME
DEFINED = MEASURES | CHECKS
BRIEF = ("task_success", "clean_success", "final_limits", "txy_cm", "fs_cm", "contact_moving", "phand_cm", "deepest_cm")
"""Those that are shown for each group of jobs."""

TABLE_4 = {
    "CHOIS": (2.22, 9.94, 5.73, 4.57, 0.46, 0.63, 0.69),
    "CHOIS, no guidance": (1.50, 7.19, 5.10, 6.01, 0.43, 0.49, 0.70),
    "CHOIS, unseen objects": (5.62, 12.08, 5.95, 4.27, 0.41, 0.65, 0.32),
    "CHOIS, unseen objects, no guidance": (6.29, 9.39, 5.26, 4.77, 0.39, 0.42, 0.55),
}
"""Li et al., ECCV 2024, in the order of `PAPER`."""
